"""What `Annotated` says of a value. Bounds are known by their attributes, so any library's will do."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from random import Random
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType
from typing import Any

from fuzzloom.values.reader import Builder, Reader


class UnbuildableError(Exception):
    """Why no value of a type can be built, and what to write instead."""


@dataclass(frozen=True)
class Bounds:
    ge: Any = None
    gt: Any = None
    le: Any = None
    lt: Any = None
    multiple_of: Any = None
    min_length: int | None = None
    max_length: int | None = None
    pattern: Any = None
    tz: Any = None
    offset: int = 0  # of the multiples
    predicates: tuple[Callable[[Any], object], ...] = ()

    def only(self, name: str, *allowed: str) -> None:
        """A bound that was ignored would give the target values that it need not take."""
        for bound in _NAMES:
            if bound not in allowed and getattr(self, bound) is not None:
                raise UnbuildableError(
                    f"{name} cannot have the bound `{bound}`: use a Predicate, or leave it out"
                )

    @property
    def lengths(self) -> tuple[int, int | None]:
        lo, hi = self.min_length or 0, self.max_length
        if lo < 0 or (hi is not None and hi < lo):
            raise UnbuildableError(f"no length lies from {lo} to {hi}: the lower end comes first")
        return lo, hi

    def ends(self, convert: Callable[[Any], Any], beside: Callable[[Any, int], Any]) -> tuple[Any, Any]:
        """The least and the greatest value, or None. `beside` steps from a value, up or down."""
        lows = [] if self.ge is None else [convert(self.ge)]
        lows += [] if self.gt is None else [beside(convert(self.gt), 1)]
        highs = [] if self.le is None else [convert(self.le)]
        highs += [] if self.lt is None else [beside(convert(self.lt), -1)]
        return ordered(max(lows, default=None), min(highs, default=None))

    def whole_ends(self, step: Any = 1) -> tuple[int | None, int | None]:
        """The least and the greatest count of `step` that lies within the bounds, or None."""
        from fractions import Fraction

        def steps(bound: Any) -> list[Fraction]:
            if bound is None or bound in (math.inf, -math.inf):
                return []
            return [(Fraction(str(bound)) - self.offset) / Fraction(str(step))]

        lows = [*map(math.ceil, steps(self.ge)), *(math.floor(bound) + 1 for bound in steps(self.gt))]
        highs = [*map(math.floor, steps(self.le)), *(math.ceil(bound) - 1 for bound in steps(self.lt))]
        return ordered(max(lows, default=None), min(highs, default=None))


ORDER = ("ge", "gt", "le", "lt")
LENGTH = ("min_length", "max_length")
_NAMES = [field.name for field in fields(Bounds) if field.default is None]
_TIGHTER: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(("ge", "gt", "min_length"), max),
    **dict.fromkeys(("le", "lt", "max_length"), min),
    "multiple_of": math.lcm,
}


def ordered(lo: Any, hi: Any) -> tuple[Any, Any]:
    if lo is not None and hi is not None and lo > hi:
        raise UnbuildableError("no value lies within its bounds: the lower end must not be above the upper")
    return lo, hi


def with_metadata(bounds: Bounds, metadata: Iterable[Any]) -> Bounds:
    """Metadata that is no bound, such as a description, is passed over."""
    for item in metadata:
        found: dict[str, Any] = {}
        if isinstance(item, range):
            if not item:
                raise UnbuildableError(f"{item} is empty: the lower end comes first")
            found = {"ge": min(item[0], item[-1]), "le": max(item[0], item[-1])}
            if abs(item.step) > 1:
                found |= {"multiple_of": abs(item.step), "offset": item.start % abs(item.step)}
        elif isinstance(item, re.Pattern):
            found = {"pattern": item}
        elif isinstance(item, FunctionType | BuiltinFunctionType | MethodDescriptorType):
            found = {"predicates": (*bounds.predicates, item)}
        elif type(item).__name__ in ("Predicate", "Not"):
            found = {"predicates": (*bounds.predicates, item if callable(item) else item.func)}
        elif getattr(item, "__is_annotated_types_grouped_metadata__", False):
            bounds = with_metadata(bounds, item)
        elif isinstance(getattr(item, "metadata", None), list):
            bounds = with_metadata(bounds, item.metadata)
        else:
            found = {name: value for name in _NAMES if (value := getattr(item, name, None)) is not None}
        for name in found.keys() & _TIGHTER.keys():
            if (earlier := getattr(bounds, name)) is not None:
                found[name] = _TIGHTER[name](earlier, found[name])
        if "pattern" in found and bounds.pattern is not None:
            found["predicates"] = (*bounds.predicates, re.compile(bounds.pattern).fullmatch)
        bounds = replace(bounds, **found)
    return bounds


class Within(Builder[Any]):
    """Moves a value that lies outside the bounds to an end.

    For variety, a quantity is folded back between the ends of `fold`, which unlike `lo` and `hi` may be open.
    """

    def __init__(self, inner: Builder[Any], lo: Any, hi: Any, fold: tuple[Any, Any] | None = None) -> None:
        self.kind, self.makes, self.parts = f"{inner.kind}({lo}, {hi})", inner.makes, (inner,)
        self._inner, self._lo, self._hi, self._fold = inner, lo, hi, fold

    def _holds(self, value: Any) -> bool:
        lo, hi = self._lo, self._hi
        return bool(value == value and (lo is None or lo <= value) and (hi is None or value <= hi))

    def read(self, reader: Reader) -> Any:
        return self.moved(self._inner.read(reader))

    def moved(self, value: Any) -> Any:
        lo, hi = self._lo, self._hi
        if self._holds(value):
            return value
        below = hi is None or (lo is not None and value == value and value < lo)
        if self._fold:
            first, last = self._fold
            try:
                distance = abs(value)
                if first is not None and last is not None:
                    # From 0 to 1, every whole number would leave no remainder.
                    distance = distance % (last - first) or distance * 37 / 100 % (last - first)
                folded = first + distance if below else last - distance
                if self._holds(folded):
                    return folded
            except ArithmeticError:
                pass
        return lo if below else hi

    def write(self, value: Any) -> bytes:
        written = self._inner.write(value)
        try:
            if self._holds(value):
                return written
        except TypeError:  # one of the two has a zone
            pass
        raise ValueError

    def sample(self, rng: Random, fuel: int) -> bytes:
        end = rng.choice((self._lo, self._hi)) if rng.random() < 0.2 else None
        return self._inner.encode(end) or self._inner.sample(rng, fuel)


def within(
    builder: Builder[Any], lo: object, hi: object, fold: tuple[Any, Any] | None = None
) -> Builder[Any]:
    return builder if lo is None and hi is None else Within(builder, lo, hi, fold)
