"""Which references must become nodes, so that the selectors can find them. All others stay flat bytes."""

import ast
from collections.abc import Iterable
from dataclasses import replace

from fuzzloom.grammar.compile.formulas import Atom, Clause, atoms, selectors_of
from fuzzloom.grammar.compile.graph import Graph
from fuzzloom.grammar.errors import GrammarError
from fuzzloom.grammar.syntax.expressions import whole_nodes
from fuzzloom.grammar.syntax.ir import Expr, Literal, Ref, Regex, Rule, map_parts
from fuzzloom.grammar.syntax.selectors import Child, Descendant, Selector, Step


class Materializer:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._edges: set[tuple[Rule, Rule]] = set()
        self._open: set[Rule] = set()
        self._walked: set[Rule] = set()  # an expression may look at all that lies below their nodes
        self._open_copies: dict[Rule, Rule] = {}

    def add(self, home: Rule, clause: Clause) -> None:
        for selector in selectors_of(clause.formula):
            if not selector.bound:
                self._require([home], Descendant(selector.root))
            rules = self.found(selector, len(selector.path) - len(selector.steps))
            for step in selector.steps:
                self._require(rules, step)
                rules, before = self._follow(rules, step), rules
                if before and not rules and isinstance(step, Child | Descendant) and self._is_defined(step):
                    raise GrammarError(selector.place, f"{before[0].name} never has {_relative(step)}")
        for atom in atoms(clause.formula):
            for selector in looks_at_children(atom):
                self._open.update(self._with_transparent(self.found(selector)))
            if atom.tree_use.walks:
                whole = whole_nodes(atom.tree, atom.names)
                for name, selector in zip(atom.names, atom.selectors, strict=True):
                    self._walked.update(self.found(selector) if name in whole else ())
                self._walked.update([home] if atom.tree_use.climbs else ())

    def _is_defined(self, step: Child | Descendant) -> bool:
        return bool(self._graph.named(step.name))

    def open_walked_trees(self) -> None:
        """Makes a node of all that an expression may walk through. Call it after the last `add`.

        Parsing a flat node again could not tell which of two ambiguous alternatives was taken. The result of
        a generator is left flat, since parsing is how it gets its tree in any case.
        """
        graph = self._graph
        for rule in graph.rules:
            if rule.generator and rule.generator.walks:
                expression = rule.generator.expression
                names = whole_nodes(expression.tree, expression.selectors)
                whole = {expression.selectors[name].root for name in names}
                self._walked.update(ref.rule for ref in rule.generator.parameters if ref.rule.name in whole)
        if not self._walked:
            return
        below = graph.postorder([rule for rule in graph.rules if rule in self._walked], _parts_made)
        self._walked.update(ref.rule for rule in below if rule.generator for ref in rule.generator.parameters)
        special = [rule for rule in graph.rules if rule.constrained or rule.generator]
        in_place = graph.above([*special, *self._walked, *self._open, *(rule for rule, _ in self._edges)])
        self._walked = {rule for rule in below if rule in in_place and not rule.generator}
        self._open |= self._walked
        # A rule such as <byte> is copied, so that it stays fast wherever else it is used.
        self._open_copies = {rule: replace(rule) for rule in below if rule not in in_place}
        self._open.update(self._open_copies.values())
        self._walked.update(self._open_copies.values())
        for copy in self._open_copies.values():
            self.apply(copy)

    def found(self, selector: Selector, steps: int | None = None) -> list[Rule]:
        """The rules of the nodes that a selector finds, after so many steps of its path."""
        first, *rest = selector.path[:steps]
        rules = self._graph.named(first.name) if isinstance(first, Descendant) else []
        for step in rest:
            rules = self._follow(rules, step)
        return rules

    def _follow(self, rules: list[Rule], step: Step) -> list[Rule]:
        if isinstance(step, slice):
            return rules
        if isinstance(step, Descendant):
            return [rule for rule in self._graph.below(rules) if rule.name == step.name]
        children = [child for rule in self._with_transparent(rules) for child in self._graph.callees[rule]]
        return [each for each in dict.fromkeys(children) if isinstance(step, int) or each.name == step.name]

    def _require(self, rules: list[Rule], step: Step) -> None:
        graph = self._graph
        if isinstance(step, int | slice):
            self._open.update(self._with_transparent(rules))
            return
        targets = graph.named(step.name)
        if isinstance(step, Descendant):
            parents, children = graph.below(rules), graph.above(targets)
        else:
            parents = self._with_transparent(rules)
            children = {*targets, *(rule for rule in parents if rule.transparent)}
        self._edges.update(
            (rule, child) for rule in parents for child in graph.callees[rule] if child in children
        )

    def _with_transparent(self, rules: Iterable[Rule]) -> list[Rule]:
        graph = self._graph
        return graph.postorder(rules, lambda rule: [each for each in graph.callees[rule] if each.transparent])

    def apply(self, rule: Rule) -> None:
        def keep(expr: Expr) -> Expr:
            if isinstance(expr, Ref):
                target = self._open_copies.get(expr.rule, expr.rule) if rule in self._walked else expr.rule
                return Ref(target, expr.place, rule.open or (rule, expr.rule) in self._edges)
            if rule.open and isinstance(expr, Literal | Regex):
                terminal = Rule("terminal", rule.place, rule.meter, expr, expr)
                terminal.kinds, terminal.terminal = expr.kind, True
                return Ref(terminal, rule.place, keep=True)
            return map_parts(expr, keep, rule.meter)

        rule.open = rule in self._open
        if rule.open or any((rule, callee) in self._edges for callee in self._graph.callees[rule]):
            rule.body = keep(rule.body)
        rule.branching = any(ref.keep for ref in rule.refs())


def _parts_made(rule: Rule) -> list[Rule]:
    return [ref.rule for ref in (rule.generator.parameters if rule.generator else rule.refs())]


def _relative(step: Child | Descendant) -> str:
    return f"a child {step.name}" if isinstance(step, Child) else f"a descendant {step.name}"


def looks_at_children(atom: Atom) -> list[Selector]:
    names = set()
    for node in ast.walk(atom.tree):
        match node:
            case (
                ast.Call(ast.Name("len" | "list"), [ast.Name(name)])
                | ast.Subscript(ast.Name(name))
                | ast.comprehension(_, ast.Name(name))
                | ast.Attribute(ast.Name(name), "children")
            ):
                names.add(name)
    names &= set(atom.nodes)
    return [each for name, each in zip(atom.names, atom.selectors, strict=True) if name in names]
