"""All that the page, JUnit and the summary say of one fuzzer, over one run or several shards."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from fuzzloom.reports.history import Fix, History, Run
from fuzzloom.reports.importance import importance
from fuzzloom.reports.provenance import Sighting
from fuzzloom.reports.report import Report

# "new" was first seen in this run, and "open" in an earlier one. Either makes a campaign fail.
State: TypeAlias = Literal["new", "open", "fixed", "known"]

_UNFINISHED = {"killed": "its process was killed", "running": "the run has not ended, or was killed"}
_VERDICTS = {"serious": 0, "minor": 2, "intended": 3}  # one with no verdict comes second


class Evidence(NamedTuple):
    """A titled block of printable lines: the values, a traceback or a diff."""

    title: str
    lines: list[str]
    is_diff: bool = False

    @property
    def as_text(self) -> list[str]:
        return self.lines if self.is_diff else [f"{self.title}:", *(f"    {line}" for line in self.lines)]


@dataclass(frozen=True)
class Acceptance:
    """What a known finding's folder says of it. A symptom has the verdict and the link of its bug."""

    reason: str
    verdict: str = ""
    upstream: str = ""
    upstream_state: str = ""
    symptom_of: str = ""


@dataclass
class ListedFinding:
    fuzzer: str
    signature: str
    state: State
    kind: str = ""
    pattern: str = ""
    message: str = ""
    cause: str = ""  # the part of the message that says where it arose
    count: int = 0  # in the reported runs
    replay: str | None = None
    flaky: bool = False
    verified: bool = False
    size: int = 0
    first_seen: Sighting | None = None
    versions: dict[str, str] = field(default_factory=dict)  # as last checked, where the sighting is lacking
    fix: Fix | None = None
    acceptance: Acceptance | None = None
    evidence: list[Evidence] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.fuzzer}/{self.signature}"

    @property
    def title(self) -> str:
        """An invariant's message says what should hold, which would read as good news."""
        text = self.message.replace(f" ({self.cause})", "", 1) or self.signature
        return f"Broken: {text}" if self.kind == "invariant" else text

    @property
    def fails(self) -> bool:
        return self.state in ("new", "open")

    @property
    def as_text(self) -> str:
        return "\n".join([*(line for block in self.evidence for line in block.as_text), "", *self.commands])


@dataclass
class FuzzerResult:
    name: str
    reports: list[Report] = field(default_factory=list)
    findings: dict[str, ListedFinding] = field(default_factory=dict)  # by signature
    history: History = field(default_factory=History)  # with the reported runs
    coverage_page: Path | None = None
    # Of files that could not be read.
    read_errors: list[str] = field(default_factory=list)
    read_warnings: list[str] = field(default_factory=list)

    @property
    def report(self) -> Report | None:
        """The longest run's, for the details that do not add up."""
        return max(self.reports, key=lambda report: report.iterations, default=None)

    @property
    def status(self) -> str:
        return "error" if self.errors else self.report.status if self.report else ""

    @property
    def seconds(self) -> float:
        return sum(report.seconds for report in self.reports)

    @property
    def iterations(self) -> int:
        return sum(report.iterations for report in self.reports)

    @property
    def errors(self) -> list[str]:
        statuses = {report.status for report in self.reports}
        unfinished = [text for status, text in _UNFINISHED.items() if status in statuses]
        return (_distinct(report.errors for report in self.reports) or unfinished) + self.read_errors

    @property
    def warnings(self) -> list[str]:
        return _distinct(report.warnings for report in self.reports) + self.read_warnings

    @property
    def passing(self) -> list[str]:
        """The signatures of the stored findings that these runs replayed and saw pass."""
        fixed = _distinct(report.fixed or () for report in self.reports)
        return [signature for signature in fixed if self.findings[signature].state == "fixed"]

    def count(self, state: State) -> int:
        return sum(finding.state == state for finding in self.findings.values())

    @property
    def run(self) -> Run | None:
        """Of the reported runs, the one that got furthest; else the last on record."""
        starts = {report.started for report in self.reports}
        runs = [run for run in self.history.runs if run.started in starts] or self.history.runs[-1:]
        return max(runs, key=lambda run: run.lines_reached or 0, default=None)

    @property
    def earlier_runs(self) -> list[Run]:
        run, starts = self.run, {report.started for report in self.reports}
        return [
            each
            for each in self.history.runs
            if run and each.started < run.started and each.started not in starts
        ]


def _distinct(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(text for group in groups for text in group))


def ranked(results: Iterable[FuzzerResult], *states: State) -> list[ListedFinding]:
    """By state, in the order given, and then the most important first."""

    def rank(finding: ListedFinding) -> tuple[int, tuple[int, bool], bool, int]:
        accepted = finding.acceptance or Acceptance("")
        verdict = _VERDICTS.get(accepted.verdict, 1), bool(accepted.symptom_of)
        return states.index(finding.state), verdict, finding.flaky, importance(finding.kind, finding.message)

    return sorted(
        (each for result in results for each in result.findings.values() if each.state in states), key=rank
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def headline(results: list[FuzzerResult]) -> str:
    """It starts with "0 new findings" only if no finding makes the campaign fail."""
    new, still_open = (sum(result.count(state) for result in results) for state in ("new", "open"))
    parts = [counted(new, "new finding")] if new or not still_open else []
    if still_open:
        parts.append(f"{f'{still_open:,}' if new else counted(still_open, 'finding')} still open")
    if broken := sum(bool(result.errors) for result in results):
        parts.append(f"{counted(broken, 'fuzzer')} with errors")
    return ", ".join(parts)
