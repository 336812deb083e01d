"""A library's AST to the neutral tree and back. The two libraries name most nodes and fields alike."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from fuzz_atheris.support.fluent.syntax import tree


@dataclass(frozen=True, slots=True)
class Converter:
    """Comments and literals differ, so `read_own` and `build_own` convert those."""

    ast: Any  # the module of node classes
    sequence: type[list[Any] | tuple[Any, ...]]
    read_own: Callable[[Any], Any]
    build_own: Callable[[Any], Any]

    def read_all(self, nodes: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(map(self.read, nodes))

    def read(self, node: Any) -> Any:
        ast = self.ast
        match type(node):
            case ast.TextElement:
                return node.value
            case ast.Identifier:
                return node.name
            case ast.Pattern:
                return self.read_all(node.elements)
            case ast.Placeable:
                return tree.Placeable(self.read(node.expression))
            case ast.Message | ast.Term:
                entry = tree.Term if type(node) is ast.Term else tree.Message
                comment = node.comment and node.comment.content
                return entry(node.id.name, self.read(node.value), self.read_all(node.attributes), comment)
            case ast.Attribute:
                return tree.Attribute(node.id.name, self.read(node.value))
            case ast.Junk:
                return tree.Junk(node.content)
            case ast.VariableReference:
                return tree.VariableReference(node.id.name)
            case ast.MessageReference:
                return tree.MessageReference(node.id.name, self.read(node.attribute))
            case ast.TermReference:
                return tree.TermReference(node.id.name, self.read(node.attribute), self.read(node.arguments))
            case ast.FunctionReference:
                return tree.FunctionReference(node.id.name, self.read(node.arguments))
            case ast.CallArguments:
                return tree.CallArguments(self.read_all(node.positional), self.read_all(node.named))
            case ast.NamedArgument:
                return tree.NamedArgument(node.name.name, self.read(node.value))
            case ast.SelectExpression:
                return tree.SelectExpression(self.read(node.selector), self.read_all(node.variants))
            case ast.Variant:
                return tree.Variant(self.read(node.key), self.read(node.value), node.default)
        return None if node is None else self.read_own(node)

    def build_all(self, nodes: Iterable[Any]) -> Any:
        return self.sequence(map(self.build, nodes))

    def _name(self, name: str | None) -> Any:
        return None if name is None else self.ast.Identifier(name)

    def build(self, node: Any) -> Any:
        ast, name = self.ast, self._name
        match node:
            case str():
                return ast.TextElement(node)
            case tuple():
                return ast.Pattern(self.build_all(node))
            case tree.Placeable():
                return ast.Placeable(self.build(node.expression))
            case tree.Message() | tree.Term():
                entry = ast.Term if isinstance(node, tree.Term) else ast.Message
                comment = None if node.comment is None else self.build_own(tree.Comment(node.comment))
                return entry(name(node.id), self.build(node.value), self.build_all(node.attributes), comment)
            case tree.Attribute():
                return ast.Attribute(name(node.id), self.build(node.value))
            case tree.Junk():
                return ast.Junk(node.content)
            case tree.VariableReference():
                return ast.VariableReference(name(node.id))
            case tree.MessageReference():
                return ast.MessageReference(name(node.id), name(node.attribute))
            case tree.TermReference():
                return ast.TermReference(name(node.id), name(node.attribute), self.build(node.arguments))
            case tree.FunctionReference():
                return ast.FunctionReference(name(node.id), self.build(node.arguments))
            case tree.CallArguments():
                return ast.CallArguments(self.build_all(node.positional), self.build_all(node.named))
            case tree.NamedArgument():
                return ast.NamedArgument(name(node.name), self.build(node.value))
            case tree.SelectExpression():
                return ast.SelectExpression(self.build(node.selector), self.build_all(node.variants))
            case tree.Variant(key, value, default):
                return ast.Variant(
                    name(key) if isinstance(key, str) else self.build(key), self.build(value), default
                )
        return None if node is None else self.build_own(node)
