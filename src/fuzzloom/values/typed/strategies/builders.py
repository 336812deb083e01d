"""Strategies as builders, which read the same bytes as Hypothesis does through the provider.

The common ones are drawn without Hypothesis, and the mutator can write and sample their values.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Any, ClassVar

from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.internal.conjecture.data import MAX_DEPTH
from hypothesis.internal.conjecture.utils import _calc_p_continue
from hypothesis.strategies._internal import (
    collections,
    core,
    lazy,
    misc,
    numbers,
    recursive,
    strategies,
    strings,
)

from fuzzloom.values.plain import exactly, index_of
from fuzzloom.values.reader import Builder, Reader, Refused
from fuzzloom.values.typed.composites import Collection, Record
from fuzzloom.values.typed.numbers import integers
from fuzzloom.values.typed.strategies.choices import Choices

unwrap_strategies: Callable[[Any], Any] = lazy.unwrap_strategies

_TRIES = range(3)  # of a filter or a map
_LEAST_FUEL = -3
_NOTHING = object()
_BUILDER = "_fuzzloom_builder"  # an attribute of the strategy, so that it goes when that does


class Drawing:
    data: ClassVar[Any] = None  # what is being drawn from, for the strategies that draw for themselves


class _Opaque(Builder[Any]):
    """A strategy that draws for itself. `like` reads the same bytes, as a rule."""

    parts = (Builder[Any](),)  # it has some, which are not known

    def __init__(self, strategy: Any, like: Builder[Any] | None = None) -> None:
        self._draw, self._like = strategy.do_draw, like
        self.kind = type(strategy).__name__, _name_of(getattr(strategy, "definition", None))

    def read(self, reader: Reader) -> Any:
        return self._draw(Drawing.data)

    def write(self, value: Any) -> bytes:
        return self._like.write(value) if self._like else super().write(value)

    def sample(self, rng: Random, fuel: int) -> bytes:
        return self._like.sample(rng, fuel) if self._like else rng.randbytes(rng.randint(1, 32))


class _Nested(Builder[Any]):
    """A part that may hold others without end. `levels` is how much deeper Hypothesis counts it."""

    def __init__(self, strategy: Any, levels: int, inner: Builder[Any] | None) -> None:
        self._strategy, self._levels, self._is_circle = strategy, levels, inner is None
        self.kind, self.parts = inner.kind if inner else "recursive", _Opaque.parts

    @cached_property
    def _inner(self) -> Builder[Any]:
        return compiled(self._strategy)

    def read(self, reader: Reader) -> Any:
        data = Drawing.data
        data.depth = (depth := data.depth) + self._levels
        try:
            if data.depth > MAX_DEPTH:
                raise Refused
            return self._inner.read(reader)
        finally:
            data.depth = depth

    def write(self, value: Any) -> bytes:
        return self._inner.write(value)

    def sample(self, rng: Random, fuel: int) -> bytes:
        return self._inner.sample(rng, fuel - self._is_circle) if fuel > _LEAST_FUEL else b"\0"


class _Empty(Builder[Any]):
    kind = "nothing"

    def read(self, reader: Reader) -> Any:
        raise Refused

    def sample(self, rng: Random, fuel: int) -> bytes:
        return b""


class _Just(Builder[Any]):
    kind = "just"

    def __init__(self, value: object) -> None:
        self._value = value

    def read(self, reader: Reader) -> Any:
        return self._value

    def write(self, value: Any) -> bytes:
        return bytes(index_of(value, [self._value]))


class _Sampled(Builder[Any]):
    def __init__(self, options: Sequence[object]) -> None:
        self._options, self._index = options, integers(0, len(options) - 1, 0)
        self.kind = f"one of {len(options)}"

    def read(self, reader: Reader) -> Any:
        return self._options[self._index.read(reader)]

    def write(self, value: Any) -> bytes:
        return self._index.write(index_of(value, self._options))


class _OneOf(Builder[Any]):
    def __init__(self, parts: Sequence[Builder[Any]]) -> None:
        self.parts, self._index = parts, integers(0, len(parts) - 1, 0)
        self.kind = f"{parts[0].kind} | ..."  # so that the levels of `recursive` are of one kind

    def read(self, reader: Reader) -> Any:
        return reader.build(self.parts[self._index.read(reader)])

    def write(self, value: Any) -> bytes:
        # A float can be written from an int, but a part that makes ints gives it back as it was.
        for index, part in sorted(enumerate(self.parts), key=lambda pair: pair[1].makes is not type(value)):
            if (written := part.encode(value)) is not None:
                return self._index.write(index) + written
        raise ValueError

    def sample(self, rng: Random, fuel: int) -> bytes:
        index = rng.randrange(len(self.parts)) if fuel > 0 else 0
        return self._index.write(index) + self.parts[index].sample(rng, fuel)


class _Wrapper(Builder[Any]):
    def __init__(self, inner: Builder[Any]) -> None:
        self.kind, self.parts, self._inner = inner.kind, (inner,), inner

    def sample(self, rng: Random, fuel: int) -> bytes:
        return self._inner.sample(rng, fuel)


class _Mapped(_Wrapper):
    def __init__(self, inner: Builder[Any], function: Callable[[Any], object]) -> None:
        super().__init__(inner)
        self._function = function

    def read(self, reader: Reader) -> Any:
        for _ in _TRIES:
            try:
                return self._function(reader.build(self._inner))
            except UnsatisfiedAssumption as error:
                failed = error
        raise failed

    def write(self, value: Any) -> bytes:
        if type(value) is not self._function:
            raise ValueError
        items = exactly(value, dict, tuple, set, frozenset)
        return self._inner.write([*(items.items() if type(items) is dict else items)])


class _Filtered(_Wrapper):
    def __init__(self, inner: Builder[Any], accepts: Callable[[Any], object]) -> None:
        super().__init__(inner)
        self._accepts = accepts

    def read(self, reader: Reader) -> Any:
        for _ in _TRIES:
            if self._accepts(value := reader.build(self._inner)):
                return value
        raise Refused

    def write(self, value: Any) -> bytes:
        return self._inner.write(value)


class _Built(Record):
    def __init__(self, target: Callable[..., object], parts: list[Builder[Any]], names: list[str]) -> None:
        self.kind, self.parts = _kind(_name_of(target), parts), parts
        self._target, self._names, self._positional = target, names, len(parts) - len(names)

    def read(self, reader: Reader) -> Any:
        values = reader.build_each(self.parts)
        if not self._names:
            return self._target(*values)
        named = dict(zip(self._names, values[self._positional :], strict=False))
        return self._target(*values[: self._positional], **named)

    def write(self, value: Any) -> bytes:
        """For an object that keeps each argument under the parameter's name."""
        if type(value) is not self._target or not inspect.isfunction(start := type(value).__init__):
            raise ValueError
        names = [*start.__code__.co_varnames[1 : 1 + self._positional], *self._names]
        with suppress(AttributeError, KeyError):
            state = object.__getattribute__(value, "__dict__")
            return b"".join([part.write(state[name]) for part, name in zip(self.parts, names, strict=True)])
        raise ValueError


