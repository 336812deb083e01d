"""Running the steps of a function in a silent child, under limits."""

import os
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from fuzzloom.errors import FuzzloomError
from fuzzloom.isolation.child import Child, Outbox
from fuzzloom.isolation.limits import IMPORT_SECONDS, Exit, Limits, PythonWatchdog, peak_rss_mb
from fuzzloom.isolation.sharing import Relaunch
from fuzzloom.isolation.signals import obey_signals
from fuzzloom.isolation.stacks import StackWatch

_POLL_SECONDS = 0.01


class _Step(NamedTuple):
    peak_mb: float  # it can come and go between two of the parent's looks
    result: object = None
    last: bool = False


def run_limited(
    steps: Callable[[], Iterator[Any]], limits: Limits, relaunch: Relaunch | None = None
) -> tuple[list[Any], Exit | None]:
    """What `steps` yields, and what ended it early. The time limit holds for each step."""
    stacks = StackWatch()
    with closing(stacks), closing(Child(partial(_work, steps, stacks), relaunch)) as child:
        outcome = _watch(child, stacks, limits)
    return run_limited(steps, limits, relaunch) if stacks.died_of_sampling else outcome


def _work(steps: Callable[[], Iterator[Any]], stacks: StackWatch, outbox: Outbox) -> None:
    silence = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(silence, descriptor)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    obey_signals()
    stacks.answer()
    outbox.send(_Step(peak_rss_mb()))
    for result in steps():
        stacks.release_frames()
        outbox.send(_Step(peak_rss_mb(), result))
    outbox.send(_Step(0, last=True))


def _watch(child: Child, stacks: StackWatch, limits: Limits) -> tuple[list[Any], Exit | None]:
    deadline = time.monotonic() + IMPORT_SECONDS
    while not (arrived := child.poll(_POLL_SECONDS)):
        if child.exit_code is not None or time.monotonic() > deadline:
            raise FuzzloomError("a new process did not get through the harness's imports")
    floor = arrived.pop(0).peak_mb
    results: list[Any] = []
    watchdog = PythonWatchdog(limits, child, stacks, floor)
    while True:
        for step in arrived:
            if step.last:
                return results, None
            if 0 < limits.growth_mb < step.peak_mb - floor:
                return results, watchdog.out_of_memory()
            results.append(step.result)
            watchdog.rss = step.peak_mb
            watchdog.begin()
        if child.exit_code is not None:
            return results, watchdog.crash()
        if passed := watchdog.look():
            return results, passed
        if watchdog.seconds >= _POLL_SECONDS:
            watchdog.sample()
        arrived = child.poll(_POLL_SECONDS)
