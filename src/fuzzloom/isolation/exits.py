"""Letting tools write their data at exit, from the child that has run the inputs.

A tool such as coverage.py saves in a `finally` around the script. The child never returns there: libFuzzer
ends it from C, and the calls in between are its parent's. So those run in a greenlet, which the child leaves.
"""

import atexit
import ctypes
import gc
import io
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")

_MONITORING_TOOLS = range(6)
_script: Any = None  # the greenlet in which the script runs, if there are two
_handed_over = False
_callbacks: list[object] = []  # C holds only their addresses


@cache
def is_measured() -> bool:
    """Whether a tool watches this process, or the command line says so as Atheris's recipes do."""
    monitoring = getattr(sys, "monitoring", None)  # from Python 3.12
    return bool(
        sys.gettrace()
        or sys.getprofile()
        or (monitoring and any(map(monitoring.get_tool, _MONITORING_TOOLS)))
        or any(argument.startswith("-atheris_runs=") for argument in sys.argv)
    )


def with_way_out(work: Callable[[], T]) -> T:
    """Call `work`, so that a child of it can `run_exit_code`."""
    global _script
    if not is_measured():
        return work()
    from greenlet import getcurrent, greenlet

    _script, working = getcurrent(), greenlet(work)
    result: T = working.switch()
    if working.dead:
        return result
    # Python calls this once the script and its tool are done, before it waits for other threads.
    threading._register_atexit(working.switch)  # type: ignore[attr-defined]
    sys.exit()


def on_c_exit(handler: Callable[[], None]) -> None:
    callback, process = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: handler()), ctypes.CDLL(None)
    _callbacks.append(callback)
    if _script is None:
        process["__cxa_atexit"](callback, None, None)
    else:  # `exit` first destroys what belongs to the thread, and that includes its greenlets
        process["__cxa_thread_atexit_impl"](callback, None, callback)


def run_exit_code() -> None:
    """In the child: what the end of the script would bring about. The process goes on."""
    if _script is not None:
        _script.switch()
    atexit._run_exitfuncs()
    streams: list[Any] = [sys.stdout, sys.stderr]
    if _script is not None:
        gc.unfreeze()
        streams += (each for each in gc.get_objects() if type(each) in (io.TextIOWrapper, io.BufferedWriter))
    for stream in streams:
        with suppress(Exception):  # it is closed, or a write to it was interrupted
            stream.flush()


def hand_over_exit(to_fork: bool) -> None:
    """In the parent, before the child's `run_exit_code`. Its own older data must not be written last."""
    global _handed_over
    _handed_over = True
    if to_fork:
        atexit._clear()
    else:
        atexit._run_exitfuncs()


def exit_with(code: int) -> NoReturn:
    """End the parent."""
    if not (_handed_over and is_measured()):
        if threading.active_count() > 1:  # Python would wait for the target's threads, which may never end
            threading._register_atexit(_exit_now, code)  # type: ignore[attr-defined]
        sys.exit(code)
    _exit_now(code)


def _exit_now(code: int) -> NoReturn:
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(code)
