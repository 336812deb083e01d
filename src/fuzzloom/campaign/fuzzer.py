"""How one fuzzer of a campaign stands: its processes' counts, its findings' checks, its report."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from fuzzloom.campaign.process import FuzzerProcess
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import refuse_foreign, write_json
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.findings.checking.checker import mark_flaky, new_folders
from fuzzloom.findings.checking.replay import Replay, replay
from fuzzloom.findings.checking.triage import minimize, triage
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.folder import Finding, finding_folders, read_finding
from fuzzloom.findings.store import PENDING, mark_fixed
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import Layout, output_root
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.project.discovery import short_name
from fuzzloom.reports.counting.merging import Snapshot, merge
from fuzzloom.reports.report import FORMAT, REPORT_MARK, Report, Status, build_report


class CampaignFuzzer:
    def __init__(self, harness: Path, members: list[FuzzerProcess], limits: Limits) -> None:
        self.harness, self.members, self._limits = harness, members, limits
        self._checked: set[Path] = set()
        self._replays: dict[Path, Replay] = {}
        self._warnings: list[str] = []
        self.check: InterpreterTask[Replay] | None = None

    @property
    def snapshot(self) -> Snapshot | None:
        snapshots = [snapshot for member in self.members for snapshot in member.snapshots]
        return reduce(merge, snapshots) if snapshots else None

    def start_check(self, shrink_seconds: float, last: bool = False) -> None:
        """Have the new findings replayed and shrunk; at the end, also the stored ones that did not show."""
        snapshot = self.snapshot
        if snapshot is None or self.check:
            return
        folders = [
            f for f in new_folders(snapshot) if f not in self._checked or (last and (f / PENDING).is_dir())
        ]
        self._checked.update(folders)
        earlier = self._earlier(snapshot["outline"]["fuzzer"], snapshot)[0] if last else []
        silent = list(map(Path, snapshot["silent"])) if last else []
        if folders or earlier or silent:
            stored = [finding.folder for finding in earlier] + silent
            arguments = folders, shrink_seconds, stored, self._limits
            self.check = InterpreterTask(self.harness, Interpreter.current(), _check, *arguments)

    @property
    def checking(self) -> bool:
        if check := self.check:
            running = check.poll()
            try:
                self._replays |= {result.path: result for result in (check.ready() if running else check)}
            except FuzzloomError as error:
                self._warnings.append(f"findings were stored, but not checked in a fresh process: {error}")
            self.check = check if running else None
        return self.check is not None

    def _earlier(self, name: str, snapshot: Snapshot | None) -> tuple[list[Finding], list[str]]:
        """The findings of earlier runs that are not accepted and have not shown in this one; and errors."""
        layout, findings, errors = Layout(name, self.harness), [], []
        shown = set(new_folders(snapshot)) if snapshot else set()
        try:
            silent = snapshot["silent"] if snapshot else []
            accepted = {
                name for name, known in known_findings(layout).items() if str(known.folder) not in silent
            }
        except FuzzloomError:  # the fuzzer itself has said so
            accepted = set()
        for folder in finding_folders(layout.output / "findings"):
            try:
                if folder not in shown and (finding := read_finding(folder)).signature not in accepted:
                    findings.append(finding)
            except FuzzloomError as error:
                errors.append(str(error))
        return findings, errors

    def report(self, status: Status) -> Report:
        snapshot = self.snapshot
        if snapshot is None:
            report: Report = {"format": FORMAT, "fuzzer": short_name(self.harness), "iterations": 0}
            report |= {"seconds": 0.0, "patterns": {}, "findings": [], "warnings": [], "errors": []}
        else:
            report = build_report(snapshot, status, snapshot["seconds"])
        errors = [*(member.error for member in self.members if member.error), *report["errors"]]
        report |= {"status": status, "errors": list(dict.fromkeys(errors)), "fixed": []}
        report["warnings"] += self._warnings
        if status != "running":
            self._conclude(report, snapshot)
        return report

    def _conclude(self, report: Report, snapshot: Snapshot | None) -> None:
        mark_flaky(report["findings"])
        earlier, damaged = self._earlier(report["fuzzer"], snapshot)
        if report["status"] == "completed" and not report["errors"]:
            if not (snapshot and (report["iterations"] or report["findings"])):
                report["errors"].append("the campaign ended before it had run an input")
            elif not snapshot["loaded"] and not all(member.finished for member in self.members):
                report["errors"].append(
                    "the time was up before all its seeds and corpus had run: give it more"
                )
        report["errors"] += damaged
        for finding in earlier:
            self._judge_earlier(finding, report, snapshot["excused"] if snapshot else [])
        for folder in map(Path, snapshot["silent"] if snapshot else []):
            if (result := self._replays.get(folder)) and result.outcome == "passes":
                report["fixed"].append(folder.name)
            elif result and result.outcome == "unknown":
                report["warnings"].append(f"the known finding {folder.name} did not show, but {result.note}")
            elif result and result.outcome == "differs":
                report["warnings"].append(
                    f"the known finding {folder.name} excuses nothing: {result.summary}"
                )
        report["fixed"] = list(dict.fromkeys(report["fixed"]))
        if report["errors"]:
            report["status"] = "stopped"
        elif report["status"] == "completed" and not all(finding["known"] for finding in report["findings"]):
            report["status"] = "finding"

    def _judge_earlier(self, finding: Finding, report: Report, excused: Sequence[str]) -> None:
        """It stays open unless it passes now, or fails only as a known finding does."""
        result = self._replays.get(finding.folder)
        if result is None and finding.meta.get("fixed"):
            return
        result = result or Replay(finding.folder, "unknown", note="there was no time to replay it")
        regressed = finding.signature != finding.plain_signature
        covered = result.occurrence is not None and result.occurrence.signature in excused and not regressed
        if result.outcome == "passes":
            report["fixed"].append(finding.signature)
        elif not covered:
            entry: dict[str, Any] = {
                key: finding.meta[key] for key in ("signature", "kind", "pattern", "message")
            }
            entry |= {"known": False, "path": str(finding.folder), "count": 0, "replay": result.summary}
            report["findings"].insert(0, entry | {"flaky": bool(finding.meta.get("flaky"))})
        with suppress(OSError):
            mark_fixed(finding.folder, result.outcome == "passes" or covered)

    def save(self, report: Report) -> None:
        file = output_root() / report["fuzzer"] / "report.json"
        try:
            if report["iterations"] or report["status"] != "running":
                file.parent.mkdir(parents=True, exist_ok=True)
                refuse_foreign(file, REPORT_MARK)
                write_json(file, report)
        except (OSError, FuzzloomError) as error:
            if report["status"] != "running":
                report["errors"].append(f"cannot write {file}: {getattr(error, 'strerror', error)}")


def _check(
    harness: Harness, folders: Sequence[Path], seconds: float, stored: Sequence[Path], limits: Limits
) -> Iterator[Replay]:
    # All are replayed before any is shrunk, in case the campaign is stopped.
    by_speed = sorted(map(read_finding, stored), key=lambda finding: finding.kind == "timeout")
    for result in replay(by_speed, harness.path, limits):
        yield replace(result, occurrence=result.occurrence and replace(result.occurrence, evidence={}))
    triage(harness, folders, limits)
    metas = {folder: read_finding(folder).meta for folder in folders}
    to_shrink = [
        folder for folder, meta in metas.items() if meta.get("verified") and not meta.get("minimized")
    ]
    if seconds:
        list(minimize(harness, to_shrink, seconds, limits))
