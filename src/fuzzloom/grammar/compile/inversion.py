"""Inverts comparisons: finds the value that a node needs for a comparison to hold."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from operator import ge, gt, le, lt
from typing import Any

from fuzzloom.grammar.compile.accessors import (
    Accessor,
    Affix,
    Content,
    Count,
    Digits,
    Real,
    Size,
    content_access,
    number_access,
)
from fuzzloom.grammar.sandbox.namespace import Function
from fuzzloom.grammar.streams import Stream, below
from fuzzloom.grammar.syntax.expressions import RESERVED, copy_tree

Values = Sequence[Any]  # one combination: a node, or a list of nodes, for each selector of an atom
Compile = Callable[[ast.expr, Sequence[str]], Function]  # the names are parameters that precede the values

UNKNOWN = f"{RESERVED}_unknown"
_RELATIONS: dict[Any, Any] = {ast.Lt: lt, ast.LtE: le, ast.Gt: gt, ast.GtE: ge}
_MIRRORED = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_NEIGHBOURS = 260
_SECANT_STEPS = 8


@dataclass(eq=False)
class Inverse:
    """One way to satisfy `near <relation> far`: by setting `reading`, which is a part of `near`."""

    name: str
    accessor: Accessor
    reading: ast.expr
    near: ast.expr
    relation: type[ast.cmpop]
    far: ast.expr
    compile: Compile
    slot: int = 0
    lo: float = -inf  # the bounds that other clauses put on the reading
    hi: float = inf

    def __post_init__(self) -> None:
        self.direct = self.reading is self.near
        self.exact = self.relation in (ast.Eq, ast.In)
        self.computed = self.direct and self.relation is ast.Eq  # the far side is the value to assign
        self.resizes = isinstance(self.accessor, Size | Count)

    @cached_property
    def goal(self) -> Function:
        return self.compile(self.far, [])

    @cached_property
    def current(self) -> Function:
        return self.compile(self.reading, [])

    @cached_property
    def _near(self) -> Function:
        """The near side as a function of the reading."""
        return self.compile(copy_tree(self.near, {self.reading: ast.Name(UNKNOWN, ast.Load())}), [UNKNOWN])

    def targets(self, values: Values, choices: Callable[[], Stream], closely: bool) -> Iterator[Any]:
        """Readings for which the comparison would hold, the likeliest first. It may raise anything.

        `closely` keeps to the edge of an inequality, where a clause that pulls the other way may hold too.
        """
        goal = self.goal(*values)
        if self.relation is ast.In:
            members = sorted(goal, key=repr) if isinstance(goal, set | frozenset | dict) else goal
            stream = choices()
            for _ in range(8):
                yield from self._equal_to(members[below(stream, len(members))], values)
        elif self.relation is ast.Eq:
            yield from self._equal_to(goal, values)
        elif isinstance(self.accessor, Real) and self.direct:
            sign, stream = -1 if self.relation in (ast.Lt, ast.LtE) else 1, choices()
            yield from (goal + sign * (1 + next(stream)) / 10 ** (scale + 2 * closely) for scale in (1, 2, 3))
        else:
            yield from self._beyond(goal, values, choices(), closely)

    def _equal_to(self, goal: Any, values: Values) -> Iterator[Any]:
        if self.direct:
            yield goal if isinstance(self.accessor, Content | Affix | Real) else int(goal)
            return
        now = self._start(values)
        for centre in dict.fromkeys([self._root(goal, now, values), now]):
            for distance in range(_NEIGHBOURS):
                for number in dict.fromkeys([centre + distance, centre - distance]):
                    if self.lo <= number <= self.hi and self._at(number, values) == goal:
                        yield number

    def _beyond(self, goal: Any, values: Values, stream: Stream, closely: bool) -> Iterator[int]:
        edge = round(goal) if self.direct else self._root(goal, self._start(values), values)
        holds = _RELATIONS[self.relation]
        for attempt in range(48):
            reach = below(stream, 2 + (max(abs(edge), 8) >> below(stream, 4) >> attempt // 4))
            reach = reach % (2 + attempt) if closely else reach
            number = edge + (reach if attempt % 2 else -reach)
            if self.hi - self.lo < inf and attempt < 4 and not closely and next(stream) > 32:
                number = int(self.lo) + below(stream, max(1, int(self.hi - self.lo) + 1))
            reading = number if self.direct else self._at(number, values)
            if self.lo <= number <= self.hi and reading is not None and holds(reading, goal):
                yield number

    def _start(self, values: Values) -> int:
        try:
            now = int(self.current(*values))
        except Exception:
            now = 0
        return int(min(max(now, self.lo), self.hi))

    def _at(self, number: int, values: Values) -> Any:
        try:
            return self._near(number, *values)
        except Exception:
            return None

    def _root(self, goal: Any, start: int, values: Values) -> int:
        """Where the near side meets the goal, by the secant method. A wide first step gets past rounding."""
        a, b = start + 5040, start
        for _ in range(_SECANT_STEPS):
            at_a, at_b = self._at(a, values), self._at(b, values)
            if not all(isinstance(side, int | float) for side in (at_a, at_b, goal)) or at_b in (at_a, goal):
                break
            a, b = b, b + int((goal - at_b) * (b - a) // (at_b - at_a))
        return b


def find_inverses(
    tree: ast.expr, nodes: Sequence[str], lists: Sequence[str], compile: Compile
) -> Iterator[Inverse]:
    def numbers(part: ast.AST) -> Iterator[tuple[ast.expr, str, Accessor]]:
        if isinstance(part, ast.expr) and (reading := number_access(part, nodes, lists)):
            yield part, *reading
        elif not isinstance(part, ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp | ast.Lambda):
            for child in ast.iter_child_nodes(part):
                yield from numbers(child)

    def affix(subject: ast.expr, where: str, text: ast.expr) -> Iterator[Inverse]:
        if (reading := content_access(subject, nodes)) and reading[1] == Content():
            yield Inverse(reading[0], Affix(where), subject, subject, ast.Eq, text, compile)

    def sides(near: ast.expr, relation: type[ast.cmpop], far: ast.expr) -> Iterator[Inverse]:
        found = list(numbers(near))
        if not found and (reading := content_access(near, nodes)):
            if relation in (ast.Eq, ast.In):
                found = [(near, *reading)]
            elif isinstance(near, ast.Name):
                found = [(near, near.id, Digits())]
        for part, name, accessor in found:
            yield Inverse(name, accessor, part, near, relation, far, compile)

    match tree:
        case ast.IfExp(_, body, otherwise):
            for branch in body, otherwise:
                yield from find_inverses(branch, nodes, lists, compile)
        case ast.Call(ast.Attribute(subject, "startswith" | "endswith" as where), [text]):
            yield from affix(subject, where, text)
        case ast.Compare(left, [ast.In()], [right]):
            yield from affix(right, "contains", left)
            yield from sides(left, ast.In, right)
        case ast.Compare(left, [ast.Eq() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as relation], [right]):
            yield from sides(left, type(relation), right)
            yield from sides(right, _MIRRORED.get(type(relation), ast.Eq), left)
