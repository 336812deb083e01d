"""Which conditions have not yet gone both ways, and which payload came closest to each."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from math import log2
from typing import Any

from fuzzloom.engine.mutation.operands.observation import Observation
from fuzzloom.engine.mutation.operands.spellings import NUMBERS, TEXTS, as_bytes
from fuzzloom.tracing.records import Record, Test
from fuzzloom.tracing.sites import Site

_FAR = 1000.0
# What a site looks for may come from the input, and then there is no end to it.
_MOST_VARIANTS, _MOST_REGEXES = 48, 1024
_COMPARISONS = (Test.EQUAL, Test.LESS, Test.GREATER)


@dataclass(slots=True, eq=False)
class Goal:
    site: Site
    payload: bytes
    records: list[Record]  # to turn
    climbing: bool = False  # a step towards it may show in no counter
    rounds: int = 0
    dropped: bool = False


@dataclass(slots=True)
class _Progress:
    nearest: tuple[int, float] = (-1, 0.0)  # how many comparisons held, and how close the next one came
    outcomes: set[bool] = field(default_factory=set)
    variants: set[object] = field(default_factory=set)
    goal: Goal | None = None
    settled: bool = False


class Goals:
    def __init__(self) -> None:
        self._sites: dict[Site, _Progress] = {}
        self.sought: list[Record] = []  # one for each thing that some condition looks for

    def learn(self, seen: Observation) -> list[Goal]:
        """The goals that this run has shown for the first time, or has come closer to."""
        goals = []
        for site, records in (seen.records or {}).items():
            progress = self._sites.get(site) or self._sites.setdefault(site, _Progress())
            if progress.settled:
                continue
            new = self._new_variants(progress, records)
            if records[0][0] not in _COMPARISONS:
                progress.settled = site.is_fixed
            elif goal := _compared(site, progress, records, seen.payload):
                goals.append(goal)
                continue
            if new and not (progress.settled and records[0][0] in _COMPARISONS):
                goals.append(Goal(site, seen.payload, new))
        return goals

    def _new_variants(self, progress: _Progress, records: list[Record]) -> list[Record]:
        new, variants = [], progress.variants
        for record in records:
            test, _, second = record
            if len(variants) >= (_MOST_REGEXES if test is Test.REGEX else _MOST_VARIANTS):
                break
            if test is Test.MEMBER:
                second = len(second.items), second.items[:4]
            elif test in _COMPARISONS and type(second) not in (*TEXTS, tuple):
                continue
            if (variant := hash(second)) not in variants:
                variants.add(variant)
                new.append(record)
        self.sought += new
        return new


def _compared(site: Site, progress: _Progress, records: list[Record], payload: bytes) -> Goal | None:
    test, earlier = records[0][0], progress.goal
    if test is Test.EQUAL:
        gaps = [distance(first, second) for _, first, second in records]
        held = gaps.count(0)
        progress.settled = bool(held) and site.is_fixed
        missed = [(gap, record) for gap, record in zip(gaps, records, strict=True) if gap]
    else:
        held, missed = 0, [(distance(record[1], record[2]), record) for record in records]
        progress.outcomes.update(map(_holds, records))
        progress.settled = len(progress.outcomes) == 2
    nearest = min(missed, key=lambda pair: pair[0], default=(0.0, None))[0]
    if not progress.settled and (held, -nearest) <= progress.nearest:
        return None
    progress.nearest, progress.goal = (held, -nearest), None
    if earlier:
        earlier.dropped = True
    if missed and not progress.settled:
        # The nearest miss may be the only one worth a try, or one of a table of keywords.
        tried = [record for _, record in missed] + [record for gap, record in missed if gap == nearest][
            -1:
        ] * 3
        progress.goal = Goal(site, payload, tried if test is Test.EQUAL else tried[-3:])
    return progress.goal


def _holds(record: Record) -> bool:
    test, first, second = record
    try:
        return bool(first < second if test is Test.LESS else first > second)
    except (TypeError, ArithmeticError):
        return False


def distance(first: Any, second: Any) -> float:
    """Zero for equal values."""
    if second is ... or (type(first) is type(second) and first == second):
        return 0
    if isinstance(first, NUMBERS) and isinstance(second, NUMBERS):
        gap = abs(first - second) if type(first) is type(second) is int else abs(float(first) - float(second))
        return log2(1 + gap) if gap < 2**_FAR else _FAR
    if type(first) in TEXTS and type(second) in TEXTS:
        old, new = as_bytes(first), as_bytes(second)
        wrong = sum(a != b for a, b in zip(old, new, strict=False))
        return max(0.5, wrong + 1.5 * abs(len(old) - len(new)))
    if isinstance(first, tuple) and isinstance(second, tuple):
        gaps = map(distance, first, second)
        return sum(gap and 1 + gap / _FAR for gap in gaps) + 3 * abs(len(first) - len(second))
    if type(first) is type(second) and isinstance(first, date):
        return log2(1 + abs((first - second).total_seconds()))
    if type(first) is type(second) is timedelta:
        return distance(first.total_seconds(), second.total_seconds())
    return _FAR
