"""Text that matches a regular expression, steered by draws."""

import re
import string
import warnings
from collections.abc import Callable
from functools import lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, AnyStr, TypeAlias

from fuzzloom.values.reader import Reader

MAX_ROUNDS = 1 << 16

# Random bytes give a repetition two rounds on average, since repetitions nest.
_FLAGS = 172
# What a byte means here is part of the stored format. The simplest member of a class comes first.
_ASCII = string.ascii_lowercase + string.digits + string.ascii_uppercase + string.punctuation + " \t\n\r"
_CONTROLS = "".join(map(chr, (*range(0x20), 0x7F)))
_WIDE = (
    "\xe9\xdf\u0130\u017f\u212a\u0301\u03a9\u0416\u4e2d\u0660\u0967\uff19\xb2\x85\xa0\u2003\u2028\u200d\u202e"
    "\ufeff\uffff\U0001d7d8\U0001f600\U0010ffff"
)
_FIRST_WIDE, _ANY_CODE = 224, 255
_SURROGATES = range(0xD800, 0xE000)


class _Output:
    __slots__ = ("groups", "looks", "pieces", "reader", "rounds")

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.pieces: list[str] = []
        self.groups: dict[int, str] = {}
        self.looks: list[tuple[int, str]] = []  # what a look-around wants to see, and where
        self.rounds = 0


Step: TypeAlias = Callable[[_Output], None]


class Generator:
    """The matches of one pattern. Those of a pattern that is not `exact` may fail to match."""

    def __init__(self, pattern: re.Pattern[Any]) -> None:
        self.pattern = pattern
        self.exact = True
        self._binary = isinstance(pattern.pattern, bytes)
        with warnings.catch_warnings(action="ignore"):
            parsed = _parser.parse(pattern.pattern, pattern.flags & ~re.DEBUG)
        self.shortest: int = parsed.getwidth()[0]
        self._step = self._sequence(parsed, parsed.state.flags)

    def generate(self, reader: Reader) -> Any:
        output = _Output(reader)
        self._step(output)
        text = "".join(output.pieces)
        if output.looks and not self.pattern.search(self._native(text)):
            shift = 0
            for start, wanted in output.looks:
                missing = max(0, -start - shift)  # a look-behind may reach back past the start
                shift += missing
                text = " " * missing + text
                text = text[: start + shift] + wanted + text[start + shift + len(wanted) :]
        return self._native(text)

    def _native(self, text: str) -> str | bytes:
        return text.encode("latin-1") if self._binary else text

    def _sequence(self, items: Any, flags: int) -> Step:
        steps = [self._item(code, argument, flags) for code, argument in items]
        if len(steps) == 1:
            return steps[0]

        def sequence(output: _Output) -> None:
            for step in steps:
                step(output)

        return sequence

    def _item(self, code: Any, argument: Any, flags: int) -> Step:
        if code.name in ("ATOMIC_GROUP", "POSSESSIVE_REPEAT", "ASSERT", "ASSERT_NOT", "AT", "FAILURE"):
            self.exact = False
        match code.name:
            case "LITERAL":
                literal = chr(argument)
                return lambda output: output.pieces.append(literal)
            case "NOT_LITERAL" | "ANY" | "IN":
                frozen = tuple(argument) if isinstance(argument, list) else argument
                step, known = _character(code, frozen, flags, self._binary)
                self.exact &= known
                return step
            case "BRANCH":
                ways = [self._sequence(way, flags) for way in argument[1]]
                return lambda output: ways[output.reader.integer(0, len(ways) - 1)](output)
            case "SUBPATTERN":
                group, added, removed, inner = argument
                removed |= re.UNICODE if added & re.ASCII else re.ASCII if added & re.UNICODE else 0
                step = self._sequence(inner, (flags | added) & ~int(removed))
                return step if group is None else _group(group, step)
            case "ATOMIC_GROUP":
                return self._sequence(argument, flags)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                lo, hi, inner = argument
                return _repeat(lo, hi, self._sequence(inner, flags))
            case "GROUPREF":
                self.exact = False  # its group may not have taken part
                return lambda output: output.pieces.append(output.groups.get(argument, ""))
            case "GROUPREF_EXISTS":
                group, *arms = argument
                yes, no = (self._sequence(arm or (), flags) for arm in arms)
                return lambda output: (yes if group in output.groups else no)(output)
            case "ASSERT":
                return _look(argument[0] < 0, self._sequence(argument[1], flags))
        return lambda output: None


def _group(number: int, step: Step) -> Step:
    def group(output: _Output) -> None:
        start = len(output.pieces)
        step(output)
        output.groups[number] = "".join(output.pieces[start:])

    return group


def _repeat(lo: int, hi: int, step: Step) -> Step:
    def repeat(output: _Output) -> None:
        for _ in range(lo) if lo == hi else output.reader.items(repeat, lo, hi, _FLAGS):
            output.rounds += 1
            if output.rounds > MAX_ROUNDS:
                return
            step(output)

    return repeat


def _look(behind: bool, step: Step) -> Step:
    def look(output: _Output) -> None:
        count, here = len(output.pieces), sum(map(len, output.pieces))
        step(output)
        wanted = "".join(output.pieces[count:])
        del output.pieces[count:]
        output.looks.append((here - len(wanted) if behind else here, wanted))

    return look


@lru_cache(maxsize=1024)
def _character(code: Any, argument: Any, flags: int, binary: bool) -> tuple[Step, bool]:
    """A step for one class, and whether a member is known. A printable member is its own byte."""
    state = _parser.State()
    state.flags = flags
    member = _compiler.compile(_parser.SubPattern(state, [(code, argument)])).match

    def among(characters: str) -> list[str]:
        return [c for c in characters if member(c.encode("latin-1") if binary else c)]

    named = [
        point
        for name, value in (argument if code.name == "IN" else ())
        if name.name in ("LITERAL", "RANGE")
        for lo, hi in [value if name.name == "RANGE" else (value, value)]
        for point in (lo, hi, (lo + hi) // 2, lo - 1, hi + 1)
        if 0x7F < point <= 0x10FFFF and point not in _SURROGATES
    ]
    wide = "".join(map(chr, range(0x80, 0x100))) if binary else "".join(map(chr, named)) + _WIDE
    odd = among(wide + _CONTROLS)
    usual = among(_ASCII) or odd or ["?"]
    table = [chr(byte) if chr(byte) in usual else usual[byte % len(usual)] for byte in range(_FIRST_WIDE)]
    odd = odd or usual
    table += [odd[index % len(odd)] for index in range(31)]

    def character(output: _Output) -> None:
        byte = output.reader.next_byte()
        if byte < _ANY_CODE:
            output.pieces.append(table[byte])
            return
        point = int.from_bytes(output.reader.next_bytes(1 if binary else 3)) % 0x110000
        fits = point not in _SURROGATES and among(chr(point))
        output.pieces.append(chr(point) if fits else odd[point % len(odd)])

    return character, bool(among(usual[0]))


@lru_cache(maxsize=512)
def generator_for(pattern: re.Pattern[Any] | str | bytes) -> Generator:
    return Generator(re.compile(pattern))


def example(pattern: re.Pattern[AnyStr] | AnyStr, draws: Reader) -> AnyStr:
    """Text in which `pattern` finds a match. With look-arounds and anchors, that is likely but not sure."""
    text: AnyStr = generator_for(pattern).generate(draws)
    return text
