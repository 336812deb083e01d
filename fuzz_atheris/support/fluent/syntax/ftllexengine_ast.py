"""ftllexengine's AST to the neutral tree and back. Both ways keep how text is split into elements."""

from decimal import Decimal

from ftllexengine.enums import CommentType
from ftllexengine.syntax import ast

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.conversion import Conversions, builder, reader

_COMMENT_TYPES = (CommentType.COMMENT, CommentType.GROUP, CommentType.RESOURCE)
_READ: Conversions = {
    ast.StringLiteral: lambda n: tree.StringLiteral(n.value),
    ast.NumberLiteral: lambda n: tree.NumberLiteral(n.raw),
    ast.Comment: lambda n: tree.Comment(n.content, _COMMENT_TYPES.index(n.type) + 1),
}
_BUILD: Conversions = {
    tree.StringLiteral: lambda n: ast.StringLiteral(n.value),
    tree.NumberLiteral: lambda n: ast.NumberLiteral(Decimal(n.raw) if "." in n.raw else int(n.raw), n.raw),
    tree.Comment: lambda n: ast.Comment(n.content, _COMMENT_TYPES[n.level - 1]),
}
_read, _read_joined = reader(ast, _READ), reader(ast, _READ, joins_text=True)
_build = builder(ast, _BUILD, tuple)


def to_tree(resource: ast.Resource) -> tree.Resource:
    return _read(resource.entries)


def to_normal_tree(resource: ast.Resource) -> tree.Resource:
    """With neighbouring texts joined, and None for a message's empty value."""
    return _read_joined(resource.entries)


def from_tree(resource: tree.Resource) -> ast.Resource:
    return ast.Resource(_build(resource))
