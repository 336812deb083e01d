"""The hunt for inputs whose work grows faster than their length, after PerfFuzz (ISSTA 2018)."""

import time
from collections.abc import Generator, Iterator
from math import log
from random import Random

import atheris

from fuzzloom.engine.mutation.pool import Pool
from fuzzloom.engine.mutation.repeats import Pump, pump_of
from fuzzloom.engine.mutation.result import RunResult

_FIRST_LENGTHS = (256, 512, 1024)
_GROWTH = 4
_LEAST_SECONDS = 0.0004  # less is lost in the noise
_SUPERLINEAR = 1.5
_SHARE_OF_TIME = 0.2
_ENDINGS = (b"", b"", b"!", b"\0", b"\n", b" ", b"a")  # a regex backtracks when its match fails late


class SlowInputs:
    """Keeps each pattern's costliest pump for its length, and lets one grow while it is worse than linear."""

    def __init__(self, result: RunResult, timeout: float, rng: Random) -> None:
        self._result, self._timeout, self._rng = result, timeout, rng
        self._costliest: dict[int, tuple[float, Pump]] = {}  # with its seconds a byte
        self._began, self._spent = time.thread_time(), 0.0
        self.last_coverage = self._began

    def work(self, pool: Pool, parent: bytes, word: bytes) -> Iterator[bytes]:
        rng = self._rng
        record, costliest = self._costliest.get(pool.index, (0.0, None))
        pump = _changed(costliest, rng) if costliest and rng.random() < 0.25 else pump_of(parent, rng)
        if word and rng.random() < 0.25:
            pump = pump._replace(opening=word + rng.choice((b"", b"", b" ")), closing=b"")
        if rng.random() < 0.5:
            pump = pump._replace(tail=rng.choice(_ENDINGS) + rng.choice((b"", pump.tail)))
        times = max(2, rng.choice(_FIRST_LENGTHS) // pump.step)
        length = len(pump.payload(times))
        if length > pool.most_room or not self._affordable(0):
            return
        seconds = yield from self._timed(pump.payload(times))
        if seconds > _LEAST_SECONDS and seconds / length > record:
            seconds = min(
                seconds, (yield from self._timed(pump.payload(times)))
            )  # the first may fill a cache
            record = max(record, seconds / length)
            self._costliest[pool.index] = record, pump
            yield from self._grow(pool, pump, times, seconds)
        elif costliest:  # the record fades, or one costly linear pump would hide all others
            self._costliest[pool.index] = record * 0.9, costliest

    def _grow(self, pool: Pool, pump: Pump, times: int, seconds: float) -> Iterator[bytes]:
        most, power = (pool.most_room - len(pump.payload(0))) // pump.step, 1.0
        while self._timeout and most > 1.5 * times:
            factor = min(_GROWTH, most / times)
            if power > 1:
                if seconds * (most / times) ** power < self._timeout:
                    return  # no input that fits would be a finding
                if seconds * factor**power > self._timeout / 20:  # go straight to one that is
                    factor = min(most / times, (3 * self._timeout / seconds) ** (1 / power))
            if not self._affordable(min(self._timeout, seconds * factor**power)):
                return
            times, before = int(times * factor), seconds
            seconds = yield from self._timed(pump.payload(times))
            if (power := log(max(1, seconds / before), factor)) < _SUPERLINEAR:
                return

    def _timed(self, payload: bytes) -> Generator[bytes, None, float]:
        self._result.pumped = self._result.watched = True
        began = time.thread_time()
        yield payload
        self._result.pumped = self._result.watched = False
        seconds = max(1e-9, time.thread_time() - began)
        self._spent += seconds
        return seconds

    def _affordable(self, seconds: float) -> bool:
        """While coverage still grows, the time is better spent on that."""
        now = time.thread_time()
        stalled = now - self.last_coverage > max(1, self.last_coverage - self._began)
        allowed = _SHARE_OF_TIME * max(1, now - self._began)
        return self._spent + (0 if stalled else seconds) < allowed


def _changed(pump: Pump, rng: Random) -> Pump:
    part = rng.choice(("head", "opening", "opening", "tail"))
    old = getattr(pump, part)
    return pump._replace(**{part: atheris.Mutate(old, len(old) + 4)})
