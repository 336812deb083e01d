import pytest

from fuzzloom import entropy
from fuzzloom.entropy import Scorer
from tests.suite.planting import distort, finds

RECOUNT = "the scorer agrees with a recount"

# A pattern, its invariant, a property of the scorer, and what becomes of its value.
WRONG_FIGURES = [
    ("large_counts", RECOUNT, "input_entropy", lambda bits, scorer: bits + 1e-6 * (len(scorer) > 1024)),
    ("byte_pairs", RECOUNT, "input_entropy", lambda bits, scorer: bits * (scorer.distinct_inputs > 2)),
    ("bounds", "entropy keeps within its bounds", "input_entropy", lambda bits, _: bits * 1.01),
    ("bounds", "just a function scores zero", "output_given_input", lambda bits, _: 0.0),
    (
        "reordered_and_renamed",
        "only the counts matter",
        "input_entropy",
        lambda bits, scorer: bits + 1e-12 * next(iter(scorer.input_counts.values())),
    ),
    (
        "limited_memory",
        "a limited scorer never underestimates",
        "distinct_inputs",
        lambda _, scorer: len(scorer.input_counts),
    ),
]


@pytest.mark.parametrize(("pattern", "invariant", "name", "change"), WRONG_FIGURES)
def test_a_wrong_figure_is_found(monkeypatch, pattern, invariant, name, change):
    distort(monkeypatch, Scorer, name, change)
    assert finds("entropy", invariant, pattern)


def test_a_window_that_is_one_too_long_is_found(monkeypatch):
    start = Scorer.__init__
    monkeypatch.setattr(Scorer, "__init__", lambda self, window: start(self, window and window + 1))
    assert finds("entropy", RECOUNT, "recounted")


def test_a_limit_that_is_one_too_high_is_found(monkeypatch):
    start = Scorer.__init__
    monkeypatch.setattr(
        Scorer, "__init__", lambda self, _, max_distinct: start(self, max_distinct=max_distinct + 1)
    )
    assert finds("entropy", "the limit holds and shows", "limited_memory")


def test_a_wrong_drift_is_found(monkeypatch):
    distort(monkeypatch, entropy, "jensen_shannon", lambda bits, *_: bits * 2)
    assert finds("entropy", "drift follows its formula", "drift")
