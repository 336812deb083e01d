"""Changing a tree in place. After each change, the clauses of all nodes below the scope's root hold again."""

from collections.abc import Callable, Sequence
from typing import Any

from fuzzloom.grammar.building import Builder, Solver, is_settled
from fuzzloom.grammar.drawing import Stream, below, hashed
from fuzzloom.grammar.formulas import Formula
from fuzzloom.grammar.limits import MAX_OUTPUT_BYTES, METER, RECURSION_BUDGET, ROOM
from fuzzloom.grammar.model import Rule
from fuzzloom.grammar.pieces import Piece
from fuzzloom.grammar.problems import Stuck
from fuzzloom.grammar.selectors import Index
from fuzzloom.grammar.sizes import Measure
from fuzzloom.grammar.splicing import Splicer
from fuzzloom.grammar.tree import Node

_FITS = 6
_SPLICERS = 32


class Scope:
    """The work on one node's clauses."""

    __slots__ = ("failures", "index", "root", "round", "stream", "version", "witnesses")

    def __init__(self, root: Node, stream: Stream) -> None:
        self.root = root
        self.stream = stream
        self.round = 0
        self.failures = 0
        self.index: Index = {}
        self.version = -1  # of the tree, when the index was made
        self.witnesses: dict[Formula, Node] = {}  # the node that makes each `exists` true


class Editor:
    def __init__(self, builder: Builder, solver: Solver) -> None:
        self._builder, self._solver = builder, solver
        self._splicers: dict[tuple[Rule, Piece], Splicer] = {}
        self.journal: list[tuple[Node, list[Any], Sequence[Node]]] = []
        self.version = 0  # goes up when a node comes or goes
        self.steered = False

    def noise(self, scope: Scope, values: Sequence[object], salt: int = 0) -> Stream:
        """Choices for a repair. When steered, they come from the nodes at fault, so nothing else shifts."""
        if not self.steered:
            return scope.stream
        held = [value.read() for value in values if isinstance(value, Node)]
        return hashed(
            repr([scope.round, salt, *(bytes(v) if isinstance(v, bytes) else v for v in held)]).encode()
        )

    def replace(self, node: Node, fresh: Node, scope: Scope, stream: Stream, settled: bool = False) -> bool:
        mark = len(self.journal)
        self._overwrite(node, fresh)
        try:
            changed, above = None, node
            while above is not scope.root:
                if above.rule.generator and changed is not None:
                    self._regenerate(above, stream)
                if above.rule.clauses and not (settled and changed is None):
                    self._solver.settle(above, stream)
                if above.parent is None:
                    return True
                changed, above = above, above.parent
            if above.rule.generator and changed is not None:
                self._regenerate(above, stream)
        except (Stuck, RecursionError):
            self.undo(mark)
            return False
        return True

    def _overwrite(self, node: Node, fresh: Node) -> None:
        self.journal.append((node, node.parts, node.kids))
        self._set(node, fresh.parts, fresh.kids)
        node.cached = fresh.cached

    def _set(self, node: Node, parts: list[Any], kids: Sequence[Node]) -> None:
        if node.kids or kids:
            self.version += 1
            for kid in node.kids:
                kid.parent = None
            for kid in kids:
                kid.parent = node
        node.parts, node.kids = parts, kids
        above: Node | None = node
        while above is not None:
            above.cached, above = None, above.parent

    def undo(self, mark: int) -> None:
        while len(self.journal) > mark:
            self._set(*self.journal.pop())

    def _regenerate(self, node: Node, stream: Stream) -> None:
        """One of a generator's arguments has changed."""
        generator = node.rule.generator
        sources = [kid for kid in node.kids if not kid.frozen]
        fresh = self._builder.from_sources(node.rule, generator, sources, stream) if generator else None
        if fresh is None:
            for source in sources:
                source.parent = node
            raise Stuck
        self._overwrite(node, fresh)

    def redo(self, node: Node, scope: Scope, stream: Stream) -> bool:
        node = movable(node)
        if node.frozen:
            return False
        METER.room = ROOM
        METER.spend(20)
        try:
            fresh = self._builder.make(node.rule, stream, RECURSION_BUDGET, False)
        except Stuck:
            return False
        METER.spend(len(fresh.parts))
        return self.replace(node, fresh, scope, stream)

    def tweak(self, node: Node, scope: Scope, stream: Stream) -> bool:
        """Change as little as possible, somewhere in the node."""
        family = node.family()
        METER.spend(len(family))
        node = movable(family[below(stream, len(family))])
        if node.rule.branching or node.rule.generator:
            return self.redo(node, scope, stream)
        key = node.rule, node.read()
        if key not in self._splicers:
            if len(self._splicers) > _SPLICERS:
                self._splicers.clear()
            self._splicers[key] = Splicer(node, self._builder)
        try:
            fresh = self._splicers[key].variant(stream)
        except Stuck:
            return False
        return self.redo(node, scope, stream) if fresh is None else self.replace(node, fresh, scope, stream)

    def assign(self, node: Node, value: Piece, scope: Scope) -> bool:
        METER.spend(10)
        fresh = self._builder.parse(node.rule, value)
        if fresh is None or (node is not scope.root and node.rule.clauses and not is_settled(fresh)):
            return False
        return self.replace(node, fresh, scope, scope.stream, True)

    def resize(self, node: Node, measure: Measure, size: int, scope: Scope, stream: Stream) -> bool:
        rule = node.rule
        fitter = self._builder.fitter(rule, measure)
        if not fitter.sizes.has(size) or size > MAX_OUTPUT_BYTES * (8 if measure.unit == "bits" else 1):
            return False
        fresh, vet, settled = None, None, False
        for attempt in range(_FITS):
            METER.room = ROOM
            try:
                fresh = fitter.make(size, stream, vet)
                # Meeting its own clauses afterwards would probably change its size again.
                if not rule.clauses or rule.branching or (settled := is_settled(fresh)):
                    break
                vet = _vet_for(rule) if attempt > 1 or len(fresh.parts) > 100 else None
            except (Stuck, RecursionError):
                METER.spend(100)
            stream = self.noise(scope, [node if fresh is None else fresh], attempt)
        return fresh is not None and self.replace(node, fresh, scope, stream, settled)


def movable(node: Node) -> Node:
    """The node, or the generator's result that it is a part of."""
    while node.frozen and node.parent is not None:
        node = node.parent
    return node


def _vet_for(rule: Rule) -> Callable[[list[Any]], bool] | None:
    atoms = [atom for atom in rule.own_atoms or () if atom.of_every_part]

    def vet(parts: list[Any]) -> bool:
        turn = [Node(rule, parts)]
        return all(atom.test(turn) for atom in atoms)

    return vet if atoms else None
