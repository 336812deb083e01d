"""Looks at a value without running any code of the target."""

from collections.abc import Sequence
from typing import Any

_SCALARS = (int, str, bytes, bool, float, complex)
_STANDARD_MODULES = ("decimal", "datetime", "fractions")
_MOST_OPTIONS = 4096


def same(one: Any, other: Any) -> bool:
    """Whether two values are one object, or equal data of one standard type."""
    kind = type(one)
    if one is other or kind is not type(other):
        return one is other
    if kind is tuple or kind is list:
        return len(one) == len(other) and all(map(same, one, other))
    if any(kind is scalar for scalar in _SCALARS):
        return bool(one == other)
    standard = kind.__module__ in _STANDARD_MODULES and getattr(one, "tzinfo", None) is None
    return standard and getattr(other, "tzinfo", None) is None and str(one) == str(other)


def index_of(value: object, options: Sequence[object]) -> int:
    """Raises ValueError if `value` is not among the options."""
    if type(options) is range and type(value) is int:
        return options.index(value)
    for index, option in zip(range(_MOST_OPTIONS), options, strict=False):
        if same(option, value):
            return index
    raise ValueError


def exactly(value: Any, *kinds: type) -> Any:
    """`value`, if its class is one of `kinds`. A subclass could run its own code, so it is a ValueError."""
    for kind in kinds:
        if type(value) is kind:
            return value
    raise ValueError
