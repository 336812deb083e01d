"""Having a run's findings checked by a fresh process, beside the fuzzing and once it has ended."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.checking.triage import triage
from fuzzloom.findings.execution.harness_executor import run_inputs
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.folder import read_finding
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.store import PENDING
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import FROZEN
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.reports.counting.merging import Snapshot

_REST_SECONDS = 30


def new_folders(snapshot: Snapshot) -> list[Path]:
    return [Path(finding["path"]) for finding in snapshot["findings"].values() if not finding["known"]]


def mark_flaky(findings: Iterable[dict[str, Any]]) -> None:
    """Copy to a report's findings what the check has written in their folders."""
    for finding in findings:
        with suppress(FuzzloomError):
            finding["flaky"] = bool(read_finding(Path(finding["path"])).meta.get("flaky"))


def can_start_afresh(harness: Harness) -> bool:
    """A built target has no interpreter to start, and ClusterFuzz checks crashes itself."""
    return not FROZEN and harness.path.is_file()


def dies_again(harness: Harness, inputs: Sequence[bytes], limits: Limits) -> Occurrence | None:
    """How the last input ends a fresh process, alone or after the others, if it does."""
    if can_start_afresh(harness):
        return next(
            iter(list(InterpreterTask(harness.path, Interpreter.current(), _deaths, inputs, limits))), None
        )
    return next(_deaths(harness, inputs, limits), None)


def _deaths(harness: Harness, inputs: Sequence[bytes], limits: Limits) -> Iterator[Occurrence]:
    for tried in inputs[-1:], inputs:
        for occurrence in run_inputs(harness, tried, limits, quick=True).occurrences:
            if occurrence.kind == "crash":
                yield occurrence
                return


class Checker:
    """What it does not get to stays pending: replay reads it there, and the next run settles it."""

    def __init__(self, harness: Harness, limits: Limits, warn: Callable[[str], None]) -> None:
        self._harness, self._limits, self._warn = harness, limits, warn
        self._process: InterpreterTask[None] | None = None
        self._rested_at = time.monotonic() + _REST_SECONDS
        self._able = can_start_afresh(harness)

    def keep_up(self, folders: Iterable[Path]) -> None:
        if time.monotonic() >= self._rested_at and not self._busy():
            self._rested_at = time.monotonic() + _REST_SECONDS
            self._start(folders)

    def finish(self, folders: Iterable[Path], give_up: Callable[[], bool]) -> None:
        for again in (True, False):
            while self._busy() and not give_up():
                time.sleep(0.01)
            if again and not give_up():
                self._start(folders)
        if self._process:
            self._process.close()

    def _start(self, folders: Iterable[Path]) -> None:
        pending = [folder for folder in folders if (folder / PENDING).is_dir()]
        if pending and self._able:
            # Hangs last, since each takes its whole time limit.
            pending.sort(key=lambda folder: folder.name.startswith("timeout"))
            self._process = InterpreterTask(
                self._harness.path, Interpreter.current(), triage, pending, self._limits
            )

    def _busy(self) -> bool:
        if self._process and not self._process.poll():
            process, self._process = self._process, None
            try:
                list(process)
            except FuzzloomError as error:
                self._able = False
                self._warn(f"findings were stored, but not checked in a fresh process: {error}")
        return self._process is not None
