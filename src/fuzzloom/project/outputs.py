"""Reading output folders, of one machine or of several shards, into one result for each fuzzer."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.findings.folder import Finding, finding_folders, read_finding
from fuzzloom.findings.identity.symptoms import changed_parts
from fuzzloom.findings.trust import layout_for
from fuzzloom.harness.failure import Signature
from fuzzloom.harness.layout import output_root
from fuzzloom.project.listing import Lister
from fuzzloom.reports.forms.results import FuzzerResult, ListedFinding, State
from fuzzloom.reports.history import History, merged, read_history
from fuzzloom.reports.report import Report, ReportedFinding, read_report

# Where shards disagree on a finding, the earlier state holds.
_PRECEDENCE: tuple[State, ...] = ("open", "new", "known", "fixed")


def fuzzer_folders(root: Path, depth: int = 3) -> Iterator[Path]:
    """`root` may be one fuzzer's folder, an output folder, or a folder of downloaded ones."""
    if (root / "report.json").is_file() or (root / "findings").is_dir():
        yield root
    elif depth:
        for inner in sorted(filter(Path.is_dir, root.iterdir())):
            yield from fuzzer_folders(inner, depth - 1)


def results_of(reports: Iterable[Report]) -> list[FuzzerResult]:
    """Of one campaign: its own findings, and none that lie in its folder from runs of other fuzzers."""
    readers: dict[str, _Reader] = {}
    lister = Lister()
    for report in reports:
        reader = readers.setdefault(report.fuzzer, _Reader(report.fuzzer, lister))
        reader.add_folder(output_root() / report.fuzzer, report)
        for entry in report.new_findings:
            try:
                reader.add(lister.listed(read_finding(Path(entry.path)), _state(report, entry)))
            except FuzzloomError as error:
                reader.result.read_errors.append(str(error))
    return [reader.finish() for reader in readers.values()]


def read_results(roots: Iterable[Path]) -> list[FuzzerResult]:
    folders: dict[str, dict[Path, Path]] = {}
    for root in roots:
        found = list(fuzzer_folders(root)) if root.is_dir() else []
        if not found:
            raise FuzzloomError(f"{root} holds no fuzzer's output: start with `fuzzloom run`")
        for folder in found:
            folders.setdefault((resolved := folder.resolve()).name, {})[resolved] = folder
    lister = Lister()
    return [_Reader(name, lister).read(folders[name].values()) for name in sorted(folders)]


def _state(report: Report | None, entry: ReportedFinding) -> State:
    return "new" if report is None or report.first_saw(entry) else "open"


