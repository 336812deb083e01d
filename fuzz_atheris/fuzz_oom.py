"""The parsers of ftllexengine and fluent.syntax, on sources that could blow up their work or their trees."""

import sys

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.syntax", "ftllexengine.core", "fluent.syntax"):
    import fluent.syntax  # noqa: F401
    import ftllexengine.syntax  # noqa: F401

from fuzz_atheris.support.fluent.checks.libraries import FTLLEXENGINE, LIBRARIES
from fuzz_atheris.support.fluent.checks.parser_options import limited
from fuzz_atheris.support.fluent.checks.reading import parse_within_stack
from fuzz_atheris.support.fluent.checks.work import Pump, check_growth, check_work
from fuzz_atheris.support.fluent.syntax import builders, mutators
from fuzz_atheris.support.fluent.syntax.builders import gen_ftl_identifier, gen_ftl_value
from fuzz_atheris.support.fluent.syntax.writer import write_placeable

fuzzer = Fuzzer("oom", suffix=".ftl")
fuzzer.mutator("raw_bytes")(mutators.mutate_tokens)

# What opens and closes a level that holds a placeable, and how many levels of the depth limit that takes.
PLACEABLE = ("{ ", " }", 1)
SELECT = ("{ $a ->\n *[b] ", "\n}", 1)
SELECT_BEFORE_OTHERS = ("{ $a ->\n [1] c ", " d\n *[b] e\n}", 1)
SELECTOR = ("{ F(", ") ->\n *[b] c\n}", 2)
FUNCTION = ("{ F(1, ", ", a: 2) }", 2)
TERM = ("{ -t(", ") }", 2)

BLANK_PLACES = (
    *(
        ("", "a = b"),
        ("a = b", ""),
        ("a = b", "\n c"),
        ("a =", "\n b"),
        ("a = b", "\n .c = d"),
        ("# a", "\nb = c"),
    ),
    *(
        ("a = {", "1 }"),
        ("a = { b", "}"),
        ("a = { F(", ") }"),
        ("a = { 1 ->\n *[b] c", "\n}"),
        ("?", "\na = b"),
    ),
)
TOKEN_PUMPS = (
    *[Pump(head, blank, tail=tail) for blank in (" ", "\n", " \n", "\r\n") for head, tail in BLANK_PLACES],
    *[Pump("a = { $a ->\n *[b] ", text, tail="\n}") for text in ("[", "[ ", "[a", "*", "c ", "{ 1 }")],
    *[Pump('a = { "', text, tail='" }') for text in ("b", "\\\\", "\\u0041", "\\U01F600")],
    *[Pump("a = { F(", argument, tail=") }") for argument in ("1, ", "$a, ", "a%: 1, ", "G(), ")],
    *[Pump("a = { " + start, "0", tail=" }") for start in ("1", "1.", "$a")],
    *[Pump(head, "b", tail=tail) for head, tail in (("a", " = c"), ("a = ", ""), ("# ", ""), ("?", ""))],
    *[Pump("?\n", line, tail="a = b") for line in ("?\n", " a\n", "}\n")],
)


def placeable(case: Case) -> str:
    return write_placeable(builders.inline_expression(case, 0))


