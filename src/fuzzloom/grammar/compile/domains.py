"""The values of an expression that has few enough of them to be drawn with one byte."""

from collections.abc import Sequence

from fuzzloom.grammar.compile.graph import Graph
from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.pieces import join
from fuzzloom.grammar.syntax.ir import (
    Chars,
    Choice,
    Entry,
    Expr,
    Literal,
    Mark,
    Ref,
    Regex,
    Repeat,
    Seq,
    Table,
)

Domain = list[Entry] | None

_MAX_VALUES = 256
_MAX_LENGTH = 256
_NOTHING = [Entry(b"", 1)]


class Domains:
    """Results are cached. Ask about rules in the graph's postorder, which keeps the recursion shallow."""

    def __init__(self, graph: Graph) -> None:
        self._recursive, self._meter = graph.recursive, graph.meter
        self._known: dict[Expr, Domain] = {}

    def of(self, expr: Expr) -> Domain:
        if expr not in self._known:
            self._known[expr] = domain = self._enumerate(expr)
            self._meter.spend(2 + len(domain or ()))
        return self._known[expr]

    def _enumerate(self, expr: Expr) -> Domain:
        match expr:
            case Literal(value):
                return [Entry(value, 1)]
            case Mark(trace):
                return [Entry(b"", 1, (trace,))]
            case Table(entries):
                return entries
            case Chars(_, ranges) if (total := sum(hi - lo + 1 for lo, hi in ranges)) <= _MAX_VALUES:
                return [
                    Entry(expr.encode(code), 1 / total) for lo, hi in ranges for code in range(lo, hi + 1)
                ]
            case Regex(item):
                return self.of(item)
            case Ref(rule, keep=False) if rule.plain and rule not in self._recursive:
                return self.of(rule.body)
            case Seq(items):
                return _product([self.of(item) for item in items], self._meter)
            case Choice(options):
                return _union([self.of(option) for option in options])
            case Repeat(item, lo, int(hi)) if hi <= 32:
                return _union([_product([self.of(item)] * count, self._meter) for count in range(lo, hi + 1)])
        return None


def _union(domains: Sequence[Domain]) -> Domain:
    if None in domains or sum(len(domain or ()) for domain in domains) > _MAX_VALUES:
        return None
    return [
        Entry(v, weight / len(domains), traces) for domain in domains for v, weight, traces in domain or ()
    ]


def _product(domains: Sequence[Domain], meter: Meter) -> Domain:
    count = 1
    for domain in domains:
        if domain is None or (count := count * len(domain)) > _MAX_VALUES:
            return None
    result = _NOTHING
    for domain in domains:
        result = [
            Entry(join([a.value, b.value]), a.weight * b.weight, a.traces + b.traces)
            for a in result
            for b in domain or ()
        ]
        meter.spend(2 * len(result))
        if any(len(entry.value) + len(entry.traces) > _MAX_LENGTH for entry in result):
            return None
    return result
