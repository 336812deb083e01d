"""Three ways in which the entropy between a function's inputs and results goes wrong, each with a witness."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from fuzzloom.entropy.values import Value

W = TypeVar("W")

NONDETERMINISM = "nondeterminism"
INFORMATION_LOSS = "information loss"
COLLAPSE = "collapse"

REMEMBERED = 1024
COLLAPSE_WINDOW = 16
_RERUN_EVERY = 64


class Observation(NamedTuple, Generic[W]):
    given: Value
    result: Value
    witness: W  # what it takes to make this observation again


@dataclass(frozen=True)
class Alarm(Generic[W]):
    name: str
    earlier: Observation[W]


class Oracle(Generic[W]):
    """Watches one function. An alarm is a pair of observations that contradict, never a statistic."""

    def __init__(self) -> None:
        self._by_given: OrderedDict[bytes, Observation[W]] = OrderedDict()
        self._by_result: OrderedDict[bytes, Observation[W]] = OrderedDict()
        self._last: Observation[W] | None = None
        self._before_streak: Observation[W] | None = None
        self._streak: set[bytes] = set()  # the inputs that gave the latest result, one after another
        self._probed_at = -_RERUN_EVERY
        self.observations = 0
        self.rerun: W | None = None  # for the caller to take and run again

    def observe(self, given: Value, result: Value, witness: W, lossless: bool = False) -> Alarm[W] | None:
        now = Observation(given, result, witness)
        self.observations += 1
        if self._last and self._last.result.key != result.key:
            self._before_streak = self._last
            self._streak.clear()
        stuck = len(self._streak) >= COLLAPSE_WINDOW
        if not stuck:
            self._streak.add(given.key)
        self._last = now
        self._ask_for_rerun(now)

        earlier = _first_of(self._by_given, given.key, now)
        if earlier.result.differs_from(result):
            return Alarm(COLLAPSE if stuck else NONDETERMINISM, earlier)
        if lossless and (twin := _first_of(self._by_result, result.key, now)).given.differs_from(given):
            return Alarm(INFORMATION_LOSS, twin)
        return None

    def _ask_for_rerun(self, now: Observation[W]) -> None:
        rested = self.observations - self._probed_at >= _RERUN_EVERY
        if rested and self._before_streak and len(self._streak) >= COLLAPSE_WINDOW:
            self._probed_at = self.observations
            _first_of(self._by_given, self._before_streak.given.key, self._before_streak)
            self.rerun = self._before_streak.witness
        elif self.observations % (8 * _RERUN_EVERY) == 0:
            # Half-way through its stay, an old input shows whether what ran since has changed its result.
            self.rerun = list(self._by_given.values())[len(self._by_given) // 2].witness
        elif self.observations % _RERUN_EVERY == 1:
            self.rerun = now.witness


def _first_of(table: "OrderedDict[bytes, Observation[W]]", key: bytes, now: Observation[W]) -> Observation[W]:
    first = table.setdefault(key, now)
    if len(table) > REMEMBERED:
        table.popitem(last=False)
    return first
