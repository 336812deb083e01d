"""Links each generator to the rules of its arguments, and cuts the cycles of mutually inverse generators."""

from dataclasses import replace
from math import inf

from fuzzloom.grammar.compile.graph import Costs, Graph
from fuzzloom.grammar.errors import GrammarError
from fuzzloom.grammar.sandbox.namespace import Namespace
from fuzzloom.grammar.syntax.ir import Expr, Generator, Ref, Rule, copy_expr, map_parts
from fuzzloom.grammar.syntax.selectors import Mode
from fuzzloom.grammar.syntax.spec import Spec


def link_generators(spec: Spec, namespace: Namespace) -> None:
    """A generator's arguments are made for it alone, and are no part of the output."""
    generators = {rule: rule.generator for rule in spec.rules.values() if rule.generator}
    for rule, generator in generators.items():
        selectors = generator.expression.selectors
        for selector in selectors.values():
            if selector.steps or selector.mode is not Mode.EACH:
                raise GrammarError(selector.place, "a generator takes plain <symbols>, without selectors")
            spec.require(selector.root, selector.place)
        for name in _arguments(generator):
            source = spec.rules[name]
            if rule.name in _arguments(source.generator):
                source = replace(source, body=copy_expr(source.body, rule.meter), generator=None)
            generator.parameters.append(Ref(source, rule.place, keep=True))
        generator.function = namespace.function(generator.expression.tree, [*selectors], [*selectors])
        generator.walks = namespace.tree_use(generator.expression.tree, selectors).walks
    if any(generator.parameters for generator in generators.values()):
        graph = Graph(spec.rules.values(), namespace.meter)
        if _has_stuck_generator(graph):
            spec.rules = _Specializer(graph).specialize(spec.rules)


def _arguments(generator: Generator | None) -> list[str]:
    selectors = generator.expression.selectors.values() if generator else ()
    return list(dict.fromkeys(selector.root for selector in selectors))


def _has_stuck_generator(graph: Graph) -> bool:
    """Whether a generator's arguments cannot end, or its result needs a part with arguments of its own."""
    generated = [rule for rule in graph.rules if rule.generator]
    with_arguments = {rule for rule in generated if _arguments(rule.generator)}
    made, parsed = Costs(graph), Costs(graph, impossible=with_arguments)
    return any(inf in (made.least(Ref(rule, rule.place)), parsed.least(rule.body)) for rule in generated)


class _Specializer:
    """Copies each rule for the places where it stands, without its generator where that must not run.

    A generator does not run below one of its own arguments, nor inside the result of another generator.
    """

    def __init__(self, graph: Graph) -> None:
        self._meter = graph.meter
        self._affected = graph.above(rule for rule in graph.rules if rule.generator)
        # For each rule, the symbols above it that can stop a generator in it or below it.
        self._relevant: dict[Rule, set[str]] = {rule: set() for rule in self._affected}
        for rule in graph.rules:
            for above in graph.above([rule]) if _arguments(rule.generator) else ():
                self._relevant[above].update(_arguments(rule.generator))
        self._copies: dict[tuple[Rule, frozenset[str] | None], Rule] = {}
        self._unfinished: list[tuple[Rule, frozenset[str] | None]] = []

    def specialize(self, rules: dict[str, Rule]) -> dict[str, Rule]:
        copies = {name: self._copy(rule, frozenset()) for name, rule in rules.items()}
        for rule, above in self._unfinished:
            copy = self._copies[rule, above]
            inside = None if above is None else above | {rule.name}
            copy.generator = None
            if rule.generator and inside is not None and inside.isdisjoint(_arguments(rule.generator)):
                parameters = [self._ref(ref, inside) for ref in rule.generator.parameters]
                copy.generator, inside = replace(rule.generator, parameters=parameters), None
            copy.source = copy.body = self._body(rule.body, inside)
        return copies

    def _copy(self, rule: Rule, above: frozenset[str] | None) -> Rule:
        """`above` names the symbols above the rule. It is None inside the result of a generator."""
        if rule not in self._affected:
            return rule
        key = rule, None if above is None else above & self._relevant[rule]
        if key not in self._copies:
            self._meter.spend(50)
            self._copies[key] = replace(rule)
            self._unfinished.append(key)
        return self._copies[key]

    def _ref(self, ref: Ref, above: frozenset[str] | None) -> Ref:
        return Ref(self._copy(ref.rule, above), ref.place, ref.keep)

    def _body(self, expr: Expr, above: frozenset[str] | None) -> Expr:
        if isinstance(expr, Ref):
            return self._ref(expr, above)
        return map_parts(expr, lambda part: self._body(part, above), self._meter)
