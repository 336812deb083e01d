"""libFuzzer's custom mutator: it picks the pattern and the parent, mutates, and stamps the tag."""

import hashlib
import os
from collections.abc import Callable, Iterator
from random import Random
from time import perf_counter_ns, thread_time
from typing import NoReturn

import atheris

from fuzzloom.engine.context import Context
from fuzzloom.engine.mutation.mutations import SLOTS, Change, Parent, Situation, slots_for
from fuzzloom.engine.mutation.operands.solver import Solver
from fuzzloom.engine.mutation.pool import Pool
from fuzzloom.engine.mutation.result import RunResult
from fuzzloom.engine.mutation.schedule import AdaptiveSchedule, Schedule
from fuzzloom.engine.mutation.slow import SlowInputs
from fuzzloom.engine.mutation.vocabulary import Vocabulary
from fuzzloom.harness.tags import split_tag
from fuzzloom.isolation.injection import PROBES

# libFuzzer cannot have written a corpus file in less, so a cheap target is spared the look.
_NANOSECONDS_TO_KEEP = 10_000
_SHORTEST_BURST = 4
_SHARE_OF_FRESH_BURSTS = 0.2
_SHARE_OF_BORROWED_PARENTS = 0.25
_RUNS_BETWEEN_PUMPS = 128
_STACKED = 4  # mutations on top of each other, before the next starts from the parent again


def keeping_tag(data: bytes, max_size: int, seed: int) -> bytes:
    """The mutator of -minimize_crash."""
    payload = split_tag(data)[1]
    tag = data[: len(data) - len(payload)]
    room = max_size - len(tag)
    return tag + atheris.Mutate(payload[:room], room) if room > 0 else (tag or b"\0")[:max_size]


