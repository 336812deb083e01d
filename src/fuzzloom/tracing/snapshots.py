"""Plain, bounded copies of operands. Taking one runs none of the target's code."""

import gc
import re
from collections import deque
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum, EnumType
from fractions import Fraction
from functools import partial
from itertools import islice
from types import MappingProxyType
from typing import Any
from uuid import UUID
from weakref import ref

MAX_TEXT = 256
MAX_ITEMS = 16
MAX_MEMBERS = 2048
_MAX_BITS = 512
_MAX_DEPTH = 3
_START = slice(MAX_TEXT)
_slot = object.__getattribute__
_derives = type.__subclasscheck__  # that of an abstract class would hash the other


class Pairs(tuple[tuple[object, object], ...]):
    """The copy of a dict."""


class Members:
    """The items of a container, or its keys."""

    __slots__ = ("items",)

    def __init__(self, items: Iterable[object]) -> None:
        copies = (snapshot(item, 1) for item in islice(items, MAX_MEMBERS))
        self.items = tuple(copy for copy in copies if copy is not None)


def _integer(value: int, depth: int) -> object:
    return int.__add__(value, 0) if int.bit_length(value) <= _MAX_BITS else None


def _items(base: Any) -> Callable[[Any, int], object]:
    def copy(value: Any, depth: int) -> object:
        items = islice(base.__iter__(value), MAX_ITEMS)
        return tuple([snapshot(item, depth - 1) for item in items]) if depth else None

    return copy


def _pairs(value: dict[Any, Any], depth: int) -> object:
    items = islice(dict.items(value), MAX_ITEMS)
    return Pairs([(snapshot(key, 0), snapshot(item, depth - 1)) for key, item in items]) if depth else None


def _decimal(value: Decimal, depth: int) -> object:
    small = (
        Decimal.is_finite(value) and Decimal.__sizeof__(value) < 256 and abs(Decimal.adjusted(value)) < 100
    )
    return Decimal(value) if small else None


def _same(value: object, depth: int) -> object:
    return value


def _nothing(value: object, depth: int) -> None:
    return None


# The base's own methods, since a subclass may have replaced them. The first that fits is used.
_COPIERS: dict[type, Callable[[Any, int], object]] = {
    str: lambda value, depth: str.__getitem__(value, _START),
    bytes: lambda value, depth: bytes.__getitem__(value, _START),
    bytearray: lambda value, depth: bytes(bytearray.__getitem__(value, _START)),
    memoryview: lambda value, depth: value[_START].tobytes() if value.ndim == 1 else None,
    bool: _same,
    int: _integer,
    float: lambda value, depth: float.__mul__(value, 1.0),
    Decimal: _decimal,
    datetime: lambda value, depth: datetime.combine(datetime.date(value), datetime.time(value)),
    date: lambda value, depth: date.fromordinal(date.toordinal(value)),
    time: lambda value, depth: datetime.combine(date.min, value).time(),
    timedelta: lambda value, depth: timedelta.__mul__(value, 1),
    Enum: lambda value, depth: snapshot(_slot(value, "__dict__").get("_value_"), 0),
    tuple: _items(tuple),
    list: _items(list),
    dict: _pairs,
    re.Pattern: _same,
    Fraction: lambda value, depth: snapshot(
        tuple(map(partial(_slot, value), ("_numerator", "_denominator")))
    ),
    UUID: lambda value, depth: snapshot(vars(UUID)["int"].__get__(value), 0),
}
# By id, since hashing a class may call its metaclass. An entry goes when its class does.
_by_class: dict[int, Callable[[Any, int], object]] = {}
_watched: dict[int, "ref[type]"] = {}


def snapshot(value: object, depth: int = _MAX_DEPTH) -> Any:
    """None for a value of no use to a mutator."""
    kind = type(value)
    if kind is str:
        return value[_START]  # type: ignore[index]
    if (copier := _by_class.get(id(kind))) is None:
        copier = next((each for base, each in _COPIERS.items() if _derives(base, kind)), _nothing)
        _by_class[id(kind)], _watched[id(kind)] = copier, ref(kind, partial(_forget, id(kind)))
    return copier(value, depth)


def _forget(key: int, dead: object) -> None:
    _by_class.pop(key, None)
    _watched.pop(key, None)


def window(text: object, start: object = 0) -> Any:
    """The snapshot of a text from `start` on. None if it is no text."""
    kind = type(text)
    for base in str, bytes, bytearray:
        if issubclass(kind, base):
            first = start if type(start) is int else 0
            part = slice(first, None if -MAX_TEXT <= first < 0 else first + MAX_TEXT)
            return snapshot(base.__getitem__(text, part))  # type: ignore[index,call-overload]
    return None


def contents(container: object) -> tuple[int, Iterable[object]] | None:
    """The size of a built-in container and what `in` looks through. For an enum, its names and values."""
    kind = type(container)
    if kind is MappingProxyType:
        return contents(gc.get_referents(container)[0])
    if issubclass(kind, EnumType):
        names = class_names(container).get("_member_map_", {})  # type: ignore[arg-type]
        return len(names), (each for pair in names.items() for each in pair)
    base: Any
    for base in dict, frozenset, set, tuple, list, deque, type({}.keys()):
        if issubclass(kind, base):
            return base.__len__(container), base.__iter__(container)
    return None


def class_names(kind: type) -> Any:
    return type.__dict__["__dict__"].__get__(kind)
