"""From a logged condition to a change that would turn it: a value that is there, and one that is wanted."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random
from typing import Any, NamedTuple

from fuzzloom.engine.mutation.operands.formats import example_of
from fuzzloom.engine.mutation.operands.spellings import as_bytes
from fuzzloom.tracing.records import Record, Test
from fuzzloom.tracing.snapshots import MAX_ITEMS, Members
from fuzzloom.values.draws import Draws
from fuzzloom.values.regexes import example

_MAX_SIZE = 1 << 16
_FUEL = 48  # the bytes that decide a regex's example


class NewKey(NamedTuple):
    """Wanted in a container that the input has filled."""

    key: object


def replacement(record: Record, fixed: bool, payload: bytes, rng: Random) -> tuple[Any, Any]:
    """Which operand came from the input is a guess, unless the second is `fixed` by the source."""
    test, first, second = record
    match test:
        case Test.EQUAL | Test.LESS | Test.GREATER:
            if not fixed and _reversed(first, second, payload, rng):
                first, second = second, first
            beside = test is not Test.EQUAL or first == second
            return first, _beside(second, rng) if beside else second
        case Test.MEMBER:
            member = _member(first, second, rng)
            small = len(second.items) <= MAX_ITEMS
            if member is None or (small and not fixed and _reversed(first, member, payload, rng)):
                return member, NewKey(first)
            return first, member
        case Test.TYPE:
            return first, second
        case Test.SIZE:
            size = min(second, _MAX_SIZE)
            return first, as_bytes(first)[:size] + rng.randbytes(max(0, size - len(first)))
    part = word_in(record, rng)
    searched = test is Test.CONTAINS and first and type(second) in (str, bytes, int)
    if searched and _reversed(first, second, payload, rng):  # as in `digit in "0123456789"`
        at = rng.randrange(len(first))
        return second, first[at] if type(second) is int else first[at : at + max(1, len(second))]
    return first, _with_part(test, as_bytes(first), part, rng)


def word_in(record: Record, rng: Random) -> bytes:
    """Something that the condition looks for."""
    test, first, second = record
    if test is Test.REGEX:
        return match_for(second, rng)
    if test is Test.FORMAT:
        return example_of(second, rng)
    if test is Test.MEMBER:
        second = rng.choice(second.items) if second.items else first
    elif test is Test.CONTAINS and type(second) is int and 0 <= second < 256:
        return bytes([second])
    while isinstance(second, tuple) and second:
        second = rng.choice(second)
    return as_bytes(second)


def match_for(pattern: Any, rng: Random) -> bytes:
    try:
        return as_bytes(example(pattern, Draws(rng.randbytes(_FUEL))))
    except Exception:  # a target may pass fuzzed text as a pattern
        return b""


def _reversed(first: object, second: object, payload: bytes, rng: Random) -> bool:
    if type(first) in (str, bytes) and type(second) in (str, bytes):
        shown = [as_bytes(each).lower() in payload.lower() for each in (first, second)]
        if shown[0] != shown[1]:
            return shown[rng.random() < 0.9]
    return rng.random() < 0.35


def _member(value: object, members: Members, rng: Random) -> object:
    if not members.items:
        return None
    some = rng.choices(members.items, k=4)
    if isinstance(value, str) and (start := value.partition("_")[0] + "_") in value:  # as in visit_NAME
        some = [item for item in members.items if isinstance(item, str) and item.startswith(start)] or some
        return rng.choice(some)
    return next((item for item in some if type(item) is type(value)), some[0])


def _beside(value: Any, rng: Random) -> object:
    """The bound itself, or a step to either side of it."""
    step = rng.choice((-1, 0, 1))
    try:
        if isinstance(value, float):
            return value + step * rng.choice((1, abs(value) * 2**-30))
        if isinstance(value, int | Decimal):
            return value + step
        if isinstance(value, datetime | timedelta):
            return value + timedelta(seconds=step)
        if isinstance(value, date):
            return value + timedelta(days=step)
    except ArithmeticError:
        return value
    if type(value) is tuple and value:
        return (*value[:-1], _beside(value[-1], rng))
    if isinstance(value, str | bytes) and step:
        return as_bytes(value) + b"m" if step > 0 else value[:-1]
    return value


def _with_part(test: Test, text: bytes, part: bytes, rng: Random) -> bytes:
    if test is Test.FORMAT:
        return part
    if test is Test.SUFFIX:
        return rng.choice((text, text, text[: -len(part)])) + part
    if test is Test.CONTAINS:
        at = rng.choice((len(text), rng.randint(0, len(text))))
        return text[:at] + part + text[at:]
    return part + rng.choice((text, text[len(part) :], b""))
