import math
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.reports.building import _warnings, memory_in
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


def leaks(rss_after, runs_after=lambda second: 100 * second):
    samples = [(runs, rss_after(runs)) for runs in map(runs_after, range(100))]
    return memory_in(samples, 0).leak_suspected


def filling(runs, scale):
    return 200 * (1 - math.exp(-runs / scale))


def test_a_leak_is_suspected_alone_beside_a_cache_and_as_runs_slow_down():
    assert leaks(lambda runs: 50 + runs / 100)
    assert leaks(lambda runs: runs / 100 + filling(runs, 500))
    assert leaks(lambda runs: runs / 100, lambda second: 1000 * second**0.5)


@pytest.mark.parametrize("scale", [500, 2000, 5000, 15_000])
def test_a_cache_that_fills_is_no_leak_even_as_runs_speed_up(scale):
    assert not leaks(lambda runs: filling(runs, scale))
    assert not leaks(lambda runs: filling(runs, scale), lambda second: second**2)


def test_one_step_in_memory_is_no_leak():
    assert not leaks(lambda runs: 50 + 80 * (runs > 8000))


@pytest.mark.parametrize(("share", "warns"), [(0.1, False), (0.04, True)])
def test_a_pattern_that_is_held_back_is_named_once_it_has_lost_most_of_its_runs(share, warns):
    pattern = SimpleNamespace(held_back=True, skewed=True, share=share, intended_share=0.5, runs=9, refused=0)
    report = SimpleNamespace(patterns={"slow": pattern}, lines_reached=1, memory=None)
    assert bool(list(_warnings(report, {}))) == warns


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