class _Unique(Collection):
    """An item is drawn again while another has its key. In a dict, the value follows once the key is new."""

    def __init__(self, strategy: Any) -> None:
        self._key, self._keys = _part(strategy.element_strategy, 4), strategy.keys
        rest = getattr(strategy.tuple_suffixes, "element_strategies", None)
        self._rest = None if rest is None else [_part(part, 4) for part in rest]
        parts = [self._key, *(self._rest or ())]
        super().__init__(list, self._key if rest is None else _tuples(parts), *_sizes(strategy))
        self.flags, self.parts = _flags(strategy), parts

    def read(self, reader: Reader) -> Any:
        items: list[Any] = []
        seen, rejections, most = [(key, set[object]()) for key in self._keys], 0, self._hi
        while True:
            count = len(items)
            for _ in reader.items(self.item, count < self.lo, 0 if count == most else None, self.flags):
                if (item := self._new(reader, seen)) is not _NOTHING:
                    items.append(item if self._rest is None else (item, *reader.build_each(self._rest)))
                elif (rejections := rejections + 1) > max(3, 2 * count):
                    if count < self.lo:
                        raise Refused
                    most = count
                break
            else:
                return items

    def _new(self, reader: Reader, seen: list[tuple[Callable[[Any], object], set[object]]]) -> Any:
        for _ in _TRIES:
            item = reader.build(self._key)
            for key, keys in seen:
                if key(item) in keys:
                    break
            else:
                for key, keys in seen:
                    keys.add(key(item))
                return item
        return _NOTHING


def _name_of(function: object) -> str:
    return str(getattr(function, "__qualname__", ""))


def _kind(name: str, parts: Sequence[Builder[Any]]) -> str:
    """Written out, that of a recursive strategy would double with each level."""
    return f"{name} {hash(tuple([part.kind for part in parts]))}"


