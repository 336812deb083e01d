"""The intermediate representation of rules, which every stage shares. All of it is compared by identity."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any, NamedTuple, TypeVar

from fuzzloom.grammar.errors import Place, Snippet
from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.pieces import Piece, Trace
from fuzzloom.grammar.syntax.expressions import Expression

T = TypeVar("T")


class Kind(Flag):
    """What a terminal is written as, which decides how `str()` and `int()` read it."""

    ASCII = auto()
    UNICODE = auto()
    BYTES = auto()
    BITS = auto()


@dataclass(eq=False)
class Literal:
    value: Piece
    kind: Kind


@dataclass(eq=False)
class Chars:
    """One character of a regex. All that `pattern` matches is accepted, but only `ranges` is drawn."""

    pattern: re.Pattern[Any]
    ranges: tuple[tuple[int, int], ...]  # ends included; each of one length in UTF-8
    kind: Kind

    def encode(self, code: int) -> bytes:
        return bytes([code]) if self.kind is Kind.BYTES else chr(code).encode()


class Entry(NamedTuple):
    value: Piece
    weight: float
    traces: tuple[Trace, ...] = ()


@dataclass(eq=False)
class Table:
    """The values of a rule that satisfy its own constraints."""

    entries: list[Entry]


@dataclass(eq=False)
class Mark:
    """The start of an alternative. It adds nothing to the output."""

    trace: Trace


@dataclass(eq=False)
class Seq:
    items: tuple[Expr, ...]


@dataclass(eq=False)
class Choice:
    options: tuple[Expr, ...]
    by_next_byte: dict[bytes, tuple[Expr, ...]] | None = None  # the parser's cache of those that may match


@dataclass(eq=False)
class Repeat:
    item: Expr
    lo: int
    hi: int | None


@dataclass(eq=False)
class Counted:
    """A repetition whose bounds are expressions. It lasts only until it is turned into a clause."""

    item: Expr
    bounds: dict[str, Expression]  # the right side of each comparison operator
    snippet: Snippet


@dataclass(eq=False)
class Regex:
    item: Expr
    kind: Kind


@dataclass(eq=False)
class Ref:
    rule: Rule
    place: Place
    keep: bool = False  # whether it becomes a node of the tree, and not just bytes


Terminal = Literal | Chars | Table | Mark
Expr = Terminal | Seq | Choice | Repeat | Counted | Regex | Ref
EMPTY = Seq(())


@dataclass(eq=False)
class Generator:
    expression: Expression
    parameters: list[Ref] = field(default_factory=list)
    function: Callable[..., object] = object
    walks: bool = False  # it looks at the structure of its arguments


@dataclass(eq=False, repr=False, slots=True)
class Rule:
    name: str
    place: Place
    meter: Meter  # of its grammar
    source: Expr = EMPTY  # as written
    body: Expr = EMPTY  # as generated
    generator: Generator | None = None
    constrained: bool = False  # the plan has clauses for it
    kinds: Kind = field(default=Kind(0))
    has_bits: bool = True  # caches `Kind.BITS in kinds`, which is slow
    transparent: bool = False  # its children count as its parent's
    terminal: bool = False
    open: bool = False  # each of its children is a node
    branching: bool = False  # some of its children are nodes
    _walked: tuple[Expr, list[Expr], list[Ref]] | None = None  # a body, its parts and its references

    @property
    def plain(self) -> bool:
        """Whether it is just bytes: it has no clauses, no generator and no child nodes."""
        return not (self.constrained or self.generator or self.branching)

    def _walk(self) -> tuple[Expr, list[Expr], list[Ref]]:
        if self._walked is None or self._walked[0] is not self.body:
            parts = list(walk(self.body, self.meter))
            self._walked = self.body, parts, [part for part in parts if type(part) is Ref]
        return self._walked

    def parts(self) -> list[Expr]:
        """Its body and all within it, from left to right."""
        parts = self._walk()[1]
        self.meter.spend(1 + len(parts) // 16)
        return parts

    def find(self, kind: type[T]) -> list[T]:
        return [part for part in self.parts() if type(part) is kind]

    def refs(self) -> list[Ref]:
        refs = self._walk()[2]
        self.meter.spend(1 + len(refs) // 4)
        return refs + self.generator.parameters if self.generator else refs


def walk(expr: Expr, meter: Meter) -> Iterator[Expr]:
    """The expression and all within it, from left to right, without following references."""
    pending = [expr]
    while pending:
        meter.spend(1)
        yield (expr := pending.pop())
        if type(expr) is Seq:
            pending += expr.items[::-1]
        elif type(expr) is Choice:
            pending += expr.options[::-1]
        elif isinstance(expr, (Repeat, Counted, Regex)):
            pending.append(expr.item)


def map_parts(expr: Expr, change: Callable[[Expr], Expr], meter: Meter) -> Expr:
    meter.spend(1)
    if type(expr) is Seq:
        return Seq(tuple([change(part) for part in expr.items]))
    if type(expr) is Choice:
        return Choice(tuple([change(part) for part in expr.options]))
    if type(expr) is Repeat:
        return Repeat(change(expr.item), expr.lo, expr.hi)
    if type(expr) is Regex:
        return Regex(change(expr.item), expr.kind)
    return replace(expr, item=change(expr.item)) if type(expr) is Counted else expr


def copy_expr(expr: Expr, meter: Meter) -> Expr:
    """Passes tell the parts of a body apart by identity, so no two bodies may share one."""
    return map_parts(expr, lambda part: copy_expr(part, meter), meter)


def sequence(items: list[Expr], meter: Meter) -> Expr:
    flat = [part for item in items for part in (item.items if isinstance(item, Seq) else [item])]
    meter.spend(len(flat) // 16)
    return flat[0] if len(flat) == 1 else Seq(tuple(flat))


def choice(*options: Expr) -> Expr:
    return options[0] if len(options) == 1 else Choice(options)
