"""The fast path and the solver make the same outputs, so a stored input does not depend on which one runs."""

from random import Random

import pytest

from fuzzloom.grammar import Grammar
from fuzzloom.grammar.solve import solver
from fuzzloom.values.draws import Draws
from tests.grammar.examples import first

FIELDS = """
<start> ::= <head> ":" <body> | <head> <sum> | "-"
<head> ::= <n> ("," | " " | "#" r'[a-c]*')+
<n> ::= r'[0-9]{1,2}'
<body> ::= (<word> " ")+
<word> ::= r'[0-9]{1,3}'
<sum> ::= <byte>{2}
"""
CLAUSES = {
    "length": "where len(bytes(<body>)) == 2 * int(<n>) + 2",
    "count": "where len(str(<body>).split()) == int(<n>) % 7 + 1",
    "items": "where len(str(<body>).split()) == int(<n>) % 9 + 1\n"
    "where all(int(w) < 800 for w in str(<body>).split())",
    "value": "where int.from_bytes(bytes(<sum>)) == 300 * int(<n>)",
    "bound": "where int(<n>) > len(str(<body>))",
    "impossible at times": "where len(bytes(<body>)) == int(<n>) % 9",
    "conflict": "where len(bytes(<body>)) == int(<n>) + 2\nwhere int(<n>) % 5 <= bytes(<body>)[0] % 9",
}


def outputs(spec):
    grammar = Grammar(spec)
    inputs = [Random(size).randbytes(size) for size in range(60)]
    return grammar._solver, first(grammar, 80) + [grammar.generate(Draws(data)) for data in inputs]


@pytest.mark.parametrize("name", CLAUSES)
def test_it_changes_no_output(name, monkeypatch):
    used, actual = outputs(FIELDS + CLAUSES[name])
    monkeypatch.setattr(solver, "has_fast_path", lambda plan: False)
    unused, expected = outputs(FIELDS + CLAUSES[name])
    assert actual == expected
    assert used._outputs < unused._outputs - 50  # the fast path made the others
