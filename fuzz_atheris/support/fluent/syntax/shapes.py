"""Builders for the edges: deep nesting, junk, damaged source and text that a payload spells out."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from fuzz_atheris.support.fluent.syntax import builders, tree
from fuzz_common import Draws
from fuzzloom.values import text

Level: TypeAlias = Literal["placeable", "select", "function", "term"]
LEVELS: tuple[Level, ...] = ("placeable", "select", "function", "term")

TOKENS = (
    *'{}[]*.#-=$",:() \n\r\t\\_1aZ',
    *("->", "*[", "[a]", "*[b] c", "{ $a }", '{ "', "F(", "a: 1", "\\u00", "\\n", "1.0", "-t.a", "\ufeff"),
    *("\n ", "\n\n", "\n  \n", "\r\n", "\n#", "\n# ", "\n####", "\n .a =", "\na =", "\n-a =", "\n{", "\n//"),
)
_EXPRESSION_TOKENS = (
    *("$a", "a", "a.b", "-t", "-t.a", "F(", "f(", "-t(", ")", ")"),
    *(",", ", ", "a:", "b: ", "1", "-1.5", '"s"'),
    *("{", "}", " ", "\n", ".", "-", " ->\n", "[a] b\n", "*[a] b\n", "*[1]", "[", "]", "*"),
)
_CODE_POINT_EDGES = (0x0A, 0x7F, 0xD7FF, 0xD800, 0xDFFF, 0xE000, 0xFFFF, 0x10FFFF)
_VARIABLE = tree.VariableReference("a")
MAX_GIVEN_BYTES = 64


def given_text(draws: Draws) -> str:
    """The text that the payload starts with, up to its first byte that is not UTF-8; else drawn text.

    So a seed can be read, and a mutator can edit the text without upsetting the draws behind it.
    """
    given = leading_text(draws.rest())
    draws.take(len(given.encode()) + 1)
    return given + builders.any_text(draws) if not given or draws.boolean() else given


def leading_text(payload: bytes) -> str:
    head = payload[:MAX_GIVEN_BYTES]
    try:
        return head.decode()
    except UnicodeDecodeError as error:
        return head[: error.start].decode()


def spaces(draws: Draws) -> str:
    return " " * draws.integer(1, 6)


def holding(draws: Draws, value: tree.Pattern) -> tree.Resource:
    """A resource with the pattern as the value of a message, attribute, term or variant."""
    place, name = draws.integer(0, 5), builders.gen_ftl_identifier(draws)
    if place == 2:
        return (tree.Message(name, (builders.gen_ftl_value(draws),), (tree.Attribute(name, value),)),)
    if place == 3:
        return (tree.Term(name, value),)
    if place >= 4:
        values = [value, (builders.gen_ftl_value(draws),)]
        value = (tree.Placeable(builders.select_over(draws, values if place == 4 else values[::-1])),)
    return (tree.Message(name, value),)


def among_text(draws: Draws, *expressions: tree.Expression) -> tree.Pattern:
    """The expressions as placeables, with or without text around each."""
    elements: list[str | tree.Placeable] = []
    for expression in expressions:
        elements += builders.element(draws, 0) if draws.boolean() else "", tree.Placeable(expression)
    return tree.joined([*elements, builders.any_text(draws, 3) if draws.boolean() else ""])


def split_anywhere(draws: Draws, pattern: tree.Pattern) -> tree.Pattern:
    """The same pattern with some texts cut in two, as no parser need have left them."""
    elements: list[str | tree.Placeable] = []
    for element in pattern:
        if isinstance(element, str):
            cut = draws.integer(0, len(element) - 1)
            # Half of the cuts move to the start of their line, where a serializer must think about indents.
            cut = (cut % 2 and element.rfind("\n", 0, cut) + 1) or cut
            elements += [element[:cut], element[cut:]] if cut else [element]
        else:
            elements.append(element)
    return tuple(elements)


def junk(draws: Draws) -> tree.Junk:
    """Lines that are junk wherever they stand."""
    first = builders.gen_ftl_identifier(draws) + draws.choice((" ?", "", " = { ?", " = { $a ?", ".b = c"))
    return tree.Junk(first + draws.choice(("\n", "\n\n", "\n  more\n", "\n\n\n", "\n}\n\n")))


def levels(draws: Draws, depth: int, kinds: Sequence[Level] = LEVELS) -> list[Level]:
    """`depth` levels of nesting, outermost first: a short motif of `kinds`, repeated."""
    motif = [draws.choice(kinds) for _ in draws.times(1, 3)]
    result: list[Level] = []
    for index in range(depth):
        level = motif[index % len(motif)]
        # A pattern holds a call only inside a placeable.
        in_pattern = not result or result[-1] == "select"
        result.append("placeable" if in_pattern and level != "select" else level)
    return result


def nested(nesting: Sequence[Level], inner: tree.InlineExpression = _VARIABLE) -> tree.Pattern:
    for level in reversed(nesting):
        if level == "select":
            value = (inner,) if isinstance(inner, tree.Placeable) else ("text",)
            inner = tree.Placeable(tree.SelectExpression(_VARIABLE, (tree.Variant("other", value, True),)))
        elif level == "function":
            inner = tree.FunctionReference("F", tree.CallArguments((inner,)))
        elif level == "term":
            inner = tree.TermReference("t", None, tree.CallArguments((inner,)))
        else:
            inner = tree.Placeable(inner)
    return (inner,) if isinstance(inner, tree.Placeable) else ("text",)


def deep_pattern(draws: Draws) -> tree.Pattern:
    """Mostly a few levels. The most is 60, where fluent.syntax still has room on Python's stack."""
    depth = draws.integer_near(7, 60, 50) if draws.one_in(32) else draws.integer(2, 6)
    return nested(levels(draws, depth), builders.inline_expression(draws, 0))


