"""Constraints as Fandango reads them: and, or and quantifiers over atoms.

An atom holds if it is true for every combination of the nodes that its selectors find. Two mentions of
a symbol are two selectors. An atom that raises is false.
"""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import log, prod
from typing import Any

from fuzzloom.grammar.compile.inversion import Inverse, Values, find_inverses
from fuzzloom.grammar.errors import Snippet
from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.sandbox.namespace import Function, Namespace
from fuzzloom.grammar.syntax.expressions import RESERVED, whole_nodes
from fuzzloom.grammar.syntax.selectors import Mode, Selector
from fuzzloom.grammar.tree.node import MISSING, Node
from fuzzloom.grammar.tree.select import Bindings, Index, index_of, select

ROOT = "(root)"  # the variable that holds the node whose clauses are checked
BEST = f"{RESERVED}_best"  # the variable that holds the value that an objective is to surpass
_EACH = Mode.EACH


class Atom:
    def __init__(self, tree: ast.expr, selectors: dict[str, Selector], namespace: Namespace) -> None:
        self.tree = tree
        self.names = list(selectors)
        self.selectors = list(selectors.values())
        self.error: Exception | None = None  # what it raised last, for the user
        self.shared = [False] * len(selectors)  # which nodes other rounds of a forall also look at
        self.order = list(range(len(selectors)))  # which nodes to change first
        self.definition: Inverse | None = None  # its first inverse, if that is simply `reading == goal`
        self._namespace, self._meter = namespace, namespace.meter
        self.nodes = [name for name, selector in selectors.items() if selector.mode is Mode.EACH]
        self.may_miss = any(each.may_miss for each in self.selectors)
        self.tree_use = namespace.tree_use(tree, self.names)
        self.evaluate = self.compile(tree, [])
        lists = [name for name in selectors if name not in self.nodes]
        self.inverses: list[Inverse] = list(find_inverses(tree, self.nodes, lists, self.compile))
        for inverse in self.inverses:
            inverse.slot = self.names.index(inverse.name)

    def compile(self, tree: ast.expr, extra: Sequence[str]) -> Function:
        return self._namespace.function(tree, [*extra, *self.names], self.nodes)

    def find(self, index: Index, bindings: Bindings) -> list[list[Any]]:
        """The values that each name takes in turn."""
        if self.symbols:
            return [index.get(symbol, []) for symbol in self.symbols]
        found = []
        for selector in self.selectors:
            nodes: list[Any] = select(selector, index, bindings)
            found.append(nodes if selector.mode is _EACH else [nodes])
        return found

    @cached_property
    def symbols(self) -> list[str]:
        """The symbols, if each selector is just one of them."""
        bare = all(not each.bound and not each.steps and each.mode is _EACH for each in self.selectors)
        return [selector.root for selector in self.selectors] if bare else []

    def test(self, values: Values) -> bool:
        self._meter.spend(3)
        if self.may_miss and any(value is MISSING for value in values):
            return False
        try:
            return True if self.evaluate(*values) else False  # noqa: SIM210 (faster than bool())
        except Exception as error:
            self.error = error
            return False

    def equivalence_classes(self, found: list[list[Any]]) -> list[list[list[Any]]]:
        """Each name's values in groups that the atom cannot tell apart, which keeps the product small."""
        if not self._reads_only_values:
            return [[[value] for value in values] for values in found]
        grouped = []
        for nodes in found:
            groups: dict[object, list[Node]] = {}
            for node in nodes:
                groups.setdefault((node.rule, node.read()), []).append(node)
            grouped.append(list(groups.values()))
        return grouped

    def combinations(self, index: Index, bindings: Bindings) -> Iterable[Values]:
        found = self.find(index, bindings)
        if has_many_combinations(found):
            found = [[group[0] for group in groups] for groups in self.equivalence_classes(found)]
        return product(*found)

    def distance(self, values: Values) -> float:
        """The branch distance: 0 if the atom holds, else at least 1, and larger the further off it is."""
        self._meter.spend(50)
        if self.test(values):
            return 0
        try:
            return 1 + log(1 + _difference(*self._sides(*values))) if self._sides else 1
        except Exception:
            return 1000

    def scale_factors(self, values: Values) -> Iterator[tuple[int, float]]:
        """For a list that one side sums over, by what factor that side would have to grow."""
        sides = [self.tree.left, *self.tree.comparators] if isinstance(self.tree, ast.Compare) else []
        for at, side in enumerate(sides):
            match side:
                case ast.Call(ast.Name("sum"), [ast.GeneratorExp(_, [loop]) | ast.ListComp(_, [loop])]):
                    name = ast.unparse(loop.iter)
                    if self._sides and name in self.names and name not in self.nodes:
                        with suppress(Exception):
                            totals = self._sides(*values)
                            yield self.names.index(name), min(max(totals[1 - at] / totals[at], 0.0), 1e6)

    @cached_property
    def holds_per_item(self) -> bool:
        """Whether a list can satisfy it only if each of the list's items does."""
        match self.tree:
            case ast.Call(ast.Name("all")) | ast.Compare(_, [ast.NotIn()], [ast.Name() | ast.Call()]):
                return True
        return False

    @cached_property
    def is_opaque_equation(self) -> bool:
        """Whether it is an equation for which no value can be computed."""
        return not self.inverses and isinstance(self.tree, ast.Compare) and type(self.tree.ops[0]) is ast.Eq

    @cached_property
    def negative(self) -> bool:
        match self.tree:
            case ast.UnaryOp(ast.Not()) | ast.Compare(_, [ast.NotEq() | ast.NotIn()]):
                return True
        return False

    @cached_property
    def compares_symbols(self) -> bool:
        """Whether it asks that the trees of two different symbols be equal."""
        match self.tree:
            case ast.Compare(ast.Name(), [ast.Eq()], [ast.Name()]):
                return len({selector.symbol for selector in self.selectors}) > 1
        return False

    @property
    def has_gradient(self) -> bool:
        return self._sides is not None

    @cached_property
    def _sides(self) -> Function | None:
        match self.tree:
            case ast.Compare(left, [ast.Eq() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
                pass
            case ast.Call(ast.Name("all"), [ast.GeneratorExp(item, loops) | ast.ListComp(item, loops)]):
                failures = ast.ListComp(ast.UnaryOp(ast.Not(), item), loops)
                left, right = ast.Call(ast.Name("sum", ast.Load()), [failures], []), ast.Constant(0)
            case _:
                return None
        return self.compile(ast.Tuple([left, right], ast.Load()), [])

    @cached_property
    def _reads_only_values(self) -> bool:
        return self.nodes == self.names and not whole_nodes(self.tree, self.names)


def has_many_combinations(found: list[list[Any]]) -> bool:
    """Whether there are far more combinations than nodes."""
    return prod(map(len, found)) > 2 * sum(map(len, found))


def _difference(left: Any, right: Any) -> float:
    left = left.coerce(right) if isinstance(left, Node) else left
    right = right.coerce(left) if isinstance(right, Node) else right
    if isinstance(left, str | bytes | list | tuple):
        return sum(a != b for a, b in zip(left, right, strict=False)) + abs(len(left) - len(right))
    return abs(left - right)  # type: ignore[no-any-return]


@dataclass(eq=False)
class And:
    parts: list[Formula]


@dataclass(eq=False)
class Or:
    parts: list[Formula]


@dataclass(eq=False)
class Quantifier:
    variable: str
    domain: Selector
    body: Formula
    meter: Meter

    def cases(self, index: Index, bindings: Bindings) -> list[Bindings]:
        self.meter.spend(4)
        return [{**bindings, self.variable: node} for node in select(self.domain, index, bindings)]


class Forall(Quantifier):
    pass


class Exists(Quantifier):
    pass


@dataclass(eq=False)
class ForEachCount(Forall):
    """For each repetition with a computed count, in which a selector means its last match before it."""

    earlier: dict[str, Selector] = field(default_factory=dict)

    def cases(self, index: Index, bindings: Bindings) -> list[Bindings]:
        positions: dict[int, int] = {}
        pending = [bindings[ROOT]]
        while pending:
            node = pending.pop()
            positions[id(node)] = len(positions)
            pending += reversed(node.kids)

        def position(node: Node) -> int:
            return positions.get(id(node), -1)

        cases = super().cases(index, bindings)
        for name, selector in self.earlier.items():
            matches = sorted(select(selector, index, bindings), key=position)
            for case in cases:
                before = bisect_left(matches, position(case[self.variable]), key=position)
                case[name] = matches[before - 1] if before else MISSING
        return cases


Formula = Atom | And | Or | Quantifier


@dataclass(eq=False)
class Clause:
    formula: Formula
    snippet: Snippet
    needs: frozenset[str] = frozenset()  # it holds trivially unless all of these symbols occur
    free: bool = True  # whether it looks symbols up by name


@dataclass(eq=False)
class Objective:
    """A soft constraint."""

    sign: int  # 1 to maximize it, -1 to minimize it
    measured: Clause  # its expression
    improved: Clause  # holds where a condition is as wanted, or where a number surpasses BEST
    namespace: Namespace
    is_condition: bool


@dataclass(slots=True)
class Constraints:
    """The clauses of one rule, which need nothing outside one of its nodes, in the order of solving."""

    clauses: list[Clause]
    own_atoms: list[Atom] | None  # the clauses, if each is an atom that reads the node alone
    indexed: bool  # some of the clauses look symbols up by name

    @property
    def walks(self) -> bool:
        """Whether a clause looks at the structure of the tree."""
        return any(atom.tree_use.walks for clause in self.clauses for atom in atoms(clause.formula))

    def hold(self, node: Node) -> bool:
        if (atoms := self.own_atoms) is not None:
            return all_hold(atoms, node)
        index = index_of(node) if self.indexed else {}
        return all(holds(clause.formula, index, {ROOT: node}) for clause in self.clauses)


def all_hold(atoms: list[Atom], node: Node) -> bool:
    """Whether the node meets these atoms, each of which reads it alone."""
    for atom in atoms:  # noqa: SIM110 (faster than all())
        if not atom.test((node,)):
            return False
    return True


def subformulas(formula: Formula) -> Iterator[Formula]:
    yield formula
    if not isinstance(formula, Atom):
        for part in [formula.body] if isinstance(formula, Quantifier) else formula.parts:
            yield from subformulas(part)


def atoms(formula: Formula) -> list[Atom]:
    return [part for part in subformulas(formula) if isinstance(part, Atom)]


def selectors_of(formula: Formula) -> Iterator[Selector]:
    for part in subformulas(formula):
        if isinstance(part, Atom):
            yield from part.selectors
        elif isinstance(part, Quantifier):
            yield part.domain
            yield from part.earlier.values() if isinstance(part, ForEachCount) else ()


def holds(formula: Formula, index: Index, bindings: Bindings) -> bool:
    if isinstance(formula, Atom):
        return all(map(formula.test, formula.combinations(index, bindings)))
    if isinstance(formula, And | Or):
        verdicts = (holds(part, index, bindings) for part in formula.parts)
    else:
        verdicts = (holds(formula.body, index, case) for case in formula.cases(index, bindings))
    return all(verdicts) if isinstance(formula, And | Forall) else any(verdicts)


def distance(formula: Formula, index: Index, bindings: Bindings) -> float:
    match formula:
        case Atom():
            return sum(map(formula.distance, formula.combinations(index, bindings)))
        case And(parts) | Or(parts):
            gaps = [distance(part, index, bindings) for part in parts]
        case _:
            gaps = [distance(formula.body, index, case) for case in formula.cases(index, bindings)]
    return sum(gaps) if isinstance(formula, And | Forall) else min(gaps, default=1000)