def _part(strategy: Any, levels: int = 1) -> Builder[Any]:
    strategy.validate()
    inner = vars(unwrap_strategies(strategy)).get(_BUILDER, _NOTHING)
    builder = None if inner is None else compiled(strategy)
    if builder and not isinstance(builder, _Opaque) and _Nested not in map(type, builder.parts):
        return builder
    return _Nested(strategy, levels, builder)


def _tuples(parts: list[Builder[Any]]) -> Builder[Any]:
    return Record(_kind("tuple", parts), tuple, parts, lambda *values: values, tuple)


def _sizes(strategy: Any) -> tuple[int, int | None]:
    return strategy.min_size, None if strategy.max_size in (None, float("inf")) else strategy.max_size


def _flags(strategy: Any) -> int:
    lo, hi = _sizes(strategy)
    chance = _calc_p_continue(strategy.average_size - lo, float("inf") if hi is None else hi - lo)
    return Choices.draw_boolean(chance).flags + 1


def _lists(strategy: Any) -> Builder[Any] | None:
    lo, hi = _sizes(strategy)
    if strategy.element_strategy.is_empty:
        return None
    if type(strategy) is collections.UniqueListStrategy:
        return None if lo == hi else _Unique(strategy)
    item = _part(strategy.element_strategy, 2)
    if lo == hi:
        return Record(_kind(f"list({lo})", [item]), list, [item] * lo, lambda *values: [*values], list)
    builder = Collection(list, item, lo, hi)
    builder.flags = _flags(strategy)
    return builder


def _one_choice(strategy: Any) -> Builder[Any]:
    builder: Builder[Any] = strategy.do_draw(Choices)
    return builder


def _text(strategy: Any) -> Builder[Any] | None:
    has_alphabet = isinstance(unwrap_strategies(strategy.element_strategy), strings.OneCharStringStrategy)
    return _one_choice(strategy) if has_alphabet else None


def _one_of(strategy: Any) -> Builder[Any] | None:
    options = strategy.element_strategies
    # A machine's bundle is passed over while it is empty.
    if len(options) == 1 or any(type(option).__module__ == "hypothesis.stateful" for option in options):
        return None
    return _OneOf([_part(option) for option in options])


def _builds(strategy: Any) -> Builder[Any]:
    parts = [_part(part) for part in (*strategy.args, *strategy.kwargs.values())]
    return _Built(strategy.target, parts, list(strategy.kwargs))


_RULES: dict[type, Callable[[Any], Builder[Any] | None]] = {
    misc.BooleansStrategy: _one_choice,
    numbers.IntegersStrategy: _one_choice,
    numbers.FloatStrategy: _one_choice,
    strings.OneCharStringStrategy: _one_choice,
    strings.BytesStrategy: _one_choice,
    strings.TextStrategy: _text,
    misc.JustStrategy: lambda it: None if it._transformations else _Just(it.value),
    strategies.SampledFromStrategy: lambda it: None if it._transformations else _Sampled(it.elements),
    strategies.OneOfStrategy: _one_of,
    strategies.FilteredStrategy: lambda it: _Filtered(_part(it.filtered_strategy, 2), it.condition),
    # Under -b, Hypothesis hides the warnings of a set that holds both text and bytes.
    strategies.MappedStrategy: lambda it: (
        None if sys.flags.bytes_warning else _Mapped(_part(it.mapped_strategy, 2), it.pack)
    ),
    collections.TupleStrategy: lambda it: _tuples([_part(part) for part in it.element_strategies]),
    collections.ListStrategy: _lists,
    collections.UniqueListStrategy: _lists,
    core.BuildsStrategy: _builds,
    recursive.RecursiveStrategy: lambda it: _Opaque(it, _part(it.strategy)),
    recursive.LimitedStrategy: lambda it: _Opaque(it, _part(it.base_strategy)),
}


def compiled(strategy: Any) -> Builder[Any]:
    """Read it only while `Drawing.data` draws from the same reader."""
    builder: Builder[Any] | None = strategy.__dict__.get(_BUILDER)
    if builder is None:
        strategy.validate()
        if (inner := unwrap_strategies(strategy)) is not strategy:
            builder = compiled(inner)
        elif strategy.is_empty:
            builder = _Empty()
        else:
            setattr(strategy, _BUILDER, None)  # so that a part which leads back here can tell
            rule = _RULES.get(type(strategy))
            builder = (rule and rule(strategy)) or _Opaque(strategy)
        setattr(strategy, _BUILDER, builder)
    return builder
