"""ftllexengine's AST to the neutral tree and back. Both ways keep how text is split into elements."""

from decimal import Decimal
from typing import Any

from ftllexengine.enums import CommentType
from ftllexengine.syntax import ast

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.conversion import Converter

_COMMENT_TYPES = (CommentType.COMMENT, CommentType.GROUP, CommentType.RESOURCE)


def _read(node: Any) -> Any:
    match type(node):
        case ast.StringLiteral:
            return tree.StringLiteral(node.value)
        case ast.NumberLiteral:
            return tree.NumberLiteral(node.raw)
        case ast.Comment:
            return tree.Comment(node.content, _COMMENT_TYPES.index(node.type) + 1)
    return node  # something that no tree equals


def _build(node: tree.StringLiteral | tree.NumberLiteral | tree.Comment) -> Any:
    match node:
        case tree.StringLiteral():
            return ast.StringLiteral(node.value)
        case tree.NumberLiteral(raw):
            return ast.NumberLiteral(Decimal(raw) if "." in raw else int(raw), raw)
        case tree.Comment():
            return ast.Comment(node.content, _COMMENT_TYPES[node.level - 1])


_CONVERTER = Converter(ast, tuple, _read, _build)


def to_tree(resource: ast.Resource) -> tree.Resource:
    return _CONVERTER.read_all(resource.entries)


def from_tree(resource: tree.Resource) -> ast.Resource:
    return ast.Resource(_CONVERTER.build_all(resource))
