"""libFuzzer's custom mutator: it picks the pattern and the parent, mutates, and stamps the tag."""

import hashlib
import os
import time
from collections.abc import Callable
from random import Random
from typing import NoReturn

import atheris

from fuzzloom.engine.context import Context
from fuzzloom.engine.mutation.mutations import SLOTS, Change, Situation, slots_for
from fuzzloom.engine.mutation.pool import Pool
from fuzzloom.engine.mutation.result import RunResult
from fuzzloom.engine.mutation.schedule import Schedule
from fuzzloom.harness.tags import split_tag

_LONGEST_BURST = 16
# libFuzzer cannot have written a corpus file in less, so a cheap target is spared the look.
_NANOSECONDS_TO_KEEP = 10_000
_SHARE_OF_FRESH_BURSTS = 0.2
_SHARE_OF_BORROWED_PARENTS = 0.25
_NOT_RUN = RunResult()  # of a parent


def keeping_tag(data: bytes, max_size: int, seed: int) -> bytes:
    """The mutator of -minimize_crash."""
    payload = split_tag(data)[1]
    tag = data[: len(data) - len(payload)]
    room = max_size - len(tag)
    return tag + atheris.Mutate(payload[:room], room) if room > 0 else (tag or b"\0")[:max_size]


def _slots_of(pool: Pool, limits_length: bool) -> list[list[list[list[Change]]]]:
    """By whether the burst is fresh, the payload has boundaries, and its bytes were drawn."""
    both, always = (False, True), (pool.raw, bool(pool.mutators), limits_length)
    return [[[slots_for(Situation(b, d, f, *always)) for d in both] for b in both] for f in both]


class Mutator:
    """libFuzzer stacks a few mutations on each parent. Such a burst belongs to one pattern."""

    def __init__(
        self, context: Context, result: RunResult, abort: Callable[[BaseException], NoReturn]
    ) -> None:
        harness, options, state = context.harness, context.options, context.state
        corpus = context.command.corpus
        self.pools = [
            Pool(
                index,
                pattern,
                [function for function, names in harness.mutators if not names or pattern.name in names],
                options.seed_corpus_size,
                state,
            )
            for index, pattern in enumerate(harness.patterns.values())
        ]
        self.schedule = Schedule([pattern.weight for pattern in harness.patterns.values()], state)
        self._by_tag = {pool.tag[:-1]: pool for pool in self.pools}
        self._raw = [pool for pool in self.pools if pool.raw]
        self._state, self._result, self._abort, self._tracer = state, result, abort, context.tracer
        self._corpus = os.fsencode(corpus) + b"/"
        self._in_corpus = {os.fsencode(file.name) for file in corpus.glob("*")}
        self._depth = options.number("mutate_depth", 5)
        limits_length = "len_control" not in options.flags
        self._all_slots = [_slots_of(pool, limits_length) for pool in self.pools]
        self._slots = self._all_slots[0][False]
        self._rng = Random()
        self._pool = self.pools[0]
        self._burst: list[bytes] = []
        self._last: bytes | None = None
        self._avoided: set[int] = set()  # hashes of inputs that hang, and so make bad parents
        self._loaded_lean: dict[bytes, None] = {}
        self._backlog: list[bytes] = []  # to run as they are, last first
        self.started = False

    @property
    def is_mutating(self) -> bool:
        return self.started and not self._backlog

    def avoid(self, data: bytes) -> None:
        self._avoided.add(hash(data))

    def add_loaded(self, pattern: int, payload: bytes, data: bytes) -> bool:
        """Take a starting input as a parent. False if it was cut short."""
        if not data or hash(data) in self._avoided:
            return False
        self.pools[pattern].add(payload)
        if self._tracer.opening:
            self._loaded_lean[data] = None
        return True

    def run_loaded_again(self) -> None:
        """libFuzzer has dropped those that brought no new line, though they may bring an edge."""
        self._backlog = list(self._loaded_lean)[::-1]

    def mutate(self, data: bytes, max_size: int, seed: int) -> bytes:
        try:
            if self._backlog:
                return self._from_backlog(max_size)
            if data != self._last or len(self._burst) >= _LONGEST_BURST:
                payload, result = self._begin_burst(data, seed), _NOT_RUN
            else:
                payload, result = data[len(self._pool.tag) :], self._result
            pool = self._pool
            room = max_size - len(pool.tag)
            if room < 1:  # -max_len leaves no room for a tag
                self._last = None
                self._burst.append(b"")
                return bytes(atheris.Mutate(data[:max_size], max_size))
            if pool.reruns:
                payload = pool.reruns.popleft()
            else:
                slots = self._slots[result.boundaries != ()][result.appetite is not None]
                payload = slots[seed % SLOTS](payload, result, pool, room, self._rng)
            self._last = data = pool.tag + payload[:room]
            self._burst.append(data)
            return data
        except BaseException as error:
            self._abort(error)

    def _from_backlog(self, max_size: int) -> bytes:
        self._last = None
        if len(self._backlog) == 1:
            self.schedule.start()
        return self._backlog.pop()[:max_size]

    def _begin_burst(self, offer: bytes, seed: int) -> bytes:
        if not self.started:
            self.started = True
            self._rng.seed(seed)
            self.schedule.start()
        runs = len(self._burst)
        barren = runs == self._depth and time.perf_counter_ns() - self._result.ended < _NANOSECONDS_TO_KEEP
        if barren or not self._credit_burst():
            self._pool.grow(runs)
        self._burst.clear()
        head, _, payload = offer.partition(b"\n")
        owner = self._by_tag.get(head)
        if self._avoided and hash(offer) in self._avoided:
            owner = None
        elif owner is None:
            takers = self._raw or self.pools
            owner = takers[seed % len(takers)]
            payload = split_tag(offer)[1] if b"#pattern=" in head else offer
        self._pool = pool = self.pools[
            self.schedule.next(self._pool.index, runs, owner.index if owner else None)
        ]
        if owner:
            owner.offered.append(payload)
        chance = self._rng.random()
        # Raw patterns read the same format, so what one has found serves the others.
        source = (
            self._rng.choice(self._raw)
            if pool.raw and chance < _SHARE_OF_BORROWED_PARENTS and len(self._raw) > 1
            else pool
        )
        parent = source.parent(self._rng)
        fresh = not pool.raw and (parent is None or chance < _SHARE_OF_FRESH_BURSTS)
        self._slots = self._all_slots[pool.index][fresh]
        return parent or b""

    def _credit_burst(self) -> bool:
        """libFuzzer kept an input if its file has appeared. It ends a burst there, so most need one look."""
        pool, burst, earned = self._pool, self._burst, False
        for data in burst[-1:] if len(burst) == self._depth else burst:
            name = hashlib.sha1(data).hexdigest().encode()
            if os.access(self._corpus + name, os.F_OK) and name not in self._in_corpus:
                self._in_corpus.add(name)
                self._state.earned[pool.index] += 1
                if hash(data) not in self._avoided:
                    pool.add(data[len(pool.tag) :][: self._result.appetite if data is burst[-1] else None])
                earned = True
        return earned
