import threading
import time
import traceback

import pytest

from fuzzloom.oracles.threads import Deadlock, on_another_thread, run_together


def test_results_come_back_in_order_and_no_thread_stays():
    before = set(threading.enumerate())
    meeting = threading.Barrier(3)

    def meet(n):
        meeting.wait()
        return n

    assert run_together([lambda n=n: meet(n) for n in range(3)]) == [0, 1, 2]
    assert run_together([]) == []
    assert on_another_thread(threading.get_ident) != threading.get_ident()
    assert set(threading.enumerate()) <= before


def test_the_first_functions_exception_is_raised():
    with pytest.raises(ZeroDivisionError):
        run_together([lambda: 1, lambda: 1 / 0, lambda: [][0]])


def test_a_deadlock_names_where_a_thread_waits():
    never = threading.Event()

    def waits_for_ever():
        never.wait()

    with pytest.raises(Deadlock, match="1 of 2") as caught:
        run_together([lambda: None, waits_for_ever])
    never.set()
    assert "waits_for_ever" in [step.name for step in traceback.extract_tb(caught.tb)]


def test_a_slow_thread_is_no_deadlock(monkeypatch):
    monkeypatch.setattr("fuzzloom.oracles.threads._SECONDS_BETWEEN_LOOKS", 0.01)
    done = threading.Event()

    def slow():
        while time.thread_time() < 0.2:
            pass
        done.set()

    assert run_together([done.wait, slow]) == [True, None]


def test_deadlocked_threads_that_can_be_freed_are_gone():
    before, short_of_one = set(threading.enumerate()), threading.Barrier(3)
    with pytest.raises(Deadlock, match="2 of 2"):
        run_together([short_of_one.wait] * 2, unblock=short_of_one.abort)
    assert set(threading.enumerate()) <= before
