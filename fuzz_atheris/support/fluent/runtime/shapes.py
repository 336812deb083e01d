"""Programs that are large in one way, for the limits: each starts at the message `start`."""

from fuzz_atheris.support.fluent.runtime.programs import Definition, call, pattern, program_of
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_common import Draws

X = tree.VariableReference("x")
PRINTS_X = program_of(tree.Message("m", pattern(X)))


def chain(draws: Draws, length: int, end: tree.Pattern, *, terms: bool = True) -> list[Definition]:
    """`length` entries, each of which refers to the next one's value or attribute."""
    kinds = ("message", "attribute", "term") if terms else ("message", "attribute")
    rhythm, prefix = [draws.choice(kinds) for _ in range(3)], draws.choice(("", "."))
    entries: list[Definition] = []
    value = end
    for index in range(length - 1, 0, -1):
        kind, name = rhythm[index % 3], f"link_{index}"
        if kind == "attribute":
            entries.append(tree.Message(name, None, (tree.Attribute("a", value),)))
        else:
            entries.append((tree.Term if kind == "term" else tree.Message)(name, value))
        attribute = "a" if kind == "attribute" else None
        link = tree.TermReference(name) if kind == "term" else tree.MessageReference(name, attribute)
        value = pattern(prefix, link)
    return [*entries, tree.Message("start", value)]


def nest(draws: Draws, depth: int) -> tree.Message:
    """`$x` inside `depth` placeables, select expressions and calls."""
    rhythm = [draws.choice(("placeable", "select", "call")) for _ in range(2)]
    inner: tree.InlineExpression = X
    for level in range(depth - 1):
        match rhythm[level % 2]:
            case "call":
                inner = call("ECHO", inner)
            case "select" if isinstance(inner, tree.Placeable):
                inner = tree.Placeable(tree.SelectExpression(X, (tree.Variant("other", (inner,), True),)))
            case _:
                inner = tree.Placeable(inner)
    return tree.Message("start", (tree.Placeable(inner),))


def fan(widths: list[int], leaf: str | tree.Expression) -> list[Definition]:
    """Each message repeats the next one, so the leaf is printed the product of `widths` times."""
    names = ["start", *[f"level_{level}" for level in range(1, len(widths))]]
    targets = [*map(tree.MessageReference, names[1:]), leaf]
    return [
        tree.Message(names[level], pattern(*[targets[level]] * width)) for level, width in enumerate(widths)
    ]


def wide(count: int) -> tree.Message:
    """As many variants over `$x`, and attributes, each of which prints its own number."""
    variants = [
        tree.Variant(tree.NumberLiteral(str(index)), (f"v{index}",), index == 0) for index in range(count)
    ]
    attributes = [tree.Attribute(f"a{index}", (f"v{index}",)) for index in range(count)]
    return tree.Message("start", pattern(tree.SelectExpression(X, tuple(variants))), tuple(attributes))
