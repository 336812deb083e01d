"""Letting a peer go on past a hang, as fuzzloom does."""

import signal
from collections.abc import Iterable

from fuzzloom.findings.folder import Finding

_REPEAT_SECONDS = 0.02


class Hang(BaseException):
    pass


class HangGuard:
    """Raises Hang in a block that uses too much CPU time. Once a hang is known, it waits only briefly."""

    def __init__(self, seconds: float, known: Iterable[Finding]) -> None:
        self._seconds = _REPEAT_SECONDS if any(each.meta["kind"] == "timeout" for each in known) else seconds
        self._inside = False
        self.was_brief = False
        signal.signal(signal.SIGVTALRM, self._on_alarm)

    def _on_alarm(self, number: int, frame: object) -> None:
        if self._inside:
            self.was_brief, self._seconds = self._seconds == _REPEAT_SECONDS, _REPEAT_SECONDS
            raise Hang

    def __enter__(self) -> None:
        self._inside = True
        signal.setitimer(signal.ITIMER_VIRTUAL, self._seconds)

    def __exit__(self, *exception: object) -> None:
        self._inside = False
