"""Making nodes: by drawing, to a size, from a value, or by a generator."""

import random
from collections.abc import Callable
from itertools import islice
from typing import Any, Protocol

from fuzzloom.grammar.compile.plan import Plan
from fuzzloom.grammar.compile.sizes import Measure
from fuzzloom.grammar.errors import Backtrack, Snippet, describe
from fuzzloom.grammar.generate.codegen import CodeGenerator, Draw
from fuzzloom.grammar.generate.matcher import quick_matcher
from fuzzloom.grammar.generate.sized import SizedBuilder
from fuzzloom.grammar.limits import RECURSION_BUDGET
from fuzzloom.grammar.pieces import Piece
from fuzzloom.grammar.streams import Stream, hashed
from fuzzloom.grammar.syntax.ir import Generator, Ref, Rule
from fuzzloom.grammar.tree.earley import parse
from fuzzloom.grammar.tree.node import Node
from fuzzloom.terminal import one_line

_GENERATOR_TRIES = 8


class Satisfier(Protocol):
    def satisfy(self, node: Node, stream: Stream, /) -> Node: ...

    def blame(self, snippet: Snippet, note: str = "", /) -> None: ...


class Builder:
    def __init__(self, plan: Plan, solver: Satisfier, *, traced: bool, seeds_random: bool) -> None:
        self._graph, self._solver, self._traced, self._seeds_random = plan.graph, solver, traced, seeds_random
        self._constraints = plan.constraints
        self.code = CodeGenerator(plan, self.make, traced=traced)
        self._bodies: dict[Rule, Draw] = {}
        self._sized_builders: dict[tuple[Rule, Measure], SizedBuilder] = {}
        self._matchers: dict[Rule, Callable[[Piece], bool | None]] = {}

    def make(
        self, rule: Rule, stream: Stream, budget: int = RECURSION_BUDGET, satisfied: bool = True
    ) -> Node:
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
        if rule.constrained and satisfied:
            constraints = self._constraints[rule]
            if not (constraints.own_atoms and constraints.hold(node)):
                self._solver.satisfy(node, stream)
        return node

    def sized(self, rule: Rule, measure: Measure) -> SizedBuilder:
        sized = self._sized_builders.get((rule, measure))
        if sized is None:
            sized = SizedBuilder(rule, measure, self._graph, self.code, self._solver.satisfy)
            self._sized_builders[rule, measure] = sized
        return sized

    def parse(self, rule: Rule, value: Piece) -> Node | None:
        """A node with this value, if the rule has one that meets all clauses but its own."""
        if rule not in self._matchers:
            self._matchers[rule] = quick_matcher(rule, self._traced)
        quick = self._matchers[rule](value)
        if quick is not None:
            return Node(rule, [value]) if quick else None
        match = parse(rule, value)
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
            broken = expr.rule.constrained and not self._constraints[expr.rule].hold(node)
            if broken or (expr.rule.generator and expr.rule.generator.parameters):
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
        raise Backtrack

    def from_sources(
        self, rule: Rule, generator: Generator, sources: list[Node], stream: Stream
    ) -> Node | None:
        """The generator's result for these arguments, if it has one that fits its rule."""
        rule.meter.spend(100)
        by_name = {source.rule.name: source for source in sources}
        if self._seeds_random:
            random.seed(bytes(islice(stream, 4)))
        try:
            arguments = [by_name[each.root] for each in generator.expression.selectors.values()]
            result = generator.function(*arguments)
            node = self.parse(rule, Node(rule, []).to_piece(result))
            problem = f"it gave {one_line(repr(result), 60)}, which is no {rule.name}" if node is None else ""
        except Exception as error:
            node, problem = None, f"it raised {describe(error)}"
        if node is None:
            self._solver.blame(generator.expression.snippet, problem)
            return None
        for inner in node.subtree()[1:]:
            inner.frozen = True
        node.kids = [*node.kids, *sources]
        for source in sources:
            source.holder = node
        return node
