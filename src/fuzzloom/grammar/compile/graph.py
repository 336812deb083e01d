"""The call graph of the rules, and the cost of generating each."""

from collections.abc import Callable, Container, Iterable
from functools import cached_property
from math import inf
from typing import TypeVar

from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.syntax.ir import (
    Chars,
    Choice,
    Counted,
    Expr,
    Literal,
    Mark,
    Ref,
    Regex,
    Repeat,
    Rule,
    Seq,
    Table,
)

T = TypeVar("T")
Successors = Callable[[T], Iterable[T]]

_MAX_EXTRA_ITERATIONS = 32
_HUGE = 1 << 64


class Graph:
    """The rules that the roots lead to. Build a new graph after rewriting their bodies."""

    def __init__(self, roots: Iterable[Rule], meter: Meter) -> None:
        self.meter = meter
        self.callees: dict[Rule, list[Rule]] = {}

        def callees(rule: Rule) -> list[Rule]:
            self.callees[rule] = list({ref.rule: None for ref in rule.refs()})
            return self.callees[rule]

        self.rules = self.postorder(roots, callees)
        self.callers: dict[Rule, list[Rule]] = {rule: [] for rule in self.rules}
        self._by_name: dict[str | None, list[Rule]] = {}
        for rule in self.rules:
            self._by_name.setdefault(rule.name, []).append(rule)
            for callee in self.callees[rule]:
                self.callers[callee].append(rule)
        self.recursive: set[Rule] = set()
        seen: set[Rule] = set()
        # In a postorder, only a cycle puts a rule ahead of one that it calls.
        rank = {rule: at for at, rule in enumerate(self.rules)}
        cyclic = any(rank[callee] >= at for rule, at in rank.items() for callee in self.callees[rule])
        for rule in reversed(self.rules) if cyclic else ():
            cycle = self.postorder([rule], self.callers.__getitem__, seen)
            if len(cycle) > 1 or rule in self.callees[rule]:
                self.recursive.update(cycle)

    def postorder(self, roots: Iterable[T], successors: Successors[T], seen: set[T] | None = None) -> list[T]:
        """All that the roots lead to, each after its successors unless they lead back to it."""
        order: list[T] = []
        seen = set() if seen is None else seen
        for root in roots:
            path = [] if root in seen else [(root, iter(successors(root)))]
            seen.add(root)
            while path:
                self.meter.spend(1)
                for following in path[-1][1]:
                    if following not in seen:
                        seen.add(following)
                        path.append((following, iter(successors(following))))
                        break
                else:
                    order.append(path.pop()[0])
        return order

    def named(self, *names: str | None) -> list[Rule]:
        """One name can have several rules: copies without its generator, or with nodes for children."""
        return [rule for name in names for rule in self._by_name.get(name, [])]

    def below(self, rules: Iterable[Rule]) -> list[Rule]:
        """The rules, and all that they may contain."""
        return self.postorder(rules, self.callees.__getitem__)

    def above(self, rules: Iterable[Rule]) -> set[Rule]:
        """The rules, and all that may contain them."""
        return set(self.postorder(rules, self.callers.__getitem__))


class Costs:
    """The least and the most that an expression costs to generate: about its bytes, and at least 1."""

    def __init__(self, graph: Graph, impossible: Container[Rule] = ()) -> None:
        self._graph, self.meter = graph, graph.meter
        self._least = _Bound(min, graph.meter)
        rules = [rule for rule in graph.rules if rule not in impossible]
        while self._least.update(rules, graph.recursive) and graph.recursive:
            self._least.known.clear()

    @cached_property
    def _most(self) -> "_Bound":
        most = _Bound(max, self.meter)
        most.update([rule for rule in self._graph.rules if rule not in self._graph.recursive], set())
        return most

    def least(self, expr: Expr) -> float:
        """Infinite if it cannot end."""
        return self._least.of(expr)

    def most(self, expr: Expr) -> float:
        return self._most.of(expr)


class _Bound:
    """The lower or the upper bound of costs. A rule that it has not been given costs infinitely much."""

    def __init__(self, extreme: Callable[..., float], meter: Meter) -> None:
        self._extreme, self._meter = extreme, meter
        self._rules: dict[Rule, float] = {}
        self.known: dict[Expr, float] = {}

    def update(self, rules: list[Rule], recursive: set[Rule]) -> bool:
        """Computes the cost of each rule in turn, and says whether any has changed."""
        before = dict(self._rules)
        for rule in rules:
            parameters = rule.generator.parameters if rule.generator else []
            # The extra step makes the cheapest alternative a way out of any recursion.
            self._rules[rule] = self.of(rule.body) + sum(map(self.of, parameters)) + (rule in recursive)
        return before != self._rules

    def of(self, expr: Expr) -> float:
        if type(expr) is Ref:
            return self._rules.get(expr.rule, inf)
        if type(expr) is Literal:
            return len(expr.value) or 1
        if type(expr) is Chars:
            return 1
        if type(expr) is Mark or type(expr) is Counted:
            return 0
        if expr not in self.known:
            cost = self._of_parts(expr)
            self.known[expr] = cost if cost == inf else min(max(cost, 1), _HUGE)
        return self.known[expr]

    def _of_parts(self, expr: Expr) -> float:
        self._meter.spend(2)
        match expr:
            case Seq(items):
                self._meter.spend(len(items) // 4)
                return sum(map(self.of, items))
            case Choice(options):
                self._meter.spend(len(options) // 4)
                return self._extreme(map(self.of, options))
            case Repeat(item, lo, hi):
                iterations = self._extreme(lo, lo + _MAX_EXTRA_ITERATIONS if hi is None else hi)
                return iterations and iterations * self.of(item)
            case Regex(item):
                return self.of(item)
            case Table(entries):
                return self._extreme((len(entry.value) for entry in entries), default=inf)
        raise AssertionError(expr)
