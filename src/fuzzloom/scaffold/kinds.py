"""The types that a harness can name: from annotations and values, and back to source and samples."""

import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import inspect
import io
import ipaddress
import numbers
import os
import pathlib
import sys
import typing
import uuid
from collections import abc
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from fuzzloom.errors import FuzzloomError
from fuzzloom.values.draws import Draws
from fuzzloom.values.reader import Refused

_MAX_DEPTH = 5
_MAX_LITERALS = 40


class Kind(NamedTuple):
    """`head` is a class, or a word below. `parts` are kinds, but for a literal's values and for bounds."""

    head: Any
    parts: tuple[Any, ...] = ()


UNION, LITERAL, ANNOTATED = "union", "literal", "annotated"
NONE, BOOL, INT, FLOAT, STR, BYTES = map(Kind, (NoneType, bool, int, float, str, bytes))
JSON, ANY, MORE = Kind("Json"), Kind(object), Kind("...")
# A huge count only keeps a loop busy, and some loops never end on a width of zero.
COUNT, WIDTH, INDEX = Kind("Count"), Kind("Width"), Kind("Index")
RANGES = {COUNT: range(101), WIDTH: range(1, 101), INDEX: range(-16, 17)}
CHAR, WORD, FINITE, FINITE_DECIMAL = map(Kind, ("Char", "Word", "Finite", "FiniteDecimal"))
ALIASES = {kind: f"Annotated[int, {span}]".replace("(0, ", "(") for kind, span in RANGES.items()}
ALIASES |= {
    CHAR: 'Annotated[str, re.compile("(?s).")]',
    WORD: 'Annotated[str, re.compile("[a-zA-Z0-9_ ,:/-]{1,16}")]',
    FINITE: "Annotated[float, math.isfinite]",
    FINITE_DECIMAL: "Annotated[decimal.Decimal, decimal.Decimal.is_finite]",
}

_DAY = datetime.datetime(2020, 1, 2, 3, 4, 5)
_SAMPLES: dict[Any, list[Any]] = {
    NoneType: [None],
    bool: [False, True],
    int: [3, 1, 12],
    float: [1.5, 3.0],
    complex: [1 + 2j],
    str: ["abc", "12", "Ab Cd"],
    bytes: [b"abc", b"12"],
    bytearray: [bytearray(b"abc")],
    "Json": ["abc", 3, {"a": 1}, [1, 2], None, True, 1.5],
    **{kind.head: [2, 1] for kind in RANGES},
    "Char": ["a", " "],
    "Word": ["abc", "12"],
    "Finite": [1.5, 3.0],
    "FiniteDecimal": [decimal.Decimal("1.5")],
    slice: [slice(0, 1)],
    range: [range(3)],
    decimal.Decimal: [decimal.Decimal("1.5")],
    fractions.Fraction: [fractions.Fraction(1, 2)],
    datetime.datetime: [_DAY],
    datetime.date: [_DAY.date()],
    datetime.time: [_DAY.time()],
    datetime.timedelta: [datetime.timedelta(1, 2)],
    datetime.tzinfo: [datetime.UTC],
    datetime.timezone: [datetime.UTC],
    uuid.UUID: [uuid.UUID(int=1)],
    ipaddress.IPv4Address: [ipaddress.IPv4Address(1)],
    ipaddress.IPv6Address: [ipaddress.IPv6Address(1)],
    pathlib.Path: [pathlib.Path("/proc/nowhere/a")],
    pathlib.PurePath: [pathlib.PurePath("a")],
    io.StringIO: [io.StringIO("abc")],
    io.BytesIO: [io.BytesIO(b"abc")],
}
_LIKE: dict[Any, Any] = {
    **dict.fromkeys((abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable, abc.Container), list),
    **dict.fromkeys((abc.Mapping, abc.MutableMapping), dict),
    **dict.fromkeys((abc.Set, abc.MutableSet), set),
    **dict.fromkeys((typing.SupportsInt, typing.SupportsIndex), int),
    **dict.fromkeys((typing.TextIO, typing.IO, io.TextIOBase), io.StringIO),
    **dict.fromkeys((typing.BinaryIO, io.BufferedIOBase), io.BytesIO),
    abc.Reversible: list,
    abc.Generator: abc.Iterator,
    abc.Hashable: int,
    numbers.Integral: int,
    typing.SupportsFloat: float,
    typing.LiteralString: str,
    os.PathLike: pathlib.Path,
}
_HOLDERS = (list, set, frozenset, collections.deque, abc.Iterator)
_MAPPINGS = (dict, collections.OrderedDict)
_OPENED = (list, set, dict, tuple)


