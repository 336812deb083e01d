"""Which sizes an expression can have, by any measure that adds up over its parts."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from math import gcd, inf
from typing import Any, Literal, NamedTuple

from fuzzloom.grammar.compile.graph import Graph
from fuzzloom.grammar.pieces import Piece, bit_length
from fuzzloom.grammar.syntax import ir
from fuzzloom.grammar.tree.node import Node

_ENDLESS = 1 << 62


class Sizes(NamedTuple):
    """lo, lo + step, ... hi. It may include sizes that cannot be had, but leaves none out."""

    lo: int
    hi: int
    step: int = 0

    def has(self, size: int) -> bool:
        return self.lo <= size <= self.hi and not (self.step and (size - self.lo) % self.step)

    def plus(self, other: Sizes) -> Sizes:
        return Sizes(self.lo + other.lo, min(self.hi + other.hi, _ENDLESS), gcd(self.step, other.step))

    def union(self, other: Sizes) -> Sizes:
        step = gcd(self.step, other.step, self.lo - other.lo)
        return Sizes(min(self.lo, other.lo), max(self.hi, other.hi), step)

    def times(self, lo: int, hi: int | None) -> Sizes:
        most = min(self.hi * (_ENDLESS if hi is None else hi), _ENDLESS)
        return Sizes(self.lo * lo, most, self.step if lo == hi else gcd(self.step, self.lo))

    def add_up_to(self, total: int, lo: int, hi: int | None) -> bool:
        """Whether `lo` to `hi` of these sizes can make `total`. Stricter than `times(lo, hi).has(total)`."""
        fewest = max(lo, -(-total // self.hi))
        most = min(inf if hi is None else hi, fewest + min(self.step, 64))
        return any(self.times(count, count).has(total) for count in range(fewest, int(most) + 1))


ZERO = Sizes(0, 0)


def _any_of(sizes: Iterable[Sizes | None]) -> Sizes | None:
    possible = [each for each in sizes if each]
    return reduce(Sizes.union, possible) if possible else None


class Measure(NamedTuple):
    unit: Literal["bits", "characters", "children", "nodes", "iterations"]
    subject: str | ir.Repeat | None = None  # count this symbol's nodes, or this repetition's iterations

    def of_piece(self, piece: Piece) -> int:
        if self.unit == "characters" and isinstance(piece, bytes):
            return len(piece.decode(errors="replace"))
        return bit_length(piece) if self.unit == "bits" else 0

    def of_parts(self, parts: Iterable[Any]) -> int:
        """Iterations cannot be measured this way, since the parts do not record them."""
        if self.unit in ("bits", "characters"):
            return sum([self.of_piece(part.read() if type(part) is Node else part) for part in parts])
        nodes = [part for part in parts if type(part) is Node]
        inner = [self.of_parts(node.parts) for node in nodes if self.enters(node.rule)]
        return sum(inner) + sum([self.counts(node.rule) for node in nodes])

    def counts(self, rule: ir.Rule) -> bool:
        if self.unit == "children" and self.subject is None:
            return not rule.transparent
        return rule.name == self.subject

    def enters(self, rule: ir.Rule) -> bool:
        if self.unit == "children":
            return rule.transparent and not self.counts(rule)
        return self.unit != "iterations" or not rule.generator


BITS = Measure("bits")


class SizeTable:
    """The sizes of all that lies below `rules`. None stands for an expression that cannot end."""

    def __init__(self, measure: Measure, graph: Graph, rules: Iterable[ir.Rule]) -> None:
        self._measure, self._meter = measure, graph.meter
        self._rules: dict[ir.Rule, Sizes | None] = {}
        order, changed = graph.below(rules), True
        while changed:
            changed = False
            for rule in order:
                old, new = self._rules.get(rule), self.of(rule.body)
                if old and new:
                    # Widening: a bound that grows twice is taken as endless, so that the loop ends.
                    new = old.union(new._replace(hi=_ENDLESS) if new.hi > old.hi else new)
                changed |= new != old
                self._rules[rule] = new

    def of(self, expr: ir.Expr) -> Sizes | None:
        self._meter.spend(2)
        measure = self._measure
        match expr:
            case ir.Repeat(_, lo, hi) if expr is measure.subject:
                return Sizes(1, 1).times(lo, hi)
            case ir.Repeat(item, lo, hi):
                return sizes.times(lo, hi) if (sizes := self.of(item)) else None if lo else ZERO
            case ir.Counted(item):
                return self.of(ir.Repeat(item, 0, None))
            case ir.Seq(items):
                parts = [self.of(item) for item in items]
                return None if None in parts else reduce(Sizes.plus, filter(None, parts), ZERO)
            case ir.Choice(options):
                return _any_of(map(self.of, options))
            case ir.Regex(item):
                return self.of(item)
            case ir.Ref(rule, keep=keep):
                if not keep and measure.unit in ("children", "nodes"):
                    return ZERO
                inner = self._rules.get(rule) if measure.enters(rule) else ZERO
                return inner and inner.plus(Sizes(1, 1) if measure.counts(rule) else ZERO)
            case ir.Table(entries):
                pieces = [entry.value for entry in entries]
            case ir.Chars(_, ranges):
                pieces = [expr.encode(lo) for lo, _ in ranges]
            case ir.Literal(value):
                pieces = [value]
            case _:
                return ZERO
        return _any_of(Sizes(size, size) for size in set(map(measure.of_piece, pieces)))
