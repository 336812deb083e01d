"""The mutations of one payload, and how often each is chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import NamedTuple, TypeAlias

import atheris

from fuzzloom.engine.mutation.operands.observation import Observation
from fuzzloom.engine.mutation.operands.placing import turned
from fuzzloom.engine.mutation.operands.spellings import as_bytes
from fuzzloom.engine.mutation.pools.pool import Pool
from fuzzloom.engine.mutation.repeats import pump_of
from fuzzloom.engine.mutation.result import RunResult
from fuzzloom.engine.mutation.tokens import mutate_token, some_tokens, with_word
from fuzzloom.engine.mutation.vocabulary import Vocabulary
from fuzzloom.values.draws import at_boundary
from fuzzloom.values.edits import edit_value
from fuzzloom.values.spans import splice


@dataclass(slots=True)
class Parent:
    """What the mutations of one burst have to work with."""

    payload: bytes
    seen: Observation | None
    pool: Pool
    result: RunResult  # of the latest run
    vocabulary: Vocabulary
    rng: Random


# Takes the parent's payload, or what the mutation before has made of it.
Change: TypeAlias = Callable[[bytes, Parent], bytes]


SLOTS = 256
_AROUND = (*[(b"", b"")] * 6, (b"(", b")"), (b"[", b"]"), (b"{", b"}"), (b'"', b'"'))
_REPEATS = (2, 2, 3, 3, 4, 5, 9, 17, 40)
_MOSTLY_SMALL = bytes(byte if byte % 2 else byte // 2 % 4 for byte in range(256))


class Situation(NamedTuple):
    has_boundaries: bool  # the payload has draws with edges
    drawn: bool  # the pattern read only a known number of its bytes
    fresh: bool  # this burst is one of wholly new payloads
    has_operands: bool  # the parent has been probed
    has_spans: bool  # it is known where the payload's draws lie
    has_mutators: bool
    limits_length: bool


class Mutation(NamedTuple):
    change: Change
    share: float  # of the turns that the rows above it leave
    applies: Callable[[Situation], bool]


def to_boundary(payload: bytes, parent: Parent) -> bytes:
    return at_boundary(payload, parent.rng.choice(parent.result.boundaries), parent.rng)


def new_bytes(payload: bytes, parent: Parent) -> bytes:
    """For a pattern that builds values, new bytes reach what small steps from a parent do not."""
    rng = parent.rng
    payload, style = (
        rng.randbytes(parent.pool.usual_appetite(parent.result.appetite) * 3 // 2 + 8),
        rng.random(),
    )
    if style < 0.25:
        return payload.translate(_MOSTLY_SMALL)
    if style < 0.4:  # few distinct bytes: the same choice many times over, and values that collide
        distinct = rng.choice((2, 4, 8))
        return payload.translate(rng.randbytes(distinct) * (256 // distinct))
    return payload


def by_harness(payload: bytes, parent: Parent) -> bytes:
    return parent.pool.mutate_by_harness(payload, parent.rng)


def by_operand(payload: bytes, parent: Parent) -> bytes:
    seen, rng = parent.seen, parent.rng
    assert seen and seen.records
    site = rng.choice(seen.sites)
    record = rng.choice(seen.records[site])
    room = min(parent.pool.room, 2 * int(parent.pool.length))
    return turned(site, record, seen if payload is parent.payload else Observation(payload), room, rng)


def edit_whole_value(payload: bytes, parent: Parent) -> bytes:
    assert parent.seen
    return edit_value(payload, parent.seen.spans, parent.rng)[: parent.pool.room]


def edit_drawn_text(payload: bytes, parent: Parent) -> bytes:
    """A drawn text is mutated as a raw input is."""
    assert parent.seen
    if not parent.seen.texts:
        return edit_whole_value(payload, parent)
    span = parent.rng.choice(parent.seen.texts)
    text = as_bytes(span.value)
    for _ in range(parent.rng.choice((1, 1, 2, 3))):
        text = parent.rng.choice(_OF_TEXTS)(text, parent)
    new = span.encode(text if type(span.value) is bytes else text.decode(errors="ignore"))
    return (
        edit_whole_value(payload, parent) if new is None else splice(payload, span, new)[: parent.pool.room]
    )


def borrow_text(payload: bytes, parent: Parent) -> bytes:
    """What one function has made something of, another of the library may read too."""
    return parent.rng.choice(parent.vocabulary.texts) if parent.vocabulary.texts else payload


def borrow_tokens(payload: bytes, parent: Parent) -> bytes:
    return with_word(payload, some_tokens(borrow_text(payload, parent), parent.rng), parent.rng)


def edit_draws(payload: bytes, parent: Parent) -> bytes:
    """Bytes that no draw reads are not worth mutating."""
    appetite, room = parent.result.appetite or 0, parent.pool.room
    if payload is parent.payload:  # it has been cut to what its draws read
        appetite = len(payload)
    limit = appetite + 16 if appetite + 16 < room else room
    edited: bytes = atheris.Mutate(payload[: appetite if appetite < limit else limit], limit)
    return edited


def edit_and_add_draws(payload: bytes, parent: Parent) -> bytes:
    """Draws past the end are all alike."""
    return edit_draws(payload, parent) + parent.rng.getrandbits(256).to_bytes(32)


def splice_draws(payload: bytes, parent: Parent) -> bytes:
    """The later draws of another input."""
    inputs, rng = parent.pool.parents.inputs, parent.rng
    other = inputs[int(rng.random() * len(inputs))] if inputs else payload
    at = int(rng.random() * len(other))
    return payload[: at if rng.random() < 0.5 else int(rng.random() * len(payload))] + other[at:]


def add_word(payload: bytes, parent: Parent) -> bytes:
    word = parent.vocabulary.word(parent.seen, parent.rng)
    return with_word(payload, word, parent.rng)[: parent.pool.room] if word else edit_bytes(payload, parent)


def few_words(payload: bytes, parent: Parent) -> bytes:
    """Many faults need no more than a keyword or two in an odd place."""
    rng = parent.rng
    words = [parent.vocabulary.word(parent.seen, rng) for _ in range(rng.choice((1, 1, 2, 2, 3, 4)))]
    opening, closing = rng.choice(_AROUND)
    return (opening + rng.choice((b"", b"", b" ")).join(words) + closing)[: parent.pool.room]


def splice_tokens(payload: bytes, parent: Parent) -> bytes:
    """A few tokens of another input, in place of a few of this one or between two."""
    inputs, rng = parent.pool.parents.inputs, parent.rng
    other = inputs[int(rng.random() * len(inputs))] if inputs else payload
    if rng.random() < 0.25:
        return (payload + rng.choice((b"", b"\n", b" ")) + other)[: 2 * int(parent.pool.length)]
    return with_word(payload, some_tokens(other, rng), rng)[: parent.pool.room]


def repeat_span(payload: bytes, parent: Parent) -> bytes:
    pump = pump_of(payload, parent.rng)
    return pump.payload(min(parent.rng.choice(_REPEATS), 2 + 128 // pump.step))[: parent.pool.room]


def edit_token(payload: bytes, parent: Parent) -> bytes:
    return mutate_token(payload, parent.rng)[: parent.pool.room] if payload else edit_bytes(payload, parent)


def edit_bytes(payload: bytes, parent: Parent) -> bytes:
    """Short inputs run faster, so they grow slowly."""
    pool = parent.pool
    limit = len(payload) if len(payload) > pool.length else int(pool.length)
    edited: bytes = atheris.Mutate(payload[: pool.room], limit if limit < pool.room else pool.room)
    return edited


def edit_bytes_freely(payload: bytes, parent: Parent) -> bytes:
    edited: bytes = atheris.Mutate(payload[: parent.pool.room], parent.pool.room)
    return edited


_OF_TEXTS = (
    *[edit_bytes] * 4,
    *[add_word] * 4,
    edit_token,
    edit_token,
    repeat_span,
    few_words,
    borrow_text,
    borrow_tokens,
)
MUTATIONS = (
    Mutation(to_boundary, 1 / 4, lambda now: now.has_boundaries),
    Mutation(new_bytes, 1, lambda now: now.fresh),
    Mutation(by_harness, 1 / 2, lambda now: now.has_mutators),
    Mutation(by_operand, 1 / 5, lambda now: now.has_operands),
    Mutation(edit_drawn_text, 1 / 3, lambda now: now.has_spans),
    Mutation(edit_whole_value, 2 / 3, lambda now: now.has_spans),
    Mutation(splice_draws, 1 / 12, lambda now: now.drawn),
    Mutation(edit_and_add_draws, 1 / 2, lambda now: now.drawn),
    Mutation(edit_draws, 1, lambda now: now.drawn),
    Mutation(add_word, 1 / 4, lambda now: True),
    Mutation(splice_tokens, 1 / 4, lambda now: True),
    Mutation(few_words, 1 / 24, lambda now: True),
    Mutation(repeat_span, 1 / 16, lambda now: True),
    Mutation(edit_token, 1 / 4, lambda now: True),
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
