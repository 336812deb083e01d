"""The mutations of one payload, and how often each is chosen."""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple, TypeAlias

import atheris

from fuzzloom.engine.mutation.pool import Pool
from fuzzloom.engine.mutation.result import RunResult
from fuzzloom.engine.mutation.tokens import mutate_token
from fuzzloom.values.draws import at_boundary

# Takes a payload, the result of its run, its pattern's pool, the most bytes that fit, and a source of chance.
Change: TypeAlias = Callable[[bytes, RunResult, Pool, int, Random], bytes]

SLOTS = 256
_MOSTLY_SMALL = bytes(byte if byte % 2 else byte // 2 % 4 for byte in range(256))


class Situation(NamedTuple):
    has_boundaries: bool  # the payload has draws with edges
    drawn: bool  # the pattern read only a known number of its bytes
    fresh: bool  # this burst is one of wholly new payloads
    raw: bool
    has_mutators: bool
    limits_length: bool


class Mutation(NamedTuple):
    change: Change
    share: float  # of the turns that the rows above it leave
    applies: Callable[[Situation], bool]


def to_boundary(payload: bytes, result: RunResult, pool: Pool, room: int, rng: Random) -> bytes:
    return at_boundary(payload, rng.choice(result.boundaries), rng)


def new_bytes(payload: bytes, result: RunResult, pool: Pool, room: int, rng: Random) -> bytes:
    """For a pattern that builds values, new bytes reach what small steps from a parent do not."""
    payload, style = rng.randbytes(pool.usual_appetite(result.appetite) * 3 // 2 + 8), rng.random()
    if style < 0.25:
        return payload.translate(_MOSTLY_SMALL)
    if style < 0.4:  # few distinct bytes: the same choice many times over, and values that collide
        distinct = rng.choice((2, 4, 8))
        return payload.translate(rng.randbytes(distinct) * (256 // distinct))
    return payload


def by_harness(payload: bytes, result: RunResult, pool: Pool, room: int, rng: Random) -> bytes:
    return pool.mutate_by_harness(payload, rng)


def edit_draws(payload: bytes, result: RunResult, pool: Pool, room: int, rng: Random) -> bytes:
    """Bytes that no draw reads are not worth mutating."""
    appetite = result.appetite or 0
    limit = appetite + 16 if appetite + 16 < room else room
    edited: bytes = atheris.Mutate(payload[: appetite if appetite < limit else limit], limit)
    return edited


def edit_and_add_draws(payload: bytes, result: RunResult, pool: Pool, room: int, rng: Random) -> bytes:
    """Draws past the end are all alike."""
    return edit_draws(payload, result, pool, room, rng) + rng.randbytes(32)


def edit_token(payload: bytes, result: RunResult, pool: Pool, room: int, rng: Random) -> bytes:
    return mutate_token(payload, rng) if payload else edit_bytes(payload, result, pool, room, rng)


def edit_bytes(payload: bytes, result: RunResult, pool: Pool, room: int, rng: Random) -> bytes:
    """Short inputs run faster, so they grow slowly."""
    limit = len(payload) if len(payload) > pool.length else int(pool.length)
    edited: bytes = atheris.Mutate(payload[:room], limit if limit < room else room)
    return edited


def edit_bytes_freely(payload: bytes, result: RunResult, pool: Pool, room: int, rng: Random) -> bytes:
    edited: bytes = atheris.Mutate(payload[:room], room)
    return edited


MUTATIONS = (
    Mutation(to_boundary, 1 / 4, lambda now: now.has_boundaries),
    Mutation(new_bytes, 1, lambda now: now.fresh),
    Mutation(by_harness, 1 / 2, lambda now: now.has_mutators),
    Mutation(edit_and_add_draws, 1 / 2, lambda now: now.drawn),
    Mutation(edit_draws, 1, lambda now: now.drawn),
    Mutation(edit_token, 1 / 4, lambda now: now.raw),
    Mutation(edit_bytes, 63 / 64, lambda now: now.limits_length),
    Mutation(edit_bytes_freely, 1, lambda now: True),
)


@cache
def slots_for(situation: Situation) -> list[Change]:
    """Each mutation as often as its share asks, so that one random byte chooses."""
    slots: list[Change] = []
    for change, share, applies in MUTATIONS:
        slots += [change] * int(share * (SLOTS - len(slots)) * applies(situation))
    return slots
