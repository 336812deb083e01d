"""How one run ended, and what runs inputs."""

import signal
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fuzzloom.isolation.limits import ExitKind
from fuzzloom.isolation.signals import stop_if_asked

POLL_SECONDS = 0.02
FATAL_SIGNALS = (signal.SIGILL, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGSEGV)
# A shell passes its child's signal on as 128 + n, and a Python wrapper as 256 - n.
PASSED_ON = {code: number.value for number in FATAL_SIGNALS for code in (128 + number, 256 - number)}


class Outcome(NamedTuple):
    code: int  # negative for a signal
    stdout: bytes = b""
    stderr: bytes = b""
    limit: ExitKind | None = None  # the one that ended it
    capped: bool = False  # some output was left out
    place: str = ""  # where it was stuck or died
    with_stacks: tuple[bytes, bytes] | None = None  # both streams of a second run, which was asked for stacks


class Runner(Protocol):
    """Runs one input at a time."""

    def start(self, data: bytes) -> None: ...

    def poll(self, wait: float) -> Outcome | None:
        """None while the input is still running."""

    def close(self) -> None: ...


def run_one(runner: Runner, data: bytes, signals: Sequence[int] = ()) -> Outcome:
    runner.start(data)
    while True:
        stop_if_asked(signals)
        if outcome := runner.poll(POLL_SECONDS):
            return outcome