class _Reader:
    """Gathers the result of one fuzzer."""

    def __init__(self, name: str, lister: Lister) -> None:
        self.result, self._lister = FuzzerResult(name), lister
        self._folders: list[Path] = []
        self._histories: list[History] = []
        self._accepted: dict[str, dict[Signature, Finding]] = {}  # by harness, as they are today

    def add_folder(self, folder: Path, report: Report | None) -> None:
        self._folders.append(folder)
        self.result.reports += [report] if report else []
        history = History()
        try:
            history = read_history(folder)
        except FuzzloomError as error:
            if not any(str(error) in warning for warning in self.result.warnings):
                self.result.read_warnings.append(f"past runs are left out: {error}")
        # A killed run's report is later than its history. A job such as a merge notes no versions.
        self._histories.append(history.with_report(report) if report and report.versions else history)

    def add(self, finding: ListedFinding) -> None:
        """Of two shards' copies, the smaller input is shown, with the earlier sighting."""
        if rival := self.result.findings.get(finding.signature):
            pair = sorted([rival, finding], key=lambda each: _PRECEDENCE.index(each.state))
            if not pair[1].fails:
                finding = pair[0]
            else:
                first = min(pair, key=lambda each: each.first_seen.time if each.first_seen else "")
                smaller = min(pair, key=lambda each: each.size)
                finding = replace(smaller, state=pair[0].state, first_seen=first.first_seen)
        self.result.findings[finding.signature] = replace(finding, fuzzer=self.result.name)

    def read(self, folders: Iterable[Path]) -> FuzzerResult:
        reports = {folder: self._read_report(folder / "report.json") for folder in folders}
        for folder, report in reports.items():
            self.add_folder(folder, report)
        known = {each.signature for report in self.result.reports for each in report.findings if each.known}
        stored = {
            inner.name
            for folder, report in reports.items()
            for inner in self._read_findings(folder, report, known)
        }
        for signature in {each.signature for report in self.result.reports for each in report.new_findings}:
            if signature not in stored and signature not in self.result.findings:
                if pinned := next(
                    (each[signature] for each in self._accepted.values() if signature in each), None
                ):
                    self.add(self._lister.listed(pinned, "known"))
                else:
                    self.result.read_errors.append(
                        f"the report names the finding {signature}, whose folder is missing"
                    )
        return self.finish()

    def _read_report(self, file: Path) -> Report | None:
        try:
            return read_report(file) if file.exists() else None
        except FuzzloomError as error:
            self.result.read_errors.append(str(error))
            return None

    def _read_findings(self, folder: Path, report: Report | None, known: set[Signature]) -> Iterator[Path]:
        """Yields each folder that is there."""
        reported = {each.signature: each for each in report.new_findings} if report else {}
        for inner in finding_folders(folder / "findings"):
            yield inner
            try:
                finding = read_finding(inner)
                entry, pinned = reported.get(finding.signature), self._accepted_since(finding)
                # The run itself calls it new if the accepted one's input has begun to fail in another way.
                if pinned and not (entry and changed_parts(pinned, finding)):
                    if entry:
                        self.add(self._lister.listed(pinned, "known"))
                elif not (finding.meta.get("fixed") or (finding.signature in known and not entry)):
                    state = _state(report, entry or finding.reported(replay="it did not show"))
                    self.add(self._lister.listed(finding, state))
            except FuzzloomError as error:
                self.result.read_errors.append(str(error))

    def _accepted_since(self, finding: Finding) -> Finding | None:
        if (harness := finding.meta["harness"]) not in self._accepted:
            try:
                layout = layout_for(finding)
            except FuzzloomError:
                layout = None
            self._accepted[harness] = known_findings(layout) if layout else {}
        return self._accepted[harness].get(finding.signature)

    def finish(self) -> FuzzerResult:
        """Add the known and the fixed findings, and what the reports and the history say of each."""
        result = self.result
        result.history = merged(self._histories)
        entries = [entry for report in result.reports for entry in report.findings]
        for entry in entries:
            if entry.known:
                self._add_settled(entry, "known")
        for report in result.reports:
            described = {entry.signature: entry for entry in report.fixed_findings or ()}
            for signature in report.fixed or ():
                bare = ReportedFinding(signature, "", "", "", False, "")  # 0.1.0 listed only signatures
                self._add_settled(described.get(signature, bare), "fixed")
        for signature, fix in result.history.fixes.items():
            if not fix.returned:
                remembered = ReportedFinding(signature, fix.kind, fix.pattern, fix.message, False, "")
                self._add_settled(remembered, "fixed")
            if finding := result.findings.get(signature):
                finding.fix = fix
        for entry in entries:
            if finding := result.findings.get(entry.signature):
                finding.count, finding.replay = finding.count + entry.count, finding.replay or entry.replay
        roots = [*(folder.parent for folder in self._folders), output_root()]
        pages = (root / "coverage" / result.name / "index.html" for root in roots)
        result.coverage_page = max(
            filter(Path.is_file, pages), key=lambda page: page.stat().st_mtime, default=None
        )
        return result

    def _add_settled(self, entry: ReportedFinding, state: State) -> None:
        """Its folder may be on another machine, or removed. The report's few words then stand for it."""
        if entry.signature in self.result.findings:
            return
        places = [Path(entry.path)] if entry.path else []
        for place in places + [folder / "findings" / entry.signature for folder in self._folders]:
            with suppress(FuzzloomError, ValueError):
                if (finding := read_finding(place)).signature == entry.signature:
                    self.add(self._lister.listed(finding, state))
                    return
        self.add(
            ListedFinding(self.result.name, entry.signature, state, entry.kind, entry.pattern, entry.message)
        )
