"""libFuzzer's custom mutator: it picks the pattern, has a payload made, and stamps the tag."""

import hashlib
import os
from collections.abc import Callable, Iterator
from time import perf_counter_ns, thread_time
from typing import NoReturn

import atheris

from fuzzloom.engine.context import Context
from fuzzloom.engine.mutation.chance import Chance
from fuzzloom.engine.mutation.pools.pool import Pool
from fuzzloom.engine.mutation.result import RunResult
from fuzzloom.engine.mutation.schedule import AdaptiveSchedule, Schedule
from fuzzloom.engine.mutation.turns import Turns
from fuzzloom.harness.tags import split_tag

# libFuzzer cannot have written a corpus file in less, so a cheap target is spared the look.
_NANOSECONDS_TO_KEEP = 10_000


def keeping_tag(data: bytes, max_size: int, seed: int) -> bytes:
    """The mutator of -minimize_crash."""
    payload = split_tag(data)[1]
    tag = data[: len(data) - len(payload)]
    room = max_size - len(tag)
    return tag + atheris.Mutate(payload[:room], room) if room > 0 else (tag or b"\0")[:max_size]


class Mutator:
    """It gives the patterns their turns, and passes on what libFuzzer offers and keeps."""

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
            Pool(index, pattern, harness, options, state)
            for index, pattern in enumerate(harness.patterns.values())
        ]
        weights = [pattern.weight for pattern in harness.patterns.values()]
        self.schedule = (AdaptiveSchedule if harness.adaptive else Schedule)(weights, state)
        self.by_tag = {pool.tag[:-1]: pool for pool in self.pools if pool.tag}
        self._raw = [pool for pool in self.pools if pool.raw]
        self._state, self._result, self._abort, self._coverage = state, result, abort, context.coverage
        self._corpus = os.fsencode(corpus) + b"/"
        self._in_corpus = {os.fsencode(file.name) for file in corpus.glob("*")}
        self._rng = Chance()
        self._turns = Turns(context, self.pools, result, self._rng, warn)
        self._payloads = self._all_payloads()
        self._pool = self.pools[0]
        self._last: bytes | None = None
        self._max_size = 0
        self._owner: int | None = None  # the pattern of the parent on offer
        self._avoided: set[int] = set()  # hashes of inputs that hang, and so make bad parents
        self.started = False

    def avoid(self, data: bytes) -> None:
        self._avoided.add(hash(data))

    def add_loaded(self, pattern: int, payload: bytes, data: bytes) -> bool:
        """Take a starting input as a parent. False if it was cut short."""
        new_edges = self._coverage.note_hits()
        if not data or hash(data) in self._avoided:
            return False
        self.pools[pattern].add(payload, new_edges)
        return True

    def mutate(self, data: bytes, max_size: int, seed: int) -> bytes:
        try:
            if perf_counter_ns() - self._result.ended > _NANOSECONDS_TO_KEEP:
                self._credit_last()
            if data != self._last:
                self._take_offer(data, max_size, seed)
            self._result.seed = seed
            payload = next(self._payloads)
            made = self._pool.tag + payload or b"\0"  # libFuzzer would run no empty input, and ask again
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
        owner = self.by_tag.get(head)
        self._owner = None
        if self._avoided and hash(offer) in self._avoided:
            return
        if owner is None:
            takers = self._raw or self.pools
            owner = takers[seed % len(takers)]
            payload = split_tag(offer)[1] if owner.tag and b"#pattern=" in head else offer
        owner.parents.offered.append(payload)
        self._owner = owner.index

    def _credit_last(self) -> None:
        """libFuzzer kept an input if its file has appeared."""
        data, pool = self._last or b"", self._pool
        name = hashlib.sha1(data).hexdigest().encode()
        if self.started and os.access(self._corpus + name, os.F_OK) and name not in self._in_corpus:
            self._in_corpus.add(name)
            self._state.earned[pool.index] += 1
            if new_edges := self._coverage.note_hits():
                self._turns.slow.last_coverage = thread_time()
                self.schedule.note_new_edges(pool.index)
                pool.budget.note_progress()
            if hash(data) not in self._avoided:
                pool.add(data[len(pool.tag) :][: self._result.appetite], new_edges)

    def _all_payloads(self) -> Iterator[bytes]:
        runs = self._state.runs
        before = runs[self._pool.index]
        while True:
            last = self._pool.index
            self._pool = pool = self.pools[self.schedule.next(last, runs[last] - before, self._owner)]
            before = runs[pool.index]
            yield from self._turns.take(pool)

    def review(self) -> None:
        """Now and then."""
        self.schedule.review()
        self._turns.reviewed = thread_time()

    def note_slow_run(self, pattern: int, elapsed: int) -> None:
        if not self._result.watched:
            self.schedule.note_slow_run(pattern, elapsed)
        self._turns.note_slow_run(pattern, elapsed)
