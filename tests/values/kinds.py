"""Types of every sort, for the tests of builders."""

import collections
import datetime as dt
import enum
import io
import re
import typing
from collections import abc
from dataclasses import InitVar, dataclass, field
from decimal import Decimal
from fractions import Fraction
from ipaddress import IPv4Address, IPv6Address
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Generic, Literal, NamedTuple, NewType, NotRequired, TypedDict, TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

import annotated_types as at
import msgspec

from fuzz_common import Json

T = TypeVar("T")
Id = NewType("Id", int)
Nested = int | list["Nested"]


class Colour(enum.Enum):
    RED = "r"
    GREEN = "g"


class Access(enum.Flag):
    READ = 1
    WRITE = 4


class Point(NamedTuple):
    x: int
    y: float = 0.0


class Options(TypedDict):
    name: str
    size: "NotRequired[int]"


@dataclass
class Leg:
    start: str
    length: int
    day: dt.date
    tags: list[Colour] = field(default_factory=list)


@dataclass
class Tree(Generic[T]):
    value: T
    children: "list[Tree[T]]"


@dataclass
class Sum:
    left: "Sum | Negation | int"
    right: "Sum | Negation | int"


@dataclass
class Negation:
    inner: "Sum | Negation | int"


@dataclass
class Scaled:
    factor: InitVar[int]
    size: int = field(kw_only=True)


class Money:
    __slots__ = ("_amount", "unit")

    def __init__(self, amount: Decimal, /, hook=None, *, unit: Literal["EUR", "USD"] = "EUR"):
        self._amount, self.unit = amount, unit

    def __repr__(self):
        return f"Money({self._amount!r}, {self.unit})"


class Row(msgspec.Struct):
    count: Annotated[int, msgspec.Meta(ge=3, lt=9)]


# The golden test pins what each of these reads, so add to the end and change none.
KINDS = {
    "bool": bool,
    "int": int,
    "float": float,
    "complex": complex,
    "str": str,
    "bytes": bytes,
    "bytearray": bytearray,
    "range": range,
    "slice": slice,
    "Decimal": Decimal,
    "Fraction": Fraction,
    "date": dt.date,
    "time": dt.time,
    "datetime": dt.datetime,
    "aware": Annotated[dt.datetime, at.Timezone(...)],
    "timedelta": dt.timedelta,
    "tzinfo": dt.tzinfo,
    "ZoneInfo": ZoneInfo,
    "UUID": UUID,
    "addresses": IPv4Address | IPv6Address,
    "posix path": PurePosixPath,
    "windows path": PureWindowsPath,
    "Path": Path,
    "enum": Colour,
    "flag": Access,
    "literal": Literal["b", 3, None, "a", Colour.RED],
    "union": str | None | list[int] | float | int,
    "list": list[list[bool]],
    "tuples": tuple[int, tuple[str, ...], tuple[()]],
    "sets": tuple[set[int], frozenset[str]],
    "dict": dict[tuple[int, str], bytes],
    "abstract": tuple[abc.Sequence[int], abc.Mapping[str, int], abc.Set[int]],
    "wrapped": tuple[collections.deque[int], collections.Counter[str], collections.OrderedDict[int, int]],
    "named tuple": Point,
    "typed dict": Options,
    "dataclass": Leg,
    "generic": Tree[bool],
    "mutual": Sum,
    "constructor": Money,
    "struct": Row,
    "alias": Nested,
    "new type": Id,
    "json": Json,
    "any": dict[Any, Any],
    "small": Annotated[int, range(-3, 40)],
    "bounded": Annotated[int, at.Interval(gt=-70, le=10**6)],
    "natural": Annotated[int, at.Ge(1)],
    "multiple": Annotated[int, at.MultipleOf(7), at.Lt(-1)],
    "unit": Annotated[float, at.Interval(gt=0, le=1)],
    "price": Annotated[Decimal, at.Interval(ge=1, lt=100)],
    "short": Annotated[str, at.Len(2, 4)],
    "few": Annotated[set[int], at.Len(3, 5)],
    "regex": Annotated[str, re.compile(r"[A-Z]{2}-(\d+|none)\.?.")],
}
# These have no encoding of their values, or no `repr` by which to compare them.
OTHERS = (io.BytesIO, typing.TextIO, abc.Iterator[int], collections.defaultdict[str, int], Scaled, type[int])


def spelled(value):
    """A `repr` that is the same for any order of a set, and in every release of Python."""
    if isinstance(value, set | frozenset):
        return sorted(map(ascii, value))
    if isinstance(value, collections.OrderedDict):
        return ascii(dict(value))
    if isinstance(value, IPv6Address):
        return hex(int(value))
    return [spelled(item) for item in value] if type(value) is tuple else ascii(value)
