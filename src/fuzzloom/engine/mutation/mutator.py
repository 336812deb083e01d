"""libFuzzer's custom mutator: it picks the pattern and the parent, mutates, and stamps the tag."""

import hashlib
import os
import time
from collections.abc import Callable
from random import Random
from typing import NoReturn

import atheris

from fuzzloom.engine.context import REST_POLL_SECONDS, RESTING, Context
from fuzzloom.engine.mutation.pool import Pool
from fuzzloom.engine.mutation.schedule import Schedule
from fuzzloom.engine.mutation.tokens import mutate_token
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.tags import split_tag
from fuzzloom.reports.counting.state import BETWEEN_RUNS, IN_MUTATOR, LOADED, RUNNING
from fuzzloom.values.draws import at_boundary

_LONGEST_BURST = 16
_LEAST_TURN_SECONDS = 0.25  # so that even a short campaign does more than load the corpus
# libFuzzer cannot have written a corpus file in less, so a cheap target is spared the look.
_NANOSECONDS_TO_KEEP = 10_000
_MOSTLY_SMALL = bytes(byte if byte % 2 else byte // 2 % 4 for byte in range(256))


def keeping_tag(data: bytes, max_size: int, seed: int) -> bytes:
    """The mutator of -minimize_crash."""
    payload = split_tag(data)[1]
    tag = data[: len(data) - len(payload)]
    room = max_size - len(tag)
    return tag + atheris.Mutate(payload[:room], room) if room > 0 else (tag or b"\0")[:max_size]


class Mutator:
    """libFuzzer stacks a few mutations on each parent. Such a burst belongs to one pattern."""

    def __init__(self, context: Context, abort: Callable[[BaseException], NoReturn]) -> None:
        harness, options, state, corpus = (
            context.harness,
            context.options,
            context.state,
            context.command.corpus,
        )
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
        self._state, self._abort, self._rest = state, abort, context.rest
        self._corpus = os.fsencode(corpus) + b"/"
        self._in_corpus = {os.fsencode(file.name) for file in corpus.glob("*")}
        self._depth = options.number("mutate_depth", 5)
        self._limits_length = "len_control" not in options.flags
        self._rng = Random()
        self._pool = self.pools[0]
        self._burst: list[bytes] = []
        self._last: bytes | None = None
        self._fresh = False
        self.started = False
        self.avoided: set[int] = set()  # hashes of inputs that hang, and so make bad parents
        self.appetite: int | None = None  # of the latest run
        self.boundaries: tuple[int, ...] = ()  # likewise
        self.backlog: list[bytes] = []  # to run as they are, last first
        self.run_ended = 0

    def mutate(self, data: bytes, max_size: int, seed: int) -> bytes:
        try:
            if self.backlog:
                return self._from_backlog(max_size)
            if data != self._last or len(self._burst) >= _LONGEST_BURST:
                payload, appetite = self._begin_burst(data, seed), None
            else:
                payload, appetite = data[len(self._pool.tag) :], self.appetite
            pool = self._pool
            room = max_size - len(pool.tag)
            if room < 1:  # -max_len leaves no room for a tag
                self._last = None
                self._burst.append(b"")
                return bytes(atheris.Mutate(data[:max_size], max_size))
            if pool.reruns:
                payload = pool.reruns.popleft()
            elif self._burst and self.boundaries and seed & 12 == 12:
                payload = at_boundary(payload, self._rng.choice(self.boundaries), self._rng)
            elif self._fresh:
                payload = self._random_payload(pool, appetite)
            elif pool.mutators and seed & 1:
                payload = self._users_mutation(pool, payload)
            elif appetite is not None:
                # Bytes that no draw reads are not worth mutating, and draws past the end are all alike.
                limit = appetite + 16 if appetite + 16 < room else room
                payload = atheris.Mutate(payload[: appetite if appetite < limit else limit], limit)
                if seed & 2:
                    payload += self._rng.randbytes(32)
            else:
                limit = len(payload) if len(payload) > pool.length else int(pool.length)
                if limit > room or not (self._limits_length and seed & 126):
                    limit = room
                if pool.raw and payload and not seed & 0x180:
                    payload = mutate_token(payload, self._rng)
                else:
                    payload = atheris.Mutate(payload[:limit], limit)
            self._last = data = pool.tag + payload[:room]
            self._burst.append(data)
            return data
        except BaseException as error:
            self._abort(error)

    def _from_backlog(self, max_size: int) -> bytes:
        self._last = None
        if len(self.backlog) == 1:
            self.schedule.start()
        return self.backlog.pop()[:max_size]

    def _begin_burst(self, offer: bytes, seed: int) -> bytes:
        if not self.started:
            self.started = True
            self._state.totals[LOADED] = 1
            self._rng.seed(seed)
            self._may_rest_at = time.monotonic() + _LEAST_TURN_SECONDS
            self.schedule.start()
        runs = len(self._burst)
        barren = runs == self._depth and time.perf_counter_ns() - self.run_ended < _NANOSECONDS_TO_KEEP
        if barren or not self._credit_burst():
            self._pool.grow(runs)
        self._burst.clear()
        # Here, because libFuzzer would take a pause within a run for a hang.
        if self._rest[0] and time.monotonic() > self._may_rest_at:
            self._rest[0] = RESTING
            while self._rest[0]:
                time.sleep(REST_POLL_SECONDS)
        head, _, payload = offer.partition(b"\n")
        owner = self._by_tag.get(head)
        if self.avoided and hash(offer) in self.avoided:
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
        source = self._rng.choice(self._raw) if pool.raw and chance < 0.25 and len(self._raw) > 1 else pool
        parent = source.parent(self._rng)
        self._fresh = not pool.raw and (parent is None or chance < 0.2)
        return parent or b""

    def _credit_burst(self) -> bool:
        """libFuzzer kept an input if its file has appeared. It ends a burst there, so most need one look."""
        pool, burst, earned = self._pool, self._burst, False
        for data in burst[-1:] if len(burst) == self._depth else burst:
            name = hashlib.sha1(data).hexdigest().encode()
            if os.access(self._corpus + name, os.F_OK) and name not in self._in_corpus:
                self._in_corpus.add(name)
                self._state.earned[pool.index] += 1
                if hash(data) not in self.avoided:
                    pool.add(data[len(pool.tag) :][: self.appetite if data is burst[-1] else None])
                earned = True
        return earned

    def _random_payload(self, pool: Pool, appetite: int | None) -> bytes:
        """For a pattern that builds values, new bytes reach what small steps from a parent do not."""
        rng = self._rng
        if appetite is not None:
            pool.appetite = min(4096, max(appetite, pool.appetite * 15 // 16))
        payload = rng.randbytes(pool.appetite * 3 // 2 + 8)
        style = rng.random()
        if style < 0.25:
            return payload.translate(_MOSTLY_SMALL)
        if style < 0.4:  # few distinct bytes: the same choice many times over, and values that collide
            distinct = rng.choice((2, 4, 8))
            return payload.translate(rng.randbytes(distinct) * (256 // distinct))
        return payload

    def _users_mutation(self, pool: Pool, payload: bytes) -> bytes:
        function = self._rng.choice(pool.mutators)
        name = getattr(function, "__name__", repr(function))
        self._state.totals[RUNNING] = IN_MUTATOR
        try:
            result: object = function(payload, self._rng)
        except BaseException as error:
            raise FuzzloomError(f"the mutator {name} raised {type(error).__name__}: {error}") from error
        self._state.totals[RUNNING] = BETWEEN_RUNS
        if not isinstance(result, bytes | bytearray):
            raise FuzzloomError(f"the mutator {name} must return bytes, not {type(result).__name__}")
        return bytes(result)
