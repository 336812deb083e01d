"""The signals that ask a run to stop."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.exit_code = 128 + number


def stop_if_asked(received: Sequence[int]) -> None:
    if received:
        raise Stopped(received[0])


@contextmanager
def noting_signals(received: list[int]) -> Iterator[None]:
    """Add each to `received`, so that the run can end with a report. Under nohup, SIGHUP stays ignored."""
    numbers = [n for n in STOP_SIGNALS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN]
    before = {n: signal.signal(n, lambda number, frame: received.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def obey_signals() -> None:
    """In a child that runs inputs: drop the parent's handlers, so that a target's own signal ends it."""
    for number in STOP_SIGNALS:
        handler = signal.getsignal(number)
        if getattr(handler, "__module__", None) == __name__:
            signal.signal(number, signal.SIG_DFL)
