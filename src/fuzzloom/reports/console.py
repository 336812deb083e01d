"""What a run prints at its start and at its end."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from fuzzloom.reports.importance import by_importance
from fuzzloom.reports.report import Report
from fuzzloom.terminal import one_line, say

_FINDINGS_SHOWN = 20


def banner(fuzzer: str, rows: Mapping[str, str]) -> str:
    return "\n".join([f"fuzzloom: {fuzzer}", *(f"  {name:9}{text}" for name, text in rows.items())])


def announce(report: Report, next_steps: Callable[[Path], list[str]]) -> None:
    with suppress(OSError):  # the terminal may be what has gone
        sys.stderr.write(f"\n[SUMMARY-JSON-BEGIN]\n{json.dumps(report.as_json())}\n[SUMMARY-JSON-END]\n")
        say("\n".join(_closing_lines(report, next_steps)))


def _closing_lines(report: Report, next_steps: Callable[[Path], list[str]]) -> Iterator[str]:
    new = by_importance(report.new_findings)
    yield from (f"fuzzloom: warning: {one_line(text, 500)}" for text in report.warnings)
    yield (
        f"fuzzloom: {report.fuzzer} {report.status}: {report.iterations:,} runs in"
        f" {report.seconds:.1f} s; findings: {len(new)} new, {len(report.findings) - len(new)} known"
    )
    for finding in new[:_FINDINGS_SHOWN]:
        flaky = " (flaky: a fresh process did not reproduce it)" if finding.flaky else ""
        yield f"\n{finding.kind} in {finding.pattern}{flaky}: {one_line(finding.message)}"
        yield from (f"  {command}" for command in next_steps(Path(finding.path)))
    if len(new) > _FINDINGS_SHOWN:
        yield f"\n{len(new) - _FINDINGS_SHOWN} more are listed in report.json"
    yield from (f"fuzzloom: {error}" for error in report.errors)