def union(kinds: Iterable[Kind | None]) -> Kind | None:
    """Containers of one class are merged, and so are literals."""
    found: dict[Any, Kind] = {}
    for kind in (option for each in kinds if each for option in options(each)):
        fixed = kind.head is tuple and kind.parts[-1:] != (MORE,)
        key = kind if kind.head == ANNOTATED else (kind.head, len(kind.parts) * fixed)
        if (earlier := found.get(key)) and kind.head == LITERAL:
            kind = literal([*earlier.parts, *kind.parts])
        elif earlier and kind != earlier:
            kind = Kind(kind.head, tuple(union(pair) for pair in zip(earlier.parts, kind.parts, strict=True)))
        found[key] = kind
    parts = [kind for kind in found.values() if kind != ANY] or list(found.values())
    if JSON in parts:
        parts = [kind for kind in parts if kind not in (NONE, BOOL, INT, FLOAT, STR)]
    return Kind(UNION, tuple(sorted(parts, key=NONE.__eq__))) if len(parts) > 1 else next(iter(parts), None)


def options(kind: Kind) -> tuple[Kind, ...]:
    return kind.parts if kind.head == UNION else (kind,)


def literal(values: Iterable[object]) -> Kind:
    return Kind(LITERAL, tuple({repr(value): value for value in values}.values())[:_MAX_LITERALS])


def inner(kind: Kind) -> tuple[Kind, ...]:
    return () if kind.head in (LITERAL, ANNOTATED) else kind.parts


def walk(kind: Kind) -> Iterator[Kind]:
    yield kind
    for part in inner(kind):
        yield from walk(part)


def replaced(kind: Kind, change: Callable[[Kind], Kind | None]) -> Kind | None:
    """With each leaf changed. An option whose leaf becomes None is dropped."""
    if not inner(kind):
        return change(kind)
    parts = [replaced(part, change) for part in kind.parts]
    if kind.head == UNION:
        return union(parts)
    if kind.head in (set, frozenset, *_MAPPINGS) and parts[0] and not _has_hash(parts[0]):
        parts[0] = STR if JSON in options(parts[0]) else None
    return None if None in parts else Kind(kind.head, tuple(parts))


def _has_hash(kind: Kind) -> bool:
    heads = (part.head for part in walk(kind) if isinstance(part.head, type))
    return JSON not in walk(kind) and all(inspect.getattr_static(head, "__hash__") for head in heads)


def is_object(kind: Kind) -> bool:
    """Whether it is a class that the harness must make by calling the library."""
    head = kind.head
    if not isinstance(head, type) or head in _SAMPLES or kind.parts or head is object:
        return False
    return not issubclass(head, enum.Enum)


