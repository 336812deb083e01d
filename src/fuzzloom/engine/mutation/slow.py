"""The hunt for inputs whose work grows faster than their length, after PerfFuzz (ISSTA 2018)."""

import time
from collections import Counter
from collections.abc import Generator, Iterator
from math import log
from random import Random

import atheris

from fuzzloom.engine.mutation.operands.observation import Observation
from fuzzloom.engine.mutation.operands.replacements import match_for
from fuzzloom.engine.mutation.operands.spellings import as_bytes
from fuzzloom.engine.mutation.pools.pool import Pool
from fuzzloom.engine.mutation.repeats import Pump, pump_of
from fuzzloom.engine.mutation.result import RunResult
from fuzzloom.reports.counting.state import BaseFuzzerState

_FIRST_LENGTHS = (256, 512, 1024)
_FEW_TIMES, _GROWTH = 44, 4
_MOST_REGEXES = 4096
_LEAST_SECONDS = 0.0004  # less is lost in the noise
_SUPERLINEAR, _MOST_POWER = 1.5, 16
_SHARE_OF_TIME = 0.2
_ENDINGS = (b"", b"", b"!", b"\x01", b"\n", b" ", b"a")  # a regex backtracks when its match fails late


class SlowInputs:
    """Keeps each pattern's costliest pump for its length, and lets one grow while it is worse than linear."""

    def __init__(self, result: RunResult, timeout: float, state: BaseFuzzerState, rng: Random) -> None:
        self._result, self._timeout, self._rng = result, timeout, rng
        self._costliest: dict[int, tuple[float, Pump]] = {}  # with its seconds a byte
        self._tried: Counter[object] = Counter()  # regexes
        # Each hang ends a process, and the budget must outlast that.
        self._spent = sum(state.lost) / 1e9
        self.last_coverage = time.thread_time()
        self._began = self.last_coverage - self._spent - sum(state.nanoseconds) / 1e9

    def work(self, pool: Pool, parent: Observation, word: bytes) -> Iterator[bytes]:
        """A few short pumps, which is all that exponential work needs, and a longer one."""
        for short in True, True, True, False:
            if self._spent < self._allowance():
                pump = self._some_pump(pool, parent, word)
                times = _FEW_TIMES if short else self._rng.choice(_FIRST_LENGTHS) // pump.step
                yield from self._try(pool, pump, max(2, min(times, max(_FIRST_LENGTHS) // pump.step)))

    def _some_pump(self, pool: Pool, parent: Observation, word: bytes) -> Pump:
        rng, chance = self._rng, self._rng.random()
        if chance < 0.15 and pool.index in self._costliest:
            return _changed(self._costliest[pool.index][1], rng)
        if chance < 0.6 and parent.regexes and (pump := self._for_a_regex(parent)):
            return pump
        pump = pump_of(parent.payload, rng)
        if word and rng.random() < 0.25:
            pump = pump._replace(opening=word + rng.choice((b"", b"", b" ")), closing=b"")
        if rng.random() < 0.5:
            pump = pump._replace(tail=rng.choice(_ENDINGS) + rng.choice((b"", pump.tail)))
        return pump

    def _for_a_regex(self, parent: Observation) -> Pump | None:
        """The start of a match, with a part repeated and the end spoiled, in the text that the regex read."""
        rng = self._rng
        text, regex = min(rng.choices(parent.regexes, k=3), key=lambda each: self._tried[each[1]])
        if len(self._tried) < _MOST_REGEXES or regex in self._tried:
            self._tried[regex] += 1
        before, subject, after = (
            parent.payload.partition(as_bytes(text)) if text else (parent.payload, b"", b"")
        )
        if not (match := match_for(regex, rng)):
            return None
        pump, at = pump_of(match, rng), rng.choice((0, 0, len(subject), rng.randint(0, len(subject))))
        head = before + subject[:at] + rng.choice((pump.head, pump.head, b""))
        return Pump(head, pump.opening, b"", b"", rng.choice(_ENDINGS) + subject[at:] + after)

    def _try(self, pool: Pool, pump: Pump, times: int) -> Iterator[bytes]:
        record, costliest = self._costliest.get(pool.index, (0.0, None))
        if (length := len(pump.payload(times))) > pool.most_room:
            return
        seconds = yield from self._timed(pump.payload(times))
        if seconds > _LEAST_SECONDS and seconds > length * record:
            seconds = min(
                seconds, (yield from self._timed(pump.payload(times)))
            )  # the first may fill a cache
            record = max(record, seconds / (length or 1))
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
                    factor = min(most / times, max(2, 3 * self._timeout / seconds) ** (1 / power))
            if not self._may_grow(min(self._timeout, seconds * factor**power)):
                return
            times, before = int(times * factor), seconds
            seconds = yield from self._timed(pump.payload(times))
            if (power := min(_MOST_POWER, log(max(1, seconds / before), factor))) < _SUPERLINEAR:
                return

    def _timed(self, payload: bytes) -> Generator[bytes, None, float]:
        self._result.pumped = self._result.watched = True
        began = time.thread_time()
        yield payload
        self._result.pumped = self._result.watched = False
        seconds = max(1e-9, time.thread_time() - began)
        self._spent += seconds
        return seconds

    def _allowance(self) -> float:
        return _SHARE_OF_TIME * max(1, time.thread_time() - self._began)

    def _may_grow(self, seconds: float) -> bool:
        """Growing goes into debt, or new pumps would use up all the time. Not far, while coverage grows."""
        stalled = time.thread_time() - self.last_coverage > max(1, self.last_coverage - self._began)
        return stalled or self._spent + seconds < 2 * self._allowance()


def _changed(pump: Pump, rng: Random) -> Pump:
    part = rng.choice(("head", "opening", "opening", "tail"))
    old = getattr(pump, part)
    return pump._replace(**{part: atheris.Mutate(old, len(old) + 4)})
