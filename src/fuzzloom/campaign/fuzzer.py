"""One fuzzer of a campaign: its processes' counts, the checks of its findings, and its report."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path

from fuzzloom.campaign.process import FuzzerProcess
from fuzzloom.engine.coverage.stuck import add_coverage
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.findings.checking.checker import Checker, mark_flaky
from fuzzloom.findings.checking.replay import Replay
from fuzzloom.findings.folder import Finding, finding_folders, read_finding
from fuzzloom.findings.store import amend
from fuzzloom.harness.layout import Layout, output_root, project_root, short_name
from fuzzloom.isolation.limits import Limits
from fuzzloom.reports.building import build_report
from fuzzloom.reports.counting.merging import Snapshot, merge, new_folders
from fuzzloom.reports.report import Report, ReportedFinding, Status
from fuzzloom.reports.writer import ReportWriter


class CampaignFuzzer:
    def __init__(self, harness: Path, processes: list[FuzzerProcess], limits: Limits) -> None:
        self.harness, self.processes = harness, processes
        self._warnings: list[str] = []
        self.checker = Checker(harness, limits, self._warnings.append)
        self._writer = ReportWriter(project_root(harness.parent))

    @property
    def snapshot(self) -> Snapshot | None:
        snapshots = [snapshot for process in self.processes for snapshot in process.snapshots]
        return reduce(merge, snapshots) if snapshots else None

    def start_check(self, shrink_seconds: float, last: bool = False) -> None:
        """Have the new findings replayed and shrunk; at the end, also the stored ones that did not show."""
        if snapshot := self.snapshot:
            earlier = self._stored_findings(snapshot["outline"]["fuzzer"], snapshot)[0] if last else []
            stored = [finding.folder for finding in earlier] + list(
                map(Path, snapshot["silent"] if last else ())
            )
            self.checker.start(new_folders(snapshot), shrink_seconds, stored)

    def _stored_findings(self, name: str, snapshot: Snapshot | None) -> tuple[list[Finding], list[str]]:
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
        if snapshot := self.snapshot:
            report = build_report(snapshot, status, snapshot["seconds"])
        else:
            report = Report(fuzzer=short_name(self.harness), status=status)
        errors = [*(process.error for process in self.processes if process.error), *report.errors]
        report.errors, report.fixed, report.started = list(dict.fromkeys(errors)), [], self._writer.started
        report.warnings += self._warnings
        if status != "running":
            self._conclude(report, snapshot)
        return report

    def _conclude(self, report: Report, snapshot: Snapshot | None) -> None:
        if report.status == "completed" and not report.errors:
            if not (snapshot and (report.iterations or report.findings)):
                report.errors.append("the campaign ended before it had run an input")
            elif not snapshot["loaded"] and not all(process.finished for process in self.processes):
                report.errors.append("the time was up before all its seeds and corpus had run: give it more")
        add_coverage(report, snapshot or {})
        earlier, damaged = self._stored_findings(report.fuzzer, snapshot)
        report.errors += damaged
        for finding in earlier:
            if still_open := self._if_still_open(finding, snapshot["excused"] if snapshot else []):
                report.findings.insert(0, still_open)
        for folder in map(Path, snapshot["silent"] if snapshot else []):
            if (result := self.checker.replays.get(folder)) and result.outcome in ("unknown", "differs"):
                report.warnings.append(f"the known finding {folder.name} did not show: {result.summary}")
        passing = [folder for folder, result in self.checker.replays.items() if result.outcome == "passes"]
        report.fixed, report.fixed_findings = list(dict.fromkeys(folder.name for folder in passing)), []
        for folder in passing:
            with suppress(FuzzloomError):  # it was removed since its replay
                report.fixed_findings.append(read_finding(folder).reported())
        mark_flaky(report)
        if report.errors:
            report.status = "stopped"
        elif report.status == "completed" and report.new_findings:
            report.status = "finding"

    def _if_still_open(self, finding: Finding, excused: Sequence[str]) -> ReportedFinding | None:
        """It stays open unless it passes now, or fails only as a known finding does."""
        meta, result = finding.meta, self.checker.replays.get(finding.folder)
        if result is None and meta.get("fixed"):
            return None
        result = result or Replay(finding.folder, "unknown", note="there was no time to replay it")
        regressed = finding.signature != finding.plain_signature
        covered = result.occurrence is not None and result.occurrence.signature in excused and not regressed
        if (closed := result.outcome == "passes" or covered) != bool(meta.get("fixed")):
            with suppress(OSError):
                amend(finding.folder, fixed=closed)
        return None if closed else finding.reported(result.summary)

    def save(self, report: Report) -> None:
        file = output_root() / report.fuzzer / "report.json"
        try:
            if report.iterations or report.status != "running":
                file.parent.mkdir(parents=True, exist_ok=True)
                outlines = [each["outline"] for process in self.processes for each in process.snapshots]
                self._writer.save(report, file, outlines[0]["targets"] if outlines else [], file.parent)
        except (OSError, FuzzloomError) as error:
            if report.status != "running":
                report.errors.append(f"cannot write {file}: {getattr(error, 'strerror', error)}")
