"""Translates regex terminals into the same IR as any rule."""

import re
import string
import warnings
from functools import lru_cache
from itertools import groupby
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from fuzzloom.grammar.errors import GrammarError, Place
from fuzzloom.grammar.limits import MAX_CLASS_MEMBERS, MAX_NESTING, MAX_REGEX_CHARACTERS, Meter
from fuzzloom.grammar.syntax.ir import EMPTY, Chars, Expr, Kind, Regex, Repeat, choice, sequence, walk
from fuzzloom.terminal import one_line

_PRINTABLE = sorted(string.printable.encode(), key=lambda code: (code < 0x20, code))
_BEYOND_ASCII = [*range(0xA0, 0x180), 0x3A9, 0x416, 0x660, 0x2003, 0x20AC, 0x4E2D, 0x1F600]
_UTF8_LENGTHS = ((0x80, 0x7FF), (0x800, 0xD7FF), (0xE000, 0xFFFF), (0x10000, 0x10FFFF))
_UNSUPPORTED = {
    "ASSERT": "a lookaround",
    "ASSERT_NOT": "a lookaround",
    "FAILURE": "a lookaround",
    "AT": "an anchor or word boundary inside the pattern",
    "GROUPREF": "a backreference",
    "GROUPREF_EXISTS": "a conditional group",
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive repetition",
}


def parse_regex(pattern: str | bytes, place: Place, meter: Meter) -> Regex:
    if len(pattern) > MAX_REGEX_CHARACTERS:
        message = f"this regex is longer than the limit of {MAX_REGEX_CHARACTERS:,} characters"
        raise GrammarError(place, message)
    meter.spend(len(pattern))
    try:
        # Fandango knows sets such as [[:alpha:]], which `re` would silently read as something else.
        if re.search(r"\[:\^?[a-z]+:\]", str(pattern)):
            raise re.error("POSIX classes are not supported")
        with warnings.catch_warnings(action="ignore"):
            parsed = _parser.parse(pattern)
        binary = isinstance(pattern, bytes)
        item = _convert(parsed, parsed.state.flags, binary, meter, True, True, 0)
        wide = any(isinstance(part, Chars) and part.kind is Kind.UNICODE for part in walk(item, meter))
        return Regex(item, Kind.BYTES if binary else Kind.UNICODE if wide else Kind.ASCII)
    except (re.error, OverflowError, ValueError) as error:
        raise GrammarError(place, f"bad regex: {one_line(str(error))}") from None
    except RecursionError:
        raise GrammarError(place, f"bad regex: groups are nested more than {MAX_NESTING} deep") from None


def _convert(items: Any, flags: int, binary: bool, meter: Meter, first: bool, last: bool, depth: int) -> Expr:
    if depth > MAX_NESTING:
        raise RecursionError
    parts = []
    for index, (code, argument) in enumerate(items):
        meter.spend(2000 if code.name == "IN" else 100)  # compiling one class can take milliseconds
        ends = first and index == 0, last and index == len(items) - 1
        match code.name:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                frozen = tuple(argument) if isinstance(argument, list) else argument
                part: Expr = _character(code, frozen, flags, binary)
            case "BRANCH":
                part = choice(*[_convert(way, flags, binary, meter, *ends, depth + 1) for way in argument[1]])
            case "SUBPATTERN":
                _, added, removed, inner = argument
                part = _convert(inner, (flags | added) & ~removed, binary, meter, *ends, depth + 1)
            case "MAX_REPEAT" | "MIN_REPEAT":
                lo, hi, inner = argument
                item = _convert(inner, flags, binary, meter, False, False, depth + 1)
                part = Repeat(item, lo, None if hi == _parser.MAXREPEAT else hi)
            case "AT" if argument.name.startswith("AT_BEGINNING") and ends[0]:
                part = EMPTY
            case "AT" if argument.name.startswith("AT_END") and ends[1]:
                part = EMPTY
            case name:
                raise re.error(f"{_UNSUPPORTED[name]} is not supported")
        parts.append(part)
    return sequence(parts, meter)


@lru_cache(maxsize=1024)
def _character(code: Any, argument: Any, flags: int, binary: bool) -> Chars:
    members = argument if code.name == "IN" else [(code, argument)]
    # `re` visits each member of each range, up to U+FFFF.
    size = sum(len(range(a[0], min(a[1], 0xFFFF) + 1)) for c, a in members if c.name == "RANGE")
    if size > MAX_CLASS_MEMBERS:
        raise re.error(f"the ranges of a class add up to more than the limit of {MAX_CLASS_MEMBERS:,}")
    state = _parser.State()
    state.flags = flags
    pattern = _compiler.compile(_parser.SubPattern(state, [(code, argument)]))
    if binary:
        ranges, kind = _runs([c for c in range(256) if pattern.match(bytes([c]))]), Kind.BYTES
    else:
        ranges, kind = _text_ranges(pattern, members)
    if not ranges:
        raise re.error("a character class matches nothing that can be generated")
    return Chars(pattern, ranges, kind)


def _text_ranges(pattern: re.Pattern[str], members: Any) -> tuple[tuple[tuple[int, int], ...], Kind]:
    named = [(a, a) if c.name == "LITERAL" else a for c, a in members if c.name in ("LITERAL", "RANGE")]
    if members[0][0].name == "NEGATE":
        named = []
    # A class that leaves its members unnamed, such as . or [^,], draws printable ASCII if it can.
    codes = dict.fromkeys([*_PRINTABLE, *(c for lo, hi in named for c in range(lo, min(hi + 1, 0x80)))])
    wide = [(max(lo, a), min(hi, b)) for lo, hi in named for a, b in _UTF8_LENGTHS if lo <= b and a <= hi]
    ranges = _runs([c for c in codes if pattern.match(chr(c))]) + tuple(wide)
    ranges = ranges or _runs([c for c in [*range(0x80), *_BEYOND_ASCII] if pattern.match(chr(c))])
    closed_ascii = len(named) == len(members) and not wide
    return ranges, Kind.ASCII if closed_ascii else Kind.UNICODE


def _runs(codes: list[int]) -> tuple[tuple[int, int], ...]:
    runs = [[code for _, code in run] for _, run in groupby(enumerate(codes), lambda pair: pair[1] - pair[0])]
    return tuple((run[0], run[-1]) for run in runs)
