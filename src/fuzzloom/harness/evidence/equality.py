"""Where two values first differ. It is `==`, except that NaN equals itself."""

import sys
from collections import OrderedDict, deque
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, fields, is_dataclass
from numbers import Number
from typing import Any, NamedTuple

from fuzzloom.harness.evidence.literals import shown

_SEQUENCES = (list, tuple, deque)
_LONGEST_RECORD = 4  # a longer tuple is taken for a list, whose positions mean nothing


class _Pair(NamedTuple):
    actual: Any
    expected: Any
    outer: "_Pair | None" = None
    key: object = None
    is_attribute: bool = False


@dataclass(frozen=True, repr=False)
class Difference:
    kind: str  # it holds no fuzzed value
    _pair: _Pair

    @property
    def path(self) -> str:
        """Such as `[0].name`; empty if the two differ as wholes."""
        steps, pair = [], self._pair
        while pair.outer:
            steps.append(f".{pair.key}" if pair.is_attribute else f"[{shown(pair.key)}]")
            pair = pair.outer
        return "".join(reversed(steps))

    @property
    def cause(self) -> str:
        """The kind, and the innermost field. Indexes and fuzzed keys would split one bug many ways."""
        pair = self._pair
        while outer := pair.outer:
            if pair.is_attribute:
                return f"{self.kind} at {type(outer.expected).__name__}.{pair.key}"
            is_record = type(outer.expected) is tuple and len(outer.expected) <= _LONGEST_RECORD
            if is_record or _is_written_in_code(pair.key):
                return f"{self.kind} at [{pair.key!r}]"
            pair = outer
        return self.kind

    def __repr__(self) -> str:
        where = f"at {self.path}" if self._pair.outer else "at the top"
        actual, expected = shown(self._pair.actual), shown(self._pair.expected)
        return f"{where}: {self.kind}\nactual:   {actual}\nexpected: {expected}"


def _is_written_in_code(key: object) -> bool:
    """Python interns the names in source code, and not the text that a program makes."""
    if type(key) is not str or len(key) < 2 or not key.isidentifier():
        return False
    return sys.intern(key.encode().decode()) is key


def first_difference(actual: object, expected: object) -> Difference | None:
    """Nesting of any depth and cycles are fine."""
    if _plainly_equal(actual, expected):
        return None
    waiting = [_Pair(actual, expected)]
    seen: dict[tuple[int, int], _Pair] = {}  # the pair is kept, so that its ids stay its own
    while waiting:
        pair = waiting.pop()
        if seen.setdefault((id(pair.actual), id(pair.expected)), pair) is pair:
            found = _inside(pair)
            if isinstance(found, str):
                return Difference(found, pair)
            waiting += reversed(found)
    return None


def _plainly_equal(actual: object, expected: object) -> bool:
    try:
        verdict = actual is expected or actual == expected
        # Arrays of different shapes can be equal item by item.
        return verdict is True or (not getattr(verdict, "shape", ()) and bool(verdict))
    except Exception:
        return False


def _inside(pair: _Pair) -> str | list[_Pair]:
    """How an unequal pair differs, or else the pairs inside it that may explain why."""
    actual, expected = pair.actual, pair.expected
    name = type(expected).__name__
    parts: list[_Pair] = []
    if isinstance(actual, Number) and isinstance(expected, Number):
        if _same_but_for_nan(actual, expected):
            return []
    elif isinstance(actual, Mapping | Set) and isinstance(
        expected, Mapping if isinstance(actual, Mapping) else Set
    ):
        return _inside_keyed(pair)
    elif any(isinstance(actual, kind) and isinstance(expected, kind) for kind in _SEQUENCES):
        names = getattr(expected, "_fields", None)
        parts = [
            _Pair(one, other, pair, names[index] if names else index, bool(names))
            for index, (one, other) in enumerate(zip(actual, expected, strict=False))
        ]
        if len(actual) != len(expected):
            return f"a {'longer' if len(actual) > len(expected) else 'shorter'} {name}"
    elif type(actual) is type(expected):
        if hasattr(expected, "tolist") and hasattr(expected, "shape"):
            same_shape = actual.shape == expected.shape
            return _inside_array(pair) if same_shape else f"another shape of {name}"
        theirs, ours = _attributes(actual), _attributes(expected)
        parts = [_Pair(theirs[key], value, pair, key, True) for key, value in ours.items() if key in theirs]
    return _unequal(parts) or _as_wholes(actual, expected)


def _unequal(parts: list[_Pair]) -> list[_Pair]:
    return [part for part in parts if not _plainly_equal(part.actual, part.expected)]


def _inside_array(pair: _Pair) -> list[_Pair]:
    return _unequal([pair._replace(actual=pair.actual.tolist(), expected=pair.expected.tolist())])


def _inside_keyed(pair: _Pair) -> str | list[_Pair]:
    actual, expected = pair.actual, pair.expected
    name, member = type(expected).__name__, "key" if isinstance(expected, Mapping) else "member"
    if len(actual) != len(expected):
        return f"a {name} with {'more' if len(actual) > len(expected) else 'fewer'} {member}s"
    twins = _twins(actual, expected)
    if twins is None:
        return f"a {name} with other {member}s"
    is_ordered = isinstance(actual, OrderedDict) and isinstance(expected, OrderedDict)
    if is_ordered and first_difference(list(actual), list(expected)):
        return "another order of keys"
    parts = [_Pair(actual[own], expected[key], pair, key) for own, key in twins if member == "key"]
    has_nan_key = any(own is not key for own, key in twins)
    return _unequal(parts) or ([] if has_nan_key else _as_wholes(actual, expected))


def _twins(actual: Collection[object], expected: Collection[object]) -> list[tuple[object, object]] | None:
    """Each expected key with the actual one that equals it. A key that holds NaN cannot be looked up."""
    spare, twins = [key for key in actual if key not in expected], []
    for key in expected:
        if key in actual:
            twins.append((key, key))
            continue
        index = next((n for n, own in enumerate(spare) if not first_difference(own, key)), None)
        if index is None:
            return None
        twins.append((spare.pop(index), key))
    return twins


def _attributes(value: Any) -> Mapping[str, object]:
    """Those that its `==` may rest on."""
    if type(value).__eq__ is object.__eq__ or isinstance(value, str | bytes | type):  # type: ignore[comparison-overlap]
        return {}
    if is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in fields(value) if field.compare}
    slots = getattr(value, "__slots__", ())
    names = [name for name in ([slots] if isinstance(slots, str) else slots) if not name.startswith("__")]
    return {name: getattr(value, name, None) for name in names} | getattr(value, "__dict__", {})


def _same_but_for_nan(actual: Any, expected: Any) -> bool:
    def is_nan(part: Any) -> bool:
        # A signalling NaN raises when it is compared.
        return bool(part.is_nan() if hasattr(part, "is_nan") else part != part)

    parts = [(getattr(actual, side, actual), getattr(expected, side, expected)) for side in ("real", "imag")]
    return any(is_nan(one) for one, _ in parts) and all(
        is_nan(one) and is_nan(other) if is_nan(one) or is_nan(other) else one == other
        for one, other in parts
    )


def _as_wholes(actual: object, expected: object) -> str | list[_Pair]:
    try:
        bool(actual == expected)
    except Exception as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise  # a fault of the target's own `__eq__`
    theirs, ours = type(actual).__name__, type(expected).__name__
    return f"another {ours}" if theirs == ours else f"{theirs} in place of {ours}"
