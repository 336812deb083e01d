"""Hashes of what a pattern drew, so that a replay can tell whether an input still means the same values.

Stored findings hold these hashes, so their recipe must not change.
"""

import hashlib
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, TypeAlias

Draw: TypeAlias = tuple[int, int]  # hashes of the line that drew, and of the value


def fingerprint(line: str, value: object) -> Draw:
    return _hashed("".join(line.split())), _hashed(_described(value))


def _hashed(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="backslashreplace")).digest()[:6])


def _described(value: object, depth: int = 3) -> str:
    """Without calling the target's code, and the same in every process."""
    if type(value) is int:
        return hex(value)
    if value is None or type(value) in (bool, float, str, bytes):
        return repr(value)
    if isinstance(value, tuple | list) and depth:
        return f"({', '.join(_described(item, depth - 1) for item in value)})"
    if isinstance(value, Enum):
        return value.name
    if type(value).__module__ in ("decimal", "datetime", "fractions"):
        return str(value)
    named = isinstance(value, type) or type(value).__name__.endswith(("function", "method"))
    return str(getattr(value if named else type(value), "__qualname__", ""))


def summary_of(draws: Sequence[Draw]) -> dict[str, Any]:
    """The `draws` of meta.json."""
    lines = dict.fromkeys(f"{line:012x}"[:6] for line, _ in draws)
    return {
        "count": len(draws),
        "values": f"{_hashed(str([v for _, v in draws])):012x}",
        "lines": " ".join(lines),
    }


def same_values(stored: Mapping[str, Any], draws: Sequence[Draw]) -> bool:
    """Whether a run that passes began with the draws of the run that failed."""
    count, lines = stored["count"], stored["lines"].split()
    start = summary_of(draws[:count])
    if start["values"] != stored["values"]:
        return False
    # Equal bytes can mean other things, if a draw was put in front or two changed places.
    moved = set(summary_of(draws)["lines"].split()) & set(lines)
    edited = [old for old, new in zip(lines, start["lines"].split(), strict=False) if old != new]
    return not edited or (len(draws) == count and not moved.intersection(edited))
