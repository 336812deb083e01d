"""Shrinking one input in a child that runs try after try, and so saves a fork for each."""

import gc
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.shrinking.example import Example
from fuzzloom.findings.shrinking.passes import Shrinker
from fuzzloom.harness.case import Abandoned, Case
from fuzzloom.harness.failure import FATAL_KINDS, PatternName, Signature
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.strays import Strays
from fuzzloom.harness.tags import split_tag
from fuzzloom.harness.verdict import Verdict
from fuzzloom.isolation.limits import Limits
from fuzzloom.isolation.sharing import SharedMemory, integers
from fuzzloom.isolation.steps import run_limited
from fuzzloom.values.spans import MAX_PADDING, Span

_MOST_DRAWS = 1 << 16  # more come from an endless loop
_LEAST_SECONDS = 0.1  # of a try, before it is taken for a hang
_SLOWER = 10  # a try may take this many times as long as the first
_WAITING = 10  # and this many times as long again on the clock, since a busy machine may keep it waiting


class OutOfTime(Exception):
    pass


class _Slot:
    """Bytes that outlast the child that wrote them."""

    def __init__(self, data: bytes) -> None:
        self._memory, self._size = SharedMemory(2 * len(data) + 2 * MAX_PADDING), integers(1)
        self.write(data)

    def fits(self, data: bytes) -> bool:
        return len(data) <= len(self._memory)

    def write(self, data: bytes) -> None:
        self._memory[: len(data)], self._size[0] = data, len(data)

    def read(self) -> bytes:
        return self._memory[: self._size[0]]


@dataclass
class _Job:
    harness: Harness
    pattern: PatternName
    signature: Signature
    history: Sequence[bytes]
    is_text: bool
    comes_late: bool
    deadline: float
    best: _Slot
    running: _Slot
    draws: "memoryview[int]" = field(default_factory=lambda: integers(1))  # of the running try
    # The tries that ended a child. For those that showed the finding by that, how many draws they had made.
    deaths: dict[bytes, int | None] = field(default_factory=dict)


def simplest_input(
    executor: HarnessExecutor,
    occurrence: Occurrence,
    limits: Limits,
    deadline: float,
    comes_late: bool,
    shows: Callable[[bytes], bool],
) -> tuple[bytes, bool]:
    """The input, and whether the tries seem not to have disturbed each other. Neither is sure.

    `shows` runs an input in a fresh process. It judges a try that has ended the child.
    """
    data = occurrence.input
    payload = split_tag(data)[1]
    tag = data[: len(data) - len(payload)]
    subject = executor.harness, occurrence.pattern, occurrence.signature, occurrence.history
    job = _Job(*subject, executor.is_text(data), comes_late, deadline, _Slot(payload), _Slot(payload))
    while (left := deadline - time.monotonic()) > 0:
        whole = replace(limits, seconds=left + max(1, limits.seconds))
        first = _LEAST_SECONDS if occurrence.kind in FATAL_KINDS and occurrence.kind != "crash" else 0
        verdicts, ended = run_limited(partial(_work, job, first), whole, executor.relaunch)
        tried = job.running.read()
        if not ended or tried in job.deaths:
            return tag + job.best.read(), verdicts == [True]
        is_same = occurrence.kind in FATAL_KINDS and shows(tag + tried)
        job.deaths[tried] = job.draws[0] if is_same else None
    return tag + job.best.read(), True


def _work(job: _Job, seconds: float) -> Iterator[bool]:
    """`seconds` is the time for a try, or zero if the first one is to tell."""
    trials = _Trials(job, seconds)
    try:
        start, shows = trials.attempt(job.best.read())
        if start and shows:
            shrinker = Shrinker(start, trials.attempt, lambda better: job.best.write(better.payload))
            shrinker.run()
            shows = trials.attempt(shrinker.best.payload)[1]
        yield shows
    except OutOfTime:
        yield True


class _Trials:
    def __init__(self, job: _Job, seconds: float) -> None:
        self._job, self._pattern, self._seconds = job, job.harness.patterns[job.pattern], seconds
        self._strays = Strays(job.harness.module)
        for data in job.history:
            job.harness.run(data)
        gc.freeze()
        # A hang's tries are many, and a fresh process judges those that are stopped.
        self._waiting = 1 if seconds else _WAITING
        for number in signal.SIGALRM, signal.SIGPROF:
            signal.signal(number, signal.SIG_DFL)  # which ends the child, even in native code

    def _limit(self, seconds: float) -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, seconds * self._waiting)

    def attempt(self, payload: bytes) -> tuple[Example | None, bool]:
        job, began = self._job, time.monotonic()
        # One that is known to die is run up to its last draw, for its spans.
        fatal_after = job.deaths.get(payload, -1)
        if fatal_after is None or not job.running.fits(payload):
            return None, False
        if began > job.deadline and fatal_after < 0:
            raise OutOfTime
        job.running.write(payload)
        job.draws[0] = 0
        verdict = Verdict(job.harness.blame)
        case = Case(payload, job.pattern, verdict)

        def count(span: Span) -> None:
            job.draws[0] += 1
            if job.draws[0] == fatal_after:
                raise Abandoned
            del spans[_MOST_DRAWS:]

        spans = case.record_spans(count, inner=True)
        self._limit(0 if fatal_after > 0 else self._seconds)
        # A simpler value may be one that the harness itself cannot take.
        with suppress(Abandoned, FuzzloomError):
            if fatal_after:
                self._pattern.run(case)
            if job.comes_late:
                self._strays.flush(self._seconds)
            case.absorb_strays(self._strays)
        self._limit(0)
        self._seconds = self._seconds or _LEAST_SECONDS + _SLOWER * (time.monotonic() - began)
        shows = fatal_after >= 0 or any(failure.signature == job.signature for failure in verdict.failures)
        return Example(payload, spans, case.appetite if fatal_after else None, job.is_text), shows
