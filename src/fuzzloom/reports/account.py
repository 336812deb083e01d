"""All that the page, JUnit and the summary say of one fuzzer, over one run or several shards."""

from dataclasses import dataclass, field, replace
from typing import Any

from fuzzloom.reports.importance import importance
from fuzzloom.reports.report import Report, ReportedFinding

_UNFINISHED = {"killed": "its process was killed", "running": "the run has not ended, or was killed"}


@dataclass(frozen=True)
class OpenFinding:
    """A stored finding that is not accepted, ready to be shown."""

    kind: str
    pattern: str
    message: str
    flaky: bool
    verified: bool
    size: int
    evidence: list[str]
    commands: list[str]


@dataclass
class Account:
    name: str
    reports: list[Report] = field(default_factory=list)
    new: dict[str, OpenFinding] = field(default_factory=dict)  # by signature
    problems: list[str] = field(default_factory=list)

    @property
    def report(self) -> Report | None:
        """The longest run's, for the details that do not add up."""
        return max(self.reports, key=lambda report: report.iterations, default=None)

    @property
    def status(self) -> str:
        return "error" if self.errors else self.report.status if self.report else ""

    def total(self, name: str) -> Any:
        return sum(getattr(report, name) for report in self.reports)

    def listed(self, name: str) -> list[str]:
        return list(dict.fromkeys(text for report in self.reports for text in getattr(report, name) or ()))

    @property
    def errors(self) -> list[str]:
        statuses = {report.status for report in self.reports}
        unfinished = [text for status, text in _UNFINISHED.items() if status in statuses]
        return (self.listed("errors") or unfinished) + self.problems

    @property
    def seen(self) -> dict[str, ReportedFinding]:
        """The findings of the reported runs, with their counts added up."""
        seen: dict[str, ReportedFinding] = {}
        for finding in (finding for report in self.reports for finding in report.findings):
            earlier = seen[finding.signature].count if finding.signature in seen else 0
            seen[finding.signature] = replace(finding, count=finding.count + earlier)
        return seen

    @property
    def ranked(self) -> list[tuple[str, OpenFinding]]:
        """The new findings with their signatures, the most important first."""
        return sorted(self.new.items(), key=lambda item: importance(item[1].kind, item[1].message))

    @property
    def known(self) -> list[ReportedFinding]:
        return [finding for signature, finding in self.seen.items() if signature not in self.new]