def flood(case: Case, pump: Pump) -> None:
    """Mostly a few repeats, which show any growth; now and then many, past the limit of 100 junk entries."""
    if case.integer(0, 255) == 100:
        check_sources(case, pump.source(min(case.integer(99, 130), 1500 // len(pump.opening))))
    else:
        check_growth(case, pump, case.choice((2, 1, 2, 3)))


def nest(case: Case, *levels: tuple[str, str, int], before: str = "a = ", after: str = "\n") -> None:
    """Growth with depth, or else the depth limit: around it, or far past it."""
    openings, closings, depths = zip(*levels, strict=True)
    # A level that is never closed fails only at the bottom, where backtracking would begin.
    closing = "" if case.one_in(8) else "".join(reversed(closings))
    pump = Pump(before, "".join(openings), "{ $a }", closing, after)
    style = case.integer(0, 63)
    if style < 32:
        check_growth(case, pump, case.integer(1, 2))
    elif style < 62:
        repeats = case.integer(1, 4)
        library = limited(max_depth=max(1, repeats * sum(depths) + case.integer(-1, 2)))
        with case.part(library.name):
            check_work(case, library, pump.source(repeats))
    elif style == 62:
        repeats = FTLLEXENGINE.rules.max_depth // sum(depths) + case.integer(-1, 1)
        with case.part(FTLLEXENGINE.name):
            check_work(case, FTLLEXENGINE, pump.source(repeats))
    else:
        check_sources(case, pump.source(sys.getrecursionlimit() // sum(depths)))


def check_sources(case: Case, source: str) -> None:
    for library in LIBRARIES:
        with case.part(library.name):
            check_work(case, library, source)


@fuzzer.pattern(weight=8)
def placeable_nest(case: Case) -> None:
    """Each brace opens one node, down to the depth limit; past it the entry is junk."""
    nest(case, case.choice((PLACEABLE, ("{", "}", 1), ("{\n  ", "\n}", 1), FUNCTION)))


@fuzzer.pattern(weight=8)
def attribute_explosion(case: Case) -> None:
    """An attribute costs the same however many stand above it, under one name or many."""
    head = case.choice(("a =\n", "a = b\n", "-a = b\n"))
    name = gen_ftl_identifier(case) + case.choice(("%", ""))
    flood(case, Pump(head, f" .{name} = {gen_ftl_value(case, 4)}" + case.choice(("\n", "\n\n"))))


@fuzzer.pattern(weight=7)
def select_nest(case: Case) -> None:
    """A select inside a variant or a selector is read once, and counts against the depth limit."""
    nest(case, case.choice((SELECT, SELECT_BEFORE_OTHERS, SELECTOR)))


@fuzzer.pattern(weight=7)
def variant_explosion(case: Case) -> None:
    """A variant costs the same however many stand above it, wherever the default is."""
    key = case.choice(("k%", "%", "-1.%", gen_ftl_identifier(case)))
    first, last = case.shuffled([" *[other] b\n", ""])
    flood(case, Pump("a = { $a ->\n" + first, f" [{key}] {gen_ftl_value(case, 4)}\n", tail=last + "}\n"))


@fuzzer.pattern(weight=8)
def reference_chain(case: Case) -> None:
    """A parser does not follow references, so a chain that doubles at each link stays small."""
    link = "{ m@" + case.choice(("", ".a")) + " }"
    flood(case, Pump("", f"m% = {link * case.integer(1, 3)}\n", tail=f"m% = {gen_ftl_value(case)}\n"))


@fuzzer.pattern(weight=7)
def term_nest(case: Case) -> None:
    """The arguments of a term count against the depth limit, with or without braces around them."""
    if case.boolean():
        nest(case, TERM)
    else:
        calls = [(case.choice(("-t(", "-t.a(", "F(")), ")", 1) for _ in case.times(0, 1)]
        nest(case, ("-t(", ")", 1), *calls, before="a = { ", after=" }\n")


@fuzzer.pattern(weight=7)
def mixed_placeable_select(case: Case) -> None:
    """All kinds of nesting share one depth limit."""
    other = case.choice((SELECT, SELECT_BEFORE_OTHERS, SELECTOR))
    nest(case, *case.shuffled([case.choice((PLACEABLE, FUNCTION, TERM)), other]))


@fuzzer.pattern(weight=7)
def attribute_select_combo(case: Case) -> None:
    """Selects side by side in attributes add to the work, and not to the depth."""
    select = write_placeable(builders.select_over(case, [("b",)] * case.integer(1, 2)))
    flood(case, Pump(case.choice(("a =\n", "-a = b\n")), f" .a% = {select}\n"))


@fuzzer.pattern(weight=10, raw=True)
def raw_bytes(case: Case) -> None:
    """No text costs more than a constant for each character, even with a piece of it repeated."""
    source = case.text()
    if len(source) < 200:
        start = len(source) // 2
        end = start + 1 + len(source) % 8
        source = source[:start] + source[start:end] * 24 + source[end:]
    check_sources(case, source)


@fuzzer.pattern(weight=6)
def comment_flood(case: Case) -> None:
    """A comment's lines are joined once, whether they make one comment or many."""
    lines = [case.choice(("# a\n", "## b\n", "### c\n", "#\n", "\n")) for _ in case.times(0, 2)]
    flood(case, Pump("", f"# {gen_ftl_value(case, 4)}\n" + "".join(lines), tail=case.choice(("a = b\n", ""))))


@fuzzer.pattern(weight=6)
def message_flood(case: Case) -> None:
    """An entry costs the same however many stand above it, be they valid or junk."""
    entry = case.choice(("m% = a\n", "m = a\n", "-m% = a\n\n", "m%\n", "m% = {\n", "####\n", "m = a\n}\n"))
    flood(case, Pump("", entry, tail="last = one\n"))


@fuzzer.pattern(weight=6)
def multiline_value(case: Case) -> None:
    """A line costs the same however many stand above it, whatever its indent."""
    line = "\n" * case.integer(1, 2) + " " * case.integer(1, 6) + gen_ftl_value(case, 4)
    pump = Pump(case.choice(("", "b")), line + (placeable(case) if case.boolean() else ""))
    flood(
        case, pump.inside(*case.choice((("a = ", "\n"), ("a =\n .b = ", ""), ("a = { $a ->\n *[b] ", "\n}"))))
    )


@fuzzer.pattern(weight=6)
def variant_expression_explosion(case: Case) -> None:
    """Placeables side by side in variants add to the work, and not to the depth."""
    arm = placeable(case) + case.choice(("", " [", " * ")) + placeable(case)
    flood(case, Pump("a = { $a ->\n", f" [k%] {arm}\n", tail=" *[other] b\n}\n"))


@fuzzer.pattern(weight=6)
def cyclic_chain(case: Case) -> None:
    """A cycle of references is only syntax to a parser."""
    dash = case.choice(("", "-"))
    itself = f"{{ {dash}m% }}" * case.integer(0, 1)
    flood(case, Pump("", f"{dash}m% = {{ {dash}m@ }}{itself}\n", tail=f"{dash}m% = {{ {dash}m0000 }}\n"))


@fuzzer.pattern(weight=6)
def term_message_cross_ref(case: Case) -> None:
    """Terms and messages that refer to each other are read one at a time."""
    arguments = case.choice(("", "()", '(a: "b")', "(m%)"))
    link = f"-t% = {{ m{case.choice('%@')} }}\nm% = {{ -t{case.choice('%@')}{arguments} }}\n"
    flood(case, Pump("", link))


@fuzzer.pattern(weight=5)
def attr_deep_placeable(case: Case) -> None:
    """An attribute has the same depth limit as a value, in a message or a term."""
    before = case.choice(("a =\n .b = ", "a = { b }\n .c = ", "-a = b\n .c = { d }\n .e = ", "-a = "))
    nest(case, case.choice((PLACEABLE, SELECT, FUNCTION, TERM)), before=before)


@fuzzer.pattern(weight=8)
def token_flood(case: Case) -> None:
    """Blanks, digits, escapes, brackets and arguments are each scanned a bounded number of times."""
    flood(case, case.choice(TOKEN_PUMPS))


@fuzzer.pattern(weight=1)
def raised_depth_limit(case: Case) -> None:
    """ftllexengine says that it lowers `max_nesting_depth` to what Python's stack can hold."""
    limit = case.integer(101, 2 * sys.getrecursionlimit())
    source = "a = " + "{" * case.choice((101, 110, 120, limit))
    with case.part(f"{FTLLEXENGINE.name} with a raised limit"):
        if native := parse_within_stack(case, limited(max_depth=limit), source):
            kept = [entry.content for entry in native.entries]
            case.check(kept == [source], "unclosed braces are one junk entry", source=source, limit=limit)


if __name__ == "__main__":
    fuzzer.main()
