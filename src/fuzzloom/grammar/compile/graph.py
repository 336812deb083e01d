"""The call graph of the rules, and the cost of generating each."""

from collections.abc import Callable, Iterable
from math import inf
from typing import TypeVar

from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.syntax.ir import Chars, Choice, Expr, Literal, Ref, Regex, Repeat, Rule, Seq, Table

T = TypeVar("T")
Successors = Callable[[T], Iterable[T]]

_MAX_EXTRA_ITERATIONS = 32
_HUGE = 1 << 64


class Graph:
    """The rules that the roots lead to. Build a new graph after rewriting their bodies."""

    def __init__(self, roots: Iterable[Rule], meter: Meter) -> None:
        self.meter = meter
        self.rules = self.postorder(roots, lambda rule: [ref.rule for ref in rule.refs()])
        self.callees = {rule: list(dict.fromkeys(ref.rule for ref in rule.refs())) for rule in self.rules}
        self.callers: dict[Rule, list[Rule]] = {rule: [] for rule in self.rules}
        self._by_name: dict[str | None, list[Rule]] = {}
        for rule in self.rules:
            self._by_name.setdefault(rule.name, []).append(rule)
            for callee in self.callees[rule]:
                self.callers[callee].append(rule)
        self.recursive: set[Rule] = set()
        seen: set[Rule] = set()
        for rule in reversed(self.rules):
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
                following = next((each for each in path[-1][1] if each not in seen), None)
                if following is None:
                    order.append(path.pop()[0])
                else:
                    seen.add(following)
                    path.append((following, iter(successors(following))))
        return order

    def named(self, *names: str | None) -> list[Rule]:
        """One name can have two rules: a generator's argument may be a copy without its own generator."""
        return [rule for name in names for rule in self._by_name.get(name, [])]

    def below(self, rules: Iterable[Rule]) -> list[Rule]:
        """The rules, and all that they may contain."""
        return self.postorder(rules, self.callees.__getitem__)

    def above(self, rules: Iterable[Rule]) -> set[Rule]:
        """The rules, and all that may contain them."""
        return set(self.postorder(rules, self.callers.__getitem__))


class Costs:
    """The least and the most that an expression costs to generate: about its bytes, and at least 1."""

    def __init__(self, graph: Graph) -> None:
        self._recursive, self.meter = graph.recursive, graph.meter
        self._least: dict[Rule, float] = {}
        self._most: dict[Rule, float] = {}
        changed = True
        while changed:
            before = dict(self._least)
            for rule in graph.rules:
                self._least[rule] = self._of_rule(rule, self.least)
            changed = before != self._least
        for rule in graph.rules:
            self._most[rule] = inf if rule in graph.recursive else self._of_rule(rule, self.most)

    def _of_rule(self, rule: Rule, cost: Callable[[Expr], float]) -> float:
        parameters = rule.generator.parameters if rule.generator else []
        # The extra step makes the cheapest alternative a way out of any recursion.
        return cost(rule.body) + sum(map(cost, parameters)) + (rule in self._recursive)

    def least(self, expr: Expr) -> float:
        """Infinite if it cannot end."""
        return self._cost(expr, self._least, min)

    def most(self, expr: Expr) -> float:
        return self._cost(expr, self._most, max)

    def _cost(self, expr: Expr, of_rules: dict[Rule, float], extreme: Callable[..., float]) -> float:
        self.meter.spend(1)
        match expr:
            case Ref(rule):
                return of_rules.get(rule, inf)
            case Seq(items):
                cost = sum(self._cost(item, of_rules, extreme) for item in items)
            case Choice(options):
                cost = extreme(self._cost(option, of_rules, extreme) for option in options)
            case Repeat(item, lo, hi):
                iterations = extreme(lo, lo + _MAX_EXTRA_ITERATIONS if hi is None else hi)
                cost = iterations and iterations * self._cost(item, of_rules, extreme)
            case Regex(item):
                cost = self._cost(item, of_rules, extreme)
            case Table(entries):
                cost = extreme((len(entry.value) for entry in entries), default=inf)
            case Literal(value):
                cost = len(value)
            case Chars():
                cost = 1
            case _:
                return 0
        return cost if cost == inf else min(max(cost, 1), _HUGE)
