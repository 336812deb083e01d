"""Parsing and serializing in turn, in ftllexengine and fluent.syntax: the tree stays and the text settles."""

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.syntax", "ftllexengine.core", "fluent.syntax"):
    import fluent.syntax  # noqa: F401
    import ftllexengine.syntax  # noqa: F401

from fuzz_atheris.support.fluent.checks.writing import check_round_trips, check_round_trips_of_tree
from fuzz_atheris.support.fluent.syntax import builders, mutators, shapes
from fuzz_atheris.support.fluent.syntax.builders import gen_ftl_identifier, gen_ftl_value
from fuzz_atheris.support.fluent.syntax.shapes import among_text, holding
from fuzz_atheris.support.fluent.syntax.tree import Entry, Message, Term, joined, without_junk
from fuzz_atheris.support.fluent.syntax.writer import write

fuzzer = Fuzzer("roundtrip", suffix=".ftl", warn_above={"junk": 0.5})
fuzzer.mutator("mixed_resource", "raw_unicode", "convergence_stress")(mutators.mutate_tree)
fuzzer.mutator("raw_unicode", "convergence_stress")(mutators.mutate_tokens)


@fuzzer.pattern(weight=10)
def simple_message(case: Case) -> None:
    """Text of any characters comes back as it went in."""
    value = builders.any_text(case, 12) if case.boolean() else gen_ftl_value(case)
    check_round_trips_of_tree(case, (Message(gen_ftl_identifier(case, 30), (value,)),))


@fuzzer.pattern(weight=12)
def variable_placeable(case: Case) -> None:
    """Variables keep their names and their places in the text."""
    variables = case.many(1, 3, builders.variable)
    check_round_trips_of_tree(case, holding(case, among_text(case, *variables)))


@fuzzer.pattern(weight=8)
def term_reference(case: Case) -> None:
    """A term keeps its dash, and a reference to it its arguments, even an empty list of them."""
    reference = builders.term_reference(case)
    term = Term(reference.id, builders.pattern(case, 0), builders.attributes(case, case.integer(0, 1), 0))
    check_round_trips_of_tree(case, (term, *holding(case, among_text(case, reference))))


@fuzzer.pattern(weight=8)
def message_reference(case: Case) -> None:
    """A reference keeps its attribute, whether or not the message exists."""
    reference = builders.message_reference(case)
    referred = (Message(reference.id, (gen_ftl_value(case),)),) * case.integer(0, 1)
    check_round_trips_of_tree(case, (*referred, *holding(case, among_text(case, reference))))


@fuzzer.pattern(weight=15)
def select_expression(case: Case) -> None:
    """A select keeps its selector, the order and spelling of its keys, and its default."""
    check_round_trips_of_tree(case, holding(case, among_text(case, builders.select(case))))


@fuzzer.pattern(weight=10)
def attributes(case: Case) -> None:
    """Attributes keep their order, and a message with no value gains none."""
    value = builders.pattern(case, 0) if case.boolean() else None
    drawn = builders.attributes(case, case.integer(1, 3), 0)
    check_round_trips_of_tree(case, (Message(gen_ftl_identifier(case), value, drawn),))


@fuzzer.pattern(weight=5)
def comments(case: Case) -> None:
    """A comment keeps its level and its lines, and neither joins nor leaves the entry below it."""
    entries: list[Entry] = case.many(1, 3, builders.comment)
    kind = Term if case.boolean() else Message
    entries.append(kind("a", ("b",), (), builders.comment_text(case) if case.boolean() else None))
    check_round_trips_of_tree(case, tuple(case.shuffled(entries)))


@fuzzer.pattern(weight=8)
def function_call(case: Case) -> None:
    """A call keeps its arguments in order, and each number its digits."""
    check_round_trips_of_tree(case, holding(case, among_text(case, builders.function_call(case, 2))))


@fuzzer.pattern(weight=7)
def multiline_pattern(case: Case) -> None:
    """Only the indent that all lines share may change."""
    value = joined([builders.element(case, 0), builders.lines(case), builders.element(case, 0)])
    check_round_trips_of_tree(case, holding(case, value))


@fuzzer.pattern(weight=12, raw=True)
def mixed_resource(case: Case) -> None:
    """Entries of any kind keep their order and stay apart. They are the valid ones of the input's text."""
    resource = without_junk(mutators.tree_of(case.data)) or builders.resource(case)
    check_round_trips(case, write(resource))


@fuzzer.pattern(weight=5)
def deep_nesting(case: Case) -> None:
    """Whatever the parser reads within its depth limit, the serializer can write."""
    check_round_trips_of_tree(case, (Message("deep", shapes.deep_pattern(case)),))


@fuzzer.pattern(weight=5, raw=True)
def raw_unicode(case: Case) -> None:
    """Any text at all has a tree, junk included, that writing must keep."""
    check_round_trips(case, case.text())


@fuzzer.pattern(weight=5, raw=True)
def convergence_stress(case: Case) -> None:
    """Text that one more pass left alone is left alone by the third and the fourth."""
    check_round_trips(case, case.text(), passes=4)


if __name__ == "__main__":
    fuzzer.main()
