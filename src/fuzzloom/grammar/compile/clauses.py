"""Lowers `where` and computed counts to clauses, each attached to the smallest rule that can check it."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from fuzzloom.grammar.compile.formulas import (
    BEST,
    ROOT,
    And,
    Atom,
    Clause,
    Exists,
    Forall,
    ForEachCount,
    Formula,
    Objective,
    Or,
    Quantifier,
    atoms,
    selectors_of,
)
from fuzzloom.grammar.compile.graph import Graph
from fuzzloom.grammar.compile.sizes import BITS, SizeTable
from fuzzloom.grammar.errors import NOWHERE, GrammarError
from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.sandbox.allowlist import variables
from fuzzloom.grammar.sandbox.namespace import Namespace
from fuzzloom.grammar.syntax.expressions import RESERVED, Expression, copy_tree
from fuzzloom.grammar.syntax.ir import Choice, Counted, Expr, Ref, Repeat, Rule, Seq, map_parts
from fuzzloom.grammar.syntax.selectors import Child, Descendant, Mode, Selector
from fuzzloom.grammar.syntax.spec import SoftConstraint

Home = str | None  # the name of the rule that checks a clause; None for the whole output
_COUNTER = f"{RESERVED}_counter"
_SIGNS = {"==": ast.Eq, ">=": ast.GtE, "<=": ast.LtE}


def lower_constraint(
    expression: Expression, start: str, namespace: Namespace
) -> Iterator[tuple[Home, Clause]]:
    for formula in _conjuncts(_FormulaBuilder(expression, start, namespace).formula(expression.tree, {})):
        home, formula = _localise(formula)
        free = any(not selector.bound for selector in selectors_of(formula))
        yield home, Clause(formula, expression.snippet, _needs(formula), free)


def lower_soft_constraint(soft: SoftConstraint, start: str, namespace: Namespace) -> Objective:
    def clause(tree: ast.expr) -> Clause:
        formula = _FormulaBuilder(soft.expression, start, namespace).formula(tree, {})
        return Clause(formula, soft.expression.snippet)

    tree = soft.expression.tree
    match tree:
        case (
            ast.Compare()
            | ast.BoolOp()
            | ast.UnaryOp(ast.Not())
            | ast.Call(ast.Name("all" | "any") | ast.Attribute(_, "startswith" | "endswith"))
        ):
            measured = clause(tree)
            negation = ast.UnaryOp(ast.Not(), tree)
            improved = (
                measured if soft.sign > 0 or not isinstance(measured.formula, Atom) else clause(negation)
            )
            return Objective(soft.sign, measured, improved, namespace, is_condition=True)
    better = ast.Compare(tree, [ast.Gt() if soft.sign > 0 else ast.Lt()], [ast.Name(BEST, ast.Load())])
    return Objective(soft.sign, clause(tree), clause(better), namespace, is_condition=False)


def _count_clause(counted: Counted, counter: str, item: str | int, namespace: Namespace) -> Clause:
    """`item` is the name of the rule of one iteration, or else its fixed length in bytes."""
    place = counted.snippet.place
    domain = Selector(counter, (), Mode.EACH, place)
    whole = Selector(_COUNTER, (), Mode.EACH, place, bound=True, source=domain)
    earlier: dict[str, Selector] = {}
    parts: list[Formula] = []
    for number, (sign, bound) in enumerate(counted.bounds.items()):
        if isinstance(item, str):
            size, limit = f"len({_COUNTER})", bound.tree
            selectors = {_COUNTER: replace(whole, steps=(Child(item),), mode=Mode.LIST)}
        else:
            size, selectors = f"len({_COUNTER}.to_bytes())", {_COUNTER: whole}
            limit = bound.tree if item == 1 else ast.BinOp(ast.Constant(item), ast.Mult(), bound.tree)
        for name, selector in bound.selectors.items():
            if selector.mode is not Mode.EACH:
                raise GrammarError(selector.place, "a count takes plain selectors, without * or |")
            earlier[variable := f"{number}{name}"] = selector
            selectors[name] = Selector(variable, (), Mode.EACH, place, True, selector, earlier=True)
        tree = ast.Compare(ast.parse(size, mode="eval").body, [_SIGNS[sign]()], [limit])
        parts.append(Atom(tree, selectors, namespace))
    body = parts[0] if len(parts) == 1 else And(parts)
    formula = ForEachCount(_COUNTER, domain, body, namespace.meter, earlier)
    return Clause(formula, counted.snippet, frozenset([counter]))


class _Indexes(ast.NodeTransformer):
    """Makes selectors of `x[0]` and `x.children[0]`, so that a repair can change that child."""

    def __init__(self, selectors: dict[str, Selector], bound: set[str]) -> None:
        self._selectors, self._bound = selectors, bound

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Subscript(
                ast.Name(name) | ast.Attribute(ast.Name(name), "children"), ast.Constant(int(index))
            ):
                variable = Selector(name, (), Mode.EACH, NOWHERE)
                base = variable if name in self._bound else self._selectors.get(name)
                if base and base.mode is Mode.EACH:
                    self._selectors[f"{RESERVED}{name}_{index}"] = replace(base, steps=(*base.steps, index))
                    return ast.Name(f"{RESERVED}{name}_{index}", ast.Load())
        return node


class _FormulaBuilder:
    def __init__(self, expression: Expression, start: str, namespace: Namespace) -> None:
        self._expression = expression
        self._start = start
        self._namespace = namespace
        self._levels: dict[str, int] = {}  # how many foralls a variable varies with
        self._depth = 0

    def formula(self, tree: ast.expr, scope: dict[str, Selector]) -> Formula:
        match tree:
            case ast.BoolOp(joint, values):
                return (And if isinstance(joint, ast.And) else Or)([self.formula(v, scope) for v in values])
            case ast.Compare(left, relations, rights) if len(relations) > 1:
                pairs = zip(relations, pairwise([left, *rights]), strict=True)
                return And([self._atom(ast.Compare(a, [relation], [b]), scope) for relation, (a, b) in pairs])
            case ast.Call(
                ast.Name("all" | "any" as kind),
                [ast.GeneratorExp(body, loops) | ast.ListComp(body, loops) | ast.SetComp(body, loops)],
                [],
            ):
                match loops:
                    case [ast.comprehension(ast.Name(target), ast.Name(name), [])]:
                        domain = self._selector(name, scope) if name in self._expression.selectors else None
                        if domain and domain.mode is Mode.LIST:
                            return self._quantifier(kind, target, domain, body, scope)
        return self._atom(tree, scope)

    def _quantifier(
        self, kind: str, variable: str, domain: Selector, body: ast.expr, scope: dict[str, Selector]
    ) -> Formula:
        if named := self._expression.selectors.get(variable):
            if named.steps:
                raise GrammarError(named.place, "a quantifier's variable is one <symbol>")
            variable = named.root
        outer = self._depth, self._levels
        self._depth += kind == "all"
        self._levels = {**self._levels, variable: self._depth if kind == "all" else self._level(domain)}
        inner = self.formula(body, {**scope, variable: domain})
        self._depth, self._levels = outer
        return (Forall if kind == "all" else Exists)(
            variable, _shortened(domain, self._start), inner, self._namespace.meter
        )

    def _level(self, selector: Selector) -> int:
        return self._levels[selector.root] if selector.bound else 0

    def _selector(self, name: str, scope: dict[str, Selector]) -> Selector:
        selector = self._expression.selectors.get(name) or Selector(name, (), Mode.EACH, scope[name].place)
        selector = replace(selector, quantified=bool(scope))
        if selector.root in scope:
            return replace(selector, bound=True, source=scope[selector.root])
        return _shortened(selector, self._start) if selector.mode is Mode.EACH else selector

    def _atom(self, tree: ast.expr, scope: dict[str, Selector]) -> Atom:
        selectors = {}
        # A selector fails on a missing child, but under a condition that child may never be read.
        if not any(isinstance(node, ast.IfExp | ast.BoolOp) for node in ast.walk(tree)):
            indexes = _Indexes(self._expression.selectors, scope.keys() - variables(tree))
            tree = indexes.visit(copy_tree(tree))
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and (node.id in self._expression.selectors or node.id in scope):
                selectors[node.id] = selector = self._selector(node.id, scope)
                if isinstance(node.ctx, ast.Store) and node.id not in scope:
                    message = (
                        "only an all() or any() that is a whole condition can bind a <symbol>; use a name"
                    )
                    raise GrammarError(selector.place, message)
        atom = Atom(tree, selectors, self._namespace)
        levels = [self._level(selector) for selector in selectors.values()]
        atom.shared = [level < max(levels) for level in levels]
        return atom


def _shortened(selector: Selector, start: str) -> Selector:
    """A copy that goes through its nodes one by one, for which <start>..<a> is just <a>."""
    match selector.steps:
        case (Descendant(symbol), *steps) if selector.root == start and not selector.bound:
            return replace(selector, root=symbol, steps=tuple(steps), mode=Mode.EACH)
    return replace(selector, mode=Mode.EACH)


def _conjuncts(formula: Formula) -> list[Formula]:
    match formula:
        case And(parts):
            return [conjunct for part in parts for conjunct in _conjuncts(part)]
        case Forall(variable, domain, body, meter):
            return [Forall(variable, replace(domain), conjunct, meter) for conjunct in _conjuncts(body)]
    return [formula]


def _localise(formula: Formula) -> tuple[Home, Formula]:
    """A clause that starts from one symbol can be checked on each of its nodes, as soon as that is made."""
    free = [selector for selector in selectors_of(formula) if not selector.bound]
    if len(free) != 1 or free[0].mode is not Mode.EACH or not isinstance(formula, Atom | Forall):
        return None, formula
    if any(atom.tree_use.climbs for atom in atoms(formula)):  # what lies above a node is made after it
        return None, formula
    (selector,), home = free, free[0].root
    selector.source = Selector(home, (), Mode.EACH, selector.place)
    selector.root, selector.bound = ROOT, True
    if isinstance(formula, Forall) and not selector.steps:
        _rename(formula.body, formula.variable)
        return home, formula.body
    return home, formula


def _rename(formula: Formula, variable: str) -> None:
    """Make a variable stand for the root, wherever no inner quantifier hides it."""
    if isinstance(formula, And | Or):
        for part in formula.parts:
            _rename(part, variable)
        return
    for selector in formula.selectors if isinstance(formula, Atom) else [formula.domain]:
        if selector.bound and selector.root == variable:
            selector.root = ROOT
    if isinstance(formula, Quantifier) and formula.variable != variable:
        _rename(formula.body, variable)


def _needs(formula: Formula) -> frozenset[str]:
    selectors = formula.selectors if isinstance(formula, Atom) else []
    selectors = [formula.domain] if isinstance(formula, Forall) else selectors
    return frozenset(each.root for each in selectors if not each.bound and each.mode is Mode.EACH)


def lower_counts(roots: Collection[Rule], namespace: Namespace) -> list[tuple[Home, Clause]]:
    """Rewrites each <item>{int(<n>)} as a free repetition, and returns the clauses that bound them."""
    if not any(rule.find(Counted) for rule in roots):
        return []
    graph = Graph(roots, namespace.meter)
    rules = [rule for rule in graph.rules if rule.find(Counted)]
    sizes = SizeTable(BITS, graph, rules)
    clauses: list[tuple[Home, Clause]] = []

    def rewrite(expr: Expr, home: Rule, earlier: set[str]) -> Expr:
        if isinstance(expr, Seq):
            items = []
            for item in expr.items:
                items.append(rewrite(item, home, earlier))
                earlier = earlier | _certain(item, 0, graph.meter)
            return Seq(tuple(items))
        if not isinstance(expr, Counted):
            return map_parts(expr, lambda part: rewrite(part, home, earlier), graph.meter)
        width, item = sizes.of(expr.item), rewrite(expr.item, home, earlier)
        name, place = f"{{{len(clauses)}}}", expr.snippet.place

        def wrap(name: str, body: Expr) -> Ref:
            return Ref(Rule(name, place, graph.meter, body, body, transparent=True), place)

        fixed = width and width.lo == width.hi and not width.lo % 8 and width.lo // 8
        item = item if fixed else wrap(f"{name} iteration", item)
        roots = {selector.root for bound in expr.bounds.values() for selector in bound.selectors.values()}
        clause = _count_clause(expr, name, fixed or f"{name} iteration", namespace)
        clauses.append((home.name if roots <= earlier else None, clause))
        return wrap(name, Repeat(item, 0, None))

    rewritten = [rewrite(rule.body, rule, set()) for rule in rules]
    for rule, body in zip(rules, rewritten, strict=True):
        rule.source = rule.body = body
    return clauses


def _certain(expr: Expr, depth: int, meter: Meter) -> set[str]:
    """The symbols that occur in every derivation of the expression, looking three rules deep."""
    meter.spend(1)
    match expr:
        case Ref(rule):
            return {rule.name} | (_certain(rule.body, depth + 1, meter) if depth < 2 else set())
        case Seq(items):
            return {name for item in items for name in _certain(item, depth, meter)}
        case Choice(options):
            return set.intersection(*[_certain(option, depth, meter) for option in options])
        case Repeat(item, lo) if lo:
            return _certain(item, depth, meter)
    return set()
