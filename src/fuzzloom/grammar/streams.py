"""Endless streams of bytes, and the choices drawn from them. A zero always gives the simplest choice."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from hashlib import shake_128
from itertools import chain, count, islice
from random import Random
from typing import Protocol

Stream = Iterator[int]  # endless

_CHUNK = 32
_ZEROS = bytes(_CHUNK)


class Source(Protocol):
    def take(self, count: int) -> bytes: ...


def steered(source: Source) -> Stream:
    """The source's bytes, then zeros."""
    return _endless(lambda: source.take(_CHUNK) or _ZEROS)


def seeded(seed: int) -> Stream:
    return _endless(partial(Random(str(seed)).randbytes, 4096))


def hashed(key: bytes) -> Stream:
    return chain.from_iterable(shake_128(b"%d %b" % (block, key)).digest(160) for block in count())


def simplified(stream: Stream, level: int) -> Stream:
    """The stream with all but one in `level` of its choices made zero, which gives a smaller output."""
    return map(lambda byte, lot: 0 if lot % level else byte, stream, stream)


def _endless(chunk: Callable[[], bytes]) -> Stream:
    return chain.from_iterable(iter(chunk, None))


def below(stream: Stream, limit: int) -> int:
    if limit <= 256:
        return next(stream) % limit
    return int.from_bytes(bytes(islice(stream, (limit.bit_length() + 11) // 8)), "little") % limit


def character(stream: Stream, ranges: Sequence[tuple[int, int]]) -> bytes:
    lo, hi = ranges[below(stream, len(ranges))]
    return chr(lo + below(stream, hi - lo + 1)).encode()


def apportion(weights: Sequence[float]) -> list[int]:
    """Maps each byte to an index. Every index appears once, in order, and the rest go by weight."""
    total = sum(weights)
    quotients = [
        (seat / weight, index)
        for index, weight in enumerate(weights)
        for seat in range(1, int(256 * weight / total) + 2)
        if weight
    ]
    return [*range(len(weights)), *(index for _, index in sorted(quotients))][:256]


@lru_cache(maxsize=256)
def count_table(lo: int, hi: int | None, item_cost: float) -> tuple[int, ...]:
    """A number of repetitions for each value of a byte; -1 stands for any in the range.

    Few are likelier than many, the more so the larger an item can be, since nested repetitions multiply.
    """
    cheap, large = item_cost == 1, item_cost > 256
    if hi is not None and hi - lo < (256 if cheap else 8):
        return tuple(lo + byte % (hi - lo + 1) for byte in range(256))
    decay = 0.75 if cheap else 0.4 if large else 0.55
    weights = {lo + extra: decay**extra for extra in ((*range(6), 12) if large else (*range(9), 12, 20, 32))}
    if hi is not None:
        weights = {n: weight for n, weight in weights.items() if n < hi} | {hi: 0.08, -1: 0.4}
    counts = list(weights)
    return tuple(counts[index] for index in apportion(list(weights.values())))
