"""Run findings again, without Atheris.

Exits 1 if any still fails, in any way, 0 if all pass, and 2 if it cannot tell.
A command that a finding holds is shown, and runs only if you confirm it or give it again: PATH -- CMD @@.
"""

from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path

from fuzzloom.blackbox.replay import StoredCommands, holds_command
from fuzzloom.blackbox.settings import COMMAND_SECONDS
from fuzzloom.cli.arguments import add_limits, limits_in
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.checking.replay import Replay, exit_code, replay, replay_files, tally
from fuzzloom.findings.display import occurrence_lines, shell_path
from fuzzloom.findings.folder import gather
from fuzzloom.project.discovery import one_harness
from fuzzloom.terminal import one_line

_HEADINGS = {
    "fails": "STILL FAILS",
    "differs": "FAILS IN ANOTHER WAY",
    "passes": "PASSES",
    "unknown": "CANNOT TELL",
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a finding, a folder of them, or a plain input")
    add("--harness", metavar="NAME|PATH", help="the harness to run, in place of the one that meta.json names")
    add("--brief", action="store_true", help="leave out the evidence")
    add_limits(parser)


def execute(args: Namespace) -> int:
    harness = one_harness(args.harness)
    findings, files, unreadable = gather(args.paths)
    if not (findings or files or unreadable):
        raise FuzzloomError(f"there is no finding in {', '.join(map(str, args.paths))}")
    commands = [finding for finding in findings if holds_command(finding)]
    if (
        args.command
        and not unreadable
        and not any(finding.meta["command"].get("argv") for finding in commands)
    ):
        raise FuzzloomError("a command after -- is for findings that hold one, and none of these does")
    harnessed = replay(
        (finding for finding in findings if not holds_command(finding)), harness, limits_in(args)
    )
    unread = (Replay(path, "unknown", note=reason) for path, reason in unreadable.items())
    outcomes = []
    for result in chain(
        unread,
        harnessed,
        map(StoredCommands(args.command, limits_in(args, COMMAND_SECONDS)).replay, commands),
        replay_files(files, harness, limits_in(args)),
    ):
        outcomes.append(result.outcome)
        print(f"{_HEADINGS[result.outcome]}  {one_line(shell_path(result.path), 4096)}")
        for text in filter(None, (result.occurrence.message if result.occurrence else "", result.note)):
            print(f"  {one_line(text, 1000)}")
        if result.occurrence and not args.brief:
            print(*occurrence_lines(result.occurrence), "", sep="\n")
    print(tally(outcomes, "still failing"))
    return exit_code(outcomes)
