"""What a pattern drew, so that a replay can tell whether an input still means the same values."""

import hashlib
import sys
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import wraps
from typing import Any, TypeAlias

from fuzzloom.harness.case import Case, Listener
from fuzzloom.harness.failure import PatternName
from fuzzloom.harness.target.packages import KIT_FOLDER
from fuzzloom.harness.target.source import source_lines
from fuzzloom.isolation.sharing import integers

Draw: TypeAlias = tuple[int, int]  # hashes of the line that drew, and of the value

_MAX_DRAWS = 1 << 14
_DRAWING = ("integer", "integer_near", "boolean", "choice", "shuffled", "take", "string", "rest", "text")


class DrawLog:
    """The draws of the running case, in memory that the parent can read after a hang or a crash."""

    def __init__(self) -> None:
        self._cells = integers(2 + 2 * _MAX_DRAWS)  # their count, the pattern's number, and the pairs

    def begin(self, pattern: int) -> None:
        self._cells[0], self._cells[1] = 0, pattern

    @property
    def pattern(self) -> int:
        return self._cells[1]

    def add(self, line: str, value: str) -> None:
        if (count := self._cells[0]) < _MAX_DRAWS:
            self._cells[2 + 2 * count], self._cells[3 + 2 * count] = _hashed(line), _hashed(value)
            self._cells[0] = count + 1

    @property
    def draws(self) -> list[Draw]:
        cells = self._cells[2 : 2 + 2 * self._cells[0]].tolist()
        return list(zip(cells[::2], cells[1::2], strict=True))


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


class RecordingCase(Case):
    __slots__ = ("_busy", "_log", "_rests")

    def __init__(self, data: bytes, pattern: PatternName, listener: Listener, log: DrawLog) -> None:
        super().__init__(data, pattern, listener)
        self._log, self._busy = log, False
        self._rests: set[object] = set()

    def _record(self, value: object, consumed: bool) -> None:
        if not consumed:  # asking again for the rest, say as evidence, draws nothing new
            if value in self._rests:
                return
            self._rests.add(value)
        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_filename.startswith(KIT_FOLDER):
            frame = frame.f_back
        line = source_lines(frame.f_code.co_filename)[frame.f_lineno - 1 : frame.f_lineno]
        self._log.add("".join("".join(line).split()), _described(value))

    @property
    def data(self) -> bytes:
        self._record(self._bytes, consumed=False)
        return super().data


def _recorded(draw: Callable[..., object]) -> Callable[..., object]:
    @wraps(draw)
    def recording(case: RecordingCase, *arguments: Any, **named: Any) -> object:
        nested, case._busy = case._busy, True
        try:
            value = draw(case, *arguments, **named)
        finally:
            case._busy = nested
        if not nested:
            case._record(value, consumed=draw.__name__ not in ("rest", "text"))
        return value

    return recording


for _name in _DRAWING:
    setattr(RecordingCase, _name, _recorded(getattr(Case, _name)))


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
