"""A fuzzer's past runs, as history.json holds them. docs/report-json.md describes each field."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from itertools import pairwise, takewhile
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.files import locked, write_atomically
from fuzzloom.reports.provenance import Timestamp
from fuzzloom.reports.report import Report, Status, read_record

FORMAT = 1
HISTORY = "history.json"
MAX_RUNS, MAX_FIXES = 500, 1000
_NEVER_THINNED = 100  # the latest runs
_MESSAGE_LENGTH = 300


@dataclass(frozen=True, kw_only=True)
class Run:
    started: Timestamp  # it names the run
    status: Status
    seconds: float = 0.0
    iterations: int = 0
    new: int = 0
    open: int = 0
    lines_reached: int | None = None
    lines_total: int | None = None
    new_lines: int | None = None  # that no earlier run reached
    idle_seconds: float | None = None  # of fuzzing since the last new line, earlier runs included
    last_new_line: Timestamp | None = None  # the start of the run that reached it
    commit: str = ""
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def share(self) -> float | None:
        return (self.lines_reached or 0) / self.lines_total if self.lines_total else None


@dataclass(frozen=True, kw_only=True)
class Fix:
    """A finding whose input has stopped failing."""

    time: Timestamp  # the start of the first run that saw it pass
    commit: str = ""
    kind: str = ""
    pattern: str = ""
    message: str = ""
    returned: Timestamp | None = None  # the start of the run in which it failed again


@dataclass(frozen=True, kw_only=True)
class History:
    format: int = FORMAT
    runs: list[Run] = field(default_factory=list)  # oldest first
    fixes: dict[str, Fix] = field(default_factory=dict)  # by signature

    def with_report(self, report: Report) -> "History":
        """A run that is there already is brought up to date. Reports of 0.1.0 name no run."""
        if not (started := report.started):
            return self
        fixes = dict(self.fixes)
        for finding in report.findings:
            if (fix := fixes.get(finding.signature)) and not fix.returned and fix.time < started:
                fixes[finding.signature] = replace(fix, returned=started)
        for finding in report.fixed_findings or ():
            if (fix := fixes.get(finding.signature)) is None or (fix.returned and fix.returned < started):
                fixes[finding.signature] = Fix(
                    time=started,
                    commit=report.commit or "",
                    kind=finding.kind,
                    pattern=finding.pattern,
                    message=finding.message[:_MESSAGE_LENGTH],
                )
        runs = {run.started: run for run in self.runs}
        if started not in runs or runs[started].status == "running":
            runs[started] = _run_of(report, started, [run for run in self.runs if run.started < started])
        return _bounded(runs.values(), fixes)


def _run_of(report: Report, started: Timestamp, earlier: list[Run]) -> Run:
    new = sum(map(report.first_saw, report.new_findings))
    run = Run(
        started=started,
        status=report.status,
        seconds=report.seconds,
        iterations=report.iterations,
        new=new,
        open=len(report.new_findings) - new,
        lines_reached=report.lines_reached,
        lines_total=report.lines_total,
        commit=report.commit or "",
        versions=report.versions or {},
    )
    if not report.lines_reached:
        return run
    measured = [each for each in reversed(earlier) if each.lines_reached]
    # Counts of lines compare only while their total is the same. A killed run has none to tell that by.
    total = next((each.lines_total for each in (run, *measured) if each.lines_total), None)
    alike = takewhile(lambda each: each.lines_total in (total, None), measured)
    best = max((each.lines_reached or 0 for each in alike), default=0)
    new_lines = max(0, report.lines_reached - best) if best else report.lines_gained
    if new_lines:
        return replace(
            run, new_lines=new_lines, idle_seconds=round(report.idle_seconds, 3), last_new_line=started
        )
    idle, last = (measured[0].idle_seconds or 0, measured[0].last_new_line) if measured else (0, None)
    return replace(run, new_lines=0, idle_seconds=round(idle + report.seconds, 3), last_new_line=last)


def merged(histories: Iterable[History]) -> History:
    """Of several shards, in any order. What two of them share counts once."""
    histories = list(histories)
    runs = sorted(
        (run for history in histories for run in history.runs),
        key=lambda run: (run.status != "running", run.iterations),
    )
    fixes = sorted(
        (item for history in histories for item in history.fixes.items()),
        key=lambda item: _last_change(item[1]),
    )
    return _bounded({run.started: run for run in runs}.values(), dict(fixes))


def _last_change(fix: Fix) -> Timestamp:
    return fix.returned or fix.time


def _bounded(runs: Iterable[Run], fixes: dict[str, Fix]) -> History:
    """Of the older runs, those go that the next one follows soonest. So short trials push out no night."""
    ordered = sorted(runs, key=lambda run: run.started)
    if (excess := len(ordered) - MAX_RUNS) > 0:
        times = [datetime.fromisoformat(run.started) for run in ordered[: -_NEVER_THINNED + 1]]
        gaps = [later - earlier for earlier, later in pairwise(times)]
        dropped = set(
            sorted(range(len(gaps)), key=lambda n: (round(gaps[n].total_seconds() / 3600), n))[:excess]
        )
        ordered = [run for n, run in enumerate(ordered) if n not in dropped]
    latest = sorted(fixes, key=lambda signature: (_last_change(fixes[signature]), signature))[-MAX_FIXES:]
    return History(runs=ordered, fixes={signature: fixes[signature] for signature in latest})


def read_history(folder: Path) -> History:
    """Empty for a fuzzer's folder that has none."""
    file = folder / HISTORY
    if not file.exists():
        return History()
    history = read_record(file, History, FORMAT)
    for time in (run.started for run in history.runs):
        try:
            if datetime.fromisoformat(time).tzinfo is None:
                raise ValueError
        except ValueError:
            raise FuzzloomError(f"{file} is damaged: {time[:50]!r} is not a time with its zone") from None
    return history


def update_history(folder: Path, report: Report | None = None, others: Iterable[History] = ()) -> None:
    """The file is replaced in one step, under a lock. One that cannot be read is left as it is."""
    with locked(folder):
        history = merged([read_history(folder), *others])
        history = history.with_report(report) if report else history
        plain = {
            "format": FORMAT,
            "runs": list(map(vars, history.runs)),
            "fixes": {signature: asdict(fix) for signature, fix in history.fixes.items()},
        }
        write_atomically(folder / HISTORY, json.dumps(plain).encode() + b"\n")
