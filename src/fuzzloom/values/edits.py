"""Mutations of one whole value, which leave the values around it as they were."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeAlias

from fuzzloom.values.spans import MAX_PADDING, Role, Span, splice

# Gives None if it does not suit the span.
Edit: TypeAlias = Callable[[bytes, Span, Sequence[Span], Random], bytes | None]

_TRIES = 8
_FUEL = 3
_MANY_SPANS = 40
_SHARE_OF_PRUNING = 0.25
_SHARE_OF_WHOLES = 0.125
_MOST_ADDED = 4096
_MORE = b"\1"
_MOST_TIMES = (*[2] * 24, *[4] * 16, *[8] * 8, *[16] * 8, *[40] * 5, 130, 300, 1100)


def _bytes_of(payload: bytes, span: Span) -> bytes:
    return payload[span.start : span.end].ljust(span.end - span.start, b"\0")


def _times(size: int, rng: Random) -> int:
    """Mostly a few. Long inputs are slow, but some bugs lie behind a size."""
    most = rng.choice(_MOST_TIMES)
    return max(1, min(rng.randint(most // 2, most), _MOST_ADDED // max(1, size)))


def _twin(span: Span, spans: Sequence[Span], rng: Random) -> Span | None:
    kind = span.kind
    twins = [other for other in spans if other.kind == kind and other is not span]
    return rng.choice(twins) if twins else None


def _renew(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    if span.builder is not None:
        return splice(payload, span, span.builder.sample(rng, _FUEL))
    if type(span.value) is str and (text := span.encode(rng.randbytes(rng.randrange(9)).decode("latin-1"))):
        return splice(payload, span, text)
    return splice(payload, span, rng.randbytes(span.end - span.start))


def _nudge(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    """A value near the present one, or near another of its kind."""
    value = span.value
    if type(value) is int or type(value) is float:
        twin = _twin(span, spans, rng) if rng.random() < 0.3 else None
        number = twin.value if twin and type(twin.value) in (int, float) else value
        assert isinstance(number, int | float)
        step = rng.choice((1, 1, 1, 2, 3, rng.randint(4, 40)))
        changed: object = rng.choice((number + step, number - step, -number, number * 2, number // 2))
    elif type(value) is str or type(value) is bytes:
        start = rng.randint(0, len(value))
        end = min(len(value), start + rng.choice((1, 1, 2, 3, len(value))))
        times = 0 if rng.random() < 0.4 else 1 + _times(end - start, rng)
        changed = value[:start] + value[start:end] * times + value[end:]  # type: ignore[operator]
    else:
        return None
    new = span.encode(changed)
    return None if new is None else splice(payload, span, new)


def _extend(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    """Put new text into a text."""
    value = span.value
    if span.builder is None or span.builder.makes is not str or type(value) is not str:
        return None
    old, new = span.encode(value), span.builder.sample(rng, _FUEL)
    if old is None:
        return None
    at = rng.choice((0, len(old) - 1, rng.randrange(len(old) or 1)))
    return splice(payload, span, old[:at] + new[:-1] + old[at:])


def _copy(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    """Equal values find what random ones do not. A twin inside the span or around it changes the nesting."""
    twin = _twin(span, spans, rng)
    if twin is None or twin.end - twin.start > _MOST_ADDED:
        return None
    return splice(payload, span, _bytes_of(payload, twin))


def _nest(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    """Repeat what lies between a recursive value and one of its kind inside it."""
    twin = _twin(span, spans, rng)
    if twin is None or not span.start < twin.start < twin.end <= span.end:
        return None
    whole = _bytes_of(payload, span)
    before, after = whole[: twin.start - span.start], whole[twin.end - span.start :]
    times = _times(len(before) + len(after), rng)
    return splice(payload, span, before * times + whole + after * times)


def _swap(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    twin = _twin(span, spans, rng)
    if twin is None or twin.end > len(payload) + MAX_PADDING:
        return None
    first, second = (span, twin) if span.start < twin.start else (twin, span)
    if first.end > second.start:
        return None
    return splice(splice(payload, second, _bytes_of(payload, first)), first, _bytes_of(payload, second))


def _drop(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    return splice(payload, span, b"")


def _siblings(span: Span, spans: Sequence[Span]) -> tuple[list[Span], int]:
    """The items of the collection that `span` is an item of, and its place among them."""
    kind, depth = span.kind, span.depth
    run: list[Span] = []
    for other in spans:
        if other.depth == depth and other.kind == kind:
            if run and other.start != run[-1].end:
                if other.start > span.start:
                    break
                run = []
            run.append(other)
    return run, run.index(span)


def _prune(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    """Keep only this item, or drop all that come before or after it."""
    items, place = _siblings(span, spans)
    first, last = rng.choice(((place, place), (0, place), (place, -1)))
    return (
        payload[: items[0].start] + payload[items[first].start : items[last].end] + payload[items[-1].end :]
    )


def _fill(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    """Make every item the same: this one, or a new one."""
    items, new = _siblings(span, spans)[0], span.builder if rng.random() < 0.5 else None
    item = _MORE + (new.sample(rng, _FUEL) if new else _bytes_of(payload, span)[1:])
    return payload[: items[0].start] + item * _times(len(item), rng) + item + payload[items[-1].end :]


def _repeat(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    """One item, or it and the next few."""
    siblings, place = _siblings(span, spans)
    end = min(siblings[place : place + rng.choice((1, 1, 1, 2, 3))][-1].end, span.end + _MOST_ADDED)
    items = _MORE + payload[span.start + 1 : end].ljust(end - span.start - 1, b"\0")
    return splice(payload, span, items * _times(len(items), rng) + _MORE + _bytes_of(payload, span)[1:])


def _insert(payload: bytes, span: Span, spans: Sequence[Span], rng: Random) -> bytes | None:
    """New items before an item, or at the end of a collection."""
    assert isinstance(span.kind, tuple)
    kind = ("item", span.kind[1])
    known = [other for other in spans if other.kind == kind and other.end - other.start <= _MOST_ADDED]
    new = b""
    for _ in range(1 if rng.random() < 0.7 else min(64, _times(8, rng))):
        if known and rng.random() < (0.2 if span.builder else 0.6):
            new += _MORE + _bytes_of(payload, rng.choice(known))[1:]
        else:
            new += _MORE + (span.builder.sample(rng, _FUEL) if span.builder else rng.randbytes(4))
    return splice(payload, span, new + _bytes_of(payload, span))


def _weighted(*rows: tuple[Edit, int]) -> tuple[Edit, ...]:
    return tuple(edit for edit, weight in rows for _ in range(weight))


_OF_VALUES = _weighted((_renew, 6), (_nudge, 5), (_copy, 3), (_extend, 3), (_swap, 1), (_nest, 1))
_EDITS = {
    Role.VALUE: _OF_VALUES,
    Role.GROUP: _weighted((_renew, 2), (_copy, 2), (_swap, 1), (_nest, 1)),
    Role.FAILED: (_renew,),
    Role.REST: (_nudge,),
    Role.ITEM: _weighted(
        (_drop, 3), (_prune, 2), (_repeat, 2), (_fill, 1), (_insert, 3), (_swap, 2), (_copy, 1)
    ),
    Role.END: (_insert,),
}


def edit_value(payload: bytes, spans: Sequence[Span], rng: Random) -> bytes:
    """Replace, drop, repeat, swap or add a value. `spans` are those of a run of `payload`."""
    # A large parent is slow, and an edit seldom meets the part of it that counts. libFuzzer takes a smaller
    # input with the same coverage in its place.
    if len(spans) > _MANY_SPANS and rng.random() < _SHARE_OF_PRUNING:
        items = [span for span in rng.choices(spans, k=2 * _TRIES) if span.role is Role.ITEM]
        if items and (pruned := _prune(payload, items[0], spans, rng)) and pruned != payload:
            return pruned
    # Where coverage shows no way, a wholly new value goes further than a step from an old one.
    if rng.random() < _SHARE_OF_WHOLES and (wholes := [s for s in spans if s.builder and not s.inner]):
        whole = rng.choice(wholes)
        if whole.role is Role.VALUE:
            return _renew(payload, whole, spans, rng) or payload
    for _ in range(_TRIES if spans else 0):
        span = rng.choice(spans)
        if span.end > len(payload) + MAX_PADDING or (span.start == span.end and span.role is not Role.REST):
            continue
        edited = rng.choice(_EDITS[span.role])(payload, span, spans, rng)
        if edited is not None and edited != payload:
            return edited
    return payload
