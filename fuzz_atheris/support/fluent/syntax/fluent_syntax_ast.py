"""fluent.syntax's AST to the neutral tree and back."""

from fluent.syntax import ast

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.conversion import Conversions, builder, reader

_COMMENT_TYPES = (ast.Comment, ast.GroupComment, ast.ResourceComment)
# Its string literals hold their source, escapes and all.
_ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\u000A"})
_READ: Conversions = {
    ast.StringLiteral: lambda n: tree.StringLiteral(n.parse()["value"], spelling=n.value),
    ast.NumberLiteral: lambda n: tree.NumberLiteral(n.value),
    **dict.fromkeys(_COMMENT_TYPES, lambda n: tree.Comment(n.content, _COMMENT_TYPES.index(type(n)) + 1)),
}
_BUILD: Conversions = {
    tree.StringLiteral: lambda n: ast.StringLiteral(n.value.translate(_ESCAPES)),
    tree.NumberLiteral: lambda n: ast.NumberLiteral(n.raw),
    tree.Comment: lambda n: _COMMENT_TYPES[n.level - 1](n.content),
}
_read, _build = reader(ast, _READ), builder(ast, _BUILD, list)


def to_tree(resource: ast.Resource) -> tree.Resource:
    return _read(resource.body)


def from_tree(resource: tree.Resource) -> ast.Resource:
    return ast.Resource(_build(resource))