Edit: TypeAlias = tuple[int, int, str]


def edits(draws: Draws) -> list[Edit]:
    """A few small injuries: where, how much is cut, and what is put in. Drawn before the source is."""
    return [
        (
            draws.integer(0, 0xFFFF),
            draws.choice((0, 1, 0, 1, 2, 5)),
            draws.choice(TOKENS) if draws.integer(0, 3) else draws.choice(("", "", text.character(draws))),
        )
        for _ in range(draws.choice((1, 1, 2, 3)))
    ]


def damaged(source: str, injuries: list[Edit]) -> str:
    for place, cut, inserted in injuries:
        place %= len(source) + 1
        source = source[:place] + inserted + source[place + cut :]
    return source


def expression_soup(draws: Draws) -> str:
    """Pieces of expressions in any order, inside the frames that hold expressions."""
    frame = draws.choice(
        ("{ % }", "{ F(%) }", "{ % ->\n *[a] b\n}", "{ $a ->\n%}", "{ $a ->\n *[%] b\n}", "{ F(a: 1, %) }")
    )
    return frame.replace("%", "".join([draws.choice(_EXPRESSION_TOKENS) for _ in draws.times(1, 5)]))


def escape_sequence(draws: Draws) -> str:
    """A backslash and what follows: mostly well-formed, around the edges of Unicode."""
    kind = draws.integer(0, 7)
    if kind >= 6:
        return "\\" + text.character(draws, '"\\{nrtuUx0')
    letter, width = ("u", 4) if kind % 2 else ("U", 6)
    digits = f"{draws.integer_near(0, 16**width - 1, *_CODE_POINT_EDGES):0{width}{draws.choice('Xx')}}"
    if kind >= 4:
        place = draws.integer(0, width - 1)
        digits = (
            digits[:place]
            + draws.choice(("", "g", "G", "_", " ", "+", text.character(draws)))
            + digits[place + 1 :]
        )
    return f"\\{letter}{digits}"
