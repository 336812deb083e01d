"""fluent.syntax's AST to the neutral tree and back."""

from collections.abc import Iterable
from typing import Any

from fluent.syntax import ast

from fuzz_atheris.support.fluent import tree

_COMMENT_TYPES = (ast.Comment, ast.GroupComment, ast.ResourceComment)
# Its string literals hold their source, escapes and all.
_ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\u000A"})


def to_tree(resource: ast.Resource) -> tree.Resource:
    return _read_all(resource.body)


def from_tree(resource: tree.Resource) -> ast.Resource:
    return ast.Resource(_build_all(resource))


def _read_all(nodes: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(map(_read, nodes))


def _read(node: Any) -> Any:
    match type(node):
        case ast.TextElement:
            return node.value
        case ast.Identifier:
            return node.name
        case ast.Pattern:
            return _read_all(node.elements)
        case ast.Placeable:
            return tree.Placeable(_read(node.expression))
        case ast.Message | ast.Term:
            entry = tree.Term if type(node) is ast.Term else tree.Message
            comment = node.comment and node.comment.content
            return entry(node.id.name, _read(node.value), _read_all(node.attributes), comment)
        case ast.Attribute:
            return tree.Attribute(node.id.name, _read(node.value))
        case ast.Comment | ast.GroupComment | ast.ResourceComment:
            return tree.Comment(node.content, _COMMENT_TYPES.index(type(node)) + 1)
        case ast.Junk:
            return tree.Junk(node.content)
        case ast.StringLiteral:
            return tree.StringLiteral(node.parse()["value"], spelling=node.value)
        case ast.NumberLiteral:
            return tree.NumberLiteral(node.value)
        case ast.VariableReference:
            return tree.VariableReference(node.id.name)
        case ast.MessageReference:
            return tree.MessageReference(node.id.name, _read(node.attribute))
        case ast.TermReference:
            return tree.TermReference(node.id.name, _read(node.attribute), _read(node.arguments))
        case ast.FunctionReference:
            return tree.FunctionReference(node.id.name, _read(node.arguments))
        case ast.CallArguments:
            return tree.CallArguments(_read_all(node.positional), _read_all(node.named))
        case ast.NamedArgument:
            return tree.NamedArgument(node.name.name, _read(node.value))
        case ast.SelectExpression:
            return tree.SelectExpression(_read(node.selector), _read_all(node.variants))
        case ast.Variant:
            return tree.Variant(_read(node.key), _read(node.value), node.default)
    return node  # None, or something that no tree equals


def _build_all(nodes: Iterable[Any]) -> list[Any]:
    return list(map(_build, nodes))


def _name(name: str | None) -> Any:
    return None if name is None else ast.Identifier(name)


def _build(node: Any) -> Any:
    match node:
        case str():
            return ast.TextElement(node)
        case tuple():
            return ast.Pattern(_build_all(node))
        case tree.Placeable():
            return ast.Placeable(_build(node.expression))
        case tree.Message() | tree.Term():
            entry = ast.Term if isinstance(node, tree.Term) else ast.Message
            comment = None if node.comment is None else ast.Comment(node.comment)
            return entry(_name(node.id), _build(node.value), _build_all(node.attributes), comment)
        case tree.Attribute():
            return ast.Attribute(_name(node.id), _build(node.value))
        case tree.Comment():
            return _COMMENT_TYPES[node.level - 1](node.content)
        case tree.Junk():
            return ast.Junk(node.content)
        case tree.StringLiteral():
            return ast.StringLiteral(node.value.translate(_ESCAPES))
        case tree.NumberLiteral():
            return ast.NumberLiteral(node.raw)
        case tree.VariableReference():
            return ast.VariableReference(_name(node.id))
        case tree.MessageReference():
            return ast.MessageReference(_name(node.id), _name(node.attribute))
        case tree.TermReference():
            return ast.TermReference(_name(node.id), _name(node.attribute), _build(node.arguments))
        case tree.FunctionReference():
            return ast.FunctionReference(_name(node.id), _build(node.arguments))
        case tree.CallArguments():
            return ast.CallArguments(_build_all(node.positional), _build_all(node.named))
        case tree.NamedArgument():
            return ast.NamedArgument(_name(node.name), _build(node.value))
        case tree.SelectExpression():
            return ast.SelectExpression(_build(node.selector), _build_all(node.variants))
        case tree.Variant(key, value, default):
            return ast.Variant(_name(key) if isinstance(key, str) else _build(key), _build(value), default)
    return None
