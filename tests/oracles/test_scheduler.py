import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzloom.oracles.scheduler import Condition, Scheduler


def interleaving(order):
    scheduler, log = Scheduler(order), []

    def count(name):
        for _ in range(3):
            scheduler.offer_turn()
            log.append(name)

    scheduler.run([lambda: count("a"), lambda: count("b")])
    return "".join(log)


@settings(max_examples=30, deadline=None)
@given(st.binary(max_size=12))
def test_the_bytes_alone_decide_the_order(order):
    assert interleaving(order) == interleaving(order)
    assert sorted(interleaving(order)) == list("aaabbb")


def test_every_order_can_be_drawn():
    assert len({interleaving(bytes(n >> bit & 1 for bit in range(8))) for n in range(256)}) == 20


def test_a_wait_ends_by_a_notice_or_at_its_timeout():
    scheduler, seen = Scheduler(b""), []
    condition, start = Condition(scheduler, reentrant=True), scheduler.now

    def waiter():
        with condition, condition:
            seen.extend((condition.wait(3600), scheduler.now - start) for _ in range(2))

    def notifier():
        scheduler.block(start + 5)
        with condition:
            condition.notify()

    scheduler.run([waiter, notifier])
    assert seen == [(True, 5), (False, 3605)]


def wait_for_ever(condition):
    with condition:
        condition.wait()


def enter_twice(condition):
    with condition, condition:
        pass


def spin(condition):
    with condition:
        while True:
            condition.wait(0)


@pytest.mark.parametrize(
    ("function", "state"), [(wait_for_ever, "deadlock"), (enter_twice, "deadlock"), (spin, "livelock")]
)
def test_threads_that_cannot_finish_are_named_and_unwound(function, state):
    before, scheduler = set(threading.enumerate()), Scheduler(b"")
    condition = Condition(scheduler, reentrant=False)
    scheduler.run([lambda: function(condition), lambda: wait_for_ever(condition)])
    assert scheduler.stuck == state
    assert set(threading.enumerate()) <= before


def test_a_threads_exception_comes_back():
    scheduler = Scheduler(b"")
    with pytest.raises(RuntimeError, match="un-acquired"):
        scheduler.run([Condition(scheduler, reentrant=False).notify_all])
