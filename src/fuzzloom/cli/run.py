"""Run a campaign: many fuzzers, sharing the time and the cores.

Exits 0 if all is clean, 77 with findings that are new or still open, 2 if a fuzzer could not run,
and 130 if it was interrupted.
"""

import re
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from rich.console import Console

from fuzzloom.campaign.campaign import run_campaign
from fuzzloom.campaign.selection import shard, without
from fuzzloom.campaign.settings import load_settings
from fuzzloom.cli.arguments import add_fuzzers, add_sanitizer, duration, positive
from fuzzloom.errors import EXIT_ERROR, EXIT_FINDING
from fuzzloom.files import ensure_writable
from fuzzloom.findings.display import brief_values, commands_for, shell_path
from fuzzloom.harness.layout import output_root
from fuzzloom.isolation.signals import noting_signals
from fuzzloom.project.discovery import harness_paths
from fuzzloom.project.outputs import results_of
from fuzzloom.reports.forms.writing import write_reports
from fuzzloom.reports.report import Report
from fuzzloom.reports.table import closing_lines, showing_progress, table_of
from fuzzloom.terminal import printable

_SHARE_FOR_PAGES = 0.05  # of the time, however many findings each rewriting shows


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return int(found[1]), int(found[2])


def configure(parser: ArgumentParser) -> None:
    add_fuzzers(parser)
    add_sanitizer(parser, "run with ASan or UBSan (default: the one that the extensions were built with)")
    add = parser.add_argument
    add("--time", type=duration, help="how long to fuzz, such as 90s, 10m or 8h (default: 10m)")
    add("--jobs", type=positive, help="how many cores to use (default: all)")
    add(
        "--exclude",
        action="append",
        metavar="NAME|PATH",
        help="leave out a fuzzer, a folder, or those that match a pattern such as 'slow_*'; repeatable",
    )
    add("--shard", type=_shard, default=(1, 1), metavar="I/N", help="run the Ith of N parts of the fuzzers")
    add("--flag", action="append", dest="flags", help="pass on to each fuzzer, as in --flag=-timeout=5")


def execute(args: Namespace) -> int:
    settings = load_settings(
        {key: vars(args)[key] for key in ("time", "jobs", "fuzzers", "exclude", "flags")}
    )
    harnesses = shard(sorted(without(harness_paths(settings.fuzzers), settings.exclude)), *args.shard)
    if not harnesses:
        print("This shard has no fuzzer: there are more shards than fuzzers.")
        return 0
    console = Console()
    if not console.is_terminal:
        console.width = 200
    root, signals = output_root(), list[int]()
    written: list[int] = []
    next_write = 0.0
    ensure_writable(root)

    def write(reports: list[Report]) -> None:
        write_reports(results_of(reports), root / "report.html", root / "junit.xml", root / "summary.md")

    def follow(reports: list[Report], fuzzing: set[str], left: float) -> None:
        # From the start on, so that not even `kill -9` leaves last night's green page.
        nonlocal written, next_write
        news, began = [len(report.new_findings) + len(report.errors) for report in reports], time.monotonic()
        if news != written and began >= next_write:
            with suppress(OSError):
                write(reports)
            written, next_write = news, began + (time.monotonic() - began) / _SHARE_FOR_PAGES
        show(reports, fuzzing, left)

    with noting_signals(signals):
        with showing_progress(console) as show:
            reports = run_campaign(harnesses, settings, follow, signals)
        try:
            write(reports)
        finally:
            with suppress(OSError):  # the terminal may be what has gone
                console.print(table_of(reports))
                print(*map(printable, closing_lines(reports, harnesses, _values_and_replay)), sep="\n")
                print(printable(f"The page: {shell_path(root / 'report.html')}"), flush=True)
    if any(report.new_findings for report in reports):
        return EXIT_FINDING
    if any(report.errors for report in reports):
        return EXIT_ERROR
    return 130 if any(report.status == "stopped" for report in reports) else 0


def _values_and_replay(folder: Path, harness: Path) -> list[str]:
    return [*brief_values(folder), commands_for(folder, harness)[0]]
