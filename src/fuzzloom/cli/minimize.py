"""Shrink findings in place. Each keeps its pattern and its signature.

A command that a finding holds runs only if you confirm it or give it again: PATH -- CMD @@.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from fuzzloom.blackbox.replay import StoredCommands, holds_command
from fuzzloom.blackbox.settings import COMMAND_SECONDS
from fuzzloom.cli.arguments import add_limits, duration, limits_in
from fuzzloom.errors import EXIT_ERROR
from fuzzloom.findings.checking.triage import Minimized, minimize_each
from fuzzloom.findings.display import shell_path
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.folder import only_findings
from fuzzloom.findings.trust import by_process
from fuzzloom.project.discovery import one_harness
from fuzzloom.terminal import printable, say


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a finding, or a folder of them")
    add("--harness", metavar="NAME|PATH", help="the harness to run, in place of the one that meta.json names")
    add("--time", type=duration, default="30s", help="the most to spend on each (default: %(default)s)")
    add_limits(parser)


def _results(args: Namespace) -> Iterator[Minimized]:
    findings = only_findings(args.paths)
    groups, refused = by_process(
        (each for each in findings if not holds_command(each)), one_harness(args.harness)
    )
    yield from (Minimized(folder, error=reason) for folder, reason in refused.items())
    for (harness, interpreter), folders in groups.items():
        yield from InterpreterTask(harness, interpreter, minimize_each, folders, args.time, limits_in(args))
    commands = StoredCommands(args.command, limits_in(args, COMMAND_SECONDS))
    yield from (commands.minimize(finding, args.time) for finding in findings if holds_command(finding))


def execute(args: Namespace) -> int:
    code = 0
    for result in _results(args):
        if result.error:
            say(f"fuzzloom: {result.folder}: {result.error}")
            code = EXIT_ERROR
        else:
            print(
                printable(f"{shell_path(result.folder)}: {result.before} -> {result.after} bytes"), flush=True
            )
    return code
