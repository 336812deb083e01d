"""Choosing which of a pattern's inputs to mutate."""

from bisect import insort
from collections import deque
from heapq import heappush, heapreplace
from random import Random

_LEAST_LONG = 64
_FEW = 4
_COST_OF_A_RUN = 32  # in bytes of its input
_HEAD_START = 0.5  # a new favourite counts as having been used half as much as the others
_REST, _MOST_RESTING = 32, 1024


class Parents:
    def __init__(self, size: int) -> None:
        self.inputs: deque[bytes] = deque(maxlen=size)
        # Those that libFuzzer has chosen lately. They keep all that earned coverage in reach.
        self.offered: deque[bytes] = deque(maxlen=4)
        self.long = _LEAST_LONG  # twice the usual length of a favourite
        self._favourites: list[tuple[float, int, bytes]] = []  # the least used first
        self._least_use = 0.0
        self._lengths: list[int] = []
        self._shortest: bytes | None = None
        self._resting: dict[int, float] = {}

    def add(self, payload: bytes) -> None:
        self.inputs.append(payload)
        if self._shortest is None or len(payload) < len(self._shortest):
            self._shortest = payload

    def favour(self, payload: bytes) -> None:
        """One that was the first to reach an edge. Such inputs share their part of the time evenly."""
        insort(self._lengths, len(payload))
        self.long = max(_LEAST_LONG, 2 * self._lengths[len(self._lengths) // 2])
        heappush(self._favourites, (self._least_use * _HEAD_START, -len(self._favourites), payload))

    def rest(self, payload: bytes, runs: int, cost: float) -> None:
        """Pass over a slow parent until `cost` is a small share of the pattern's `runs`."""
        if len(self._resting) >= _MOST_RESTING:
            del self._resting[next(iter(self._resting))]
        self._resting[hash(payload)] = runs + cost * _REST

    def choose(self, runs: int, share_of_favourites: float, rng: Random) -> bytes | None:
        """Long ones are often passed over."""
        # While there are few, they are soon worn out, and progress shows in counts of loops.
        share_of_favourites *= len(self._favourites) / (len(self._favourites) + _FEW)
        for _ in range(4):
            payload = self._favourite() if rng.random() < share_of_favourites else self._any(rng)
            if payload is None:
                break
            if len(payload) * rng.random() <= self.long and self._resting.get(hash(payload), 0) <= runs:
                return payload
        return self._shortest

    def _favourite(self) -> bytes:
        self._least_use, order, payload = self._favourites[0]
        heapreplace(self._favourites, (self._least_use + _COST_OF_A_RUN + len(payload), order, payload))
        return payload

    def _any(self, rng: Random) -> bytes | None:
        # The inputs also hold seeds that earned no coverage, which libFuzzer never offers.
        if self.offered and (rng.random() < 0.75 or not self.inputs):
            return self.offered.pop()
        # The newer an input, the less its neighbours have been tried.
        return self.inputs[int(len(self.inputs) * rng.random() ** 0.5)] if self.inputs else None
