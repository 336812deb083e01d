"""Signals end a run between two steps of its own, so that no process is left and the report is whole."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_received: list[int] = []


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.exit_code = 128 + number


@contextmanager
def stoppable() -> Iterator[None]:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    before = {n: signal.signal(n, lambda number, _: _received.append(number)) for n in numbers}
    try:
        yield
    finally:
        _received.clear()
        for number, handler in before.items():
            signal.signal(number, handler)


def stop_if_asked() -> None:
    if _received:
        raise Stopped(_received[0])
