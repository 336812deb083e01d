"""Small mutations of a flat node: draw one part again, or add or remove one iteration of a repetition."""

from itertools import pairwise
from typing import Any, NamedTuple

from fuzzloom.grammar.generate.builder import Builder
from fuzzloom.grammar.pieces import Piece
from fuzzloom.grammar.streams import Stream, below
from fuzzloom.grammar.syntax.ir import Chars, Choice, Expr, Ref, Repeat, Table
from fuzzloom.grammar.tree.earley import parse
from fuzzloom.grammar.tree.node import Node


class _Edit(NamedTuple):
    start: int
    stop: int
    drawn: Expr | None  # what takes the place of those pieces


class Mutator:
    def __init__(self, node: Node, builder: Builder) -> None:
        self._rule, self._code = node.rule, builder.code
        self._pieces: list[Piece] = []
        self._edits: list[_Edit] = []
        match = parse(node.rule, node.read())
        starts: list[list[int]] = [[0]]  # for each open match, where it began and where each part ended
        sealed = 0  # a rule with clauses or a generator is only ever redrawn whole
        for (expr, _, pieces), entering in match.events() if match else ():
            closed = isinstance(expr, Ref) and not expr.rule.plain
            sealed += closed if entering else -closed
            if entering:
                starts.append([len(self._pieces)])
                self._pieces += pieces
                continue
            ends = starts.pop()
            starts[-1].append(len(self._pieces))
            if not sealed:
                self._note(expr, ends, closed)
        # An ambiguous rule may have been read in a way that breaks the clauses of its parts.
        constrained = any(isinstance(edit.drawn, Ref) and not edit.drawn.rule.plain for edit in self._edits)
        if constrained and builder.parse(node.rule, node.read()) is None:
            self._edits = []

    def _note(self, expr: Expr, ends: list[int], closed: bool) -> None:
        varies = isinstance(expr, Chars) and expr.ranges[0][0] != expr.ranges[-1][1]
        if closed or varies or isinstance(expr, Choice | Table):
            self._edits.append(_Edit(ends[0], len(self._pieces), expr))
        elif isinstance(expr, Repeat):
            iterations = len(ends) - 1
            if iterations != expr.hi:
                self._edits += [_Edit(at, at, expr.item) for at in ends]
            if iterations > expr.lo:
                self._edits += [_Edit(start, stop, None) for start, stop in pairwise(ends)]

    def variant(self, stream: Stream, budget: int) -> Node | None:
        if not self._edits:
            return None
        start, stop, drawn = self._edits[below(stream, len(self._edits))]
        parts: list[Any] = self._pieces[:start]
        if drawn:
            self._code.draw(drawn)(stream, parts, budget)
        return Node(self._rule, parts + self._pieces[stop:])
