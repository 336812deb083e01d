from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.entropy import Scorer, chi_squared, jensen_shannon, kullback_leibler
from fuzzloom.errors import FuzzloomError

COUNTS = st.dictionaries(st.sampled_from("abcde"), st.integers(1, 10**6), min_size=1)
MEASURES = chi_squared, jensen_shannon, kullback_leibler


@given(COUNTS, COUNTS)
def test_it_agrees_with_scipy(first, second):
    stats = pytest.importorskip("scipy.stats")
    distance = pytest.importorskip("scipy.spatial.distance")
    p, q = ([counts.get(symbol, 0) for symbol in first | second] for counts in (first, second))
    assert kullback_leibler(first, second) == pytest.approx(stats.entropy(p, q, base=2), abs=1e-9)
    assert jensen_shannon(first, second) == pytest.approx(distance.jensenshannon(p, q, 2) ** 2, abs=1e-9)
    expected = stats.chi2_contingency([p, q], correction=False).statistic
    assert chi_squared(first, second) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("measure", MEASURES)
def test_the_same_shares_have_no_drift(measure):
    assert measure({"a": 1, "b": 2, "never": 0}, {"a": 7, "b": 14}) == 0


def test_a_window_drifts_from_its_snapshot():
    scorer = Scorer(2)
    scorer.add(0, "old")
    before = dict(scorer.output_counts)
    scorer.add(1, "new")
    scorer.add(2, "new")
    assert [measure(before, scorer.output_counts) for measure in MEASURES] == [3, 1, inf]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(("bad", "cause"), [({}, "empty"), ({"a": 0}, "empty"), ({"a": 2, "b": -1}, "-1")])
def test_bad_counts_are_refused(measure, bad, cause):
    for windows in (bad, {"a": 1}), ({"a": 1}, bad):
        with pytest.raises(FuzzloomError, match=cause):
            measure(*windows)
