"""What a run prints at its start and at its end."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from fuzzloom.harness.harness import Harness
from fuzzloom.reports.report import Report
from fuzzloom.terminal import one_line

_FINDINGS_SHOWN = 20


def banner(harness: Harness, flags: Mapping[str, str], trace: str, known: int) -> str:
    rows = {
        "targets": ", ".join(harness.targets.names) or "none",
        "patterns": ", ".join(f"{name} {pattern.weight:g}" for name, pattern in harness.patterns.items()),
        "tracing": trace + "".join(f", {hook} hook" for hook in harness.hooks),
        "limits": f"{flags['timeout']} s an input, {flags['rss_limit_mb']} MB",
        "known": f"{known} accepted findings",
        "output": str(harness.layout.output),
    }
    return "\n".join([f"fuzzloom: {harness.name}", *(f"  {name:9}{text}" for name, text in rows.items())])


def summary_json(report: Report) -> str:
    return f"\n[SUMMARY-JSON-BEGIN]\n{json.dumps(report)}\n[SUMMARY-JSON-END]\n"


def closing_lines(report: Report, next_steps: Callable[[Path], list[str]]) -> Iterator[str]:
    new = [finding for finding in report["findings"] if not finding["known"]]
    yield from (f"fuzzloom: warning: {one_line(text, 500)}" for text in report["warnings"])
    yield (
        f"fuzzloom: {report['fuzzer']} {report['status']}: {report['iterations']:,} runs in"
        f" {report['seconds']:.1f} s; findings: {len(new)} new, {len(report['findings']) - len(new)} known"
    )
    for finding in new[:_FINDINGS_SHOWN]:
        flaky = " (flaky: a fresh process did not reproduce it)" if finding.get("flaky") else ""
        yield f"\n{finding['kind']} in {finding['pattern']}{flaky}: {one_line(finding['message'])}"
        yield from (f"  {command}" for command in next_steps(Path(finding["path"])))
    if len(new) > _FINDINGS_SHOWN:
        yield f"\n{len(new) - _FINDINGS_SHOWN} more are listed in report.json"
    yield from (f"fuzzloom: {error}" for error in report["errors"])
