"""Limits of time and memory for one input, and the watchdog that holds a process to them."""

import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from fuzzloom.isolation.child import Child
from fuzzloom.isolation.sampler import Stack
from fuzzloom.isolation.stacks import EXITED, StackWatch

ExitKind: TypeAlias = Literal["timeout", "memory", "crash"]

IMPORT_SECONDS = 120
# A longer gap between two looks is a suspended machine or Ctrl-Z, not the target's time.
_LONGEST_GAP = 0.5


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
    """How and where a process ended before its input did."""

    kind: ExitKind
    stacks: list[Stack] = field(default_factory=list)
    cause: str = ""
    gradual: bool = False  # memory that many inputs took, not this one
    report: str = ""  # a sanitizer's, without symbols


def peak_rss_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


class Watchdog:
    """Call `begin` for each input, and `look` while it runs. Memory counts from `floor_mb`."""

    def __init__(self, limits: Limits, rss_mb: Callable[[], float], floor_mb: float = 0) -> None:
        self._limits, self._rss_mb, self._floor_mb = limits, rss_mb, floor_mb
        self._looked = time.monotonic()
        self.seconds = 0.0
        self.rss = self.first_rss = self._rss_before = floor_mb

    def begin(self) -> None:
        self._looked, self.seconds, self._rss_before = time.monotonic(), 0.0, self.rss

    def look(self, measure: bool = True) -> Exit | None:
        """The limit that has been passed, if any."""
        now = time.monotonic()
        self.seconds, self._looked = self.seconds + min(_LONGEST_GAP, now - self._looked), now
        if measure:
            self.rss = self._rss_mb() or self.rss
        if 0 < self._limits.growth_mb < self.rss - self._floor_mb:
            return self.out_of_memory()
        return self.hang() if 0 < self._limits.seconds <= self.seconds else None

    @property
    def growth_mb(self) -> float:
        """Of the running input."""
        return self.rss - self._rss_before

    def hang(self) -> Exit:
        return Exit("timeout", self._stacks())

    def out_of_memory(self) -> Exit:
        room = self._floor_mb + self._limits.growth_mb - self.first_rss
        return Exit("memory", self._stacks(), gradual=self._rss_before - self.first_rss > room / 2)

    def _stacks(self) -> list[Stack]:
        return []


class PythonWatchdog(Watchdog):
    """For a child of our own, whose stack is sampled while an input is slow."""

    def __init__(self, limits: Limits, child: Child, stacks: StackWatch, floor_mb: float) -> None:
        super().__init__(limits, child.rss_mb, floor_mb)
        self._child, self._samples = child, stacks
        self.rss = self.first_rss = self._rss_before = floor_mb or child.rss_mb()
        self._sampled = False

    def begin(self) -> None:
        super().begin()
        if self._sampled:
            self._sampled = False
            self._samples.restart()

    def sample(self) -> None:
        self._sampled = True
        self._samples.sample(self._child)

    def crash(self) -> Exit:
        """In the same words whether or not libFuzzer caught the signal and made an exit code of it."""
        stacks, code, report = self._stacks(), self._child.exit_code or 0, self._samples.report
        if self._samples.fatal_error:
            return Exit("crash", stacks, self._samples.fatal_error, report=report)
        return Exit("crash", cause=f"signal {-code}" if code < 0 else EXITED, report=report)

    def _stacks(self) -> list[Stack]:
        self._samples.read()
        return self._samples.stacks()
