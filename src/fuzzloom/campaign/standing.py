"""How one fuzzer of a campaign stands: its processes' counts, its findings' checks, its report."""

from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path

from fuzzloom.campaign.discovery import short_name
from fuzzloom.campaign.member import Member
from fuzzloom.engine.checking import mark_flaky, new_folders
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import write_json
from fuzzloom.findings.folder import read_finding
from fuzzloom.findings.fresh import Fresh
from fuzzloom.findings.replay import fixed_among_known
from fuzzloom.findings.store import PENDING
from fuzzloom.findings.triage import minimize, triage
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.project import Layout, output_root
from fuzzloom.harness.script import hash_seed
from fuzzloom.metrics.merging import Snapshot, merge
from fuzzloom.metrics.report import FORMAT, Report, Status, build_report


class Standing:
    def __init__(self, harness: Path, members: list[Member]) -> None:
        self.harness, self.members = harness, members
        self._checked: set[Path] = set()
        self._fixed: list[str] = []
        self._errors: list[str] = []
        self._warnings: list[str] = []
        self.check: Fresh[Path] | None = None

    @property
    def snapshot(self) -> Snapshot | None:
        snapshots = [snapshot for member in self.members for snapshot in member.snapshots]
        return reduce(merge, snapshots) if snapshots else None

    def start_check(self, shrink_seconds: float, last: bool = False, known: bool = False) -> None:
        """Have the new findings replayed and shrunk, and perhaps the known ones replayed."""
        snapshot = self.snapshot
        if snapshot is None or self.check:
            return
        folders = [
            f for f in new_folders(snapshot) if f not in self._checked or (last and (f / PENDING).is_dir())
        ]
        self._checked.update(folders)
        seen = set(snapshot["findings"])
        accepted = Layout(snapshot["outline"]["fuzzer"], self.harness).known
        known = known and any(folder.name not in seen for root in accepted for folder in root.glob("*/"))
        if folders or known:
            self.check = Fresh(
                self.harness, hash_seed() or 0, _check, folders, shrink_seconds, seen if known else None
            )

    @property
    def checking(self) -> bool:
        if self.check and not self.check.running:
            check, self.check = self.check, None
            try:
                self._fixed += [folder.name for folder in check]
            except FuzzloomError as error:
                self._warnings.append(f"findings were stored, but not checked in a fresh process: {error}")
        return self.check is not None

    def report(self, status: Status) -> Report:
        snapshot = self.snapshot
        errors = [*dict.fromkeys(member.error for member in self.members if member.error), *self._errors]
        if snapshot is None:
            report: Report = {
                "format": FORMAT,
                "fuzzer": short_name(self.harness),
                "iterations": 0,
                "seconds": 0.0,
            }
            report |= {"patterns": {}, "findings": [], "warnings": []}
        else:
            report = build_report(snapshot, status, snapshot["seconds"])
        if status != "running":
            mark_flaky(report["findings"])
            if not (report["iterations"] or errors):
                errors = ["the campaign ended before it had run an input"]
            if errors:
                status = "stopped"
            elif status == "completed" and snapshot and new_folders(snapshot):
                status = "finding"
        warnings = [*report["warnings"], *self._warnings]
        return report | {"status": status, "errors": errors, "fixed": self._fixed, "warnings": warnings}

    def save(self, report: Report) -> None:
        folder = output_root() / report["fuzzer"]
        try:
            folder.mkdir(parents=True, exist_ok=True)
            write_json(folder / "report.json", report)
        except OSError as error:
            if report["status"] != "running":
                report["errors"].append(f"cannot write {folder / 'report.json'}: {error.strerror}")


def _check(
    harness: Harness, folders: Sequence[Path], seconds: float, seen: set[str] | None
) -> Iterator[Path]:
    # All are replayed before any is shrunk, in case the campaign is stopped.
    triage(harness, folders)
    metas = {folder: read_finding(folder).meta for folder in folders}
    to_shrink = [
        folder for folder, meta in metas.items() if meta.get("verified") and not meta.get("minimized")
    ]
    if seconds:
        list(minimize(harness, to_shrink, seconds))
    if seen is not None:
        yield from fixed_among_known(harness, seen)
