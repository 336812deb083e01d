"""Changing a tree in place. After each change, the clauses of all nodes below the scope's root hold again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fuzzloom.grammar.compile.formulas import Constraints, Formula, all_hold
from fuzzloom.grammar.compile.plan import Plan
from fuzzloom.grammar.compile.sizes import Measure
from fuzzloom.grammar.errors import Backtrack
from fuzzloom.grammar.generate.builder import Builder, Satisfier
from fuzzloom.grammar.generate.sized import ItemFilter
from fuzzloom.grammar.limits import RECURSION_BUDGET, ROOM
from fuzzloom.grammar.pieces import Piece
from fuzzloom.grammar.solve.mutator import Mutator
from fuzzloom.grammar.streams import Stream, below, hashed
from fuzzloom.grammar.syntax.ir import Generator, Rule
from fuzzloom.grammar.tree.node import Node
from fuzzloom.grammar.tree.select import Index

_ATTEMPTS = tuple(range(6))  # at making a node to a size
_MAX_MUTATORS = 32


@dataclass(slots=True)
class Scope:
    """The state of solving the clauses of one node."""

    root: Node
    stream: Stream
    steered: bool  # the stream comes from a fuzzer's input
    effort: int  # how long to search; it grows as whole attempts fail
    index: Index
    witnesses: dict[Formula, Node]  # the node that makes each `exists` true
    version: int = -1  # of the tree, when the index was made
    round: int = 0
    failures: int = 0

    def choices(self, values: Sequence[object], salt: int = 0) -> Stream:
        """Choices for a repair. When steered, they are a hash of `values`, so they use up no input bytes."""
        if not self.steered:
            return self.stream
        held = [value.read() for value in values if isinstance(value, Node)]
        key = [self.round, salt, *(bytes(each) if isinstance(each, bytes) else each for each in held)]
        return hashed(repr(key).encode())


class Editor:
    def __init__(self, plan: Plan, builder: Builder, solver: Satisfier) -> None:
        self._constraints, self._builder, self._solver = plan.constraints, builder, solver
        self._meter = plan.graph.meter
        self._mutators: dict[tuple[Rule, Piece], Mutator] = {}
        self.undo_log: list[tuple[Node, list[Any], Sequence[Node]]] = []
        self.budget = RECURSION_BUDGET  # for drawing a node again
        self.version = 0  # goes up when a node is added or removed

    def replace(self, node: Node, fresh: Node, scope: Scope, stream: Stream, satisfied: bool = False) -> bool:
        """`satisfied` says that `fresh` meets its own clauses."""
        mark = len(self.undo_log)
        self._overwrite(node, fresh)
        try:
            above: Node | None = node
            while above is not None:
                if above is not node and above.rule.generator:
                    self._regenerate(above, above.rule.generator, stream)
                if above is scope.root:
                    break
                if above.rule.constrained and not (satisfied and above is node):
                    self._solver.satisfy(above, stream)
                above = above.holder
        except (Backtrack, RecursionError):
            self.undo(mark)
            return False
        return True

    def _overwrite(self, node: Node, fresh: Node) -> None:
        self.undo_log.append((node, node.parts, node.kids))
        self._set(node, fresh.parts, fresh.kids)
        node.cached = fresh.cached

    def _set(self, node: Node, parts: list[Any], kids: Sequence[Node]) -> None:
        if node.kids or kids:
            self.version += 1
            for kid in node.kids:
                kid.holder = None
            for kid in kids:
                kid.holder = node
        node.parts, node.kids = parts, kids
        above: Node | None = node
        while above is not None:
            above.cached, above = None, above.holder

    def undo(self, mark: int) -> None:
        while len(self.undo_log) > mark:
            self._set(*self.undo_log.pop())

    def _regenerate(self, node: Node, generator: Generator, stream: Stream) -> None:
        """Runs the node's generator again, because one of its arguments has changed."""
        sources = node.sources
        fresh = self._builder.from_sources(node.rule, generator, sources, stream)
        if fresh is None:
            for source in sources:
                source.holder = node
            raise Backtrack
        self._overwrite(node, fresh)

    def redraw(self, node: Node, scope: Scope, stream: Stream) -> bool:
        node = movable(node)
        if node.frozen:
            return False
        self._meter.room = ROOM
        self._meter.spend(20)
        try:
            fresh = self._builder.make(node.rule, stream, self.budget, False)
        except Backtrack:
            return False
        self._meter.spend(len(fresh.parts))
        return self.replace(node, fresh, scope, stream)

    def mutate(self, node: Node, scope: Scope, stream: Stream) -> bool:
        """Makes one small random change somewhere in the node."""
        subtree = node.subtree()
        self._meter.spend(len(subtree))
        node = movable(subtree[below(stream, len(subtree))])
        if node.rule.branching or node.rule.generator:
            return self.redraw(node, scope, stream)
        key = node.rule, node.read()
        if key not in self._mutators:
            if len(self._mutators) > _MAX_MUTATORS:
                self._mutators.clear()
            self._mutators[key] = Mutator(node, self._builder)
        try:
            fresh = self._mutators[key].variant(stream, self.budget // 8)
        except Backtrack:
            return False
        return self.redraw(node, scope, stream) if fresh is None else self.replace(node, fresh, scope, stream)

    def assign(self, node: Node, value: Piece, scope: Scope) -> bool:
        self._meter.spend(10)
        fresh = self._builder.parse(node.rule, value)
        if fresh is None:
            return False
        if node is not scope.root and node.rule.constrained and not self._constraints[node.rule].hold(fresh):
            return False
        return self.replace(node, fresh, scope, scope.stream, True)

    def resize(self, node: Node, measure: Measure, size: int, scope: Scope, stream: Stream) -> bool:
        rule = node.rule
        sized = self._builder.sized(rule, measure)
        if not sized.can_make(size):
            return False
        fresh, accept, satisfied = None, None, False
        for attempt in _ATTEMPTS:
            self._meter.room = ROOM
            try:
                fresh = sized.make(size, stream, accept)
                # Meeting its own clauses afterwards would probably change its size again.
                if not rule.constrained or rule.branching:
                    break
                if satisfied := self._constraints[rule].hold(fresh):
                    break
                filtered = attempt > 1 or len(fresh.parts) > 100
                accept = _item_filter(rule, self._constraints[rule]) if filtered else None
            except (Backtrack, RecursionError):
                self._meter.spend(100)
            stream = scope.choices([node if fresh is None else fresh], attempt)
        return fresh is not None and self.replace(node, fresh, scope, stream, satisfied)


def movable(node: Node) -> Node:
    """The node, or the generator's result that it is a part of."""
    while node.frozen and node.holder is not None:
        node = node.holder
    return node


def _item_filter(rule: Rule, constraints: Constraints) -> ItemFilter | None:
    atoms = [atom for atom in constraints.own_atoms or () if atom.holds_per_item]

    def accept(parts: list[Any]) -> bool:
        return all_hold(atoms, Node(rule, parts))

    return accept if atoms else None
