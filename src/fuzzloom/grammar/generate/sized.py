"""Generates a node of a given size, in time that is linear in that size."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

from fuzzloom.grammar.compile.graph import Graph
from fuzzloom.grammar.compile.sizes import ZERO, Measure, Sizes, SizeTable
from fuzzloom.grammar.errors import Backtrack
from fuzzloom.grammar.generate.codegen import CodeGenerator
from fuzzloom.grammar.limits import MAX_OUTPUT_BYTES, RECURSION_BUDGET
from fuzzloom.grammar.streams import Stream, below
from fuzzloom.grammar.syntax.ir import Chars, Choice, Expr, Ref, Regex, Repeat, Rule, Seq, Table
from fuzzloom.grammar.tree.node import Node

Fit = Callable[[Stream, list[Any], int], None]  # appends something of the given size, or raises Backtrack
Satisfy = Callable[[Node, Stream], Node]
Share = Callable[[Stream, list[Any], int, Sizes, Callable[[int], bool], bool], int]
ItemFilter = Callable[[list[Any]], bool]

_TRIES = 6
_ITEM_TRIES = range(8 * _TRIES)
_ROOMY = 32
_BACKTRACKS, _BACKTRACKS_PER_UNIT = 256, 8


class SizedBuilder:
    """Generates nodes of one rule, with their size taken by one measure."""

    def __init__(self, rule: Rule, measure: Measure, graph: Graph, code: CodeGenerator, satisfy: Satisfy):
        self._measure, self._code, self._satisfy, self._meter = measure, code, satisfy, graph.meter
        self._table = SizeTable(measure, graph, [rule])
        self._fits: dict[Expr, Fit] = {}
        self._rule = rule
        self._recursive = graph.recursive
        self._entered: set[tuple[Rule, int]] = set()
        self._accept: ItemFilter | None = None
        self._backtracks_left = 0
        self.sizes = self._sizes(rule.body)

    def can_make(self, size: int) -> bool:
        return self.sizes.has(size) and size <= MAX_OUTPUT_BYTES * (8 if self._measure.unit == "bits" else 1)

    def make(self, size: int, stream: Stream, accept: ItemFilter | None = None) -> Node:
        """A node whose own clauses are not yet met. An iteration that `accept` rejects is drawn again."""
        outer = self._accept, self._entered, self._backtracks_left
        self._accept, self._entered = accept, set()
        try:
            return Node(self._rule, self.parts(size, stream))
        finally:
            self._accept, self._entered, self._backtracks_left = outer

    def parts(self, size: int, stream: Stream) -> list[Any]:
        """The parts of such a node. Unlike `make`, it must not be called while another node is being made."""
        parts: list[Any] = []
        self._backtracks_left = _BACKTRACKS + _BACKTRACKS_PER_UNIT * size
        self._fit(self._rule.body)(stream, parts, size)
        return parts

    def _count_backtrack(self) -> None:
        """Nested retries multiply, so past a linear number of them a fresh start is quicker."""
        self._backtracks_left -= 1
        if self._backtracks_left < 0:
            raise Backtrack

    def _sizes(self, expr: Expr) -> Sizes:
        return self._table.of(expr) or ZERO

    def _fit(self, expr: Expr) -> Fit:
        fit = self._fits.get(expr)
        if fit is None:
            fit = self._fits[expr] = self._compile(expr)
        return fit

    def _compile(self, expr: Expr) -> Fit:
        sizes = self._sizes(expr)
        if sizes.lo == sizes.hi and not isinstance(expr, Repeat):
            return self._unsized(expr)
        match expr:
            case Regex(item):
                return self._fit(item)
            case Ref(rule):
                fit = self._reference(expr, rule)
                return self._without_cycles(rule, fit) if rule in self._recursive else fit
            case Seq(items):
                return self._sequence(items)
            case Choice(options):
                return self._choice(options)
            case Repeat():
                return self._repeat(expr)
            case Table(entries):
                return self._choice(tuple(Table([entry]) for entry in entries))
            case Chars(pattern, ranges, kind):
                return self._choice(tuple(Chars(pattern, (span,), kind) for span in ranges))
        raise AssertionError(expr)

    def _unsized(self, expr: Expr) -> Fit:
        draw = self._code.draw(expr)
        return lambda stream, out, _: draw(stream, out, RECURSION_BUDGET)

    def _without_cycles(self, rule: Rule, fit: Fit) -> Fit:
        """Refuses to enter a rule inside itself with the same size, which would make no progress."""

        def once(stream: Stream, out: list[Any], size: int) -> None:
            entered = self._entered
            if (rule, size) in entered:
                raise Backtrack
            entered.add((rule, size))
            try:
                fit(stream, out, size)
            finally:
                entered.remove((rule, size))

        return once

    def _reference(self, ref: Ref, rule: Rule) -> Fit:
        own, measure = self._measure.counts(rule), self._measure
        if rule.plain and not ref.keep:
            return lambda stream, out, size: self._fit(rule.body)(stream, out, size)
        draw = self._code.draw(ref)
        may_change_size = (rule.constrained or rule.generator) and measure.unit != "iterations"

        def fit(stream: Stream, out: list[Any], size: int) -> None:
            self._meter.spend(5)
            mark = len(out)
            if rule.generator:
                draw(stream, out, RECURSION_BUDGET)
            else:
                parts: list[Any] = []
                self._fit(rule.body)(stream, parts, size - own)
                node = self._satisfy(Node(rule, parts), stream) if rule.constrained else Node(rule, parts)
                out += [node] if ref.keep else node.pieces()
            if may_change_size and measure.of_parts(out[mark:]) != size:
                raise Backtrack

        return fit

    def _choice(self, options: tuple[Expr, ...]) -> Fit:
        sized = [(option, self._sizes(option)) for option in options]

        def fit(stream: Stream, out: list[Any], size: int) -> None:
            self._meter.spend(len(sized))
            able = [option for option, sizes in sized if sizes.has(size)]
            first, mark = below(stream, len(able) or 1), len(out)
            for option in able[first:] + able[:first]:
                try:
                    self._fit(option)(stream, out, size)
                    return
                except Backtrack:
                    del out[mark:]
                    self._count_backtrack()
            raise Backtrack

        return fit

    def _sequence(self, items: tuple[Expr, ...]) -> Fit:
        sizes = [self._sizes(item) for item in items]
        rests = list(accumulate(reversed(sizes), Sizes.plus, initial=ZERO))[-2::-1]
        last = max(at for at, each in enumerate(sizes) if each.lo != each.hi)
        # The last part whose size can vary takes all that is left.
        absorb, after = self._fit(items[last]), self._code.draw(Seq(items[last + 1 :]))
        shares = [(self._share(item), rest) for item, rest in zip(items[:last], rests, strict=False)]
        closing = rests[last].lo

        def fit(stream: Stream, out: list[Any], size: int) -> None:
            for share, rest in shares:
                size -= share(stream, out, size, rest, rest.has, True)
            absorb(stream, out, size - closing)
            after(stream, out, RECURSION_BUDGET)

        return fit

    def _repeat(self, repeat: Repeat) -> Fit:
        lo, hi, item = repeat.lo, repeat.hi, repeat.item
        each = Sizes(1, 1) if repeat is self._measure.subject else self._sizes(item)
        if not each.hi:
            return self._unsized(repeat)
        draw_exactly, width = self._code.draw_exactly(repeat), each.lo

        def fit_even(stream: Stream, out: list[Any], size: int) -> None:
            count = size // width
            if count * width != size or count < lo or (hi is not None and count > hi):
                raise Backtrack
            if self._accept is None:
                draw_exactly(stream, out, RECURSION_BUDGET, count)
                return
            for _ in range(count):
                for _ in _ITEM_TRIES:
                    iteration: list[Any] = []
                    draw_exactly(stream, iteration, RECURSION_BUDGET, 1)
                    if self._accept(iteration):
                        break
                out += iteration

        if each.lo == each.hi:
            return fit_even
        share = self._share(item)

        def fit(stream: Stream, out: list[Any], size: int) -> None:
            count = idle = 0

            def leaves(rest: int) -> bool:
                return (rest < size or idle < 2 or count <= lo) and rest >= 0 and each.add_up_to(rest, *left)

            while size or count < lo:
                count += 1
                left = max(0, lo - count), None if hi is None else hi - count
                used = share(stream, out, size, each.times(*left), leaves, hi is not None)
                size, idle = size - used, 0 if used else idle + 1

        return fit

    def _share(self, expr: Expr) -> Share:
        """Makes one part of `total` such that what it `leaves` can be made too, and returns its size."""
        sizes, measure, draw = self._sizes(expr), self._measure, self._code.draw(expr)
        step, measurable = sizes.step or 1, measure.unit != "iterations"

        def share(
            stream: Stream,
            out: list[Any],
            total: int,
            rest: Sizes,
            leaves: Callable[[int], bool],
            spread: bool,
        ) -> int:
            if not sizes.step:
                draw(stream, out, RECURSION_BUDGET)
                return sizes.lo
            mark = len(out)
            first = sizes.lo + max(0, -((total - rest.hi - sizes.lo) // -step)) * step
            possible = range(first, min(sizes.hi, total - rest.lo) + 1, step)
            # If each part were drawn freely, the last one would get nearly all of the size.
            natural = measurable and not (spread and len(possible) > _ROOMY and next(stream) % 2)
            for attempt in range(_TRIES if possible else 0):
                self._meter.spend(10)
                try:
                    if natural and attempt < 2:
                        draw(stream, out, min(RECURSION_BUDGET, len(possible) // 2))
                        size = measure.of_parts(out[mark:])
                        if leaves(total - size):
                            return size
                    else:
                        reach = len(possible) if spread else min(len(possible), _ROOMY)
                        start = below(stream, reach) + attempt
                        nearby = (possible[at % len(possible)] for at in range(start, start + 2 * _ROOMY))
                        size = next((size for size in nearby if leaves(total - size)), possible[-1])
                        if leaves(total - size):
                            self._fit(expr)(stream, out, size)
                            return size
                except Backtrack:
                    self._count_backtrack()
                del out[mark:]
            raise Backtrack

        return share
