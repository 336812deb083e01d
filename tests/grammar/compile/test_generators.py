import re

import pytest

from fuzzloom.grammar import Grammar, GrammarError
from tests.grammar.examples import first

TICKET = """<start> ::= <ticket>
<ticket> ::= <serial> "-" <seal> := f"{<serial>}-{int(<serial>) % 7}"
<serial> ::= r'[1-9][0-9]{2}' := str(<ticket>)[:3]
<seal> ::= <digit>
"""


@pytest.mark.parametrize("clause", ["", "where int(<serial>) > 900", "where int(<seal>) == 3"])
def test_a_result_may_hold_its_own_argument(clause):
    pairs = [tuple(map(int, output.split(b"-"))) for output in first(TICKET + clause, 10)]
    assert len(set(pairs)) > 5
    assert all(serial % 7 == seal for serial, seal in pairs)
    assert all(serial > 900 for serial, _ in pairs) == ("900" in clause)
    assert all(seal == 3 for _, seal in pairs) == ("seal" in clause)


def test_a_ring_of_generators_is_cut_where_it_closes():
    spec = """<start> ::= <a> " " <b>
<a> ::= r'a*[x-z]' := "a" + str(<b>).lstrip("b")
<b> ::= r'b*[x-z]' := "b" + str(<c>).lstrip("c")
<c> ::= r'c*[x-z]' := "c" + str(<a>).lstrip("a")"""
    outputs = first(spec, 100)
    assert all(re.fullmatch(rb"a[x-z] b[x-z]", output) for output in outputs)
    assert len(set(outputs)) == 9


def test_the_inverse_may_lie_deep_in_the_argument():
    spec = """<start> ::= r'[A-Z]+' := str(<plain>).upper()
<plain> ::= "x" <tail>
<tail> ::= "a" | "b" := str(<start>).lower()[1:]"""
    assert set(first(spec)) == {b"XA", b"XB"}


def test_a_cycle_without_generators_is_still_refused():
    with pytest.raises(GrammarError, match="<b> cannot end"):
        Grammar("<start> ::= 'a' := str(<b>)\n<b> ::= 'b' <b>")
