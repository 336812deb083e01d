"""What is done in one pattern's turn: trimming, solving, pumping, and a burst of mutations of one parent."""

from collections.abc import Callable, Iterator
from random import Random
from time import thread_time
from typing import TypeAlias

from fuzzloom.engine.context import Context
from fuzzloom.engine.mutation.mutations import SLOTS, Change, Parent, Situation, slots_for
from fuzzloom.engine.mutation.operands.observation import Observation
from fuzzloom.engine.mutation.operands.solver import Solver
from fuzzloom.engine.mutation.pools.pool import Pool
from fuzzloom.engine.mutation.pools.trimming import trimmed
from fuzzloom.engine.mutation.result import RunResult
from fuzzloom.engine.mutation.slow import SlowInputs
from fuzzloom.engine.mutation.vocabulary import Vocabulary
from fuzzloom.isolation.injection import PROBES

# For the first mutation of a stack; and for the later ones, by whether there are boundaries, and draws.
Slots: TypeAlias = tuple[list[Change], list[list[list[Change]]]]

# Bursts are short at first, so that every pattern soon has its turn. Long ones cost less a run.
_SHORTEST_BURST, _RUNS_TO_LENGTHEN = 4, 256
# Mutations build on each other. On text, a deep stack seldom leaves a valid input.
_STACKED_ON_TEXT, _STACKED_ON_CHOICES = 2, 6
_MANY_FAVOURITES, _FEW_FAVOURITES = 0.8, 0.3
_SHARE_OF_FRESH_BURSTS = 0.2
_SHARE_OF_BORROWED_PARENTS = 0.25
_RUNS_BETWEEN_PUMPS_OF_TEXT, _RUNS_BETWEEN_PUMPS_OF_CHOICES = 128, 2048
_LEAST_OVERTIME, _USUAL_RUNS_A_STEP = 0.04, 100
_CREDIT_FOR_OVERTIME = 3


class Turns:
    def __init__(
        self, context: Context, pools: list[Pool], result: RunResult, rng: Random, warn: Callable[[str], None]
    ) -> None:
        options, coverage = context.options, context.coverage
        self._state, self._result, self._rng = context.state, result, rng
        self._coverage = coverage
        self._raw = [pool for pool in pools if pool.raw]
        self._longest_burst = max(1, int(context.command.flags.get("mutate_depth", _SHORTEST_BURST)))
        self._limits_length = "len_control" not in options.flags
        self._solver = Solver(coverage, result, rng, warn, len(pools))
        self.slow = SlowInputs(result, options.limits.seconds, context.state, rng)
        self._vocabulary = Vocabulary(
            coverage.tracer, self._solver, PROBES if context.harness.sandbox else ()
        )
        self._slots: dict[tuple[bool, ...], Slots] = {}
        self._slow_seconds = 0.0  # of the runs of this step
        self.reviewed = thread_time()  # kept up by the worker: asking for it costs as much as a cheap run

    def take(self, pool: Pool) -> Iterator[bytes]:
        """Each payload has been run when the next is asked for."""
        solver, result, runs = self._solver, self._result, self._state.runs[pool.index]
        by_text = pool.reads_text
        while pool.reruns:
            yield pool.reruns.popleft()
        if pool.untrimmed and (pool.budget.is_open or not by_text):
            self._begin_step()
            payload, edges = pool.untrimmed.pop()
            pool.favour(
                (yield from trimmed(payload, edges, self._coverage.tracer.counters, result))
                if by_text
                else payload
            )
        if solver.has_work(pool):
            self._begin_step()
            yield from solver.work(pool)
            pool.budget.credit -= result.overtime * _CREDIT_FOR_OVERTIME
        payload, fresh = self._choose_parent(pool, runs, by_text)
        seen = None if fresh else solver.recall(pool, payload)
        if not fresh and solver.can_observe(pool, seen):
            seen = yield from solver.observe(pool, payload)
        if runs >= pool.next_pump and result.appetite != 0:
            pool.next_pump = runs + (
                _RUNS_BETWEEN_PUMPS_OF_TEXT if by_text else _RUNS_BETWEEN_PUMPS_OF_CHOICES
            )
            yield from self.slow.work(
                pool, seen or Observation(payload), self._vocabulary.word(seen, self._rng)
            )

        parent = Parent(payload, seen, pool, result, self._vocabulary, self._rng)
        first, later = self._slots_for(parent, fresh)
        length = min(self._longest_burst, _SHORTEST_BURST + runs // _RUNS_TO_LENGTHEN)
        stacked = range((_STACKED_ON_TEXT if by_text else _STACKED_ON_CHOICES) - 1)
        self._begin_step()
        for _ in range(0, length, len(stacked) + 1):
            yield (mutated := first[result.seed % SLOTS](payload, parent))
            for _ in stacked:
                slots = later[result.boundaries != ()][result.appetite is not None]
                yield (mutated := slots[result.seed % SLOTS](mutated, parent))
            if result.overtime:
                pool.parents.rest(payload, runs, result.overtime)
                break
        pool.drawn = result.appetite is not None
        pool.budget.earn(length, by_text)
        pool.grow(length)

    def _begin_step(self) -> None:
        self._slow_seconds = self._result.overtime = 0

    def note_slow_run(self, pattern: int, elapsed: int) -> None:
        self._slow_seconds += elapsed / 1e9
        # No more than the CPU time, so that a busy machine does not change what a seeded session does.
        spent, usual = (
            min(self._slow_seconds, thread_time() - self.reviewed),
            self._state.usual_seconds(pattern),
        )
        if spent > max(_LEAST_OVERTIME, _USUAL_RUNS_A_STEP * usual):
            self._result.overtime = spent / usual

    def _choose_parent(self, pool: Pool, runs: int, by_text: bool) -> tuple[bytes, bool]:
        """And whether to pass it over for wholly new bytes."""
        chance = self._rng.random()
        # Raw patterns read the same format, so what one has found serves the others.
        borrows = pool.raw and chance < _SHARE_OF_BORROWED_PARENTS and len(self._raw) > 1
        parents = (self._rng.choice(self._raw) if borrows else pool).parents
        # Favourites are known from our own counters alone.
        trusted = by_text and not self._coverage.has_other_counters
        parent = parents.choose(runs, _MANY_FAVOURITES if trusted else _FEW_FAVOURITES, self._rng)
        fresh = parent is None or chance < _SHARE_OF_FRESH_BURSTS
        return parent or b"", fresh and not pool.raw

    def _slots_for(self, parent: Parent, fresh: bool) -> Slots:
        pool, seen = parent.pool, parent.seen
        key = (
            pool.drawn,
            fresh,
            bool(seen and seen.records),
            bool(seen and seen.has_draws),
            bool(pool.mutators),
        )
        if key not in self._slots:
            now = Situation(False, *key, self._limits_length)
            both, stacked = (False, True), now._replace(has_spans=False)
            later = [[slots_for(stacked._replace(has_boundaries=b, drawn=d)) for d in both] for b in both]
            self._slots[key] = slots_for(now), later
        return self._slots[key]
