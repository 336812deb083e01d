"""The orderly end of the last worker, in which it runs the process's exit handlers."""

import signal
import time
from collections.abc import Callable

from fuzzloom.engine.messages import Leaving
from fuzzloom.isolation.exits import run_exit_code
from fuzzloom.isolation.sharing import integers

_STAYING, _ASKED, _ALLOWED = range(3)
_POLL_SECONDS = 0.001


class Departure:
    """The handlers may remove what the target needs, so the worker waits for its supervisor to finish."""

    def __init__(self) -> None:
        self._state = integers(1)
        self._begun = False

    def ask(self) -> None:
        self._state[0] = max(self._state[0], _ASKED)

    def allow(self) -> None:
        self._state[0] = _ALLOWED

    @property
    def asked(self) -> bool:
        return self._state[0] == _ASKED and not self._begun

    def leave(self, send: Callable[[Leaving], None]) -> None:
        """In the worker, which must then end."""
        if not self._begun:
            self._begun = True
            signal.setitimer(signal.ITIMER_REAL, 0)  # libFuzzer's time limit
            send(Leaving())
            while self._state[0] != _ALLOWED:
                time.sleep(_POLL_SECONDS)
            run_exit_code()
