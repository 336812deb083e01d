"""How one run ended, and what runs inputs."""

from typing import Literal, NamedTuple, Protocol

from fuzzloom.blackbox.stopping import stop_if_asked

POLL_SECONDS = 0.02


class Outcome(NamedTuple):
    code: int  # negative for a signal
    stdout: bytes = b""
    stderr: bytes = b""
    limit: Literal["timeout", "memory"] | None = None  # the one that ended it
    capped: bool = False  # some output was left out
    place: str = ""  # where a worker was stuck or died


class Runner(Protocol):
    """Runs one input at a time."""

    def start(self, data: bytes) -> None: ...

    def poll(self, wait: float) -> Outcome | None:
        """None while the input is still running."""

    def close(self) -> None: ...


def run_one(runner: Runner, data: bytes) -> Outcome:
    runner.start(data)
    while True:
        stop_if_asked()
        if outcome := runner.poll(POLL_SECONDS):
            return outcome
