"""Hypothesis strategies, whose every choice is drawn by one of our builders and so has a span."""

import math
import sys
from functools import lru_cache
from random import Random
from typing import Any

from hypothesis import strategies
from hypothesis.control import BuildContext
from hypothesis.errors import InvalidArgument, StopTest, UnsatisfiedAssumption
from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.internal.conjecture.providers import PrimitiveProvider
from hypothesis.internal.conjecture.utils import calc_label_from_name
from hypothesis.internal.intervalsets import IntervalSet

from fuzzloom.errors import FuzzloomError
from fuzzloom.values.plain import exactly
from fuzzloom.values.reader import Builder, Reader, Refused
from fuzzloom.values.spans import Role, Span, close_span, is_recording, open_span
from fuzzloom.values.typed.bounds import UnbuildableError, Within
from fuzzloom.values.typed.numbers import Float, integers
from fuzzloom.values.typed.strings import Bytes, Text

_ITEM_LABEL = calc_label_from_name("one more from many()")


class _Chance(Builder[bool]):
    kind = "chance"
    makes = bool

    def __init__(self, chance: float) -> None:
        self._flags = max(1, round(255 * chance))

    def read(self, reader: Reader) -> bool:
        return 0 < reader.next_byte() <= self._flags

    def write(self, value: Any) -> bytes:
        return bytes([exactly(value, bool)])


class _Floats(Builder[float]):
    makes = float

    def __init__(self, lo: float, hi: float, nan: bool, smallest: float) -> None:
        self.kind = f"float({lo}, {hi})"
        ends = None if lo == -math.inf else lo, None if hi == math.inf else hi
        self._within = Within(Float(), *ends, ends)
        self._lo, self._hi, self._nan, self._smallest = lo, hi, nan, smallest

    def _holds(self, value: float) -> bool:
        if value != value:
            return self._nan
        # Hypothesis takes -0.0 to be less than 0.0.
        lo, it, hi = ((number, math.copysign(1, number)) for number in (self._lo, value, self._hi))
        return lo <= it <= hi and not 0 < abs(value) < self._smallest

    def read(self, reader: Reader) -> float:
        if self._holds(value := Float().read(reader)):
            return value
        return next(filter(self._holds, (self._within.moved(value), 0.0, -0.0, self._lo, self._hi)), math.nan)

    def write(self, value: Any) -> bytes:
        if not self._holds(float(exactly(value, float, int))):
            raise ValueError
        return Float().write(value)


class _Characters(Text):
    """A character from outside the alphabet stands for one inside it."""

    def __init__(self, alphabet: IntervalSet, lo: int, hi: int) -> None:
        super().__init__(lo, hi)
        self._alphabet = alphabet
        self._members = lru_cache(maxsize=1024)(self._member)

    def _member(self, character: str) -> str:
        if character in self._alphabet:
            return character
        return self._alphabet.char_in_shrink_order((ord(character) - ord("0")) % len(self._alphabet))

    def read(self, reader: Reader) -> str:
        value = super().read(reader)
        return "".join(map(self._members, value)) if len(self._alphabet) else ""

    def write(self, value: Any) -> bytes:
        if not all(character in self._alphabet for character in exactly(value, str)):
            raise ValueError
        return super().write(value)


_chances = lru_cache(maxsize=512)(_Chance)
_characters = lru_cache(maxsize=512)(_Characters)
_bytes = lru_cache(maxsize=512)(Bytes)


@lru_cache(maxsize=512)
def _floats(lo: str, hi: str, nan: bool, smallest: float) -> _Floats:
    """The ends come as text, since a cache takes -0.0 and 0.0 for one key."""
    return _Floats(float(lo), float(hi), nan, smallest)


class Provider(PrimitiveProvider):
    """Answers Hypothesis's five kinds of choice from an input's bytes."""

    lifetime = "test_case"

    def __init__(self, conjecturedata: ConjectureData | None, /, reader: Reader) -> None:
        super().__init__(conjecturedata)
        self._reader, self._recording = reader, is_recording(reader)
        self._open: list[Span] = []

    def draw_boolean(self, p: float = 0.5) -> bool:
        return self._reader.build(_chances(p)) if 0 < p < 1 else p >= 1

    def draw_integer(
        self,
        min_value: int | None = None,
        max_value: int | None = None,
        *,
        weights: dict[int, float] | None = None,
        shrink_towards: int = 0,
    ) -> int:
        return self._reader.build(integers(min_value, max_value, shrink_towards))

    def draw_float(
        self,
        *,
        min_value: float = -math.inf,
        max_value: float = math.inf,
        allow_nan: bool = True,
        smallest_nonzero_magnitude: float,
    ) -> float:
        return self._reader.build(
            _floats(repr(min_value), repr(max_value), allow_nan, smallest_nonzero_magnitude)
        )

    def draw_string(self, intervals: IntervalSet, *, min_size: int = 0, max_size: int = sys.maxsize) -> str:
        value: str = self._reader.build(_characters(intervals, min_size, max_size))
        return value

    def draw_bytes(self, min_size: int = 0, max_size: int = sys.maxsize) -> bytes:
        value: bytes = self._reader.build(_bytes(min_size, max_size))
        return value

    def span_start(self, label: int, /) -> None:
        if self._recording:
            self._open.append(open_span(self._reader, label))

    def span_end(self, discard: bool, /) -> None:
        if self._open:
            close_span(self._reader, self._open.pop())

    def chose(self, start: int, more: bool) -> None:
        """A boolean that opens a round of a collection is its flag."""
        if self._open and (span := self._open[-1]).kind == _ITEM_LABEL and span.start == start:
            whole = self._open[-2].kind
            span.role, span.kind = (Role.ITEM, ("item", whole)) if more else (Role.END, ("end", whole))

    def finish(self) -> None:
        """A value such as a `Random` may go on drawing, but no longer inside these spans."""
        while self._open:
            self.span_end(False)
        self._recording = False


class _Data(ConjectureData):
    provider: Provider

    def draw_boolean(self, p: float = 0.5, *, forced: bool | None = None, observe: bool = True) -> bool:
        reader = self.provider._reader
        start = reader._position
        value = super().draw_boolean(p, forced=forced, observe=observe)
        if reader._position == start:  # a flag that a bound overrules keeps its place, as in `Reader.items`
            reader.next_byte()
        self.provider.chose(start, value)
        return value


class Strategy(Builder[Any]):
    def __init__(self, strategy: strategies.SearchStrategy[Any]) -> None:
        try:
            strategy.validate()
        except InvalidArgument as error:
            raise UnbuildableError(str(error)) from None
        if strategy.is_empty:
            raise UnbuildableError("it has no values: write a strategy that has some")
        if strategy is strategies.data():
            raise UnbuildableError("the case draws for itself: write case.draw(strategy) in the pattern")
        self.kind, self._strategy = f"strategy {strategy.label}", strategy

    def read(self, reader: Reader) -> Any:
        data = _Data(random=None, provider=Provider, provider_kw={"reader": reader})
        data.max_length = 1 << 20  # the input is bounded already
        try:
            with BuildContext(data, wrapped_test=self.read):
                return data.draw(self._strategy)
        except (StopTest, UnsatisfiedAssumption):
            raise Refused from None
        except InvalidArgument as error:
            raise FuzzloomError(f"cannot draw {self._strategy!r}: {error}") from None
        finally:
            data.provider.finish()

    def sample(self, rng: Random, fuel: int) -> bytes:
        return rng.randbytes(rng.randint(1, 32))
