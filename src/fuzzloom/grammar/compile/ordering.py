"""Which node each clause changes by preference, and the order in which a rule's clauses are met."""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from math import ceil, floor, inf

from fuzzloom.grammar.compile.accessors import Accessor
from fuzzloom.grammar.compile.formulas import ROOT, Atom, Clause, Constraints, ForEachCount, atoms
from fuzzloom.grammar.compile.graph import Costs, Graph
from fuzzloom.grammar.syntax.ir import Kind, Rule
from fuzzloom.grammar.syntax.selectors import Mode

_Limits = dict[tuple[str | None, Accessor], tuple[float, float]]  # by symbol, and how it is read

_SMALL_FIELD_BYTES = 2


def order_clauses(
    top: Rule, clauses: dict[Rule, list[Clause]], soft: list[Clause], graph: Graph, costs: Costs
) -> dict[Rule, Constraints]:
    # Read backwards, a postorder that visits later symbols first is the order of the text.
    text_order = graph.postorder([top], lambda rule: reversed(graph.callees[rule]))[::-1]
    position: dict[str | None, int] = {rule.name: at for at, rule in enumerate(text_order)}
    limits = _constant_limits(clause for own in clauses.values() for clause in own)
    for clause in chain(*clauses.values(), soft):
        for atom in atoms(clause.formula):
            for inverse in atom.inverses:
                key = atom.selectors[inverse.slot].symbol, inverse.accessor
                inverse.lo, inverse.hi = limits.get(key, (-inf, inf))
            _prefer(atom, position, _keeps_drawn_count(clause, graph, costs))
    constraints = {}
    for rule, own in clauses.items():
        own = _by_dependency(own, graph)
        simple = [
            each.formula for each in own if isinstance(each.formula, Atom) and _reads_root(each.formula)
        ]
        indexed = any(clause.free for clause in own)
        constraints[rule] = Constraints(own, simple if len(simple) == len(own) else None, indexed)
    return constraints


def _reads_root(atom: Atom) -> bool:
    return [(each.root, each.steps, each.mode) for each in atom.selectors] == [(ROOT, (), Mode.EACH)]


def _keeps_drawn_count(clause: Clause, graph: Graph, costs: Costs) -> bool:
    """Whether a count field keeps its drawn value and the repetition is resized. Only short fields do."""
    if not isinstance(clause.formula, ForEachCount):
        return False
    fields = graph.named(*(each.symbol for each in clause.formula.earlier.values()))
    counter = graph.named(clause.formula.domain.root)
    short = all(
        costs.most(rule.body) <= (_SMALL_FIELD_BYTES if rule.kinds is Kind.ASCII else 1) for rule in fields
    )
    return short and graph.recursive.isdisjoint(counter)


def _prefer(atom: Atom, position: dict[str | None, int], resize_first: bool) -> None:
    """Prefers computing a field to resizing a part, and changing a later node to an earlier one."""
    lateness = [position.get(selector.symbol, 0) for selector in atom.selectors]
    atom.order.sort(key=lambda slot: (atom.shared[slot], -lateness[slot], -slot))
    atom.inverses.sort(
        key=lambda inverse: (
            atom.shared[inverse.slot],
            not inverse.direct,
            inverse.resizes != resize_first,
            atom.order.index(inverse.slot),
        )
    )
    equation = isinstance(atom.tree, ast.Compare) and isinstance(atom.tree.ops[0], ast.Eq)
    single_nodes = atom.nodes == atom.names and not atom.may_miss
    if equation and single_nodes and atom.inverses and atom.inverses[0].computed:
        atom.definition = atom.inverses[0]


def _constant_limits(clauses: Iterable[Clause]) -> _Limits:
    """The bounds that clauses such as `1 <= int(<a>)` put on every node of a symbol."""
    limits: _Limits = {}
    for atom in (clause.formula for clause in clauses):
        if not (isinstance(atom, Atom) and isinstance(atom.tree, ast.Compare) and len(atom.selectors) == 1):
            continue
        for inverse in atom.inverses:
            if inverse.direct and not inverse.exact and len(atom.selectors[0].path) == 1:
                key = atom.selectors[0].symbol, inverse.accessor
                lo, hi = limits.get(key, (-inf, inf))
                with suppress(Exception):  # the far side reads the node too, or is no number
                    bound = inverse.goal(None)
                    lo = max(lo, {ast.Gt: floor(bound) + 1, ast.GtE: ceil(bound)}.get(inverse.relation, lo))
                    hi = min(hi, {ast.Lt: ceil(bound) - 1, ast.LtE: floor(bound)}.get(inverse.relation, hi))
                limits[key] = lo, hi
    return limits


def _by_dependency(clauses: Sequence[Clause], graph: Graph) -> list[Clause]:
    """A clause comes after those that change what it reads, or that remake what it changes."""
    if len(clauses) < 2:
        return list(clauses)
    changes, exposed = {}, {}
    for clause in clauses:
        atom = atoms(clause.formula)[-1]
        slots = [inverse.slot for inverse in atom.inverses if inverse.exact] or atom.order
        changed = atom.selectors[slots[0]] if slots else None
        changes[clause] = graph.named(changed.symbol) if changed else []
        selectors = [each for part in atoms(clause.formula) for each in part.selectors]
        reads = graph.named(*(each.symbol for each in selectors if each is not changed))
        exposed[clause] = {*graph.below(reads), *graph.above(reads + changes[clause])} - {*changes[clause]}

    def earlier(clause: Clause) -> list[Clause]:
        graph.meter.spend(len(clauses))
        return [other for other in clauses if not exposed[clause].isdisjoint(changes[other])]

    return graph.postorder(clauses, earlier)
