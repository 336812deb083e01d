"""Builders that are made of others: choices, unions, records, collections and recursion."""

import opcode
from collections.abc import Callable, Iterable, Sequence
from math import inf
from random import Random
from typing import Any, ClassVar

from fuzzloom.errors import FuzzloomError
from fuzzloom.values.plain import exactly, index_of
from fuzzloom.values.reader import USUAL_FLAGS, Builder, Reader, Refused

MAX_NESTING = 32

_ATTEMPTS = 4
# In a recursive type, random bytes must give less than one item on average, or one value would eat them all.
_RECURSIVE_FLAGS = 112
_SIMPLEST_FIRST = (type(None), bool, int, float, str, bytes)
_CONTAINERS = (list, tuple, set, frozenset)


class Choice(Builder[Any]):
    def __init__(self, kind: str, options: Sequence[object]) -> None:
        self.kind, self._options = kind, tuple(options)
        self.makes = type(options[0]) if len({type(option) for option in options}) == 1 else None
        self._width = ((len(options) - 1).bit_length() + 7) // 8

    def read(self, reader: Reader) -> Any:
        index = reader.next_byte() if self._width == 1 else int.from_bytes(reader.next_bytes(self._width))
        return self._options[index % len(self._options)]

    def write(self, value: Any) -> bytes:
        return index_of(value, self._options).to_bytes(self._width)


class Union(Builder[Any]):
    """A byte that chooses a part, and its value. With `weights`, the parts keep the order given."""

    def __init__(self, kind: str, parts: Sequence[Builder[Any]], weights: Sequence[int] = ()) -> None:
        self.kind, self.parts, self.weighted = kind, parts, bool(weights)
        self.favour(
            [part for part, weight in zip(parts, weights, strict=False) for _ in range(weight)] or parts
        )

    def favour(self, common: Sequence[Builder[Any]]) -> None:
        if len(self.parts) > 256:
            raise FuzzloomError(f"a union of {len(self.parts)} types cannot be drawn: the limit is 256")
        self._table = [*self.parts, *(common[index % len(common)] for index in range(256))][:256]

    def read(self, reader: Reader) -> Any:
        return reader.build(self._table[reader.next_byte()])

    def write(self, value: Any) -> bytes:
        # A float can be written from an int, but a part that makes ints gives it back as it was.
        for index, part in sorted(enumerate(self.parts), key=lambda pair: pair[1].makes is not type(value)):
            if (written := part.encode(value)) is not None:
                return bytes([index]) + written
        raise ValueError

    def sample(self, rng: Random, fuel: int) -> bytes:
        byte = rng.randrange(256) if fuel > 0 else 0
        part = self._table[byte]
        return bytes([self.parts.index(part)]) + part.sample(rng, fuel)


class Record(Builder[Any]):
    """The parts, one after another. `make` joins their values, and `split` takes a value apart again."""

    def __init__(
        self,
        kind: str,
        makes: type | None,
        parts: Sequence[Builder[Any]],
        make: Callable[..., object],
        split: Callable[[Any], Iterable[object]],
    ) -> None:
        self.kind, self.makes, self.parts, self._make, self._split = kind, makes, parts, make, split

    def read(self, reader: Reader) -> Any:
        return self._make(*reader.build_each(self.parts))

    def write(self, value: Any) -> bytes:
        values = self._split(value if self.makes is None else exactly(value, self.makes))
        return b"".join([part.write(item) for part, item in zip(self.parts, values, strict=True)])

    def sample(self, rng: Random, fuel: int) -> bytes:
        return b"".join([part.sample(rng, fuel) for part in self.parts])


def is_refusal(error: Exception) -> bool:
    """Whether a constructor meant `error`. A failed assertion, subscript, division or unpacking is a bug."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if trace is None or isinstance(error, AssertionError | FuzzloomError | RecursionError | MemoryError):
        return False
    operation = opcode.opname[trace.tb_frame.f_code.co_code[trace.tb_lasti]]
    if operation == "RAISE_VARARGS" or type(error).__module__ not in ("builtins", "decimal", "struct"):
        return True
    return isinstance(error, ValueError) and not operation.startswith("UNPACK")


class Constructed(Record):
    """A record that the user's code makes. If that refuses the parts, the next bytes give new ones."""

    def read(self, reader: Reader) -> Any:
        for _ in range(_ATTEMPTS):
            exhausted = reader._position >= len(reader._bytes)
            values = reader.build_each(self.parts)
            try:
                return self._make(*values)
            except Exception as error:
                if not is_refusal(error):
                    raise
            if exhausted:
                break
        raise Refused


class Filtered(Builder[Any]):
    def __init__(self, inner: Builder[Any], accepts: Callable[[Any], object]) -> None:
        self.kind, self.makes, self.parts = inner.kind, inner.makes, (inner,)
        self._inner, self._accepts = inner, accepts

    def read(self, reader: Reader) -> Any:
        for _ in range(2 * _ATTEMPTS):
            exhausted = reader._position >= len(reader._bytes)
            if self._accepts(value := reader.build(self._inner)):
                return value
            if exhausted:
                break
        raise Refused

    def write(self, value: Any) -> bytes:
        return self._inner.write(value)

    def sample(self, rng: Random, fuel: int) -> bytes:
        return self._inner.sample(rng, fuel)


