"""Running functions on real threads, with their results, exceptions and deadlocks brought back.

The functions order themselves with `threading.Barrier` and `threading.Event`, without timeouts or sleeps.
They leave the `Case` alone: draw before, and check after.
"""

import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FrameType, TracebackType
from typing import TypeVar

T = TypeVar("T")

# These set how soon a deadlock is reported. No delay makes one out of a thread that can still run.
_SECONDS_BETWEEN_LOOKS = 0.1
_STILL_LOOKS = 3


class Deadlock(Exception):
    """Every unfinished thread waits for another. The traceback is that of one of them."""


def run_together(
    functions: Sequence[Callable[[], T]], unblock: Callable[[], object] | None = None
) -> list[T]:
    """Call each function on its own thread, all let go at once, and return their results in order.

    The exception of the first function that failed is raised here, with its traceback; else `Deadlock`, if
    the threads can never end. Python cannot stop a thread, so those are left as daemons, unless `unblock`
    (such as a barrier's `abort`) frees them.
    """
    results: dict[int, T] = {}
    errors: dict[int, BaseException] = {}
    start = threading.Barrier(len(functions) or 1)

    def work(index: int) -> None:
        try:
            start.wait()
            results[index] = functions[index]()
        except BaseException as error:
            errors[index] = error

    threads = [threading.Thread(target=work, args=(index,), daemon=True) for index in range(len(functions))]
    for thread in threads:
        thread.start()
    stuck = _join(threads)
    failure = errors[min(errors)] if errors else _deadlock(stuck, len(threads))
    if stuck and unblock:
        unblock()
        _join(stuck)
    if failure is not None:
        raise failure
    return [results[index] for index in range(len(functions))]


def on_another_thread(function: Callable[[], T]) -> T:
    """Call one function on a new thread, and wait for it."""
    return run_together([function])[0]


def _join(threads: list[threading.Thread]) -> list[threading.Thread]:
    """Wait for the threads to end. Returns those that never will."""
    before, still = None, 0
    while threads and still < _STILL_LOOKS:
        threads[0].join(_SECONDS_BETWEEN_LOOKS)
        ended = not threads[0].is_alive()
        threads = [thread for thread in threads if thread.is_alive()]
        now = None if ended else [_switches_if_asleep(thread) for thread in threads]
        still = still + 1 if now and None not in now and now == before else 0
        before = now
    return threads


def _switches_if_asleep(thread: threading.Thread) -> tuple[str, str] | None:
    """How often the kernel has taken the thread off a core; None unless it is asleep.

    A thread that is short of CPU is runnable, not asleep, and one that waits for the GIL keeps waking.
    """
    try:
        lines = Path(f"/proc/self/task/{thread.native_id}/status").read_text(errors="replace").splitlines()
    except OSError:  # It has just ended; or this is not Linux, where a deadlock shows as a hang.
        return None
    status = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
    if not status["State"].startswith("S"):
        return None
    return status["voluntary_ctxt_switches"], status["nonvoluntary_ctxt_switches"]


def _deadlock(stuck: list[threading.Thread], total: int) -> BaseException | None:
    if not stuck:
        return None
    stack = _traceback_of(sys._current_frames().get(stuck[0].ident or 0))
    return Deadlock(f"{len(stuck)} of {total} threads wait for ever").with_traceback(stack)


def _traceback_of(frame: FrameType | None) -> TracebackType | None:
    stack = None
    while frame:
        stack = TracebackType(stack, frame, frame.f_lasti, frame.f_lineno)
        frame = frame.f_back
    return stack
