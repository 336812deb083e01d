import sys
import threading

import pytest

from tests.suite.planting import Fault, fuzzer, new_failures, random_inputs

fasteners = pytest.importorskip("fasteners")
Ftl = pytest.importorskip("ftllexengine.runtime.rwlock").RWLock
Fast, Stack = fasteners.ReaderWriterLock, fasteners._utils.LockStack

ALONE = "a writer holds the lock alone"
WOKEN = "a waiter is woken once the lock is free for it"
STATE = "the lock reports its true state"
MISUSE = "misuse is refused"
GRANTED = "a free lock is granted at once"
OUTLASTS = "no wait outlasts its timeout"
BARS = "a waiting writer bars new readers"
NOTIFY = "self._condition.notify_all()"

FAULTS = [
    Fault(Ftl._acquire_write, "readers > 0", "readers > 1", ALONE, "reader_writer_exclusion"),
    Fault(
        Ftl._acquire_write,
        " or self._active_writer is not None",
        "",
        "no writer's entry is lost",
        "rapid_lock_cycling",
    ),
    Fault(Ftl._acquire_read, "_waiting_writers > 0", "_waiting_writers > 1", BARS, "writer_preference"),
    Fault(Ftl._acquire_read, " or self._waiting_writers > 0", "", BARS, "reader_starvation"),
    Fault(Ftl._acquire_read, "_waiting_writers > 0", "_active_readers > 2", GRANTED, "concurrent_readers"),
    Fault(Ftl._acquire_read, "] += 1", "] = 2", STATE, "reentrant_reads"),
    Fault(Ftl._acquire_read, "timeout < 0", "timeout <= -1", MISUSE, "negative_timeout"),
    Fault(Ftl._acquire_read, "timeout < 0", "timeout <= 0", "ValueError", "zero_timeout_nonblocking"),
    Fault(
        Ftl._acquire_read,
        "if timeout is not None else",
        "if timeout else",
        OUTLASTS,
        "zero_timeout_nonblocking",
    ),
    Fault(Ftl._acquire_read, "timeout=remaining", "timeout=timeout", OUTLASTS, "timeout_acquisition"),
    Fault(
        Ftl._acquire_write,
        "+ timeout",
        "+ timeout / 2",
        "a timeout does not come early",
        "timeout_acquisition",
    ),
    Fault(Ftl._acquire_write, NOTIFY, "pass", WOKEN, "timeout_acquisition"),
    Fault(Ftl._release_write, "notify_all", "notify", WOKEN, "concurrent_readers"),
    Fault(Ftl._release_read, NOTIFY, "pass", WOKEN, "downgrade_then_contention"),
    Fault(Ftl._release_read, NOTIFY, "self.reader_count", "every thread finishes", "reentrant_reads"),
    Fault(
        Ftl._release_write,
        "!= current_thread_id",
        "is None",
        "only a holder can release",
        "release_without_acquire",
    ),
    Fault(
        Ftl._acquire_write, "current_thread_id in self._reader_threads", "False", MISUSE, "upgrade_rejection"
    ),
    Fault(
        Ftl._acquire_write, "self._active_writer == current_thread_id", "False", MISUSE, "reentrant_writes"
    ),
    Fault(
        Ftl.write,
        "finally:",
        "except LookupError: pass\n    finally:",
        "an exception leaves the block",
        "cross_thread_handoff",
    ),
    Fault(
        Ftl.write,
        "_write(timeout)",
        "_write(timeout or 1e-9); self._waiting_writers = 0",
        STATE,
        "mixed_contention",
    ),
    Fault(
        Ftl._acquire_read,
        "self._active_writer is not None or ",
        "",
        "a timed attempt fails only on a conflict",
        "system_threads",
    ),
    Fault(
        Ftl.reader_count.fget, "self._active_readers", "1", "readers are inside together", "system_threads"
    ),
    Fault(
        Fast._acquire_write_lock,
        "_writers.append(me)",
        "_writers.appendleft(me)",
        "writers are served in order",
        "cross_thread_handoff",
    ),
    Fault(Fast._acquire_read_lock, "(self._writer == me) or ", "", GRANTED, "downgrade_then_contention"),
    Fault(
        Fast._release_write_lock,
        "self._writer = None",
        "self._writer = None; self._readers.clear()",
        STATE,
        "write_to_read_downgrade",
    ),
    Fault(Fast.is_writer, "me in self._pending_writers", "False", STATE, "writer_preference"),
    Fault(Fast.acquire_write_lock, "+= 1", "= 2", STATE, "reentrant_writes"),
    Fault(
        fasteners.read_locked,
        "read_lock()",
        "write_lock()",
        "a decorator holds its lock for the call alone",
        "decorator_correctness",
    ),
    Fault(
        fasteners.write_locked,
        "return f(self",
        "f(self",
        "a decorator passes the call through",
        "decorator_correctness",
    ),
    Fault(
        fasteners.try_lock,
        "yield was_locked",
        "yield True",
        "try_lock takes only a free lock",
        "zero_timeout_nonblocking",
    ),
    Fault(
        Fast._acquire_read_lock,
        "me in self._pending_writers",
        "False",
        "a waiting writer cannot read",
        "pending_writer_rejection",
    ),
    Fault(Stack.__exit__, "pop()", "pop(0)", "a list of locks is held like a stack", "lock_lists"),
    Fault(Fast.read_lock, "yield self", "yield", "a block yields its lock and frees it", "system_threads"),
    Fault(Ftl._acquire_read, "_waiting_writers > 0", "_active_readers > 0", "Deadlock", "system_threads"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_and_leaves_no_thread(monkeypatch, fault):
    before = set(threading.enumerate())
    assert fault.is_found(monkeypatch, "lock")
    assert set(threading.enumerate()) <= before


def test_a_deadlock_replays_event_for_event(monkeypatch):
    Fault(Ftl._release_write, NOTIFY, "pass").plant(monkeypatch)
    first, second = (next(new_failures("lock", "reader_writer_exclusion")) for _ in range(2))
    assert first.evidence["events"].stuck == "deadlock"
    assert repr(first.evidence) == repr(second.evidence)


def test_verdicts_do_not_depend_on_when_python_switches_threads():
    def signatures():
        inputs = random_inputs(fuzzer("lock").patterns, 3)
        return [[failure.signature for failure in fuzzer("lock").run(data).failures] for data in inputs]

    usual, interval = signatures(), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        assert signatures() == usual
    finally:
        sys.setswitchinterval(interval)


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        Fast.write_lock,
        "self._writer_entries -= 1",
        "self._writer_entries -= 1; self._writer_entries or self._pending_writers.append(0)",
        STATE,
        "reentrant_writes",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "lock")
