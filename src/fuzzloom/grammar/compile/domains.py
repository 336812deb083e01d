"""The values of an expression that has few enough of them to be drawn with one byte."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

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
_new_entry: Callable[[tuple[Any, ...]], Entry] = partial(tuple.__new__, Entry)  # twice as fast as Entry()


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
            case Chars():
                return _characters(expr)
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


@lru_cache(maxsize=1024)
def _characters(chars: Chars) -> Domain:
    total = sum(hi - lo + 1 for lo, hi in chars.ranges)
    if total > _MAX_VALUES:
        return None
    return [Entry(chars.encode(code), 1 / total) for lo, hi in chars.ranges for code in range(lo, hi + 1)]


def _union(domains: Sequence[Domain]) -> Domain:
    if None in domains or sum(len(domain or ()) for domain in domains) > _MAX_VALUES:
        return None
    return [
        _new_entry((v, weight / len(domains), traces))
        for domain in domains
        for v, weight, traces in domain or ()
    ]


def _product(domains: Sequence[Domain], meter: Meter) -> Domain:
    count = 1
    for domain in domains:
        if domain is None or (count := count * len(domain)) > _MAX_VALUES:
            return None
    result = _NOTHING
    for domain in domains:
        result = _pairs(result, domain or [])
        meter.spend(2 * len(result))
        if any([len(value) + len(traces) > _MAX_LENGTH for value, _, traces in result]):  # noqa: C419
            return None
    return result


def _pairs(heads: list[Entry], tails: list[Entry]) -> list[Entry]:
    return [
        _new_entry((a + b if type(a) is bytes is type(b) else join([a, b]), chance * weight, first + second))
        for a, chance, first in heads
        for b, weight, second in tails
    ]
