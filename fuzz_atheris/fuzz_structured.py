"""One long-lived parser and serializer of each Fluent library, and the tools for their trees."""

from dataclasses import replace

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.syntax", "ftllexengine.core", "fluent.syntax"):
    import fluent.syntax
    from ftllexengine.syntax import FluentParserV1
    from ftllexengine.syntax.serializer import FluentSerializer

from fuzz_atheris.support.fluent.checks.libraries import FLUENT_SYNTAX, FTLLEXENGINE
from fuzz_atheris.support.fluent.checks.reading import check_parser
from fuzz_atheris.support.fluent.checks.traversal import TOOL_CHECKS
from fuzz_atheris.support.fluent.checks.writing import check_writing_back
from fuzz_atheris.support.fluent.syntax import builders, mutators, shapes
from fuzz_atheris.support.fluent.syntax.builders import gen_ftl_identifier
from fuzz_atheris.support.fluent.syntax.shapes import among_text, holding
from fuzz_atheris.support.fluent.syntax.tree import Message, Resource, without_junk
from fuzz_atheris.support.fluent.syntax.writer import spelled, write

fuzzer = Fuzzer("structured", suffix=".ftl", warn_above={"junk": 0.5})
fuzzer.mutator("multi_entry", "roundtrip_verify")(mutators.mutate_tree)

# Every case shares these, so state that one call leaves behind shows in the next.
REUSED = (
    replace(FTLLEXENGINE, parse=FluentParserV1().parse, serialize=FluentSerializer().serialize),
    replace(
        FLUENT_SYNTAX,
        parse=fluent.syntax.FluentParser().parse,
        serialize=fluent.syntax.FluentSerializer(with_junk=True).serialize,
    ),
)


def check_source(case: Case, source: str, expected: Resource | None = None, *, tools: bool = True) -> None:
    """The tree is right, and then one use of it is: writing it back, or a tool that walks it."""
    # The length picks the use, because text patterns have no bytes to spare for a draw.
    use = len(source) % (len(TOOL_CHECKS) + 2)
    for library in REUSED:
        with case.part(library.name):
            if reading := check_parser(case, library, source, expected, count_quirks=True):
                if tools and use < len(TOOL_CHECKS):
                    TOOL_CHECKS[use](case, library, reading.native, source)
                else:
                    check_writing_back(case, library, source, reading)


def check_tree(case: Case, resource: Resource) -> None:
    check_source(case, write(resource, case), spelled(resource))


@fuzzer.pattern(weight=10)
def simple_messages(case: Case) -> None:
    """Each message written is one entry, even where two share a name."""
    names = [gen_ftl_identifier(case, 30) for _ in range(2)]
    count = case.integer(1, 3)
    check_tree(case, tuple([Message(case.choice(names), (builders.any_text(case),)) for _ in range(count)]))


@fuzzer.pattern(weight=12)
def variable_messages(case: Case) -> None:
    """A variable, and any other inline expression beside it, is a placeable of its own."""
    expressions = case.shuffled([builders.variable(case), builders.inline_expression(case)])
    check_tree(case, holding(case, among_text(case, *expressions)))


@fuzzer.pattern(weight=8)
def term_definitions(case: Case) -> None:
    """A term has a value, attributes and a comment as a message does, and a name without its dash."""
    term = builders.term(case, 0)
    reference = replace(builders.term_reference(case), id=term.id)
    check_tree(case, (term, *holding(case, among_text(case, reference))))


@fuzzer.pattern(weight=10)
def attribute_messages(case: Case) -> None:
    """A line that starts with a dot ends the pattern above it and starts an attribute."""
    value = builders.pattern(case, 0) if case.boolean() else None
    attributes = builders.attributes(case, case.integer(1, 3), case.integer(0, 1))
    check_tree(case, (Message(gen_ftl_identifier(case), value, attributes),))


@fuzzer.pattern(weight=15)
def select_expressions(case: Case) -> None:
    """Keys are names or numbers, exactly one variant is the default, and a variant may hold a select."""
    check_tree(case, holding(case, among_text(case, builders.select(case, case.choice((1, 1, 2))))))


@fuzzer.pattern(weight=5)
def comment_entries(case: Case) -> None:
    """Lines of one level make one comment, and only a plain one belongs to the entry right below it."""
    lines = [
        case.choice(("#", "##", "###", "#", "####"))
        + case.choice((" ", " ", ""))
        + builders.gen_ftl_value(case, 3)
        if case.integer(0, 2)
        else case.choice(("", "a = b", "-a = b", "#", "##", " "))
        for _ in case.times(1, 6)
    ]
    check_source(case, "\n".join(lines) + case.choice(("\n", "")))


@fuzzer.pattern(weight=15, raw=True)
def multi_entry(case: Case) -> None:
    """An entry reads the same whatever stands around it. The input's text gives the entries."""
    check_tree(case, without_junk(mutators.tree_of(case.data)) or builders.resource(case, 4))


@fuzzer.pattern(weight=10)
def corrupted_input(case: Case) -> None:
    """Damage to one entry makes junk of it alone: the entries around it are still read."""
    injuries = shapes.edits(case)
    damaged = shapes.damaged(write((builders.entry(case),), case), injuries)
    check_source(case, f"before = {{ 1 }}\n{damaged}\nafter = {{ 2 }}\n")


@fuzzer.pattern(weight=8)
def deep_nesting(case: Case) -> None:
    """Placeables, selects and calls nest in any order."""
    check_tree(case, (Message("deep", shapes.deep_pattern(case)),))


@fuzzer.pattern(weight=7, raw=True)
def roundtrip_verify(case: Case) -> None:
    """Writing the tree of any text keeps that tree, and a second pass changes nothing."""
    check_source(case, case.text(), tools=False)


if __name__ == "__main__":
    fuzzer.main()
