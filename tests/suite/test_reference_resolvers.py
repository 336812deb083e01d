import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz_common import Draws

pytest.importorskip("ftllexengine")
pytest.importorskip("fluent.runtime")

from fuzz_atheris.support.fluent.checks.libraries import FLUENT_SYNTAX
from fuzz_atheris.support.fluent.runtime.programs import CYCLIC, Author, Request, program_of
from fuzz_atheris.support.fluent.runtime.reference_fluent import FluentReference
from fuzz_atheris.support.fluent.runtime.reference_lex import LexReference

SOURCE = """
-brand = { $case ->
    [genitive] Loom's
   *[nominative] Loom
}
files = { $n ->
    [0] none
    [one] one
    [few] few
   *[other] many
}
title = { -brand(case: "genitive") } { files }
"""


def tree_of(source):
    return FLUENT_SYNTAX.to_tree(FLUENT_SYNTAX.parse(source))


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.binary(min_size=40, max_size=200))
def test_an_authors_source_means_the_entries_that_the_references_read(data):
    program = Author(Draws(data), CYCLIC).whole_program()
    assert tree_of(program.source) == tuple(program.entries)


@pytest.mark.parametrize("reference", [LexReference, FluentReference])
@pytest.mark.parametrize(("count", "text"), [(0, "none"), (1, "one"), (22, "few"), (12, "many")])
def test_a_reference_scopes_terms_and_selects_by_polish_plurals(reference, count, text):
    program = program_of(*tree_of(SOURCE), locale="pl_PL")
    expected = reference(program).format(Request("title", {"n": count, "case": "nominative"}))
    assert (expected.text, expected.problems) == (f"Loom's {text}", [])
