"""Builders that call the user's code: constructors and registered functions."""

import inspect
import sys
import typing
from collections import abc, namedtuple
from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass
from decimal import Decimal
from enum import Enum, Flag
from fractions import Fraction
from functools import reduce
from operator import or_
from pathlib import Path, PurePath
from random import Random
from types import FunctionType, MemberDescriptorType
from typing import Any
from uuid import UUID

from fuzzloom.values.plain import exactly, index_of
from fuzzloom.values.reader import Builder, Reader, Refused
from fuzzloom.values.typed.bounds import UnbuildableError
from fuzzloom.values.typed.composites import Choice, Constructed, Record, Recursion, Union, is_refusal
from fuzzloom.values.typed.scalars import BOOLEAN

_ABSENT = object()
_CANNOT_BE_CALLED = 1 << 7  # Py_TPFLAGS_DISALLOW_INSTANTIATION
# Libraries often import these for type checkers alone.
_USUAL_NAMES = {
    **{
        name: getattr(module, name)
        for module in (typing, abc)
        for name in module.__all__
        if name in vars(module)
    },
    **{kind.__name__: kind for kind in (Decimal, Fraction, Path, PurePath, UUID)},
}
_FIELD_READERS = (MemberDescriptorType, type(vars(namedtuple("Pair", "first"))["first"]))


def parameters_of(source: Callable[..., object]) -> list[inspect.Parameter]:
    """The named parameters. Raises ValueError if they are not known."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        signature = inspect.signature(source, annotation_format=Format.FORWARDREF)
    else:
        signature = inspect.signature(source)
    named = [p for p in signature.parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    if not named and (signature.parameters or getattr(source, "__flags__", 0) & _CANNOT_BE_CALLED):
        raise ValueError
    return named


def names_seen_by(source: Any) -> dict[str, object]:
    """What an annotation that is written as text can name."""
    names: dict[str, object] = dict(_USUAL_NAMES)
    for owner in reversed(getattr(source, "__mro__", (source,))):
        names |= getattr(sys.modules.get(getattr(owner, "__module__", "")), "__dict__", {})
        names |= getattr(vars(owner).get("__init__") if isinstance(owner, type) else owner, "__globals__", {})
        if isinstance(owner, type):
            names |= {name: value for name, value in vars(owner).items() if isinstance(value, type)}
            names[owner.__name__] = owner
        names |= {parameter.__name__: parameter for parameter in getattr(owner, "__type_params__", ())}
    return names


def annotator_of(makes: type, member: str) -> type:
    """The class, among `makes` and its bases, that wrote the annotation of a field or a parameter."""
    if is_dataclass(makes):
        field = makes.__dataclass_fields__.get(member)
        owners = [
            base for base in makes.__mro__ if vars(base).get("__dataclass_fields__", {}).get(member) is field
        ]
        return owners[-1] if field else makes
    return next(
        (base for base in makes.__mro__ if isinstance(vars(base).get("__init__"), FunctionType)), makes
    )


def _field(value: object, name: str) -> object:
    """What a constructor kept of an argument, read without running a property."""
    for spelling in (name, f"_{name}"):
        found = inspect.getattr_static(value, spelling, _ABSENT)
        if type(found) in _FIELD_READERS:
            try:
                return found.__get__(value)
            except AttributeError:
                continue
        if found is not _ABSENT and type(found) is not property:
            return found
    raise ValueError


def caller(source: Callable[..., object], drawn: Sequence[inspect.Parameter]) -> Callable[..., object]:
    """`source`, to be called with the values of the `drawn` parameters in order."""
    names = [parameter.name for parameter in drawn]
    leading = [p.name for p in parameters_of(source) if p.kind is not p.KEYWORD_ONLY]
    if names == leading[: len(names)]:
        return source
    count = sum(parameter.kind is parameter.POSITIONAL_ONLY for parameter in drawn)
    return lambda *values: source(*values[:count], **dict(zip(names[count:], values[count:], strict=True)))


def instances(
    name: str, makes: type, parts: Sequence[tuple[inspect.Parameter, Builder[Any]]]
) -> Builder[Any]:
    drawn, builders = [parameter for parameter, _ in parts], [builder for _, builder in parts]

    def split(value: object) -> list[object]:
        return [_field(value, parameter.name) for parameter in drawn]

    builder = Constructed(name, makes, builders, caller(makes, drawn), split)
    builder.call = makes, tuple(parameter.name for parameter in drawn)
    return builder


class _Function(Builder[Any]):
    def __init__(self, name: str, call: Callable[..., object], parts: Sequence[Builder[Any]]) -> None:
        self.kind, self._call, self.parts = name, call, parts

    def read(self, reader: Reader) -> Any:
        values = reader.build_each(self.parts)
        try:
            return self._call(reader, *values)
        except Exception as error:
            if is_refusal(error):
                raise Refused from None
            raise

    def sample(self, rng: Random, fuel: int) -> bytes:
        return b"".join([part.sample(rng, fuel) for part in self.parts]) + rng.randbytes(rng.randint(1, 8))


def drawing_function(name: str, call: Callable[..., object], parts: Sequence[Builder[Any]]) -> Builder[Any]:
    """A function that draws for itself, and may well draw its own type."""
    bounded = Recursion(name)
    bounded.parts = (_Function(name, call, parts),)
    return bounded


def unsplittable(value: object) -> Sequence[object]:
    raise ValueError


class _Members(Choice):
    def write(self, value: Any) -> bytes:
        """Also from a member's value, which is what a comparison may show of it."""
        members: Any = self._options
        if type(value) is not self.makes:
            value = members[index_of(value, [member._value_ for member in members])]
        return super().write(value)


def members(makes: type[Enum]) -> Builder[Any]:
    name, options = makes.__qualname__, list(makes)
    if not options:
        raise UnbuildableError(f"{name} has no members: name an enum that has some")
    if not issubclass(makes, Flag):
        return _Members(name, options)
    flags = list(makes)

    def make(*chosen: bool) -> Flag:
        return reduce(or_, [flag for flag, wanted in zip(flags, chosen, strict=True) if wanted], makes(0))

    def split(value: Flag) -> list[bool]:
        if value._value_ & ~sum(flag._value_ for flag in flags):
            raise ValueError
        return [bool(value._value_ & flag._value_) for flag in flags]

    return Record(name, makes, [BOOLEAN] * len(flags), make, split)


def typed_dicts(name: str, required: Mapping[str, bool], parts: Sequence[Builder[Any]]) -> Builder[Any]:
    absent = Choice("absent", (_ABSENT,))

    def make(*values: object) -> dict[str, object]:
        return {key: value for key, value in zip(required, values, strict=True) if value is not _ABSENT}

    def split(value: dict[str, object]) -> list[object]:
        if not all(exactly(key, str) in required for key in value):
            raise ValueError
        return [value.get(key, _ABSENT) for key in required]

    # Of many options, a few at a time are the likelier to make sense together.
    weights = (1, 1) if sum(not needed for needed in required.values()) <= 4 else (3, 1)
    entries = [
        part if needed else Union(f"{part.kind} or absent", (absent, part), weights)
        for part, needed in zip(parts, required.values(), strict=True)
    ]
    return Record(name, dict, entries, make, split)
