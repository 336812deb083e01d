"""Shrink findings in place. Each keeps its pattern and its signature."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fuzzloom.cli.arguments import add_limits, duration, limits_in
from fuzzloom.errors import EXIT_ERROR
from fuzzloom.findings.checking.replay import only_findings
from fuzzloom.findings.checking.triage import minimize
from fuzzloom.findings.display import shell_path
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.trust import by_process
from fuzzloom.project.discovery import one_harness
from fuzzloom.terminal import printable, say


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a finding, or a folder of them")
    add("--harness", metavar="NAME|PATH", help="the harness to run, in place of the one that meta.json names")
    add("--time", type=duration, default="30s", help="the most to spend on each (default: %(default)s)")
    add_limits(parser)


def execute(args: Namespace) -> int:
    groups, errors = by_process(only_findings(args.paths), one_harness(args.harness))
    for (harness, interpreter), folders in groups.items():
        for result in InterpreterTask(harness, interpreter, minimize, folders, args.time, limits_in(args)):
            if result.error:
                errors[result.folder] = result.error
            else:
                print(
                    printable(f"{shell_path(result.folder)}: {result.before} -> {result.after} bytes"),
                    flush=True,
                )
    for folder, error in errors.items():
        say(f"fuzzloom: {folder}: {error}")
    return EXIT_ERROR if errors else 0
