"""Saving a run's report again and again, and keeping its fuzzer's history in step."""

from collections.abc import Sequence
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.reports.history import HISTORY, update_history
from fuzzloom.reports.provenance import commit_of, now, versions_of
from fuzzloom.reports.report import Report

# The history is written each time that the run has doubled in length, and at least this often.
_HISTORY_SECONDS = 60


class ReportWriter:
    def __init__(self, project: Path) -> None:
        self.started, self._project = now(), project
        self._recorded_seconds = 0.0

    def save(self, report: Report, file: Path, targets: Sequence[str], history: Path | None) -> None:
        """`history` is the fuzzer's folder, or None for a job such as a merge, which is no run of it."""
        report.started, ended = self.started, report.status != "running"
        if history and (ended or report.iterations):
            report.commit, report.versions = commit_of(self._project) or None, versions_of(targets)
            due = self._recorded_seconds + min(self._recorded_seconds, _HISTORY_SECONDS)
            if ended or report.seconds >= due:
                self._recorded_seconds = report.seconds
                try:
                    update_history(history, report)
                except FuzzloomError as error:
                    report.warnings.append(
                        f"this run is not in the history: {error}. To start anew, remove it"
                    )
                except OSError as error:
                    report.warnings.append(f"cannot write {history / HISTORY}: {error.strerror}")
        report.save(file)
