from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.isolation.limits import Limits, Watchdog

AMOUNTS = st.integers(0, 10**6)


@given(AMOUNTS, AMOUNTS)
def test_stored_limits_never_lift_the_users(stored, most):
    seconds = Limits(stored, 0).within(Limits(most, 1)).seconds
    assert 0 < seconds <= most if most else seconds == stored


def passed_after(*sizes):
    rss = iter(sizes)
    watchdog = Watchdog(Limits(0, 100), lambda: next(rss), floor_mb=50)
    for _ in sizes:
        watchdog.begin()
        passed = watchdog.look()
    return passed


def test_memory_that_many_inputs_took_is_told_from_a_blow_up():
    assert passed_after(60, 150) is None
    assert (passed_after(60, 151).kind, passed_after(60, 151).gradual) == ("memory", False)
    assert passed_after(140, 151).gradual
