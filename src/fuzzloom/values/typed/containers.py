"""Containers and their abstract kinds."""

from collections import ChainMap, Counter, OrderedDict, abc, defaultdict, deque
from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import Any

from fuzzloom.values.plain import exactly
from fuzzloom.values.reader import Builder, Reader
from fuzzloom.values.typed.bounds import LENGTH, Bounds, UnbuildableError
from fuzzloom.values.typed.composites import Collection, Record, Recursion, Union

_LIKE_LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable, abc.Reversible)
SEQUENCES: dict[object, type] = {
    **dict.fromkeys((*_LIKE_LISTS, abc.Container, abc.Iterator, abc.Generator, deque), list),
    **dict.fromkeys((set, abc.MutableSet), set),
    **dict.fromkeys((frozenset, abc.Set), frozenset),
    tuple: tuple,
}
MAPPINGS = (
    dict,
    abc.Mapping,
    abc.MutableMapping,
    OrderedDict,
    defaultdict,
    Counter,
    ChainMap,
    MappingProxyType,
)
_WRAPPERS: dict[object, Callable[[Any], object]] = {
    deque: deque,
    abc.Iterator: iter,
    abc.Generator: lambda items: (item for item in items),
    OrderedDict: OrderedDict,
    Counter: Counter,
    ChainMap: ChainMap,
    MappingProxyType: MappingProxyType,
}


def tuples(parts: Sequence[Builder[Any]]) -> Builder[Any]:
    name = f"tuple[{', '.join(str(part.kind) for part in parts)}]"
    return Record(name, tuple, parts, lambda *values: values, tuple)


def _check_hashable(builder: Builder[Any], outer: tuple[Builder[Any], ...] = ()) -> None:
    if builder.makes is not None and builder.makes.__hash__ is None:
        raise UnbuildableError(
            f"{builder.kind} cannot be hashed, so it can be no key or member of a set: "
            "write a tuple, a frozenset or a frozen dataclass"
        )
    makes = builder.makes or object
    code = getattr(makes.__hash__, "__code__", None)
    generated = (
        code is not None
        and code.co_filename == "<string>"
        and all(
            f.compare and f.hash is not False for f in getattr(makes, "__dataclass_fields__", {}).values()
        )
    )
    if builder not in outer and (
        isinstance(builder, Union | Recursion) or issubclass(makes, tuple) or generated
    ):
        for part in builder.parts:
            _check_hashable(part, (*outer, builder))


def _wrapped(origin: type, inner: Collection, make: Callable[[Any], object] | None) -> Builder[Any]:
    if make is None:
        return inner

    def split(value: Any) -> tuple[object]:
        # An iterator would be used up, and a view may hide a mapping of the target's own.
        value = exactly(value, list, dict, deque, OrderedDict, defaultdict, Counter)
        return ({**value} if isinstance(value, dict) else [*value],)

    return Record(f"{origin.__name__}({inner.kind})", None, (inner,), make, split)


def sequences(origin: type, item: Builder[Any], bounds: Bounds) -> Builder[Any]:
    bounds.only(origin.__name__, *LENGTH)
    makes = SEQUENCES[origin]
    if makes in (set, frozenset):
        _check_hashable(item)
    return _wrapped(origin, Collection(makes, item, *bounds.lengths), _WRAPPERS.get(origin))


def mappings(origin: type, key: Builder[Any], value: Builder[Any], bounds: Bounds) -> Builder[Any]:
    bounds.only(origin.__name__, *LENGTH)
    _check_hashable(key)

    def with_default(items: dict[object, object]) -> object:
        return defaultdict(lambda: value.read(Reader(b"")), items)

    inner = Collection(dict, tuples((key, value)), *bounds.lengths)
    return _wrapped(origin, inner, with_default if origin is defaultdict else _WRAPPERS.get(origin))
