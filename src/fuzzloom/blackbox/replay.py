"""Replaying and shrinking findings that hold a command.

A stranger's command is data until the user says otherwise.
"""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from fuzzloom.blackbox.executor import CommandExecutor
from fuzzloom.blackbox.judging.failures import COULD_NOT_START
from fuzzloom.blackbox.target import stored_target
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.checking.replay import Replay, replay_on
from fuzzloom.findings.checking.triage import Minimized, minimize
from fuzzloom.findings.folder import Finding
from fuzzloom.harness.layout import started_in
from fuzzloom.isolation.limits import Limits
from fuzzloom.terminal import one_line, say

# The start of a longer one could scroll out of sight before the question.
MAX_SHOWN = 1000


def holds_command(finding: Finding) -> bool:
    return "command" in finding.meta


class StoredCommands:
    """`given` is run in place of each stored command."""

    def __init__(self, given: Sequence[str], limits: Limits) -> None:
        self._given, self._limits, self._confirmed = given, limits, cache(_confirm)

    def replay(self, finding: Finding) -> Replay:
        try:
            with self._executor_for(finding) as executor:
                return replay_command(
                    executor, replace(finding, folder=started_in() / finding.folder), self._limits
                )
        except (FuzzloomError, OSError) as error:
            return Replay(finding.folder, "unknown", note=str(error))

    def minimize(self, finding: Finding, seconds: float) -> Minimized:
        try:
            with self._executor_for(finding) as executor:
                return minimize(executor, finding.folder, seconds, self._limits)
        except (FuzzloomError, OSError) as error:
            return Minimized(finding.folder, error=str(error))

    @contextmanager
    def _executor_for(self, finding: Finding) -> Iterator[CommandExecutor]:
        target, folder = stored_target(finding, self._limits), Path.cwd()
        if target.argv and self._given:
            target = replace(target, argv=tuple(self._given))
        elif target.argv:
            if (project := Path(finding.meta.get("project", ""))).is_dir():
                folder = project.absolute()
            if not self._confirmed(target.argv, folder):
                raise FuzzloomError(
                    "its stored command was not run. If you trust it, confirm it at a terminal,"
                    " or give it again after the path: PATH -- COMMAND"
                )
        with chdir(folder):
            yield CommandExecutor(target)


def _confirm(argv: tuple[str, ...], folder: Path) -> bool:
    command, place = one_line(shlex.join(argv), MAX_SHOWN), one_line(str(folder), MAX_SHOWN)
    print(f"stored command: {command}\n     in folder: {place}", flush=True)
    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    if not at_terminal:
        return False
    if len(command) + len(place) > MAX_SHOWN:
        say("fuzzloom: that is too long to be confirmed")
        return False
    print("It can do anything that you can. Run it? [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def replay_command(executor: CommandExecutor, finding: Finding, limits: Limits) -> Replay:
    result = replay_on(executor, finding, limits)
    if (
        result.outcome == "differs"
        and result.occurrence
        and result.occurrence.claim.endswith(COULD_NOT_START)
    ):
        return Replay(
            finding.folder, "unknown", note=f"the command could not start: {result.occurrence.message}"
        )
    return result
