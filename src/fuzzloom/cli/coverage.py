"""Measure line and branch coverage over the seeds and corpora: of each fuzzer, and of each library."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.cli.arguments import add_fuzzers
from fuzzloom.errors import EXIT_ERROR, FuzzloomError
from fuzzloom.findings.display import shell_path
from fuzzloom.harness.layout import output_root, short_name
from fuzzloom.project.coverage import Covered, Measurement, library_totals, measure
from fuzzloom.project.discovery import harness_paths
from fuzzloom.terminal import printable, say


def configure(parser: ArgumentParser) -> None:
    add_fuzzers(parser)
    add = parser.add_argument
    add("--committed", action="store_true", help="leave out the working corpus")
    add("--files", action="store_true", help="add a row for each source file")
    add(
        "-o",
        "--html",
        type=Path,
        metavar="DIR",
        help="where the pages go (default: coverage/ in the output folder)",
    )


def _row(covered: Covered, indent: str = "", rest: str = "") -> str:
    shares = (f"{hit / total:.1%}" if total else "-" for hit, total in (covered.lines, covered.branches))
    return printable("{:>7} {:>9}  ".format(*shares) + f"{indent}{covered.name}{rest}")


def _show(result: Measurement, files: bool) -> None:
    print(_row(result.total, rest=f", {result.inputs} inputs: {shell_path(result.page)}"), flush=True)
    for file in result.files if files else ():
        print(_row(file, indent="  "))


def execute(args: Namespace) -> int:
    paths, pages = harness_paths(args.fuzzers), (args.html or output_root() / "coverage").absolute()
    results, measured = measure(paths, not args.committed, pages), []
    print("  lines  branches  fuzzer")
    for path, result in results:
        if isinstance(result, FuzzloomError):
            say(f"fuzzloom: {short_name(path)}: {result}")
        else:
            measured.append(result)
            _show(result, args.files and len(paths) > 1)
    if measured:
        print("  lines  branches  library")
    for total in library_totals(measured, pages):
        _show(total, args.files or len(paths) == 1)
    return 0 if len(measured) == len(paths) else EXIT_ERROR
