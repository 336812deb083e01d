"""fluent.syntax's AST to the neutral tree and back."""

from typing import Any

from fluent.syntax import ast

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.conversion import Converter

_COMMENT_TYPES = (ast.Comment, ast.GroupComment, ast.ResourceComment)
# Its string literals hold their source, escapes and all.
_ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\u000A"})


def _read(node: Any) -> Any:
    match type(node):
        case ast.StringLiteral:
            return tree.StringLiteral(node.parse()["value"], spelling=node.value)
        case ast.NumberLiteral:
            return tree.NumberLiteral(node.value)
        case ast.Comment | ast.GroupComment | ast.ResourceComment:
            return tree.Comment(node.content, _COMMENT_TYPES.index(type(node)) + 1)
    return node  # something that no tree equals


def _build(node: tree.StringLiteral | tree.NumberLiteral | tree.Comment) -> Any:
    match node:
        case tree.StringLiteral():
            return ast.StringLiteral(node.value.translate(_ESCAPES))
        case tree.NumberLiteral():
            return ast.NumberLiteral(node.raw)
        case tree.Comment():
            return _COMMENT_TYPES[node.level - 1](node.content)


_CONVERTER = Converter(ast, list, _read, _build)


def to_tree(resource: ast.Resource) -> tree.Resource:
    return _CONVERTER.read_all(resource.body)


def from_tree(resource: tree.Resource) -> ast.Resource:
    return ast.Resource(_CONVERTER.build_all(resource))
