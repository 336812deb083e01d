"""Making nodes: by drawing, to a size, from a value, or by a generator."""

import random
from collections.abc import Callable
from itertools import islice
from typing import Any, Protocol

from fuzzloom.grammar.codegen import Code, Draw
from fuzzloom.grammar.drawing import Stream, hashed
from fuzzloom.grammar.fitting import Fitter
from fuzzloom.grammar.formulas import ROOT, holds
from fuzzloom.grammar.limits import METER, RECURSION_BUDGET
from fuzzloom.grammar.model import Generator, Ref, Rule
from fuzzloom.grammar.parser import parse
from fuzzloom.grammar.pieces import Piece
from fuzzloom.grammar.planning import Plan
from fuzzloom.grammar.problems import Demand, Stuck, describe
from fuzzloom.grammar.selectors import index_of
from fuzzloom.grammar.shapes import quick_matcher
from fuzzloom.grammar.sizes import Measure
from fuzzloom.grammar.tree import Node
from fuzzloom.terminal import one_line

_GENERATOR_TRIES = 8


class Solver(Protocol):
    def settle(self, node: Node, stream: Stream, /) -> Node: ...

    def blame(self, demand: Demand, note: str = "", /) -> None: ...


class Builder:
    def __init__(self, plan: Plan, solver: Solver, *, traced: bool, seeds_random: bool) -> None:
        self._graph, self._solver, self._traced, self._seeds_random = plan.graph, solver, traced, seeds_random
        self.code = Code(plan, self.make, traced=traced)
        self._bodies: dict[Rule, Draw] = {}
        self._fitters: dict[tuple[Rule, Measure], Fitter] = {}
        self._matchers: dict[Rule, Callable[[Piece], bool | None]] = {}

    def make(self, rule: Rule, stream: Stream, budget: int = RECURSION_BUDGET, settled: bool = True) -> Node:
        if rule.generator:
            node = self._generate(rule, rule.generator, stream, budget)
        else:
            try:
                draw = self._bodies[rule]
            except KeyError:
                draw = self._bodies[rule] = self.code.draw(rule.body)
            parts: list[Any] = []
            draw(stream, parts, budget)
            node = Node(rule, parts)
        if rule.clauses and settled and not (rule.own_atoms and is_settled(node)):
            self._solver.settle(node, stream)
        return node

    def fitter(self, rule: Rule, measure: Measure) -> Fitter:
        fitter = self._fitters.get((rule, measure))
        if fitter is None:
            fitter = Fitter(rule, measure, self._graph, self.code, self._solver.settle)
            self._fitters[rule, measure] = fitter
        return fitter

    def parse(self, rule: Rule, value: Piece) -> Node | None:
        """A node with this value, if the rule has one that meets all clauses but its own."""
        if rule not in self._matchers:
            self._matchers[rule] = quick_matcher(rule.body, self._traced)
        quick = self._matchers[rule](value)
        if quick is not None:
            return Node(rule, [value]) if quick else None
        match = parse(rule.body, value)
        if match is None:
            return None
        levels: list[list[Any]] = [[]]
        for (expr, _, pieces), entering in match.events():
            levels[-1] += pieces if entering else ()
            if not isinstance(expr, Ref) or (expr.rule.plain and not expr.keep):
                continue
            if entering:
                levels.append([])
                continue
            node = Node(expr.rule, levels.pop())
            if not is_settled(node) or (expr.rule.generator and expr.rule.generator.parameters):
                return None
            levels[-1] += [node] if expr.keep else node.pieces()
        return Node(rule, levels[0])

    def _generate(self, rule: Rule, generator: Generator, stream: Stream, budget: int) -> Node:
        for attempt in range(_GENERATOR_TRIES):
            sources = [self.make(ref.rule, stream, budget - 1) for ref in generator.parameters]
            node = self.from_sources(rule, generator, sources, stream)
            if node is not None:
                return node
            stream = hashed(bytes([attempt, *islice(stream, 4)]))
        raise Stuck

    def from_sources(
        self, rule: Rule, generator: Generator, sources: list[Node], stream: Stream
    ) -> Node | None:
        """The generator's result for these arguments, if it has one that fits its rule."""
        METER.spend(100)
        by_name = {source.rule.name: source for source in sources}
        if self._seeds_random:
            random.seed(bytes(islice(stream, 4)))
        try:
            result = generator.function(
                *[by_name[each.root] for each in generator.expression.selectors.values()]
            )
            node = self.parse(rule, Node(rule, []).spell(result))
            problem = f"it gave {one_line(repr(result), 60)}, which is no {rule.name}" if node is None else ""
        except Exception as error:
            node, problem = None, f"it raised {describe(error)}"
        if node is None:
            self._solver.blame(generator.expression.demand, problem)
            return None
        for inner in node.family()[1:]:
            inner.frozen = True
        node.kids = [*node.kids, *sources]
        for source in sources:
            source.parent = node
        return node


def is_settled(node: Node) -> bool:
    if (atoms := node.rule.own_atoms) is not None:
        return atoms[0].test((node,)) if len(atoms) == 1 else all(atom.test((node,)) for atom in atoms)
    index = index_of(node) if node.rule.indexed else {}
    return all(holds(clause.formula, index, {ROOT: node}) for clause in node.rule.clauses)
