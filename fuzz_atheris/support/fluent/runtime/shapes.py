"""Programs that are large in one way, for the limits: each starts at the message `start`."""

from fuzz_atheris.support.fluent.runtime.programs import Definition, call, pattern, program_of
from fuzz_atheris.support.fluent.syntax.tree import (
    Attribute,
    Expression,
    InlineExpression,
    Message,
    MessageReference,
    NumberLiteral,
    Pattern,
    Placeable,
    SelectExpression,
    Term,
    TermReference,
    VariableReference,
    Variant,
)
from fuzz_common import Draws

X = VariableReference("x")
PRINTS_X = program_of(Message("m", pattern(X)))


def chain(draws: Draws, length: int, end: Pattern, *, terms: bool = True) -> list[Definition]:
    """`length` entries, each of which refers to the next one's value or attribute."""
    kinds = ("message", "attribute", "term") if terms else ("message", "attribute")
    rhythm, prefix = [draws.choice(kinds) for _ in range(3)], draws.choice(("", "."))
    entries: list[Definition] = []
    value = end
    for index in range(length - 1, 0, -1):
        kind, name = rhythm[index % 3], f"link_{index}"
        if kind == "attribute":
            entries.append(Message(name, None, (Attribute("a", value),)))
        else:
            entries.append((Term if kind == "term" else Message)(name, value))
        attribute = "a" if kind == "attribute" else None
        link = TermReference(name) if kind == "term" else MessageReference(name, attribute)
        value = pattern(prefix, link)
    return [*entries, Message("start", value)]


def nest(draws: Draws, depth: int) -> Message:
    """`$x` inside `depth` placeables, select expressions and calls."""
    rhythm = [draws.choice(("placeable", "select", "call")) for _ in range(2)]
    inner: InlineExpression = X
    for level in range(depth - 1):
        match rhythm[level % 2]:
            case "call":
                inner = call("ECHO", inner)
            case "select" if isinstance(inner, Placeable):
                inner = Placeable(SelectExpression(X, (Variant("other", (inner,), True),)))
            case _:
                inner = Placeable(inner)
    return Message("start", (Placeable(inner),))


def fan(widths: list[int], leaf: str | Expression) -> list[Definition]:
    """Each message repeats the next one, so the leaf is printed the product of `widths` times."""
    names = ["start", *[f"level_{level}" for level in range(1, len(widths))]]
    targets = [*map(MessageReference, names[1:]), leaf]
    return [Message(names[level], pattern(*[targets[level]] * width)) for level, width in enumerate(widths)]


def wide(count: int) -> Message:
    """As many variants over `$x`, and attributes, each of which prints its own number."""
    variants = [Variant(NumberLiteral(str(index)), (f"v{index}",), index == 0) for index in range(count)]
    attributes = [Attribute(f"a{index}", (f"v{index}",)) for index in range(count)]
    return Message("start", pattern(SelectExpression(X, tuple(variants))), tuple(attributes))