def is_standard(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in sys.stdlib_module_names


def of_annotation(annotation: Any, evaluate: Callable[[str], Any], depth: int = 0) -> Kind | None:
    """Some of the values that it admits, or None if none can be drawn."""

    def of(part: Any) -> Kind | None:
        return of_annotation(part, evaluate, depth + 1)

    origin, parts = get_origin(annotation) or annotation, get_args(annotation)
    if depth > 2 * _MAX_DEPTH:
        return None
    if (meant := _behind(annotation, evaluate)) is not annotation:
        return of(meant)
    if isinstance(annotation, TypeVar):
        # All of its values must be of one type.
        return of(next(iter(annotation.__constraints__), annotation.__bound__ or Any))
    if origin is typing.Union or origin is UnionType:
        return union(map(of, parts))
    if origin is Literal:
        values = [value for value in parts if type(value) in (str, bytes, int, bool, NoneType)]
        return literal(values) if values else None
    if origin is Annotated:
        bounds = tuple(filter(_is_bound, parts[1:]))
        return (
            Kind(ANNOTATED, (kind, *bounds))
            if (kind := of(parts[0])) in (INT, FLOAT, STR) and bounds
            else kind
        )
    if annotation is Any or annotation is object:
        return ANY
    if annotation is float or annotation is numbers.Number or annotation is numbers.Real:
        return union([FLOAT, INT])
    if not isinstance(origin, abc.Hashable):
        return None
    origin = io.BytesIO if origin is typing.IO and parts == (bytes,) else _LIKE.get(origin, origin)
    count = 1 if origin in _HOLDERS else 2 if origin in _MAPPINGS else 0
    if origin is tuple:
        kinds = [MORE if part is ... else of(part) for part in parts or (Any, ...)]
    elif count:
        kinds = [of(part) for part in (*parts, Any, Any)[:count]]
    elif type(origin) is not type and isinstance(origin, type) and _admits_text(origin):
        return STR
    else:
        known = isinstance(origin, type) and (origin in _SAMPLES or not is_standard(origin))
        return Kind(origin) if known else None
    return None if None in kinds else Kind(origin, tuple(kinds))


def _admits_text(kind: type) -> bool:
    """A metaclass can make a class stand for some texts."""
    try:
        return isinstance("abc", kind)
    except TypeError:
        return False


def _behind(annotation: Any, evaluate: Callable[[str], Any]) -> Any:
    """What a text, an alias or a qualifier stands for."""
    origin = get_origin(annotation) or annotation
    if isinstance(annotation, str | typing.ForwardRef):
        return evaluate(getattr(annotation, "__forward_arg__", annotation))  # type: ignore[arg-type]
    if type(origin).__name__ == "TypeAliasType":
        return origin.__value__
    if isinstance(annotation, typing.NewType):
        return annotation.__supertype__
    if isinstance(annotation, dataclasses.InitVar):
        return annotation.type
    if getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly", "Final") and get_args(
        annotation
    ):
        return get_args(annotation)[0]
    return NoneType if annotation is None else annotation


def _is_bound(item: Any) -> bool:
    if type(item).__module__ != "annotated_types" or not dataclasses.is_dataclass(item):
        return type(item) is range
    return all(
        type(getattr(item, field.name)) in (int, float, NoneType) for field in dataclasses.fields(item)
    )


def of_result(annotation: Any, evaluate: Callable[[str], Any], depth: int = 0) -> Kind:
    """All of the values that it admits, and perhaps more."""
    origin, parts = get_origin(annotation) or annotation, get_args(annotation)
    if depth > _MAX_DEPTH:
        return ANY
    if (meant := _behind(annotation, evaluate)) is not annotation:
        return of_result(meant, evaluate, depth + 1)
    kinds = tuple(MORE if part is ... else of_result(part, evaluate, depth + 1) for part in parts)
    if origin is typing.Union or origin is UnionType:
        return ANY if ANY in kinds or len({kind.head for kind in kinds}) < len(kinds) else Kind(UNION, kinds)
    if origin is Literal:
        return union(Kind(type(value)) for value in parts) or ANY
    if not isinstance(origin, type) or origin is Any or getattr(origin, "_is_protocol", False):
        return ANY
    if typing.is_typeddict(origin) or hasattr(origin, "__required_keys__"):
        return Kind(dict)
    if origin in _OPENED:
        return Kind(origin, kinds if set(kinds) - {ANY, MORE} else ())
    return Kind(origin) if origin in _SAMPLES or not is_standard(origin) else ANY


