"""What is put in front of a copy of a plain harness, around the function that it gives to `Setup`."""

import itertools
import os
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import atheris

from bench.hangs import Hang, HangGuard

Test: TypeAlias = Callable[[bytes], object]

HANG_SECONDS = 2
_WARM_UP = 0.4  # of the time. Caches fill in it, and fuzzloom retires counters


def wrap(wrapper: Callable[..., Test], *arguments: object) -> None:
    setup = atheris.Setup

    def wrapped(argv: list[str], test: Test, **settings: Any) -> object:
        return setup(argv, wrapper(test, *arguments), **settings)

    atheris.Setup = wrapped


def going_on(test: Test) -> Test:
    """What --keep-going does for fuzzloom: past an exception, a hang, or a request for too much memory."""
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    guard = HangGuard(HANG_SECONDS, ())

    def run(data: bytes) -> None:
        with suppress(Exception, Hang), guard:
            test(data)

    return run


def drop_hangs(test: Test, folder: str) -> None:
    """One would be all that a rate measures."""
    for file in Path(folder).iterdir():
        try:
            with suppress(Exception), HangGuard(HANG_SECONDS / 4, ()):
                test(file.read_bytes())
        except Hang:
            file.unlink()
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def cycling(test: Test, corpus: str, seconds: float) -> Test:
    """The test gets the inputs of `corpus` in turn. Leaves its rate in a file."""
    if "fuzzloom.adapters.plain" in sys.modules:
        from fuzzloom.engine.mutation.mutator import Mutator

        # Each run still pays for tracing and for the kit, but not for making an input that is thrown away.
        Mutator._all_payloads = lambda self: itertools.repeat(b"")  # type: ignore[method-assign]
    inputs = [file.read_bytes() for file in sorted(Path(corpus).iterdir())]
    numbers, marks = itertools.count(), list[tuple[int, float]]()

    def run(data: bytes) -> None:
        number = next(numbers)
        if not number % len(inputs):  # whole rounds only
            now = time.process_time()
            if not marks or (len(marks) == 1 and now - marks[0][1] > _WARM_UP * seconds):
                marks.append((number, now))
            elif len(marks) == 2 and now - marks[0][1] > seconds:
                Path("rate").write_text(str((number - marks[1][0]) / (now - marks[1][1])))
                os._exit(0)
        try:  # noqa: SIM105 - `suppress` would cost as much as a cheap run
            test(inputs[number % len(inputs)])
        except Exception:
            pass

    return run
