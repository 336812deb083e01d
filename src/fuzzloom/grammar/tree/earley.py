"""An Earley parser, for the values that are computed and not drawn. Positions are in bits."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.pieces import Piece, bit_length, to_bits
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
    Terminal,
)

Trail = tuple["Match", Any] | None  # the parts matched so far, last first
Item = tuple[Expr, int, int, Trail]  # an expression, how many parts it has matched, and where it began


class Match(NamedTuple):
    expr: Expr
    trail: Trail = None
    pieces: tuple[Piece, ...] = ()  # of a terminal

    def events(self) -> Iterator[tuple[Match, bool]]:
        """Each match from left to right: with True on the way in, and False on the way out."""
        pending = [(self, True)]
        while pending:
            match, entering = event = pending.pop()
            yield event
            if entering:
                pending.append((match, False))
                trail = match.trail
                while trail:
                    part, trail = trail
                    pending.append((part, True))


def parse(rule: Rule, value: Piece, *, as_written: bool = False) -> Match | None:
    """One derivation of `value`, by the rules as they are generated or as they were written."""
    text, root = _Text(value), Seq((rule.source if as_written else rule.body,))
    agenda: dict[int, list[Item]] = {0: [(root, 0, 0, None)]}
    waiting: dict[tuple[Expr, int], list[Item]] = {(root, 0): []}
    while agenda:
        at = min(agenda)
        todo = agenda[at]
        seen = set()
        finished: dict[tuple[Expr, int], Match] = {}
        while todo:
            expr, dot, origin, trail = item = todo.pop()
            rule.meter.spend(2)
            if (expr, dot, origin) in seen:
                continue
            seen.add((expr, dot, origin))
            if type(expr) is Choice and not dot and not at % 8:
                wanted, complete = _options(expr, text.byte_at(at), rule.meter), False
            else:
                wanted, complete = _expected(expr, dot, as_written)
            if complete and (expr, origin) not in finished:
                match = finished[expr, origin] = Match(expr, trail)
                for parent in waiting[expr, origin]:
                    _advance(parent, match, origin == at, todo)
            for part in wanted:
                if isinstance(part, Terminal):
                    for length, pieces in text.scan(part, at):
                        later = agenda.setdefault(at + length, [])
                        _advance(item, Match(part, None, pieces), not length, later)
                    continue
                waiting.setdefault((part, at), []).append(item)
                todo.append((part, 0, at, None))
                if (part, at) in finished:
                    _advance(item, finished[part, at], True, todo)
        if at == text.length:
            return finished.get((root, 0))
        del agenda[at]
    return None


def _expected(expr: Expr, dot: int, as_written: bool) -> tuple[tuple[Expr, ...], bool]:
    """What may come next, and whether the expression may end here."""
    match expr:
        case Seq(items):
            return items[dot : dot + 1], dot == len(items)
        case Repeat(item, lo, hi):
            return () if dot == hi else (item,), dot >= lo
        case Choice(options) if not dot:
            return options, False
        case Ref(rule) if not dot:
            return (rule.source if as_written else rule.body,), False
        case Regex(item) if not dot:
            return (item,), False
    return (), True


def _options(choice: Choice, byte: bytes, meter: Meter) -> tuple[Expr, ...]:
    """Leaves out the options that begin with a literal, if that does not begin with this byte."""
    known = choice.by_next_byte = choice.by_next_byte or {}
    if byte not in known:
        meter.spend(len(choice.options))
        known[byte] = tuple(option for option in choice.options if _first_byte(option) in (byte, b""))
    return known[byte]


def _first_byte(expr: Expr) -> bytes:
    """Empty if it is not plain to see."""
    match expr:
        case Literal(bytes(value)):
            return value[:1]
        case Seq((Mark(), first, *_)) | Seq((first, *_)) | Ref(Rule(terminal=True, body=first)):
            return _first_byte(first)
    return b""


def _advance(item: Item, part: Match, empty: bool, todo: list[Item]) -> None:
    expr, dot, origin, trail = item
    if isinstance(expr, Repeat) and dot >= expr.lo:
        if empty:
            return
        dot -= expr.hi is None  # past the minimum, an unbounded repetition need not count
    todo.append((expr, dot + 1, origin, (part, trail)))


class _Text:
    def __init__(self, value: Piece) -> None:
        self._value = value
        self.length = bit_length(value)
        whole = self.length // 8
        self._bytes = value if isinstance(value, bytes) else int(value[: 8 * whole] or "0", 2).to_bytes(whole)

    @cached_property
    def _bits(self) -> str:
        return to_bits(self._value)

    def byte_at(self, at: int) -> bytes:
        return self._bytes[at // 8 : at // 8 + 1]

    def scan(self, terminal: Terminal, at: int) -> list[tuple[int, tuple[Piece, ...]]]:
        match terminal:
            case Mark(trace):
                return [(0, (trace,))]
            case Literal(value):
                return [(bit_length(value), (value,))] if self._has(value, at) else []
            case Table(entries):
                return [(bit_length(v), (v, *traces)) for v, _, traces in entries if self._has(v, at)]
        found = b"" if at % 8 else self._character(terminal, at // 8)
        return [(8 * len(found), (found,))] if found else []

    def _has(self, value: Piece, at: int) -> bool:
        if isinstance(value, bytes) and not at % 8:
            return self._bytes.startswith(value, at // 8)
        return self._bits.startswith(to_bits(value), at)

    def _character(self, chars: Chars, at: int) -> bytes:
        if chars.kind is Kind.BYTES:
            found = self._bytes[at : at + 1]
            return found if chars.pattern.match(found) else b""
        character = self._bytes[at : at + 4].decode(errors="surrogateescape")[:1]
        valid = not "\ud800" <= character <= "\udfff" and chars.pattern.match(character)
        return character.encode() if valid else b""
