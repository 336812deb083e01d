"""What a caller can see of a value, as data that is the same for the classes of two releases."""

import inspect
import re
from collections.abc import Mapping, Sequence, Set
from enum import Enum
from typing import Any

from fuzzloom.oracles.laws import consume

_DEPTH = 8
_PLAIN = (bool, int, float, str, bytes)


class _Fields(dict[str, object]):
    """The public attributes of an object."""


def seen(value: Any, depth: int = _DEPTH) -> object:
    kind = type(value)
    if value is None or kind in _PLAIN:
        return value
    if not depth or callable(value):
        return None
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, Mapping):
        return {str(seen(key, depth - 1)): seen(item, depth - 1) for key, item in consume(value.items())}
    if isinstance(value, Set):
        return sorted(str(seen(item, depth - 1)) for item in value)
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [seen(item, depth - 1) for item in consume(value)]
    slots = [name for base in kind.__mro__ for name in getattr(base, "__slots__", ())]
    names = [name for name in (*getattr(value, "__dict__", ()), *slots) if not name.startswith("_")]
    if names and inspect.getattr_static(kind, "__str__") is object.__str__:
        return _Fields({name: seen(getattr(value, name, None), depth - 1) for name in names})
    return re.sub(r"0x[0-9a-f]{6,}", "", str(value))


def common(new: Any, old: Any) -> tuple[Any, Any]:
    """An attribute that only one release has is no difference."""
    if isinstance(new, dict) and isinstance(old, dict):
        pairs = {key: common(item, old[key]) for key, item in new.items() if key in old}
        whole = not isinstance(new, _Fields)
        return (
            (new if whole else {}) | {key: pair[0] for key, pair in pairs.items()},
            (old if whole else {}) | {key: pair[1] for key, pair in pairs.items()},
        )
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        both = list(map(common, new, old))
        return [pair[0] for pair in both], [pair[1] for pair in both]
    return new, old
