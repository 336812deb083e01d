"""CPU seconds of `fuzzloom report`, and of the start of `fuzzloom run`, as the project grows.

The output folders are made up, at the sizes that real ones have. Each figure is the least of --repeats runs.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench.contest import print_table
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.store import store
from fuzzloom.reports.history import History, Run, update_history
from fuzzloom.reports.provenance import Sighting
from fuzzloom.reports.report import Operands, PatternReport, Report, ReportedFinding, StuckCondition

SIZES = [(1, 10), (1, 1000), (24, 1000), (240, 10_000)]  # fuzzers, and findings in all
NIGHTS = 365
VERSIONS = {"python": "3.13.0", "fuzzloom": "0.1.0", "atheris": "3.1.0", "library": "1.2.3"}
_FRAME = (
    '  File "library/parser.py", line {0}, in parse_{0}\n    value = self.parse_item(text, position + {0})\n'
)
# It ends at once, so that what is timed is the campaign's own work.
_HARNESS = "raise SystemExit('no time to fuzz')\nfrom fuzz_common import Fuzzer\nfuzzer = Fuzzer('one')\n"
_OWN_CPU = """
import sys, time
from fuzzloom.cli import main
main(sys.argv[1:])
print(time.process_time())
"""


def night(number: int) -> str:
    return (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)).isoformat(timespec="microseconds")


def write_finding(folder: Path, number: int) -> ReportedFinding:
    """Every second one is an exception with a traceback, and the others are wrong answers with a diff."""
    lines = [f"line {n} of document {number}\n" for n in range(30)]
    cause = f"library/parser.py:Parser.parse_{number} `items[index]` < library/parser.py:Parser.parse"
    occurrence = Occurrence(
        f"exception-indexerror-{number:010x}",
        "exception",
        "parse",
        f"IndexError ({cause}): list index out of range",
        b"x" * 200,
        {"traceback.txt": "".join(map(_FRAME.format, range(12))).encode()},
        drawn=f"text = {''.join(lines[:8])!r}\n",
    )
    if number % 2:
        texts = {"expected.txt": lines, "actual.txt": [*lines[:9], "wrong\n", *lines[10:]]}
        occurrence = replace(
            occurrence,
            signature=f"invariant-it-reads-back-{number:010x}",
            kind="invariant",
            message=f"document {number} reads back",
            evidence={name: "".join(text).encode() for name, text in texts.items()},
        )
    seen = Sighting(night(NIGHTS - number % NIGHTS), f"{number:012x}", VERSIONS)
    origin = {"fuzzer": folder.name, "harness": "fuzz_absent.py", "first_seen": asdict(seen)}
    path = store(folder / "findings", occurrence, origin)
    described = occurrence.signature, occurrence.kind, occurrence.pattern, occurrence.message
    return ReportedFinding(*described, False, str(path), number + 1, first_seen=seen.time)


def write_fuzzer(folder: Path, findings: int) -> None:
    folder.mkdir(parents=True)
    first = Run(started="", status="completed", seconds=3600, lines_total=4000, versions=VERSIONS)
    runs = [replace(first, started=night(n), lines_reached=2000 + n // 7 * 9) for n in range(NIGHTS)]
    update_history(folder, others=[History(runs=runs)])
    operands = [Operands("'abc'", "compared with", "'magic'")] * 3
    condition = StuckCondition("library/parser.py", 7, "parse", "if x == 'magic':", "true", 9, 50, operands)
    names = "seconds", "iterations", "lines", "corpus_earned", "rss_mb"
    Report(
        fuzzer=folder.name,
        status="finding",
        started=night(NIGHTS),
        versions=VERSIONS,
        seconds=3600,
        iterations=10**6,
        lines_reached=2500,
        lines_total=4000,
        findings=[write_finding(folder, number) for number in range(findings)],
        patterns={f"pattern_{n}": PatternReport(1, 9, 1, 0.05, 0.05, refused_share=0) for n in range(20)},
        timeline=[dict.fromkeys(names, 28 * n) for n in range(130)],
        stuck=[condition] * 20,
    ).save(folder / "report.json")


def report_seconds(root: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "fuzzloom", "report", ".", "-o", "page"]
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def campaign_seconds(root: Path) -> float:
    """Of the campaign's own process: it finds and starts each fuzzer, and writes each report and the page."""
    command = [sys.executable, "-c", _OWN_CPU, "run", "--time=1s", "--jobs=2"]
    return float(subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats, reports, campaigns = range(parser.parse_args().repeats), [], []
    for fuzzers, findings in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            for number in range(fuzzers):
                write_fuzzer(Path(scratch, f"fuzzer_{number}"), findings // fuzzers)
            seconds = min(report_seconds(Path(scratch)) for _ in repeats)
            sizes = (Path(scratch, "page", name).stat().st_size for name in ("report.html", "summary.md"))
            reports.append(
                [str(fuzzers), str(findings), f"{seconds:.2f}", *(f"{n / 1e6:.2f}" for n in sizes)]
            )
    print_table(["fuzzers", "findings", "report, CPU s", "page, MB", "summary, MB"], reports)
    for fuzzers in sorted({fuzzers for fuzzers, _ in SIZES}):
        with tempfile.TemporaryDirectory() as scratch:
            for number in range(fuzzers):
                Path(scratch, f"fuzz_{number}.py").write_text(_HARNESS)
            campaigns.append([str(fuzzers), f"{min(campaign_seconds(Path(scratch)) for _ in repeats):.2f}"])
    print_table(["fuzzers", "run, its own CPU s"], campaigns)


if __name__ == "__main__":
    main()
