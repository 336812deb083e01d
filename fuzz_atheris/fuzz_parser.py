"""The parsers of ftllexengine and fluent.syntax, against the Fluent grammar and so against each other."""

import re

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.syntax", "ftllexengine.core", "fluent.syntax"):
    import fluent.syntax  # noqa: F401
    import ftllexengine.syntax  # noqa: F401

from fuzz_atheris.support.fluent.checks import parser_options, positions
from fuzz_atheris.support.fluent.checks.libraries import FLUENT_SYNTAX, FTLLEXENGINE
from fuzz_atheris.support.fluent.checks.reading import check_parser, check_parsers, check_parsers_on_tree
from fuzz_atheris.support.fluent.syntax import builders, mutators, shapes
from fuzz_atheris.support.fluent.syntax.tree import Placeable
from fuzz_atheris.support.fluent.syntax.writer import write
from fuzzloom.values import text

fuzzer = Fuzzer("parser", suffix=".ftl", warn_above={"junk": 0.5})
fuzzer.mutator("any_source")(mutators.mutate_tree)
fuzzer.mutator("any_source")(mutators.mutate_tokens)


@fuzzer.pattern(weight=20, raw=True)
def any_source(case: Case) -> None:
    """The grammar gives every text one tree, junk included."""
    check_parsers(case, case.text())


@fuzzer.pattern(weight=16)
def built_resource(case: Case) -> None:
    """Entries of every kind, in any legal layout, parse to the tree that they were written from."""
    check_parsers_on_tree(case, builders.resource(case))


@fuzzer.pattern(weight=14)
def built_text(case: Case) -> None:
    """Text keeps its characters, line breaks and relative indents wherever a pattern may stand."""
    check_parsers_on_tree(case, shapes.holding(case, builders.pattern(case, 0)))


@fuzzer.pattern(weight=12)
def built_expression(case: Case) -> None:
    """Blanks inside a placeable do not change its expression."""
    check_parsers_on_tree(case, shapes.holding(case, (Placeable(builders.expression(case, 2)),)))


@fuzzer.pattern(weight=12)
def damaged_source(case: Case) -> None:
    """The grammar says which lines an error turns into junk, and where reading resumes."""
    injuries = shapes.edits(case)
    check_parsers(case, shapes.damaged(write(builders.resource(case), case), injuries))


@fuzzer.pattern(weight=12)
def doubtful_expression(case: Case) -> None:
    """The rules on selectors, callees, arguments and default variants decide what is junk."""
    check_parsers(case, f"a = {shapes.expression_soup(case)}\n")


@fuzzer.pattern(weight=8)
def line_edges(case: Case) -> None:
    """Only spaces and line ends are blank: other whitespace at the edge of a line is text, or an error."""
    blanks, line = text.odd_blanks(case), case.integer(0, 255)
    source = write(shapes.holding(case, builders.pattern(case, 0)), case)
    edges = [edge.start() for edge in re.finditer("^|$", source, re.MULTILINE)]
    place = edges[line % len(edges)]
    check_parsers(case, source[:place] + blanks + source[place:])


@fuzzer.pattern(weight=16)
def escapes(case: Case) -> None:
    """A string literal knows four kinds of escape, and each stands for one character."""
    escape = shapes.escape_sequence(case)
    check_parsers(case, f'a = {{ "{escape}{text.text(case, 2, "0aF")}" }}\n')


@fuzzer.pattern(weight=2)
def long_tokens(case: Case) -> None:
    """ftllexengine takes names of up to 256 characters and numbers of up to 1,000."""
    over = case.integer(-2, 2)
    if not case.one_in(4):
        frame = case.choice(("% = a", "-% = a", "a = b\n .% = c", "a = { $% }", "a = { 1 ->\n *[%] b\n}"))
        token = builders.gen_ftl_identifier(case).ljust(FTLLEXENGINE.rules.max_name + over, "a")
    else:
        frame, token = "a = { % }", builders.number(case).raw.ljust(FTLLEXENGINE.rules.max_number + over, "7")
    with case.part(FTLLEXENGINE.name):
        check_parser(case, FTLLEXENGINE, frame.replace("%", token))


@fuzzer.pattern(weight=3)
def depth_limit(case: Case) -> None:
    """Placeables and calls may nest as deep as `max_nesting_depth`, and no deeper."""
    limit = FTLLEXENGINE.rules.max_depth if case.one_in(16) else case.integer(1, 8)
    library = FTLLEXENGINE if limit > 8 else parser_options.limited(max_depth=limit)
    nesting = shapes.levels(case, limit + case.integer(-1, 2))
    with case.part(library.name):
        parser_options.check_depth_limit(case, library, nesting, junk_follows=case.boolean())


@fuzzer.pattern(weight=2)
def junk_limit(case: Case) -> None:
    """Reading stops at the junk entry that reaches `max_parse_errors`, whatever made it junk."""
    limit = FTLLEXENGINE.rules.max_junk if case.one_in(16) else case.integer(1, 5)
    library = FTLLEXENGINE if limit > 5 else parser_options.limited(max_junk=limit)
    kinds = [case.choice(("a\n", "####\n", "# a\n b\n", "-a\nb = c\n")) for _ in range(3)]
    source = "".join([kinds[index % 3] for index in range(limit + case.integer(-1, 1))])
    with case.part(library.name):
        check_parser(case, library, source + "last = one\n")


@fuzzer.pattern(weight=2)
def size_limits(case: Case) -> None:
    """A source, or a line of a stream, may be as long as its limit in characters, and no longer."""
    option, stream = case.choice(
        (("max_source_size", False), ("max_source_size", True), ("max_stream_line_length", True))
    )
    spare, source = case.integer(-2, 2), write(builders.resource(case, 2, 0), case)
    size = len(source) if option == "max_source_size" else max(map(len, parser_options.lines_of(source)))
    limit = max(1, size + spare)
    with case.part(FTLLEXENGINE.name):
        refused = parser_options.refuses_size(source, stream=stream, **{option: limit})
        cause = f"{option} of a {'stream' if stream else 'string'}"
        case.check(refused == (size > limit), "a size limit is exact", cause, source=source, limit=limit)
        parser_options.check_limit_is_validated(case)


@fuzzer.pattern(weight=7)
def other_ways_in(case: Case) -> None:
    """Parsing a stream, one entry, or without spans gives the same entries as parsing the whole source."""
    injuries = shapes.edits(case) if case.one_in(4) else []
    source = shapes.damaged(write(builders.resource(case, 3, 0), case), injuries)
    with case.part(FTLLEXENGINE.name):
        parser_options.check_stream(case, source)
    with case.part(FLUENT_SYNTAX.name):
        parser_options.check_fluent_syntax_options(case, source)


@fuzzer.pattern(weight=2)
def line_and_column(case: Case) -> None:
    """Each way to turn an offset into a line and a column agrees with counting the line feeds before it."""
    place, context = case.integer(0, 255), case.integer(0, 3)
    source = "\n".join([text.text(case, 4).replace("\r", "") for _ in case.times(1, 6)])
    with case.part(FTLLEXENGINE.name):
        positions.check_positions(case, source, place % (len(source) + 1), context)


if __name__ == "__main__":
    fuzzer.main()