def as_type(kind: Kind) -> Any:
    """For a kind from `of_result`."""
    parts = tuple(... if part == MORE else as_type(part) for part in kind.parts)
    return reduce(or_, parts) if kind.head == UNION else kind.head[parts] if parts else kind.head


def of_value(value: object, depth: int = 0) -> Kind | None:
    def of(items: Iterable[object]) -> Kind:
        return union(of_value(item, depth + 1) for item in items) or ANY

    if depth > _MAX_DEPTH:
        return None
    if type(value) is dict:
        return Kind(dict, (of(value), of(value.values())))
    if type(value) is tuple and (len({type(item) for item in value}) > 1 or len(value) == 2):
        return Kind(tuple, tuple(of([item]) for item in value))
    if type(value) is tuple:
        return Kind(tuple, (of(value), MORE))
    if type(value) is list or type(value) is set:
        return Kind(type(value), (of(value),))
    return Kind(type(value)) if type(value) in _SAMPLES or isinstance(value, enum.Enum) else None


def samples(kind: Kind, objects: Callable[[type], list[Any]]) -> list[Any]:
    """A few tame values. `objects` gives those of the library's classes."""
    head, parts = kind.head, [samples(part, objects) for part in inner(kind) if part != MORE]
    if head == LITERAL:
        return list(kind.parts[:3])
    if head == ANNOTATED:
        ends = [getattr(bound, end, None) for bound in kind.parts[1:] for end in ("start", "ge", "le")]
        return [end for end in ends if end is not None] or samples(kind.parts[0], objects)
    if head == UNION:
        ranked = [(rank, value) for values in parts for rank, value in enumerate(values)]
        return [value for _, value in sorted(ranked, key=lambda pair: pair[0])]
    if head is tuple and MORE not in kind.parts:
        return [tuple(values[0] for values in parts)] if all(parts) else []
    if head in _MAPPINGS:
        return [head(zip(filter(_is_key, parts[0]), parts[1], strict=False))]
    if parts:
        items = [item for item in parts[0][:3] if head not in (set, frozenset) or _is_key(item)]
        return [iter(items) if head is abc.Iterator else head(items)]
    if isinstance(head, type) and issubclass(head, enum.Enum):
        return list(head)[:3]
    if hasattr(head, "__required_keys__"):
        return _simplest(head)
    return _SAMPLES[head] if head in _SAMPLES else objects(head)


def _simplest(kind: type) -> list[Any]:
    try:
        return [Draws(b"").draw(kind)]
    except (FuzzloomError, Refused):
        return []


def _is_key(value: object) -> bool:
    return isinstance(value, str | int | float | bytes | enum.Enum)


def spelled(kind: Kind, name_of: Callable[[Any], str]) -> str:
    """As source. `name_of` gives the name of a class or a word, and notes what must be imported for it."""
    parts = [spelled(part, name_of) for part in inner(kind)]
    if kind.head == UNION:
        return " | ".join(sorted(parts, key="None".__eq__))
    if kind.head == LITERAL:
        return f"{name_of('Literal')}[{', '.join(map(quoted, kind.parts))}]"
    if kind.head == ANNOTATED:
        bounds = [name_of(type(bound)) + "(" + repr(bound).partition("(")[2] for bound in kind.parts[1:]]
        return f"{name_of('Annotated')}[{spelled(kind.parts[0], name_of)}, {', '.join(bounds)}]"
    name = "None" if kind == NONE else "..." if kind == MORE else name_of(kind.head)
    return f"{name}[{', '.join(parts)}]" if parts else name


def quoted(value: object) -> str:
    text = ascii(value)
    return text.replace("'", '"') if text.count("'") == 2 and '"' not in text else text