class Mutator:
    """libFuzzer offers a parent for each burst of mutations. Such a burst belongs to one pattern."""

    def __init__(
        self,
        context: Context,
        result: RunResult,
        warn: Callable[[str], None],
        abort: Callable[[BaseException], NoReturn],
    ) -> None:
        harness, options, state = context.harness, context.options, context.state
        corpus = context.command.corpus
        self.pools = [
            Pool(
                index,
                pattern,
                [function for function, names in harness.mutators if not names or pattern.name in names],
                options,
                state,
            )
            for index, pattern in enumerate(harness.patterns.values())
        ]
        weights = [pattern.weight for pattern in harness.patterns.values()]
        self.schedule = (AdaptiveSchedule if harness.adaptive else Schedule)(weights, state)
        self._by_tag = {pool.tag[:-1]: pool for pool in self.pools}
        self._raw = [pool for pool in self.pools if pool.raw]
        self._state, self._result, self._abort, self._coverage = state, result, abort, context.coverage
        self._corpus = os.fsencode(corpus) + b"/"
        self._in_corpus = {os.fsencode(file.name) for file in corpus.glob("*")}
        self._depth = int(context.command.flags.get("mutate_depth", _SHORTEST_BURST))
        self._limits_length = "len_control" not in options.flags
        self._rng = rng = Random()
        self._solver = Solver(context.coverage, result, rng, warn, len(self.pools))
        self._slow = SlowInputs(result, options.limits.seconds, rng)
        self._vocabulary = Vocabulary(
            context.coverage.tracer, self._solver, PROBES if harness.sandbox else ()
        )
        self._payloads = self._all_payloads()
        self._pool = self.pools[0]
        self._last = b""
        self._seed = self._max_size = 0
        self._owner: int | None = None  # the pattern of the parent on offer
        self._offered = False  # since the burst began
        self._avoided: set[int] = set()  # hashes of inputs that hang, and so make bad parents
        self.started = False

    def avoid(self, data: bytes) -> None:
        self._avoided.add(hash(data))

    def add_loaded(self, pattern: int, payload: bytes, data: bytes) -> bool:
        """Take a starting input as a parent. False if it was cut short."""
        new_edges = self._coverage.note_hits()
        if not data or hash(data) in self._avoided:
            return False
        self.pools[pattern].add(payload, new_edges > 0)
        return True

    def mutate(self, data: bytes, max_size: int, seed: int) -> bytes:
        try:
            if perf_counter_ns() - self._result.ended > _NANOSECONDS_TO_KEEP:
                self._credit_last()
            if data != self._last or not self.started:
                self._take_offer(data, max_size, seed)
            self._seed = seed
            payload = next(self._payloads)
            made = self._pool.tag + payload
            if len(made) > max_size:
                fits = max_size > len(self._pool.tag)
                made = made[:max_size] if fits else bytes(atheris.Mutate(data[:max_size], max_size))
            self._last = made
            return made
        except BaseException as error:
            self._abort(error)

    def _take_offer(self, offer: bytes, max_size: int, seed: int) -> None:
        if not self.started:
            self.started = True
            self._rng.seed(seed)
            self.schedule.start()
        if max_size != self._max_size:
            self._max_size = max_size
            for pool in self.pools:
                pool.fit(max_size)
        head, _, payload = offer.partition(b"\n")
        owner = self._by_tag.get(head)
        self._offered, self._owner = True, None
        if self._avoided and hash(offer) in self._avoided:
            return
        if owner is None:
            takers = self._raw or self.pools
            owner = takers[seed % len(takers)]
            payload = split_tag(offer)[1] if b"#pattern=" in head else offer
        owner.offered.append(payload)
        self._owner = owner.index

    def _credit_last(self) -> None:
        """libFuzzer kept an input if its file has appeared."""
        data, pool = self._last, self._pool
        name = hashlib.sha1(data).hexdigest().encode()
        if self.started and os.access(self._corpus + name, os.F_OK) and name not in self._in_corpus:
            self._in_corpus.add(name)
            self._state.earned[pool.index] += 1
            if new_edges := self._coverage.note_hits():
                self._slow.last_coverage = thread_time()
                self.schedule.note_new_edges(pool.index)
            if hash(data) not in self._avoided:
                pool.add(data[len(pool.tag) :][: self._result.appetite], new_edges > 0)

    def _all_payloads(self) -> Iterator[bytes]:
        """Each is run before the next is asked for."""
        solver, result, rng, runs = self._solver, self._result, self._rng, self._state.runs
        pool, before = self._pool, runs[0]
        while True:
            spent = runs[pool.index] - before
            self._pool = pool = self.pools[self.schedule.next(pool.index, spent, self._owner)]
            before = runs[pool.index]
            while pool.reruns:
                yield pool.reruns.popleft()
            if solver.has_work(pool):
                yield from solver.work(pool)
            payload, fresh = self._choose_parent(pool)
            seen = None if fresh else solver.recall(pool, payload)
            if not fresh and solver.can_observe(pool, seen):
                seen = yield from solver.observe(pool, payload)
            parent = Parent(payload, seen, pool, result, self._vocabulary, rng)
            if before >= pool.next_pump:
                pool.next_pump = before + _RUNS_BETWEEN_PUMPS
                if result.appetite != 0:
                    yield from self._slow.work(pool, payload, self._vocabulary.word(seen, rng))
            # Short bursts at first, so that every pattern soon has its turn.
            length = min(self._depth, _SHORTEST_BURST + before // 64)
            first, later = self._slots_for(parent, fresh)
            self._offered = False
            for step in range(length):
                if step % _STACKED:
                    slots = later[result.boundaries != ()][result.appetite is not None]
                else:
                    payload, slots = parent.payload, first
                payload = slots[self._seed % SLOTS](payload, parent)
                yield payload
                if self._offered:
                    break
            solver.credit += step + 1
            pool.grow(step + 1)

    def _choose_parent(self, pool: Pool) -> tuple[bytes, bool]:
        """And whether to pass it over for wholly new bytes."""
        chance = self._rng.random()
        # Raw patterns read the same format, so what one has found serves the others.
        borrows = pool.raw and chance < _SHARE_OF_BORROWED_PARENTS and len(self._raw) > 1
        parent = (self._rng.choice(self._raw) if borrows else pool).parent(self._rng)
        return parent or b"", not pool.raw and (parent is None or chance < _SHARE_OF_FRESH_BURSTS)

    def _slots_for(self, parent: Parent, fresh: bool) -> tuple[list[Change], list[list[list[Change]]]]:
        pool, seen = parent.pool, parent.seen
        key = fresh, bool(seen and seen.records), bool(seen and seen.has_draws)
        if key not in pool.slots:
            now = Situation(
                False, False, fresh, key[1], key[2], pool.raw, bool(pool.mutators), self._limits_length
            )
            both, stacked = (False, True), now._replace(has_spans=False)
            later = [[slots_for(stacked._replace(has_boundaries=b, drawn=d)) for d in both] for b in both]
            pool.slots[key] = slots_for(now), later
        return pool.slots[key]  # type: ignore[no-any-return]
