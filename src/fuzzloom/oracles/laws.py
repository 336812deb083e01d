"""Laws that many libraries obey. `fuzzloom init` writes those that a library's examples bear out."""

import copy
import gc
import re
import sys
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from inspect import ismodule
from itertools import islice
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from fuzzloom.harness.case import Case, Refused
from fuzzloom.oracles.refusals import BadValue, Refusal

T = TypeVar("T")

MOST_ITEMS = 200  # of an iterator, which may be endless
_MOST_PARTS = 100_000
_ERROR_NODE = re.compile("Error|Junk|Invalid")
_SPECIAL: dict[str, Callable[[Any], object]] = {
    "__str__": str,
    "__repr__": repr,
    "__len__": len,
    "__hash__": hash,
    "__eq__": lambda value: value == object(),
}
_PROMOTED: dict[object, Any] = {float: int | float, complex: int | float | complex, bytes: bytes | bytearray}


def consume(items: Iterable[T] | None) -> list[T]:
    """An iterator does its work only when it is read."""
    return [] if items is None else list(islice(items, MOST_ITEMS))


async def consume_async(items: AsyncIterator[object]) -> list[object]:
    found: list[object] = []
    while len(found) < MOST_ITEMS and (item := await anext(items, items)) is not items:
        found.append(item)
    return found


def only(kind: type[T], value: object) -> T:
    """`value`, if it is a `kind`. Any other ends the case."""
    if not isinstance(value, kind):
        raise Refused
    return value


def configured(value: T, settings: Mapping[str, object]) -> T:
    """`value`, with these attributes assigned."""
    for name, setting in settings.items():
        setattr(value, name, setting)
    return value


def read(value: Any, name: str) -> object:
    """A property, or the result of a special method such as `__str__`."""
    if name == "__iter__":
        return consume(value)
    return _SPECIAL[name](value) if name in _SPECIAL else getattr(value, name)


def readable(value: object, *names: str) -> None:
    """Each of these can be read, or is refused. Nothing is hashed that holds a list, so that is a refusal."""
    for name in names:
        try:
            read(value, name)
        except Exception as error:
            if not (isinstance(error, (Refusal, BadValue)) or "unhashable" in str(error)):
                raise


def fits(value: object, kind: Any) -> bool:
    """Whether `value` is of the type `kind`, as a type checker sees it. It opens built-in containers."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is None:
        return value is None if kind is None else isinstance(value, _PROMOTED.get(kind, kind))
    if origin is UnionType or origin is Union:
        return any(fits(value, part) for part in parts)
    if not isinstance(value, origin):
        return False
    if type(value) is dict:
        return all(fits(key, parts[0]) and fits(item, parts[-1]) for key, item in value.items())
    if type(value) is tuple and origin is tuple and parts[-1] is not ...:
        return len(value) == len(parts) and all(map(fits, value, parts))
    return not isinstance(value, list | tuple | set) or all(fits(item, parts[0]) for item in consume(value))


def returns(case: Case, result: object, kind: object) -> None:
    """The result of a call is what its annotation says."""
    if fits(result, kind):
        case.checks += 1
    else:
        cause = f"{type(result).__name__} in {sys._getframe(1).f_code.co_qualname}"
        case.check(False, "the result fits its annotation", cause, result=result, annotation=kind)


def round_trip(case: Case, value: Any, write: Callable[[Any], Any], read: Callable[[Any], Any]) -> None:
    """What `write` makes of a value, `read` turns into an equal one. `write` may refuse it."""
    written, again = _there_and_back(case, value, write, read)
    with case.allow(Refusal):  # `==` may parse what the value holds
        case.equal(again, value, f"{_name(read)} undoes {_name(write)}", written=written)


def stable_trip(case: Case, value: Any, write: Callable[[Any], Any], read: Callable[[Any], Any]) -> None:
    """For a pair that normalises, or values with no `==`: a second pass writes what the first did."""
    written, again = _there_and_back(case, value, write, read)
    claim = f"{_name(write)} writes the same after {_name(read)}"
    rewritten = _accepted(case, write, again, claim)
    if rewritten != written and _holds_an_error(value):
        raise Refused
    case.equal(rewritten, written, claim)


def _holds_an_error(value: object) -> bool:
    """A parser that never raises refuses with a node in its tree, which need not be written faithfully."""
    parts = [value]
    for part in islice(parts, _MOST_PARTS):  # it grows
        if _ERROR_NODE.search(type(part).__name__):
            return True
        parts += [] if callable(part) or ismodule(part) else gc.get_referents(part)
    return False


def _there_and_back(
    case: Case, value: Any, write: Callable[[Any], Any], read: Callable[[Any], Any]
) -> tuple[object, object]:
    with case.allow(Refusal, BadValue):
        written = write(value)
    return written, _accepted(case, read, written, f"{_name(read)} accepts what {_name(write)} wrote")


def _accepted(case: Case, function: Callable[[Any], object], given: object, claim: str) -> object:
    try:
        return function(given)
    except Exception as error:
        if not isinstance(error, (Refusal, BadValue)):
            raise
        case.check(False, claim, type(error).__name__, given=given, error=error)
        raise Refused from None


def _name(function: object) -> str:
    return str(getattr(function, "__qualname__", type(function).__name__))


def copies_are_equal(case: Case, value: object) -> None:
    for duplicate in copy.copy, copy.deepcopy:
        with case.allow(Refusal):
            claim = f"{duplicate.__name__} of a {type(value).__name__} equals it"
            if not case.equal(duplicate(value), value, claim):
                break


def hashes_agree(case: Case, one: object, other: object) -> None:
    with case.allow(Refusal, TypeError):  # it may hold something that has no hash
        ok = hash(one) == hash(other) or one != other
    case.check(ok, "equal values have one hash", type(one).__name__, one=one, other=other)


def order_agrees(case: Case, one: Any, other: Any) -> None:
    """It holds for a partial order too."""
    with case.allow(Refusal, TypeError):  # what they hold may have no order
        less, greater, equal, mirrored = one < other, other < one, one == other, other > one
    evidence, name = {"one": one, "other": other}, type(one).__name__
    case.check(
        bool(less) + bool(greater) + bool(equal) <= 1, "<, > and == exclude each other", name, **evidence
    )
    case.check(bool(less) == bool(mirrored), "a < b is b > a", name, **evidence)
