from itertools import count

import pytest

from fuzzloom.grammar import Grammar, drawing, productions, repairs, solver
from tests.suite.planting import finds, plant


@pytest.mark.parametrize(
    ("function", "old", "new", "headline", "pattern"),
    [
        (
            productions._terminal,
            "value.encode()",
            "value.upper().encode()",
            "the recogniser accepts the output",
            "output_is_in_the_language",
        ),
        (
            repairs.Repairs.define,
            "handle.current(*values) == goal",
            "True",
            "the output is what was asked for",
            "made_to_length",
        ),
        (
            solver.Solver._enforce_one,
            "holds(formula.body, scope.index, case)",
            "True",
            "the output meets each clause",
            "constraints_hold",
        ),
        (
            Grammar.traced_samples,
            "seeded(seed)",
            "seeded(seed + 1)",
            "the same seed gives the same outputs",
            "tracing_changes_nothing",
        ),
        (
            productions._repeated,
            "_SUFFIXES[token.text]",
            "_SUFFIXES[token.kind]",
            "KeyError",
            "compiles_or_refuses",
        ),
    ],
)
def test_a_planted_fault_is_found(monkeypatch, function, old, new, headline, pattern):
    plant(monkeypatch, function, old, new)
    assert finds("grammar", headline, pattern)


def test_a_compiler_with_a_memory_is_found(monkeypatch):
    calls = count()
    monkeypatch.setattr("fuzzloom.grammar.grammar.steered", lambda _: drawing.seeded(next(calls)))
    assert finds("grammar", "the same bytes give the same output", "compiles_or_refuses")
