"""A campaign on the terminal: a live table, or plain lines where there is no terminal."""

import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from fuzzloom.reports.importance import by_importance
from fuzzloom.reports.report import Report, ReportedFinding
from fuzzloom.terminal import one_line

Progress = Callable[[list[Report], set[str], float], None]  # the reports, who is fuzzing, seconds left

_LINE_SECONDS = 10


def _state(report: Report, fuzzing: Container[str]) -> Text:
    if report.errors:
        return Text("ERROR", "red")
    if report.status == "running":
        return Text("fuzzing", "cyan") if report.fuzzer in fuzzing else Text("waiting", "dim")
    if report.new_findings:
        return Text("FINDINGS", "bold red")
    return Text("stopped", "yellow") if report.status == "stopped" else Text("clean", "green")


def _age(report: Report, finding: ReportedFinding) -> str:
    return "new finding" if report.first_saw(finding) else "open finding"


def table_of(reports: list[Report], fuzzing: Container[str] = (), caption: str | None = None) -> Table:
    table = Table("fuzzer", "state", box=None, caption=caption, pad_edge=False)
    for heading in ("seconds", "runs", "runs/s", "lines", "corpus +", "new", "open", "known"):
        table.add_column(heading, justify="right")
    for report in reports:
        failing = report.new_findings
        new = sum(map(report.first_saw, failing))
        numbers = (
            report.seconds,
            report.iterations,
            report.executions_per_second,
            report.lines_reached or 0,
            sum(pattern.corpus_earned or 0 for pattern in report.patterns.values()),
            new,
            len(failing) - new,
            len(report.findings) - len(failing),
        )
        table.add_row(Text(one_line(report.fuzzer)), _state(report, fuzzing), *(f"{n:,.0f}" for n in numbers))
    return table


@contextmanager
def showing_progress(console: Console) -> Iterator[Progress]:
    if not console.is_terminal:
        yield _PlainLines().show
        return
    live = Live(
        console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
    )

    def show(reports: list[Report], fuzzing: set[str], left: float) -> None:
        with suppress(OSError):  # the terminal may have gone
            live.update(
                table_of(reports, fuzzing, f"{left:,.0f} s left; Ctrl-C ends with a report"), refresh=True
            )

    live.start()
    try:
        yield show
    finally:
        with suppress(OSError):
            live.stop()


class _PlainLines:
    def __init__(self) -> None:
        self._said: set[str] = set()
        self._next_line = 0.0

    def show(self, reports: list[Report], fuzzing: set[str], left: float) -> None:
        news = [f"{r.fuzzer}: {_age(r, f)} {f.signature}" for r in reports for f in r.new_findings]
        news += [f"{r.fuzzer}: error: {one_line(error, 500)}" for r in reports for error in r.errors]
        lines = [line for line in news if line not in self._said]
        self._said.update(lines)
        if time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + max(_LINE_SECONDS, left / 100)
            runs = sum(report.iterations for report in reports)
            doing = f"; fuzzing {', '.join(sorted(fuzzing))}" if fuzzing else ""
            lines.append(f"{left:,.0f} s left; {runs:,} runs{doing}")
        for line in lines:
            with suppress(OSError):  # the terminal may have gone
                print(line, flush=True)


def closing_lines(
    reports: list[Report], harnesses: list[Path], next_steps: Callable[[Path, Path], list[str]]
) -> Iterator[str]:
    for report in reports:
        name = report.fuzzer
        yield from (f"{name}: warning: {one_line(text, 500)}" for text in report.warnings)
        yield from (f"{name}: the finding {signature} is fixed" for signature in report.fixed or ())
    for report, harness in zip(reports, harnesses, strict=True):
        yield from (f"{report.fuzzer}: error: {one_line(text, 500)}" for text in report.errors)
        for finding in by_importance(report.new_findings):
            flaky = " (flaky)" if finding.flaky else ""
            yield f"{report.fuzzer}: {_age(report, finding)}{flaky}: {one_line(finding.message)}"
            if finding.replay:
                yield f"  from an earlier run: {one_line(finding.replay, 500)}"
            yield from (f"  {line}" for line in next_steps(Path(finding.path), harness))
