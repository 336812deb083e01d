from itertools import count

import pytest

from fuzz_common import Grammar
from fuzzloom.grammar.solve.fastpath import FastPath
from tests.suite.planting import distort, finds


def misread(monkeypatch, change):
    compile_spec = Grammar.__init__
    monkeypatch.setattr(
        Grammar, "__init__", lambda self, spec, **how: compile_spec(self, change(spec), **how)
    )


def test_a_wrong_terminal_is_found(monkeypatch):
    distort(monkeypatch, Grammar, "generate", lambda output, *_: output.upper())
    assert finds("grammar", "the recogniser accepts the output", "output_is_in_the_language")


@pytest.mark.parametrize(
    ("headline", "pattern"),
    [
        ("the output is what was asked for", "made_to_length"),
        ("the output meets each clause", "constraints_hold"),
        ("the output meets each clause", "later_outputs"),
    ],
)
def test_a_clause_that_is_ignored_is_found(monkeypatch, headline, pattern):
    misread(monkeypatch, lambda spec: spec.partition("where ")[0])
    assert finds("grammar", headline, pattern)


def test_a_wrong_output_that_is_made_without_a_tree_is_found(monkeypatch):
    distort(monkeypatch, FastPath, "output", lambda output, *_: output.replace(b":", b":a"))
    assert finds("grammar", "the output meets each clause", "later_outputs")


def test_a_permutation_with_a_stray_alternative_is_found(monkeypatch):
    misread(monkeypatch, lambda spec: spec.replace("[[", "(").replace("]]", "| '?')"))
    assert finds("grammar", "the recogniser accepts the output", "output_is_in_the_language")


def test_tracing_with_another_seed_is_found(monkeypatch):
    traced = Grammar.traced_samples
    monkeypatch.setattr(Grammar, "traced_samples", lambda self, seed: traced(self, seed + 1))
    assert finds("grammar", "the same seed gives the same outputs", "tracing_changes_nothing")


def test_an_undocumented_error_is_found(monkeypatch):
    misread(monkeypatch, lambda spec: {False: spec}["*" in spec])
    assert finds("grammar", "KeyError", "compiles_or_refuses")


def test_a_compiler_with_a_memory_is_found(monkeypatch):
    calls = count()
    distort(monkeypatch, Grammar, "generate", lambda output, *_: output + b"%d" % next(calls))
    assert finds("grammar", "the same bytes give the same output", "compiles_or_refuses")
