"""The builder of each type of the standard library that takes no arguments."""

import io
import os
import typing
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from fractions import Fraction
from ipaddress import IPv4Address, IPv6Address
from operator import attrgetter
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any, TypeAlias
from uuid import UUID
from zoneinfo import ZoneInfo

from fuzzloom.values.reader import Builder
from fuzzloom.values.typed import scalars, times
from fuzzloom.values.typed.bounds import Bounds
from fuzzloom.values.typed.composites import Choice, Collection, Record, Union
from fuzzloom.values.typed.numbers import integers
from fuzzloom.values.typed.strings import Text

Factory: TypeAlias = Callable[[Bounds], Builder[Any]]

# A target may write or delete what a Path names. This folder does not exist, and not even root can make it.
NOWHERE = Path("/proc/nowhere")
_SEGMENTS = ("a", "", ".", "..", "a.txt", ".a", "a.tar.gz", "a.", "~", "C:", "a b", "*")


def _fixed(builder: Builder[Any]) -> Factory:
    def unbounded(bounds: Bounds) -> Builder[Any]:
        bounds.only(str(builder.kind))
        return builder

    return unbounded


def _from(makes: type, inner: Factory, back: Callable[[Any], object]) -> Factory:
    def converted(bounds: Bounds) -> Builder[Any]:
        part = inner(bounds)
        return Record(f"{makes.__name__}({part.kind})", makes, (part,), makes, lambda value: (back(value),))

    return converted


def _numbered(makes: type, bits: int, make: Callable[[int], object]) -> Factory:
    return _fixed(Record(makes.__name__, makes, (integers(0, (1 << bits) - 1),), make, lambda v: (int(v),)))


def _paths(name: str, make: Callable[[list[str]], PurePath], spell: Callable[[Any], str]) -> Factory:
    def split(path: PurePath) -> tuple[list[str]]:
        segments = spell(path).split("/")
        if make(segments) != path:
            raise ValueError
        return (segments,)

    segments = Collection(list, Union("segment", (Choice("usual segment", _SEGMENTS), Text()), (2, 1)))
    return _fixed(Record(name, type(make([])), (segments,), make, split))


def _pure_paths(makes: type[PurePath]) -> Factory:
    return _paths(makes.__name__, lambda segments: makes("/".join(segments)), makes.as_posix)


def _harmless_path(segments: list[str]) -> Path:
    names = "/".join(segments).replace("\0", "0").split("/")
    return NOWHERE.joinpath(*[name for name in names if name != ".."])


_CONCRETE_PATHS = _paths("Path", _harmless_path, lambda path: path.relative_to(NOWHERE).as_posix())
_STEPS = Record("step", int, (integers(),), lambda n: n + (n >= 0), lambda step: (step - (step > 0),))
_SHORT = integers(-1024, 1024)
_INDEX = Union("index", (scalars.NONE, integers()), (1, 3))
_STEP = Union("step or None", (scalars.NONE, _STEPS), (1, 1))
_ENDS_AND_STEP = attrgetter("start", "stop", "step")
_BINARY_FILES = _from(io.BytesIO, scalars.binary, io.BytesIO.getvalue)
_TEXT_FILES = _from(io.StringIO, scalars.text, io.StringIO.getvalue)

STANDARD: dict[object, Factory] = {
    None: lambda bounds: scalars.NONE,  # the bounds of an optional value are for the value
    type(None): lambda bounds: scalars.NONE,
    bool: _fixed(scalars.BOOLEAN),
    int: scalars.integer,
    float: scalars.floating,
    complex: scalars.complex_number,
    Decimal: scalars.decimal,
    Fraction: scalars.fraction,
    str: scalars.text,
    typing.LiteralString: scalars.text,
    bytes: scalars.binary,
    bytearray: _from(bytearray, scalars.binary, bytes),
    memoryview: _from(memoryview, scalars.binary, bytes),
    range: _fixed(Record("range", range, (_SHORT, _SHORT, _STEPS), range, _ENDS_AND_STEP)),
    slice: _fixed(Record("slice", slice, (_INDEX, _INDEX, _STEP), slice, _ENDS_AND_STEP)),
    date: times.dates,
    time: times.times,
    datetime: times.moments,
    timedelta: times.durations,
    timezone: times.fixed_zones,
    ZoneInfo: times.named_zones,
    tzinfo: times.zones,
    UUID: _numbered(UUID, 128, lambda number: UUID(int=number)),
    IPv4Address: _numbered(IPv4Address, 32, IPv4Address),
    IPv6Address: _numbered(IPv6Address, 128, IPv6Address),
    **{makes: _pure_paths(makes) for makes in (PurePath, PurePosixPath, PureWindowsPath)},
    **dict.fromkeys((Path, type(NOWHERE), os.PathLike, os.PathLike[str]), _CONCRETE_PATHS),
    **dict.fromkeys((io.BytesIO, typing.BinaryIO, typing.IO[bytes]), _BINARY_FILES),
    **dict.fromkeys((io.StringIO, typing.TextIO, typing.IO[str]), _TEXT_FILES),
}
