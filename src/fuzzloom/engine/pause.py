"""Pausing a fuzzer between its turns in a campaign, so that it has to start only once."""

import time
from collections.abc import Callable
from typing import TypeAlias

from fuzzloom.isolation.sharing import integers

Mutate: TypeAlias = Callable[[bytes, int, int], bytes]

_RUNNING, _ASKED, _PAUSED = range(3)
_POLL_SECONDS = 0.1
_LEAST_TURN_SECONDS = 0.25  # so that even a short campaign does more than load the corpus


class Pause:
    """The supervisor asks, the worker stops, and the supervisor lets it go on."""

    def __init__(self) -> None:
        self._state = integers(1)

    def before(self, mutate: Mutate) -> Mutate:
        """In the worker. libFuzzer would take a pause within a run for a hang."""
        state, earliest = self._state, 0.0

        def pause_and_mutate(data: bytes, max_size: int, seed: int) -> bytes:
            nonlocal earliest
            earliest = earliest or time.monotonic() + _LEAST_TURN_SECONDS
            if state[0] and time.monotonic() > earliest:
                state[0] = _PAUSED
                while state[0]:
                    time.sleep(_POLL_SECONDS)
            return mutate(data, max_size, seed)

        return pause_and_mutate

    def follow(
        self, wanted: Callable[[], bool], on_pause: Callable[[], None], no_worker: bool = False
    ) -> float:
        """In the supervisor: ask, and once the worker has stopped, wait. Returns the time waited."""
        if not wanted():
            self._state[0] = _RUNNING
        elif no_worker or self._state[0] == _PAUSED:
            began = time.monotonic()
            on_pause()
            while wanted():
                time.sleep(_POLL_SECONDS)
            self._state[0] = _RUNNING
            return time.monotonic() - began
        elif not self._state[0]:
            self._state[0] = _ASKED
        return 0
