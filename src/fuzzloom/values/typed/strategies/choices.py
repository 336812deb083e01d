"""A builder for each of the five kinds of choice that Hypothesis makes."""

import math
from functools import lru_cache
from typing import Any

from hypothesis.internal.conjecture.providers import COLLECTION_DEFAULT_MAX_SIZE
from hypothesis.internal.intervalsets import IntervalSet

from fuzzloom.values.plain import exactly
from fuzzloom.values.reader import Builder, Reader
from fuzzloom.values.typed.bounds import Within
from fuzzloom.values.typed.numbers import Float, integers
from fuzzloom.values.typed.strings import Bytes, Text

_FLOAT = Float()
_MOST_MEMBERS = 4096


class Chance(Builder[bool]):
    kind = "chance"
    makes = bool

    def __init__(self, chance: float) -> None:
        self.flags = max(1, round(255 * chance))

    def read(self, reader: Reader) -> bool:
        return 0 < reader.next_byte() <= self.flags

    def write(self, value: Any) -> bytes:
        return bytes([exactly(value, bool)])


class _Floats(Builder[float]):
    makes = float

    def __init__(self, lo: float, hi: float, nan: bool, smallest: float) -> None:
        self.kind = f"float({lo}, {hi})"
        ends = None if lo == -math.inf else lo, None if hi == math.inf else hi
        self._within, self._has_end = Within(_FLOAT, *ends, ends), ends != (None, None)
        self._lo, self._hi, self._nan, self._smallest = lo, hi, nan, smallest

    def _holds(self, value: float) -> bool:
        if value != value:
            return self._nan
        # Hypothesis takes -0.0 to be less than 0.0.
        lo, it, hi = ((number, math.copysign(1, number)) for number in (self._lo, value, self._hi))
        return lo <= it <= hi and not 0 < abs(value) < self._smallest

    def read(self, reader: Reader) -> float:
        value = _FLOAT.read(reader)
        if (self._lo < value < self._hi and abs(value) >= self._smallest) or self._holds(value):
            return value
        moved = self._within.moved(value) if self._has_end else 0.0
        return next(filter(self._holds, (moved, 0.0, -0.0, self._lo, self._hi)), math.nan)

    def write(self, value: Any) -> bytes:
        if not self._holds(float(exactly(value, float, int))):
            raise ValueError
        return _FLOAT.write(value)


class _Members(dict[int, str]):
    """For `str.translate`. A character from outside the alphabet stands for one inside it."""

    def __init__(self, alphabet: IntervalSet) -> None:
        self._alphabet = alphabet

    def __missing__(self, code: int) -> str:
        alphabet, member = self._alphabet, chr(code)
        if member not in alphabet:
            member = alphabet.char_in_shrink_order((code - ord("0")) % len(alphabet)) if len(alphabet) else ""
        if len(self) < _MOST_MEMBERS:
            self[code] = member
        return member


class _Characters(Text):
    def __init__(self, alphabet: IntervalSet, lo: int, hi: int) -> None:
        super().__init__(lo, hi)
        self._members = _Members(alphabet)

    def read(self, reader: Reader) -> str:
        return Text.read(self, reader).translate(self._members)

    def write(self, value: Any) -> bytes:
        if exactly(value, str).translate(self._members) != value:
            raise ValueError
        return super().write(value)


_chances = lru_cache(maxsize=512)(Chance)
_characters = lru_cache(maxsize=512)(_Characters)
_bytes = lru_cache(maxsize=512)(Bytes)


@lru_cache(maxsize=512)
def _floats(lo: str, hi: str, nan: bool, smallest: float) -> _Floats:
    """The ends come as text, since a cache takes -0.0 and 0.0 for one key."""
    return _Floats(float(lo), float(hi), nan, smallest)


class Choices:
    """Takes the calls that a strategy makes of its data, and answers each with the builder for it."""

    @staticmethod
    def draw_boolean(p: float = 0.5) -> Chance:
        return _chances(p)

    @staticmethod
    def draw_integer(
        min_value: int | None = None,
        max_value: int | None = None,
        *,
        weights: object = None,
        shrink_towards: int = 0,
    ) -> Builder[int]:
        return integers(min_value, max_value, shrink_towards)

    @staticmethod
    def draw_float(
        min_value: float = -math.inf,
        max_value: float = math.inf,
        *,
        allow_nan: bool = True,
        smallest_nonzero_magnitude: float = math.ulp(0),
    ) -> Builder[float]:
        return _floats(repr(min_value), repr(max_value), allow_nan, smallest_nonzero_magnitude)

    @staticmethod
    def draw_string(
        intervals: IntervalSet, *, min_size: int = 0, max_size: int = COLLECTION_DEFAULT_MAX_SIZE
    ) -> Builder[str]:
        return _characters(intervals, min_size, max_size)

    @staticmethod
    def draw_bytes(min_size: int = 0, max_size: int = COLLECTION_DEFAULT_MAX_SIZE) -> Builder[bytes]:
        return _bytes(min_size, max_size)
