"""Running a function in a child, under limits of time and memory."""

import os
import resource
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from fuzzloom.errors import FuzzloomError
from fuzzloom.isolation.child import Child, Outbox
from fuzzloom.isolation.sampler import Stack
from fuzzloom.isolation.sharing import Relaunch
from fuzzloom.isolation.signals import obey_signals
from fuzzloom.isolation.stacks import EXITED, StackWatch

IMPORT_SECONDS = 120
_POLL_SECONDS = 0.01


@dataclass(frozen=True)
class Limits:
    """Zero is no limit. Memory is growth, since a replay starts smaller than a fuzzing process."""

    seconds: float = 10
    growth_mb: float = 4096

    def within(self, most: "Limits") -> "Limits":
        pairs = (self.seconds, most.seconds), (self.growth_mb, most.growth_mb)
        return Limits(*(min(own, other) if own and other else own or other for own, other in pairs))


@dataclass(frozen=True)
class Exit:
    """How and where a process ended before its work did."""

    kind: Literal["timeout", "memory", "crash"]
    stacks: list[Stack] = field(default_factory=list)
    cause: str = ""
    gradual: bool = False  # memory that many steps took, not this one


def peak_rss_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def crash_cause(fatal_error: str, exit_code: int) -> str:
    """The same words whether or not libFuzzer caught the signal and made an exit code of it."""
    if fatal_error:
        return fatal_error
    return f"signal {-exit_code}" if exit_code < 0 else EXITED


def run_limited(
    steps: Callable[[], Iterator[Any]], limits: Limits, relaunch: Relaunch | None = None
) -> tuple[list[Any], Exit | None]:
    """Collect what `steps` yields in a silent child. The time limit holds for each step."""
    stacks = StackWatch()
    with closing(stacks), closing(Child(partial(_work, steps, limits, stacks), relaunch)) as child:
        outcome = _watch(child, stacks, limits)
    return run_limited(steps, limits, relaunch) if stacks.died_of_sampling else outcome


def _work(steps: Callable[[], Iterator[Any]], limits: Limits, stacks: StackWatch, outbox: Outbox) -> None:
    silence = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(silence, descriptor)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    obey_signals()
    stacks.answer()
    baseline = peak_rss_mb()
    outbox.send(("start", baseline))
    for result in steps():
        # A peak can come and go between two of the parent's looks.
        if 0 < limits.growth_mb < peak_rss_mb() - baseline:
            outbox.send(("memory", None))
            return
        stacks.release_frames()
        outbox.send(("step", result))
    outbox.send(("done", None))


def _watch(child: Child, stacks: StackWatch, limits: Limits) -> tuple[list[Any], Exit | None]:
    results: list[Any] = []
    baseline = growth_before = 0.0
    began = time.monotonic()

    def out_of_memory() -> Exit:
        return Exit("memory", stacks.stacks(), gradual=growth_before > limits.growth_mb / 2)

    while child.exit_code is None:
        messages = child.poll(_POLL_SECONDS)
        stacks.read()
        for topic, content in messages:
            if topic == "done":
                return results, None
            if topic == "memory":
                return results, out_of_memory()
            if topic == "step":
                results.append(content)
                growth_before = max(growth_before, child.rss_mb() - baseline)
            else:
                baseline = content
            began = time.monotonic()
        if not baseline:
            if child.exit_code is not None or time.monotonic() - began > IMPORT_SECONDS:
                raise FuzzloomError("a new process did not get through the harness's imports")
        elif messages and child.exit_code is None:
            stacks.restart()
        elif 0 < limits.growth_mb < child.rss_mb() - baseline:
            return results, out_of_memory()
        elif 0 < limits.seconds < time.monotonic() - began:
            return results, Exit("timeout", stacks.stacks())
        elif time.monotonic() - began >= _POLL_SECONDS:
            stacks.sample(child)
    last_words = stacks.stacks() if stacks.fatal_error else []
    return results, Exit("crash", last_words, crash_cause(stacks.fatal_error, child.exit_code))
