"""Computed counts, as in <item>{int(<n>)}: each becomes a free repetition and a clause."""

from fuzzloom.grammar.clauses import count_clause
from fuzzloom.grammar.formulas import Clause
from fuzzloom.grammar.graph import Graph
from fuzzloom.grammar.limits import METER
from fuzzloom.grammar.model import Choice, Counted, Expr, Ref, Repeat, Rule, Seq, map_parts, walk
from fuzzloom.grammar.python import Python
from fuzzloom.grammar.sizes import BITS, SizeTable


def replace_counts(graph: Graph, python: Python) -> list[tuple[str | None, Clause]]:
    """Returns each clause with the name of its home, which is None unless the count's symbols are at hand."""
    rules = [rule for rule in graph.rules if any(isinstance(part, Counted) for part in walk(rule.body))]
    sizes = SizeTable(BITS, graph, rules)
    clauses: list[tuple[str | None, Clause]] = []

    def rewrite(expr: Expr, home: Rule, earlier: set[str]) -> Expr:
        if isinstance(expr, Seq):
            items = []
            for item in expr.items:
                items.append(rewrite(item, home, earlier))
                earlier = earlier | _certain(item, 0)
            return Seq(tuple(items))
        if not isinstance(expr, Counted):
            return map_parts(expr, lambda part: rewrite(part, home, earlier))
        width, item = sizes.of(expr.item), rewrite(expr.item, home, earlier)
        name, place = f"{{{len(clauses)}}}", expr.demand.place

        def wrap(name: str, body: Expr) -> Ref:
            return Ref(Rule(name, place, body, body, transparent=True), place)

        fixed = width and width.lo == width.hi and not width.lo % 8 and width.lo // 8
        item = item if fixed else wrap(f"{name} turn", item)
        roots = {selector.root for _, bound in expr.bounds for selector in bound.selectors.values()}
        clause = count_clause(expr, name, fixed or f"{name} turn", python)
        clauses.append((home.name if roots <= earlier else None, clause))
        return wrap(name, Repeat(item, 0, None))

    rewritten = [rewrite(rule.body, rule, set()) for rule in rules]
    for rule, body in zip(rules, rewritten, strict=True):
        rule.source = rule.body = body
    return clauses


def _certain(expr: Expr, depth: int) -> set[str]:
    """Symbols that each of its derivations holds, as far as a short look shows."""
    METER.spend(1)
    match expr:
        case Ref(rule):
            return {rule.name} | (_certain(rule.body, depth + 1) if depth < 2 else set())
        case Seq(items):
            return {name for item in items for name in _certain(item, depth)}
        case Choice(options):
            return set.intersection(*[_certain(option, depth) for option in options])
        case Repeat(item, lo) if lo:
            return _certain(item, depth)
    return set()
