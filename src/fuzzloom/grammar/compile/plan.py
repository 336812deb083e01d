"""Runs the passes of this folder in order, from a parsed spec to a plan that is ready to generate."""

import warnings
from dataclasses import dataclass
from math import inf

from fuzzloom.grammar.compile.clauses import lower_constraint, lower_counts, lower_soft_constraint
from fuzzloom.grammar.compile.domains import Domains
from fuzzloom.grammar.compile.formulas import ROOT, Clause, Constraints, Objective, atoms, holds, selectors_of
from fuzzloom.grammar.compile.generators import link_generators
from fuzzloom.grammar.compile.graph import Costs, Graph
from fuzzloom.grammar.compile.materialize import Materializer, looks_at_children
from fuzzloom.grammar.compile.ordering import order_clauses
from fuzzloom.grammar.compile.simplify import as_loop, without_dead_ends
from fuzzloom.grammar.errors import GrammarError, GrammarWarning, Place, Snippet, unsatisfied
from fuzzloom.grammar.limits import MAX_OUTPUT_BYTES
from fuzzloom.grammar.sandbox.namespace import Namespace
from fuzzloom.grammar.syntax.ir import Kind, Literal, Mark, Ref, Regex, Repeat, Rule, Table
from fuzzloom.grammar.syntax.selectors import Child, Descendant
from fuzzloom.grammar.syntax.spec import Spec
from fuzzloom.grammar.tree.node import Node


@dataclass
class Plan:
    top: Rule
    graph: Graph
    costs: Costs
    constraints: dict[Rule, Constraints]
    objectives: list[Objective]
    alternatives: frozenset[Place]


def make_plan(spec: Spec, namespace: Namespace) -> Plan:
    meter = namespace.meter
    for expression in spec.expressions():
        meter.spend(20 * len(expression.snippet.text))
        namespace.check(expression)
    clauses = lower_counts(spec.all_rules(), namespace)
    for expression in spec.constraints:
        clauses += lower_constraint(expression, spec.start, namespace)
    objectives = [lower_soft_constraint(soft, spec.start, namespace) for soft in spec.soft_constraints]
    _check_symbols([*(clause for _, clause in clauses), *(each.improved for each in objectives)], spec)
    link_generators(spec, namespace)

    start = spec.rules[spec.start]
    top = Rule("(output)", start.place, meter, Ref(start, start.place), Ref(start, start.place))
    graph = Graph([top, *spec.rules.values()], meter)
    _check_costs(graph)
    _find_kinds(graph)
    if start not in graph.recursive and not start.generator and graph.callers[start] == [top]:
        top = start
    reachable = graph.below([top])
    alternatives = frozenset(mark.trace.place for rule in reachable for mark in rule.find(Mark))

    materializer = Materializer(graph)
    by_rule: dict[Rule, list[Clause]] = {}
    for home, clause in clauses:
        for rule in graph.named(home) if home else [top]:
            by_rule.setdefault(rule, []).append(clause)
            rule.constrained = True
            materializer.add(rule, clause)
    for objective in objectives:
        materializer.add(top, objective.measured)
        materializer.add(top, objective.improved)
    materializer.open_walked_trees()
    domains = Domains(graph)
    emptied: list[Snippet] = []
    filtering = any(all(map(_by_value, own)) for own in by_rule.values())
    for rule in reachable:
        materializer.apply(rule)
        if filtering:
            emptied += _filter_values(rule, by_rule.get(rule, []), domains)
        if rule.plain and rule in graph.recursive:
            rule.body = as_loop(rule)

    costs = Costs(graph := Graph([top], meter))
    if costs.least(Ref(top, top.place)) == inf:
        raise unsatisfied(emptied, "no output can meet")
    if emptied or any(repeat.hi == 0 for rule in graph.rules for repeat in rule.find(Repeat)):
        for rule in graph.rules:
            if costs.least(rule.body) < inf:
                rule.body = without_dead_ends(rule.body, costs)
        costs = Costs(graph := Graph([top], meter))
    by_rule = {rule: by_rule[rule] for rule in graph.rules if rule.constrained}
    constraints = order_clauses(top, by_rule, [each.improved for each in objectives], graph, costs)
    return Plan(top, graph, costs, constraints, objectives, alternatives)


def _check_symbols(clauses: list[Clause], spec: Spec) -> None:
    tolerated: dict[tuple[str, str, int], None] = {}
    for selector in (selector for clause in clauses for selector in selectors_of(clause.formula)):
        for at, step in enumerate(selector.path):
            try:
                if isinstance(step, Child | Descendant) and step.name.startswith("<"):
                    spec.require(step.name, selector.place)
            except GrammarError as error:
                # Fandango does not look inside a quantifier, and specs that rely on that are in use.
                if not (selector if at else selector.origin).quantified:
                    raise
                spec.rules[spec.start].meter.spend(20_000)  # the search for a similar name
                tolerated[error.args[1], selector.place.file, selector.place.line] = None
    for message, file, line in tolerated:
        warnings.warn_explicit(f"{message} (the selector finds nothing)", GrammarWarning, file, line)


def _check_costs(graph: Graph) -> None:
    costs = Costs(graph)
    for rule in graph.rules:
        if rule in graph.recursive and not rule.transparent and costs.least(Ref(rule, rule.place)) == inf:
            raise GrammarError(
                rule.place, f"{rule.name} cannot end: each of its alternatives leads back into a cycle"
            )
    for rule in graph.rules:
        if max(map(costs.least, rule.parts())) > MAX_OUTPUT_BYTES:
            raise GrammarError(
                rule.place, f"{rule.name} asks for more than the limit of {MAX_OUTPUT_BYTES:,} bytes"
            )


def _find_kinds(graph: Graph) -> None:
    users: dict[Rule, list[Rule]] = {rule: [] for rule in graph.rules}
    holders: dict[Kind, list[Rule]] = {}
    for rule in graph.rules:
        for part in rule.parts():
            if type(part) is Ref:
                users[part.rule].append(rule)
            elif type(part) is Literal or type(part) is Regex:
                holders.setdefault(part.kind, []).append(rule)
    for kind, rules in holders.items():
        for rule in graph.postorder(rules, users.__getitem__):
            rule.kinds |= kind
    for rule in graph.rules:
        rule.has_bits = Kind.BITS in rule.kinds


def _filter_values(rule: Rule, clauses: list[Clause], domains: Domains) -> list[Snippet]:
    """Replaces a rule that has few values by those that meet its clauses. If none does, says which fail."""
    entries = domains.of(rule.body)
    if entries is None or rule.generator or rule.open or not clauses or not all(map(_by_value, clauses)):
        return []
    blamed = []
    for clause in clauses:
        rule.meter.spend(10 * len(entries))
        left = [entry for entry in entries if holds(clause.formula, {}, {ROOT: Node(rule, [entry.value])})]
        blamed += [clause.snippet] if len(left) < len(entries) else []
        entries = left
    total = sum(entry.weight for entry in entries)
    rule.body = Table([entry._replace(weight=entry.weight / total) for entry in entries])
    rule.constrained = False
    domains.of(rule.body)
    return [] if entries else blamed


def _by_value(clause: Clause) -> bool:
    plain = all(selector.bound and len(selector.path) == 1 for selector in selectors_of(clause.formula))
    return plain and not any(map(looks_at_children, atoms(clause.formula)))
