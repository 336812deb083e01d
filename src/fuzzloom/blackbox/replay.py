"""Replaying findings that hold a command. A stranger's command is data until the user says otherwise."""

import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir
from dataclasses import replace
from functools import cache
from pathlib import Path

from fuzzloom.blackbox.judging.failures import COULD_NOT_START
from fuzzloom.blackbox.judging.trial import try_again
from fuzzloom.blackbox.stopping import stoppable
from fuzzloom.blackbox.target import Target, stored_target
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.checking.replay import FLAKY, Replay
from fuzzloom.findings.folder import Finding
from fuzzloom.findings.identity.symptoms import standing_for
from fuzzloom.isolation.limits import Limits
from fuzzloom.terminal import one_line, say

# The start of a longer one could scroll out of sight before the question.
MAX_SHOWN = 1000


def holds_command(finding: Finding) -> bool:
    return "command" in finding.meta


def replay_commands(findings: Iterable[Finding], given: Sequence[str], limits: Limits) -> Iterator[Replay]:
    """`given` is run in place of each stored command."""
    confirmed = cache(_confirm)
    for finding in findings:
        try:
            target, folder = stored_target(finding, limits), Path.cwd()
            if target.argv and given:
                target = replace(target, argv=tuple(given))
            elif target.argv:
                if (project := Path(finding.meta.get("project", ""))).is_dir():
                    folder = project.absolute()
                if not confirmed(target.argv, folder):
                    raise FuzzloomError(
                        "its stored command was not run. If you trust it, confirm it at a terminal,"
                        " or give it again: fuzzloom replay PATH -- COMMAND"
                    )
            yield replay_on(target, finding, folder)
        except (FuzzloomError, OSError) as error:
            yield Replay(finding.folder, "unknown", note=str(error))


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


def replay_on(target: Target, finding: Finding, folder: Path) -> Replay:
    inputs = [*finding.history, finding.input]
    with stoppable(), chdir(folder):
        seen = try_again(target, finding, inputs)
    if same := standing_for(finding, seen):
        return Replay(finding.folder, "fails", same)
    for other in seen:
        if other.claim.endswith(COULD_NOT_START):
            return Replay(finding.folder, "unknown", note=f"the command could not start: {other.message}")
        return Replay(finding.folder, "differs", other)
    if finding.meta.get("flaky"):
        return Replay(finding.folder, "unknown", note=FLAKY)
    return Replay(finding.folder, "passes")
