"""Spending a share of the runs on the conditions that stand in the way, after Redqueen (NDSS 2019)."""

import heapq
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterator
from itertools import count
from random import Random
from typing import TypeAlias

from fuzzloom.engine.coverage.coverage import Coverage
from fuzzloom.engine.mutation.operands.goals import Goal, Goals, distance
from fuzzloom.engine.mutation.operands.observation import Observation
from fuzzloom.engine.mutation.operands.placing import aimed, turned
from fuzzloom.engine.mutation.operands.spellings import as_bytes
from fuzzloom.engine.mutation.pools.pool import Pool
from fuzzloom.engine.mutation.result import RunResult
from fuzzloom.tracing.records import Record, Test
from fuzzloom.tracing.sites import Site
from fuzzloom.values.spans import starved

# It yields payloads to run, and learns of each run when it is resumed.
Observing: TypeAlias = Generator[bytes, None, Observation]

# In ordinary runs.
_PROBE_COST = {"auto": 32, "full": 4, "lean": 0}
_PROBED_BYTES = 4
_TRY_COST = 1
_FEWEST_TRIES, _MOST_TRIES = 6, 160
_PROBED_TRIES = 8
_REPAIRS = 3
_FIRST_ROOM = 512  # a greater threshold of length waits for a later round
_TEXTS_OF_AN_INPUT, _TEXTS_KEPT = 4, 1024
_RECORDS_KEPT = 6  # of a condition whose second operand is fixed
_REMEMBERED = 40_000  # records and spans


