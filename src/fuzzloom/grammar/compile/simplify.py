"""Rewrites of a rule's body that keep its language."""

from math import inf

from fuzzloom.grammar.compile.graph import Costs
from fuzzloom.grammar.syntax.ir import (
    EMPTY,
    Choice,
    Expr,
    Mark,
    Ref,
    Repeat,
    Rule,
    Seq,
    choice,
    copy_expr,
    map_parts,
    sequence,
)

_MAX_WAYS = 1000


def without_dead_ends(expr: Expr, costs: Costs) -> Expr:
    """Leaves out the alternatives and optional parts that no value can fill."""
    if isinstance(expr, Choice):
        expr = choice(*[option for option in expr.options if costs.least(option) < inf])
    if isinstance(expr, Repeat) and (expr.hi == 0 or costs.least(expr.item) == inf):
        return EMPTY
    return map_parts(expr, lambda part: without_dead_ends(part, costs), costs.meter)


def as_loop(rule: Rule) -> Expr:
    """<a> ::= x <a> | <a> y | z is x* z y*, which can be made to any length without recursion."""
    heads, rest = _split(rule.body, rule, -1)
    tails, bases = _split(choice(*rest), rule, 0) if rest else ([], [])
    if not bases or not (heads or tails) or len(heads + tails + bases) > _MAX_WAYS:
        return rule.body
    before, after = ([Repeat(choice(*ways), 0, None)] if ways else [] for ways in (heads, tails))
    # Alternatives that were split from one share its parts.
    return copy_expr(sequence([*before, choice(*bases), *after], rule.meter), rule.meter)


def _split(expr: Expr, rule: Rule, end: int) -> tuple[list[Expr], list[Expr]]:
    """The alternatives that have `rule` at this end, with it removed, and the other alternatives."""
    rule.meter.spend(2)
    match expr:
        case Ref() if expr.rule is rule:
            return [EMPTY], []
        case Choice(options):
            splits = [_split(option, rule, end) for option in options]
            looping, others = ([way for split in splits for way in split[side]] for side in (0, 1))
        case Repeat(item, 0, 1):
            looping, others = _split(item, rule, end)
            others = [EMPTY, *others]
        case Seq(items) if solid := [at for at, item in enumerate(items) if not isinstance(item, Mark)]:
            at = solid[end]
            looping, others = (
                [sequence([*items[:at], way, *items[at + 1 :]], rule.meter) for way in ways]
                for ways in _split(items[at], rule, end)
            )
        case _:
            looping = []
    return (looping, others) if looping else ([], [expr])
