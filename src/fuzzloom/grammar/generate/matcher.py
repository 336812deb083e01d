"""A regex in place of the Earley parser, for fields that are runs of bytes with at most one varying run."""

import re
from collections.abc import Callable

from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.pieces import Piece
from fuzzloom.grammar.syntax.ir import (
    Chars,
    Choice,
    Expr,
    Kind,
    Literal,
    Mark,
    Ref,
    Regex,
    Repeat,
    Rule,
    Seq,
    Table,
)

Run = tuple[bytes, int, int | None]  # the bytes allowed, and how many of them
_MAX_DEPTH = 8
_MAX_RUNS = 32


def quick_matcher(rule: Rule, traced: bool) -> Callable[[Piece], bool | None]:
    """The matcher returns None if the parser is needed, either to decide or to collect traces."""
    runs = _runs(rule.body, traced, _MAX_DEPTH, rule.meter)
    if runs is None or sum(lo != hi for _, lo, hi in runs) > 1:
        return lambda _: None
    source = b""
    for allowed, lo, hi in runs:
        source += b"[%b]{%d,%b}" % (re.escape(allowed), lo, b"" if hi is None or hi >> 30 else b"%d" % hi)
    pattern = re.compile(source)
    return lambda value: isinstance(value, bytes) and bool(pattern.fullmatch(value))


def _runs(expr: Expr, traced: bool, depth: int, meter: Meter) -> list[Run] | None:
    def inner(part: Expr) -> list[Run] | None:
        return _runs(part, traced, depth - 1, meter) if depth else None

    meter.spend(2)
    match expr:
        case Mark() if not traced:
            return []
        case Literal(bytes(value)) if len(value) <= _MAX_RUNS:
            return [(bytes([byte]), 1, 1) for byte in value]
        case Chars(_, ranges, Kind.BYTES | Kind.ASCII):
            return [(bytes(byte for lo, hi in ranges for byte in range(lo, hi + 1)), 1, 1)]
        case Table(entries) if not (traced and any(entry.traces for entry in entries)):
            values = [value for value, _, _ in entries if isinstance(value, bytes) and len(value) == 1]
            return [(b"".join(values), 1, 1)] if len(values) == len(entries) else None
        case Regex(item):
            return inner(item)
        case Ref(rule, keep=False) if rule.plain:
            return inner(rule.body)
        case Repeat(item, lo, hi):
            match inner(item):
                case [(allowed, 1, 1)]:
                    return [(allowed, lo, hi)]
        case Choice(options):
            ways = [inner(option) for option in options]
            single = [way[0][0] for way in ways if way and len(way) == 1 and way[0][1:] == (1, 1)]
            return [(bytes(set(b"".join(single))), 1, 1)] if len(single) == len(ways) else None
        case Seq(items) if len(items) <= _MAX_RUNS:
            parts = [inner(item) for item in items]
            runs = [run for part in parts for run in part or ()]
            return None if None in parts or len(runs) > _MAX_RUNS else runs
    return None