class Solver:
    def __init__(
        self, coverage: Coverage, result: RunResult, rng: Random, warn: Callable[[str], None], pools: int
    ) -> None:
        self._coverage, self._result, self._rng, self._warn = coverage, result, rng, warn
        self._probe_cost = _PROBE_COST.get(coverage.mode, 0)
        self.goals = Goals()
        self.texts: deque[bytes] = deque(maxlen=_TEXTS_KEPT)  # drawn by inputs that reached a new edge
        # For each pattern: fewest rounds first, and of those the newest.
        self._queues: list[list[tuple[int, int, Goal]]] = [[] for _ in range(pools)]
        self._order = count(0, -1)
        self._remembered: OrderedDict[tuple[int, bytes], Observation] = OrderedDict()
        self._size = self._probes = 0

    def has_work(self, pool: Pool) -> bool:
        queue = self._queues[pool.index]
        if pool.budget.credit <= 0 or not self._probe_cost:
            return False
        if pool.unprobed or (queue and queue[0][0] == 0):
            return True
        # What is left over is shared with the probing of parents.
        return bool(queue) and self._has_spare_credit(pool) and self._rng.random() < 0.5

    def _has_spare_credit(self, pool: Pool) -> bool:
        return pool.budget.credit > 2 * self._probe_cost > 0

    def work(self, pool: Pool) -> Iterator[bytes]:
        """A few runs: on a goal that is new, else on a new input, else on a goal that has resisted."""
        queue = self._queues[pool.index]
        pool.budget.note_attempt()
        while queue and queue[0][2].dropped:
            heapq.heappop(queue)
        if pool.unprobed and not (queue and queue[0][0] == 0 and self._rng.random() < 0.75):
            new = yield from self._probe(pool, pool.unprobed.pop())
            self.texts += [as_bytes(span.value) for span in new.texts[:_TEXTS_OF_AN_INPUT] if span.value]
        elif queue:
            goal = heapq.heappop(queue)[2]
            seen = self.recall(pool, goal.payload)
            if seen is None or seen.records is None:
                seen = yield from self._probe(pool, goal.payload)
            probed = goal.climbing or goal.rounds > 0
            yield from self._climb(pool, goal, seen) if probed else self._try(pool, goal, seen)
            goal.rounds += 1
            heapq.heappush(queue, (goal.rounds, -next(self._order), goal))

    def can_observe(self, pool: Pool, seen: Observation | None) -> bool:
        """Whether a run of a parent would show more than `seen`, and is paid for."""
        if seen is None and pool.typed is not False:
            return True
        return (seen is None or seen.records is None) and self._has_spare_credit(pool)

    def recall(self, pool: Pool, payload: bytes) -> Observation | None:
        if seen := self._remembered.get(key := (pool.index, payload)):
            self._remembered.move_to_end(key)
        return seen

    def observe(self, pool: Pool, payload: bytes) -> Observing:
        """A parent, as closely as the credit allows."""
        if self._has_spare_credit(pool):
            return (yield from self._probe(pool, payload))
        return self._remember(pool, (yield from self._record_spans(pool, payload)))

    def _try(self, pool: Pool, goal: Goal, seen: Observation) -> Iterator[bytes]:
        """Without probes: if one works, libFuzzer sees a new edge."""
        tried, room = {seen.payload}, min(pool.most_room, _FIRST_ROOM)
        for _ in range(min(_MOST_TRIES, _FEWEST_TRIES + 2 * sum(map(_choices, set(goal.records))))):
            payload = turned(goal.site, self._rng.choice(goal.records), seen, room, self._rng)
            if payload not in tried:
                tried.add(payload)
                pool.budget.credit -= _TRY_COST * (1 + len(payload) // pool.parents.long)
                yield payload
            if self._result.overtime:
                return

    def _climb(self, pool: Pool, goal: Goal, seen: Observation) -> Iterator[bytes]:
        """With probes, to see what comes closer, and what breaks a checksum on the way."""
        rng, cost, records = self._rng, self._probe_cost * goal.rounds / 16, goal.records
        for _ in range(_PROBED_TRIES):
            # The way may lead through another condition, such as the key that an operand is stored under.
            site = (
                rng.choice(seen.sites) if goal.rounds > 1 and seen.sites and rng.random() < 0.4 else goal.site
            )
            choices = records if site is goal.site else (seen.records or {})[site]
            payload = turned(site, rng.choice(choices), seen, pool.most_room, rng)
            for _ in range(_REPAIRS):
                pool.budget.credit -= cost  # so that what cannot be solved gets less and less
                after = yield from self._probe(pool, payload, goal)
                if goal.dropped or not (broken := _broken(seen, after, goal.site)):
                    break
                payload = turned(*broken, after, pool.most_room, rng)
            if not self._result.overtime and (guess := aimed(goal.site, seen, after, pool.most_room, rng)):
                yield from self._probe(pool, guess, goal)
            if goal.dropped or self._result.overtime:
                return
            if site is not goal.site and after.records and goal.site in after.records:
                seen, records = after, after.records[goal.site]

    def _probe(self, pool: Pool, payload: bytes, goal: Goal | None = None) -> Observing:
        pool.budget.credit -= self._probe_cost + _PROBED_BYTES * len(payload) / pool.parents.long
        self._probes += 1
        if self._probes.bit_count() == 1:
            self._coverage.trace_new_functions()
        with self._coverage.probing():
            self._result.probing = True
            seen = yield from self._record_spans(pool, payload)
            self._result.probing = False
        seen.records = {site: site.records for site in self._coverage.tracer.operands.sites if site.records}
        goals = self.goals.learn(seen)
        self._coverage.sampler.note_probed_run((each.site, each.records[-1]) for each in goals)
        if self._result.abandoned:
            yield seen.payload
        for new in goals:
            new.climbing = goal is not None and goal.dropped and new.site is goal.site
            if new.climbing:
                pool.budget.note_progress()
            heapq.heappush(self._queues[pool.index], (0, next(self._order), new))
        for site, records in seen.records.items():
            if len(records) > _RECORDS_KEPT and site.is_fixed:
                seen.records[site] = self._rng.sample(records, _RECORDS_KEPT)
        return self._remember(pool, seen) if goals or not goal else seen

    def _record_spans(self, pool: Pool, payload: bytes) -> Observing:
        payload, result = payload[: pool.most_room], self._result
        result.watched, result.abandoned, result.spans = True, False, []
        yield payload
        result.watched = False
        if starved(pool.most_room, result.spans):
            self._warn(
                f"a draw of pattern {pool.name} takes more bytes than an input may have, so the later draws"
                " never vary: draw the small values first, and end with case.rest()"
            )
        if result.spans and not pool.typed:
            pool.typed = any(span.builder or span.rewrite for span in result.spans)
        # What a provider has returned says more than the bytes that it was made from.
        return Observation(payload, [span for span in result.spans if span.rewrite] or result.spans)

    def _remember(self, pool: Pool, seen: Observation) -> Observation:
        earlier = self._remembered.pop((pool.index, seen.payload), None)
        self._remembered[pool.index, seen.payload] = seen
        self._size += seen.size - (earlier.size if earlier else 0)
        while self._size > _REMEMBERED:
            self._size -= self._remembered.popitem(last=False)[1].size
        return seen


def _choices(record: Record) -> int:
    """Roughly how many values would turn it."""
    test, _, second = record
    if test is Test.MEMBER:
        return len(second.items)
    if test is Test.REGEX:
        return 2 + len(str(getattr(second, "pattern", second))) // 8
    return 4 if test is Test.FORMAT else len(second) if type(second) is tuple else 1


def _broken(before: Observation, after: Observation, goal: Site) -> tuple[Site, Record] | None:
    """The last comparison of two computed values that held before a change, and fails after it."""
    for site, records in reversed((after.records or {}).items()):
        earlier = (before.records or {}).get(site)
        computed = records[-1][0] is Test.EQUAL and not site.is_fixed and site is not goal
        if earlier and computed and distance(*records[-1][1:]) and not distance(*earlier[-1][1:]):
            return site, records[-1]
    return None
