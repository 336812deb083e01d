"""Measure line and branch coverage of the targets over each fuzzer's seeds and corpora, with coverage.py."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.cli.arguments import add_fuzzers
from fuzzloom.errors import EXIT_ERROR, FuzzloomError
from fuzzloom.findings.display import shell_path
from fuzzloom.harness.layout import output_root, short_name
from fuzzloom.project.coverage import Covered, measure
from fuzzloom.project.discovery import harness_paths, usable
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


def execute(args: Namespace) -> int:
    code, paths = 0, harness_paths(args.fuzzers)
    print("  lines  branches  fuzzer")
    for path in paths:
        try:
            result = measure(
                usable(path), not args.committed, (args.html or output_root() / "coverage").absolute()
            )
        except FuzzloomError as error:
            say(f"fuzzloom: {short_name(path)}: {error}")
            code = EXIT_ERROR
            continue
        print(_row(result.total, rest=f", {result.inputs} inputs: {shell_path(result.page)}"), flush=True)
        for file in result.files if args.files or len(paths) == 1 else ():
            print(_row(file, indent="  "))
    return code
