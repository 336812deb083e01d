import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.reports.building import memory_in
from fuzzloom.reports.counting.latency import percentile
from fuzzloom.reports.counting.series import Thinned
from fuzzloom.reports.counting.state import BaseFuzzerState
from fuzzloom.reports.counting.tables import OTHERS, Counters


@given(st.lists(st.integers(1000, 10**10), min_size=1, max_size=30))
def test_the_median_and_the_slowest_match_the_runs(times):
    state = BaseFuzzerState({"only": None})
    for elapsed in times:
        state.record(0, elapsed, b"")
    state.add_up()
    assert percentile(state.histogram, 0.5) == pytest.approx(sorted(times)[(len(times) - 1) // 2], rel=0.025)
    assert [run["ms"] for run in state.snapshot()["slowest"]] == [t / 1e6 for t in sorted(times)[::-1][:10]]


def test_outliers_and_runs_over_budget_are_counted():
    state = BaseFuzzerState({"only": None})
    for _ in range(500):
        state.record(0, 1000, b"")
    state.add_up()
    state.refresh_outlier_limit()
    for elapsed in 1900, 3000, 50_000:
        state.record(0, elapsed, b"")
    state.add_up()
    snapshot = state.snapshot()
    assert (snapshot["outlier_count"], snapshot["patterns"]["only"]["over_budget"]) == (2, 1)


def test_a_leak_is_told_from_a_cache_that_fills():
    assert memory_in([50 + step for step in range(100)], 150).leak_suspected
    assert not memory_in([50 + min(step * 5, 100) for step in range(100)], 150).leak_suspected


@given(st.integers(1, 2000))
def test_a_thinned_series_is_small_and_keeps_its_ends(count):
    series = Thinned(16)
    for point in range(count):
        series.add(point)
    points = series.points
    assert len(points) <= 17
    assert (points[0], points[-1], points) == (0, count - 1, sorted(set(points)))


def test_counters_past_their_capacity_lose_no_count():
    counters = Counters(4)
    for name in "abcdefa":
        counters.add(name)
    assert counters.as_dict() == {"a": 2, "b": 1, "c": 1, OTHERS: 3}
