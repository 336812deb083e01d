import pytest

from fuzzloom.entropy import drift, scorer
from tests.suite.planting import finds, plant

Scorer, Tally = scorer.Scorer, scorer._Tally
RECOUNT = "the scorer agrees with a recount"

FAULTS = [
    ("recounted", RECOUNT, Scorer.add, "recent[0]", "recent[-1]"),
    ("large_counts", RECOUNT, Tally.add, "_gain(count)", "_gain(count + 1)"),
    ("byte_pairs", RECOUNT, Tally.entropy, "< 2", "< 3"),
    ("bounds", "entropy keeps within its bounds", Tally.entropy, "log2(size)", "log2(size + 1)"),
    ("bounds", "just a function scores zero", Scorer.add, "_pairs.add(pair)", "_pairs.add(given)"),
    ("reordered_and_renamed", "only the counts matter", Tally.replace, "weight -=", "weight -= 99 +"),
    ("limited_memory", "the limit holds and shows", Tally.add, "< self.room", "<= self.room"),
    ("limited_memory", "a limited scorer never underestimates", Tally.distinct, " + self.unstored", ""),
    ("drift", "drift follows its formula", drift.jensen_shannon, "fsum(terms) / 2", "fsum(terms)"),
]


@pytest.mark.parametrize(("pattern", "invariant", "function", "old", "new"), FAULTS)
def test_a_planted_fault_is_found(monkeypatch, pattern, invariant, function, old, new):
    plant(monkeypatch, function, old, new)
    assert finds("entropy", invariant, pattern)
