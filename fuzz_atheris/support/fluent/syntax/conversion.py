"""A library's AST to the neutral tree and back. The two libraries name most nodes and fields alike."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from fuzz_atheris.support.fluent.syntax import tree

# What becomes of the nodes of each class. Comments and literals differ, so each library brings its `own`.
Conversions: TypeAlias = Mapping[type, Callable[[Any], Any]]


def reader(ast: Any, own: Conversions, *, joins_text: bool = False) -> Callable[[Any], tree.Resource]:
    """Converts the entries of a resource. `ast` is the module of node classes."""

    def read(node: Any) -> Any:
        return table.get(type(node), _as_it_is)(node)

    def each(nodes: Iterable[Any]) -> tuple[Any, ...]:
        return tuple([table.get(type(node), _as_it_is)(node) for node in nodes])

    def definition(kind: type[tree.Message | tree.Term], node: Any) -> tree.Entry:
        value = read(node.value)
        if joins_text and kind is tree.Message:
            value = value or None
        return kind(node.id.name, value, each(node.attributes), node.comment and node.comment.content)

    table: Conversions = {
        ast.TextElement: lambda n: n.value,
        ast.Identifier: lambda n: n.name,
        ast.Pattern: lambda n: tree.joined(each(n.elements)) if joins_text else each(n.elements),
        ast.Placeable: lambda n: tree.Placeable(read(n.expression)),
        ast.Message: lambda n: definition(tree.Message, n),
        ast.Term: lambda n: definition(tree.Term, n),
        ast.Attribute: lambda n: tree.Attribute(n.id.name, read(n.value)),
        ast.Junk: lambda n: tree.Junk(n.content),
        ast.VariableReference: lambda n: tree.VariableReference(n.id.name),
        ast.MessageReference: lambda n: tree.MessageReference(n.id.name, read(n.attribute)),
        ast.TermReference: lambda n: tree.TermReference(n.id.name, read(n.attribute), read(n.arguments)),
        ast.FunctionReference: lambda n: tree.FunctionReference(n.id.name, read(n.arguments)),
        ast.CallArguments: lambda n: tree.CallArguments(each(n.positional), each(n.named)),
        ast.NamedArgument: lambda n: tree.NamedArgument(n.name.name, read(n.value)),
        ast.SelectExpression: lambda n: tree.SelectExpression(read(n.selector), each(n.variants)),
        ast.Variant: lambda n: tree.Variant(read(n.key), read(n.value), n.default),
        **own,
    }
    return each


def _as_it_is(node: object) -> object:
    """None, or something that no tree equals."""
    return node


def builder(ast: Any, own: Conversions, sequence: type) -> Callable[[tree.Resource], Any]:
    """The other way. The library keeps a node's children in a `sequence`."""

    def build(node: Any) -> Any:
        return node if node is None else table[type(node)](node)

    def each(nodes: Iterable[Any]) -> Any:
        return sequence([table[type(node)](node) for node in nodes])

    def name(text: str | None) -> Any:
        return None if text is None else ast.Identifier(text)

    def definition(kind: Any, node: tree.Message | tree.Term) -> Any:
        comment = None if node.comment is None else build(tree.Comment(node.comment))
        return kind(name(node.id), build(node.value), each(node.attributes), comment)

    table: Conversions = {
        str: ast.TextElement,
        tuple: lambda n: ast.Pattern(each(n)),
        tree.Placeable: lambda n: ast.Placeable(build(n.expression)),
        tree.Message: lambda n: definition(ast.Message, n),
        tree.Term: lambda n: definition(ast.Term, n),
        tree.Attribute: lambda n: ast.Attribute(name(n.id), build(n.value)),
        tree.Junk: lambda n: ast.Junk(n.content),
        tree.VariableReference: lambda n: ast.VariableReference(name(n.id)),
        tree.MessageReference: lambda n: ast.MessageReference(name(n.id), name(n.attribute)),
        tree.TermReference: lambda n: ast.TermReference(name(n.id), name(n.attribute), build(n.arguments)),
        tree.FunctionReference: lambda n: ast.FunctionReference(name(n.id), build(n.arguments)),
        tree.CallArguments: lambda n: ast.CallArguments(each(n.positional), each(n.named)),
        tree.NamedArgument: lambda n: ast.NamedArgument(name(n.name), build(n.value)),
        tree.SelectExpression: lambda n: ast.SelectExpression(build(n.selector), each(n.variants)),
        tree.Variant: lambda n: ast.Variant(
            name(n.key) if isinstance(n.key, str) else build(n.key), build(n.value), n.default
        ),
        **own,
    }
    return each
