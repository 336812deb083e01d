"""Integers and floats. A header byte gives the form, and what follows is big-endian.

No value has a spelling that is shorter, or as long and lower, than its plain one. So smaller bytes mean a
simpler number, though random bytes often give an edge.
"""

import math
import struct
import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from fuzzloom.values.plain import exactly
from fuzzloom.values.reader import Builder, Reader

_POWERS = (
    *(1 << bits for bits in (7, 8, 10, 12, 15, 16, 24, 31, 32, 53, 63, 64, 127)),
    *(10**digits for digits in (2, 3, 4, 6, 9, 12, 15, 18, 21, 28)),
)
_EDGES = tuple(sign * (power + step) for power in _POWERS for step in (0, -1, 1) for sign in (1, -1))
_WIDTHS = (1, 2, 3, 4, 5, 8, 9, 16)
# The headers: a rank itself, then the lowest ranks again, a rank that follows, an edge, and a long rank.
_AGAIN, _PLAIN, _EDGE, _LONG = 64, 112, 200, 255
_LEAST_LONG = _WIDTHS[-1] + 1


class Integer(Builder[int]):
    """A value's rank counts outwards from `origin`: 0, 1, -1, 2, -2."""

    makes = int

    def __init__(
        self, lo: int | None = None, hi: int | None = None, origin: int = 0, edges: Iterable[int] = ()
    ) -> None:
        origin = origin if lo is None else max(lo, origin)
        origin = origin if hi is None else min(hi, origin)
        self.kind = "int" if lo is hi is None and not origin else f"int({lo}, {hi}, {origin})"
        self._lo, self._hi, self._origin = lo, hi, origin
        below = math.inf if lo is None else origin - lo
        above = math.inf if hi is None else hi - origin
        self._upwards = above > below
        self._both: Any = min(below, above)  # how far values lie on both sides
        self._size = 0 if lo is None or hi is None else hi - lo + 1
        ends = [end + step for end in (lo, hi) if end is not None for step in (0, 0, 0, 1, -1)]
        if 0 < self._size <= 256:
            ranks = [*range(self._size)]
            spare = 256 - self._size
            ranks += [index % self._size for index in range(spare - spare // 4)]
            ranks += [self._rank(ends[index % 2 * 5]) for index in range(spare // 4)]
            self._small = [self._value(rank) for rank in ranks]
            return
        self._small = [self._value(rank if rank < _AGAIN else rank % 6) for rank in range(_PLAIN)]
        full = ((self._size - 1).bit_length() + 7) // 8 if self._size else 0
        self._widths = [*(width for width in _WIDTHS if width < full), full] if full else list(_WIDTHS)
        # Narrow numbers are the more common, so they have the more headers.
        plain = sorted(([*self._widths, *self._widths[:2], self._widths[0]] * _PLAIN)[: _EDGE - _PLAIN])
        self._forms: list[tuple[int, list[int]]] = [(width, []) for width in plain]
        near = [edge + step for edge in edges for step in (0, 0, 1, -1)]
        by_width: dict[int, list[int]] = {}
        for edge in (*ends, *near, *_EDGES):
            if self._holds(edge) and (width := self._width(self._rank(edge))):
                by_width.setdefault(width, [origin]).append(edge)
        edged = [*sorted(by_width.items()), *([(full, [origin, *filter(self._holds, ends)])] if full else [])]
        self._forms += [edged[index % len(edged)] for index in range(256 - _EDGE)]

    def _holds(self, value: int) -> bool:
        return (self._lo is None or self._lo <= value) and (self._hi is None or value <= self._hi)

    def _width(self, rank: int) -> int:
        return next((width for width in self._widths if rank.bit_length() <= 8 * width), 0)

    def _value(self, rank: int) -> int:
        if self._size:
            rank %= self._size
        if rank >> 1 < self._both or rank == 2 * self._both:
            return self._origin + ((rank + 1) >> 1 if rank & 1 else -(rank >> 1))
        distance: int = rank - self._both
        return self._origin + distance if self._upwards else self._origin - distance

    def _rank(self, value: int) -> int:
        distance = abs(value - self._origin)
        return distance + self._both if distance > self._both else 2 * distance - (value > self._origin)

    def read(self, reader: Reader) -> int:
        at, data = reader._position, reader._bytes  # `next_byte`, written out since most draws come here
        reader._position = at + 1
        header = data[at] if at < len(data) else 0
        if header < len(self._small):
            return self._small[header]
        if header == _LONG and not self._size:
            width = _LEAST_LONG + reader.next_byte() % (256 - _LEAST_LONG)
            return self._value(int.from_bytes(reader.next_bytes(width)))
        width, edges = self._forms[header - _PLAIN]
        number = int.from_bytes(reader.next_bytes(width))
        return edges[number % len(edges)] if edges else self._value(number)

    def write(self, value: Any) -> bytes:
        if not self._holds(exactly(value, int)):
            raise ValueError
        rank = self._rank(value)
        if rank < _AGAIN or 0 < self._size <= 256:
            return bytes([rank])
        if width := self._width(rank):
            return bytes([_PLAIN + self._forms.index((width, []))]) + rank.to_bytes(width)
        if (width := (rank.bit_length() + 7) // 8) > 255:
            raise ValueError
        return bytes([_LONG, width - _LEAST_LONG]) + rank.to_bytes(width)


integers = lru_cache(maxsize=1024)(Integer)

_WHOLE = Integer(-(1 << 53), 1 << 53)
_DIVISORS = (2, 4, 10, 100, 8, 1000, 3, 10**6)
_FLOAT_EDGES = (
    *(0.0, -0.0, math.nan, math.nan, math.inf, math.inf, -math.inf, -0.0),
    *(
        sign * size
        for size in (
            *(sys.float_info.max, sys.float_info.min, sys.float_info.epsilon, 5e-324, 0.1 + 0.2, 1e-7, 1e-5),
            *(1 - 2**-53, 1 + 2**-52, 0.5 - 2**-54, 2.0**53 + 2, 2.0**63, 2.0**64, 1e16, 1e22, 1e23, 1e155),
            *(3.4028234663852886e38, 65504.0, 2.675),
        )
        for sign in (1, -1)
    ),
)
# The headers: a whole number, then a quotient, any eight bytes, and an edge.
_QUOTIENT, _BITS, _FLOAT_EDGE = 64, 152, 200
_DOUBLE = struct.Struct(">d")


class Float(Builder[float]):
    kind = "float"
    makes = float

    def read(self, reader: Reader) -> float:
        header = reader.next_byte()
        if header < _BITS:
            whole = _WHOLE.read(reader)
            return float(whole) if header < _QUOTIENT else whole / _DIVISORS[header % len(_DIVISORS)]
        number = int.from_bytes(reader.next_bytes(8))
        if header >= _FLOAT_EDGE:
            return _FLOAT_EDGES[number % len(_FLOAT_EDGES)]
        # The sign comes last, so that the bytes are ordered by size.
        value: float = _DOUBLE.unpack((number >> 1 | (number & 1) << 63).to_bytes(8))[0]
        return value if value == value else math.nan

    def write(self, value: Any) -> bytes:
        number = float(exactly(value, float, int))
        if type(value) is int and number != value:
            raise ValueError
        bits = int.from_bytes(_DOUBLE.pack(number))
        spellings = [bytes([_BITS]) + (bits << 1 & (1 << 64) - 1 | bits >> 63).to_bytes(8)]
        if abs(number) <= 1 << 53 and (number or not bits):
            for header, divisor in ((0, 1), *enumerate(_DIVISORS, _QUOTIENT)):
                whole = round(number * divisor)
                if whole / divisor == number and (written := _WHOLE.encode(whole)):
                    spellings.append(bytes([header]) + written)
        return min(spellings, key=lambda spelling: (len(spelling), spelling))
