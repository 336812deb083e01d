"""The judges themselves: the reference parser, the writer, the comparison and the mutators."""

import json
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz_atheris.support.fluent.syntax import builders, mutators, reference, shapes, tree
from fuzz_atheris.support.fluent.syntax.compare import difference, meaning
from fuzz_atheris.support.fluent.syntax.writer import spelled, write
from fuzz_common import Draws, Quirks

pytest.importorskip("ftllexengine")
fluent_ast = pytest.importorskip("fluent.syntax.ast")

from fuzz_atheris.support.fluent.checks.libraries import FLUENT_SYNTAX, FTLLEXENGINE, LIBRARIES  # noqa: E402
from fuzz_atheris.support.fluent.checks.reading import misreading  # noqa: E402

payloads = st.integers(0, 2**32).map(lambda seed: Random(seed).randbytes(400))
SAMPLE = reference.parse("""\
# c
m = a { F($v, -t.a(n: 1.0), m.b) ->
    [one] b
   *[2] { { "s" } }
}
    .x = y
-t = z
## g
?
""")


@pytest.fixture(scope="module")
def fixtures(shared):
    """The specification's sources, each with its tree."""
    cases = {}
    for path in sorted((shared / "fluent-fixtures").glob("*.ftl")):
        expected = fluent_ast.from_json(json.loads(path.with_suffix(".json").read_bytes()))
        cases[path.stem] = path.read_bytes().decode(), FLUENT_SYNTAX.to_tree(expected)
    assert len(cases) == 39
    return cases


def test_the_reference_gives_the_tree_of_every_fixture(fixtures):
    assert [
        name for name, (source, expected) in fixtures.items() if reference.parse(source) != expected
    ] == []


def test_the_writer_can_write_every_fixture(fixtures):
    for _, expected in fixtures.values():
        valid = tree.without_junk(expected)
        assert meaning(reference.parse(write(valid))) == meaning(valid)


@pytest.mark.parametrize("library", LIBRARIES, ids=lambda library: library.name)
def test_the_known_quirks_explain_each_fixture_that_a_library_gets_wrong(fixtures, library):
    wrong = 0
    for name, (source, expected) in fixtures.items():
        actual = library.to_tree(library.parse(source))
        assert (difference(expected, actual) is None) == (expected == actual)
        assert reference.parse(source, library.rules, Quirks(library.quirks)) == actual, name
        verdict = misreading(library, source, actual)
        if reference.parse(source, library.rules) == expected:
            assert (verdict is None) == (actual == expected), name
        assert verdict is None or verdict.is_known, name
        wrong += verdict is not None
    assert wrong


def changed_trees(resource):
    """The resource with one field of one node changed, for every field that holds no node."""
    for node in tree.walk(resource):
        for field in node.__match_args__:
            value = getattr(node, field)
            if isinstance(value, str | int):
                other = (
                    not value if isinstance(value, bool) else value + 1 if field == "level" else value + "x"
                )
                changed = replace(node, **{field: other})
                swap = {node: changed}
                yield f"{type(node).__name__}.{field}", tree.rewrite(resource, lambda n, s=swap: s.get(n, n))


def test_the_comparison_sees_any_change_to_a_fixture(fixtures):
    for name in "select_expressions", "term_parameters", "mixed_entries", "member_expressions":
        expected = fixtures[name][1]
        for place, changed in changed_trees(expected):
            assert difference(expected, changed).cause == place


def test_the_comparison_names_the_field_that_differs():
    places = {place: difference(SAMPLE, changed).cause for place, changed in changed_trees(SAMPLE)}
    assert len(places) == 18
    assert list(places) == list(places.values())


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("a = b  c", "Message.value: whitespace"),
        ("a = b d", "Message.value"),
        ("a = { b }", "Message.value: Placeable for text"),
        ("a = b c{ 1 }", "Message.value: too many"),
        ("", "Resource.entries: too few"),
        ("-a = b c", "Resource.entries: Term for Message"),
    ],
)
def test_a_cause_holds_no_text_of_the_source(other, cause):
    assert difference(reference.parse("a = b c"), reference.parse(other)).cause == cause


def test_meaning_forgives_quoting_and_nothing_else():
    plain = meaning(reference.parse("a = b c"))
    assert meaning(reference.parse('a = b{ " " }c')) == plain
    assert meaning(reference.parse('a = b{ "  " }c')) != plain
    assert meaning(reference.parse('a = b{ { " " } }c')) != plain


@given(payloads)
@settings(max_examples=300)
def test_a_built_tree_in_any_layout_parses_to_itself(payload):
    draws = Draws(payload)
    resource = builders.resource(draws)
    assert reference.parse(write(resource, draws)) == spelled(resource)
    assert meaning(spelled(resource)) == meaning(resource)


@given(payloads)
def test_a_tree_survives_each_librarys_ast(payload):
    resource = builders.resource(Draws(payload))
    assert FTLLEXENGINE.to_exact_tree(FTLLEXENGINE.from_tree(resource)) == resource
    assert FLUENT_SYNTAX.to_exact_tree(FLUENT_SYNTAX.from_tree(resource)) == resource


@pytest.mark.parametrize("mutation", mutators.TREE_MUTATIONS)
def test_each_mutation_gives_other_valid_trees(mutation):
    valid, rng = tree.without_junk(SAMPLE), Random(0)
    results = {mutation(valid, Draws(rng.randbytes(64))) for _ in range(20)}
    assert results - {valid}
    assert all(reference.parse(write(result)) == spelled(result) for result in results)


@given(st.binary(max_size=60), st.randoms(use_true_random=True))
def test_mutators_take_any_bytes(payload, rng):
    assert reference.parse(mutators.mutate_tree(payload, rng).decode())
    mutators.mutate_tokens(payload, rng).decode()


def test_injection_changes_the_text_and_leaves_the_draws():
    for mutator in mutators.inject_whitespace, mutators.inject_syntax:
        mutated = mutator(b"text\xff\x01\x02", Random(0))
        assert len(shapes.leading_text(mutated)) > len("text")
        assert mutated.endswith(b"\xff\x01\x02")
