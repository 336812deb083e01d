"""Signals end a run between two steps of its own, so that no process is left and the report is whole."""

from collections.abc import Iterator
from contextlib import contextmanager

from fuzzloom.isolation.signals import noting_signals

_received: list[int] = []


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.exit_code = 128 + number


@contextmanager
def stoppable() -> Iterator[None]:
    try:
        with noting_signals(_received):
            yield
    finally:
        _received.clear()


def stop_if_asked() -> None:
    if _received:
        raise Stopped(_received[0])