class Collection(Builder[Any]):
    """Items, each after a flag. A set or a dict drops an item that it has already."""

    def __init__(self, makes: type, item: Builder[Any], lo: int = 0, hi: int | None = None) -> None:
        self.kind = f"{makes.__name__}[{item.kind}]" + (f"({lo}, {hi})" if (lo, hi) != (0, None) else "")
        self.makes, self.parts = makes, (item,)
        self.item, self.lo, self._hi, self.flags = item, lo, hi, USUAL_FLAGS
        self._make: Callable[[list[Any]], Any] = makes

    def read(self, reader: Reader) -> Any:
        item, build = self.item, reader.build
        items = [build(item) for _ in reader.items(item, self.lo, self._hi, self.flags)]
        if self.makes is list:
            return items
        value = self._make(items)
        return value if len(value) >= self.lo else self._filled(items, reader)

    def _filled(self, items: list[Any], reader: Reader) -> Any:
        """Equal items left too few, so add simple ones that differ."""
        for number in range(256 + 64 * self.lo):
            filler = bytes([number]) * 4 if number < 64 else Random(number).randbytes(32)
            items.append(self.item.read(reader.reading(filler)))
            if len(value := self._make(items)) >= self.lo:
                return value
        raise Refused

    def write(self, value: Any) -> bytes:
        items = exactly(value, dict).items() if self.makes is dict else exactly(value, *_CONTAINERS)
        if len(items) < self.lo or (self._hi is not None and len(items) > self._hi):
            raise ValueError
        written = [b"\1" + self.item.write(item) for item in items]
        return b"".join(sorted(written) if isinstance(items, set | frozenset) else written) + b"\0"

    def sample(self, rng: Random, fuel: int) -> bytes:
        count = self.lo + (rng.choice((0, 1, 1, 2, 3, 5)) if fuel > 0 else 0)
        count = count if self._hi is None else min(count, self._hi)
        items = [b"\1" + self.item.sample(rng, fuel - 1) for _ in range(count)]
        if items and rng.random() < 0.25:  # chance alone would seldom make items equal
            items = rng.choices(items[: rng.randint(1, 2)], k=count)
        return b"".join(items) + b"\0"


class Recursion(Builder[Any]):
    """A type that can hold itself. Past `MAX_NESTING` it gives the simplest value, and reads nothing."""

    _writing: ClassVar[int] = 0

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def read(self, reader: Reader) -> Any:
        nesting = getattr(reader, "_nesting", 0)
        if nesting >= MAX_NESTING:
            return self.parts[0].read(reader.reading(b""))
        reader._nesting = nesting + 1
        try:
            return self.parts[0].read(reader)
        finally:
            reader._nesting = nesting

    def write(self, value: Any) -> bytes:
        if Recursion._writing >= MAX_NESTING:
            raise ValueError
        Recursion._writing += 1
        try:
            return self.parts[0].write(value)
        finally:
            Recursion._writing -= 1

    def sample(self, rng: Random, fuel: int) -> bytes:
        return self.parts[0].sample(rng, fuel - 1)


def reachable(builder: Builder[Any]) -> list[Builder[Any]]:
    found = dict.fromkeys(builder.parts)
    queue = list(found)
    for part in queue:
        new = [inner for inner in dict.fromkeys(part.parts) if inner not in found]
        found.update(dict.fromkeys(new))
        queue += new
    return queue


def _heights(builders: Sequence[Builder[Any]]) -> dict[Builder[Any], float]:
    """How deep each one's shallowest value is."""
    heights = dict.fromkeys(builders, inf)
    changed = True
    while changed:
        changed = False
        for builder in reversed(builders):
            below = [heights[part] for part in builder.parts]
            if isinstance(builder, Union):
                height = 1 + min(below)
            elif isinstance(builder, Collection) and not builder.lo:
                height = 1
            else:
                height = max(below, default=-1) + (not isinstance(builder, Filtered))
            changed |= height < heights[builder]
            heights[builder] = height
    return heights


def settle(root: Builder[Any]) -> None:
    """Once a type is whole: put each union's simplest part first, and keep recursion from running wild.

    The order in which a union is written cannot count, since Python takes `a | b` and `b | a` for one type.
    """
    builders = [root, *reachable(root)]
    heights = _heights(builders)
    recursive = any(isinstance(builder, Recursion) for builder in builders)

    def simplicity(part: Builder[Any]) -> tuple[float, int, str]:
        rank = _SIMPLEST_FIRST.index(part.makes) if part.makes in _SIMPLEST_FIRST else len(_SIMPLEST_FIRST)
        return heights[part], rank, str(part.kind)

    for builder in builders:
        if isinstance(builder, Recursion) and heights[builder] == inf:
            raise FuzzloomError(
                f"every {builder.kind} holds another, so none can be drawn: "
                f"write `{builder.kind} | None` or `list[{builder.kind}]` where it holds itself"
            )
        if isinstance(builder, Union) and not builder.weighted:
            builder.parts = parts = sorted(builder.parts, key=simplicity)
            ending = [part for part in parts if recursive and builder not in reachable(part)]
            builder.favour(parts + ending * (len(parts) // len(ending)) if ending else parts)
        elif isinstance(builder, Collection) and recursive and builder in reachable(builder):
            builder.flags = _RECURSIVE_FLAGS
    for builder in reversed(builders):
        if isinstance(builder, Recursion):
            meant = builder.parts[0]
            builder.kind, builder.makes, builder.call = meant.kind, meant.makes, meant.call
