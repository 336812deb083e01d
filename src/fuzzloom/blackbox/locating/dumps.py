"""The stacks that the Java and Go runtimes print when they get SIGQUIT."""

import os
import re
import signal
import time
from collections.abc import Callable, Generator
from itertools import takewhile

from fuzzloom.blackbox.judging.reports import go, java
from fuzzloom.blackbox.locating.process import Process
from fuzzloom.findings.identity.naming import described, innermost

_JAVA_DUMPS = 20
_PATIENCE_SECONDS = 3
_JAVA_THREAD = re.compile(r'^".*" #(\d+) .*\n +java.lang.Thread.State: (\w+).*\n((?:\t.*\n)*)', re.MULTILINE)
_GOROUTINE = re.compile(r"^goroutine \d+ .*\[([\w .]+).*\]:\n((?:.+\n)*)", re.MULTILINE)


def gives_dumps(process: Process) -> bool:
    return process.program == "java" or any(".go.buildinfo" in m.elf.sections for m in process.modules)


def dumped_places(
    process: Process, spins: bool, printed: Callable[[], str]
) -> Generator[None, None, set[str]]:
    """`printed` takes what the command has printed since it was last called."""
    if process.program != "java":
        return go_places((yield from _dump(process, printed, "\nrip ")), spins)
    dumps: list[str] = []
    while len(dumps) < _JAVA_DUMPS and (dump := (yield from _dump(process, printed, "\nJNI global ref"))):
        dumps.append(dump)
    return java_places(dumps, spins)


def _dump(process: Process, printed: Callable[[], str], ending: str) -> Generator[None, None, str]:
    printed()
    os.kill(process.pid, signal.SIGQUIT)
    text, deadline = "", time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        text = text[-(1 << 20) :] + printed()
        if ending in text:
            return text
    return ""


def java_places(dumps: list[str], spins: bool) -> set[str]:
    """For each thread, the calls that all the dumps share."""
    stacks: dict[str, list[list[str]]] = {}
    running = set()
    for dump in dumps:
        for number, state, frames in _JAVA_THREAD.findall(dump):
            stacks.setdefault(number, []).append(java.functions(frames)[::-1])
            if state == "RUNNABLE":
                running.add(number)
    shared = {number: _shared(seen)[::-1] for number, seen in stacks.items()}
    return {
        innermost(calls) for number, calls in shared.items() if calls and (number in running or not spins)
    }


def _shared(stacks: list[list[str]]) -> list[str]:
    return [calls[0] for calls in takewhile(lambda calls: len(set(calls)) == 1, zip(*stacks, strict=False))]


def go_places(dump: str, spins: bool) -> set[str]:
    """Go ends with its one dump. A spinning goroutine is in any of its loop's callees, so it names none."""
    stacks = [] if spins else [(state, go.functions(frames)) for state, frames in _GOROUTINE.findall(dump)]
    return {described(state, innermost(calls)) for state, calls in stacks if calls}
