"""Having a run's findings checked by a fresh interpreter, beside the fuzzing and once it has ended."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.checking.replay import Replay, replay
from fuzzloom.findings.checking.triage import minimize, triage
from fuzzloom.findings.execution.executor import run_last
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.folder import read_finding
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.store import PENDING
from fuzzloom.harness.failure import SLOW_KINDS
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import FROZEN
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.reports.report import Report

_BRIEF_SECONDS = 2
_BRIEF_SECONDS_IN_ALL = 8


def mark_flaky(report: Report) -> None:
    """Copy to the report what the checks have written in its findings' folders."""
    for finding in report.findings:
        with suppress(FuzzloomError):
            meta = read_finding(Path(finding.path)).meta
            finding.flaky = bool(meta.get("flaky"))
            if not finding.known:  # it must fit the values that are shown, which may be smaller ones
                finding.pattern, finding.message = meta["pattern"], meta["message"]


def _can_start(harness: Path) -> bool:
    """A built target has no interpreter to start, and ClusterFuzz checks crashes itself."""
    return not FROZEN and harness.is_file()


class Checker:
    """What it does not get to stays pending: replay reads it there, and the next run settles it."""

    def __init__(self, harness: Path, limits: Limits, warn: Callable[[str], None]) -> None:
        self._harness, self._limits, self._warn = harness, limits, warn
        self._task: InterpreterTask[Replay] | None = None
        self._able = _can_start(harness)
        self.replays: dict[Path, Replay] = {}

    def start(self, new: Iterable[Path], shrink_seconds: float = 0, stored: Sequence[Path] = ()) -> None:
        """Unless it is busy: replay the `stored` findings, then settle the `new` ones, then shrink those."""
        pending = [folder for folder in new if (folder / PENDING).is_dir()]
        if (pending or stored) and not self.busy and self._able:
            arguments = _hangs_last(pending), shrink_seconds, _hangs_last(stored), self._limits
            self._task = InterpreterTask(self._harness, Interpreter.current(), _check, *arguments)

    @property
    def busy(self) -> bool:
        if task := self._task:
            self._task = task if task.poll() else None
            try:
                self.replays |= {result.path: result for result in (task.ready() if self._task else task)}
            except FuzzloomError as error:
                self._able = False
                self._warn(f"findings were stored, but not checked in a fresh process: {error}")
        return self._task is not None

    def close(self) -> None:
        if self._task:
            self._task.close()


def _hangs_last(folders: Iterable[Path]) -> list[Path]:
    """Each takes its whole time limit."""
    return sorted(folders, key=lambda folder: folder.name.startswith("timeout"))


def _check(
    harness: Harness, new: Sequence[Path], seconds: float, stored: Sequence[Path], limits: Limits
) -> Iterator[Replay]:
    for result in replay(map(read_finding, stored), harness.path, limits):
        yield replace(result, occurrence=result.occurrence and replace(result.occurrence, evidence={}))
    # All are settled before any is shrunk, in case the run is stopped.
    triage(executor := HarnessExecutor(harness), new, limits)
    deadline = time.monotonic() + _BRIEF_SECONDS_IN_ALL
    for finding in map(read_finding, new):
        if not finding.meta.get("verified") or finding.meta.get("minimized"):
            continue
        pattern = harness.patterns.get(finding.meta["pattern"])
        if seconds:
            minimize(executor, finding.folder, seconds, limits)
        elif pattern and pattern.is_typed and finding.kind not in SLOW_KINDS and time.monotonic() < deadline:
            # As first found, drawn values are mostly noise.
            minimize(executor, finding.folder, _BRIEF_SECONDS, limits, brief=True)


def dies_again(harness: Harness, inputs: Sequence[bytes], limits: Limits) -> Occurrence | None:
    """How the last input ends a fresh process, alone or after the others, if it does."""
    if not _can_start(harness.path):
        return next(_crashes(harness, inputs, limits), None)
    return next(iter(InterpreterTask(harness.path, Interpreter.current(), _crashes, inputs, limits)), None)


def _crashes(harness: Harness, inputs: Sequence[bytes], limits: Limits) -> Iterator[Occurrence]:
    for tried in inputs[-1:], inputs:
        seen = run_last(HarnessExecutor(harness), tried, limits, quick=True).occurrences
        yield from (occurrence for occurrence in seen if occurrence.kind == "crash")
