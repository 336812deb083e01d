"""CLDR plural rules (UTS #35, part 3, section 5), worked out on digits so that nothing is rounded."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from fuzz_atheris.support.cldr.locales import load
from fuzz_common import Draws, Quirks
from fuzzloom.values import decimals

CATEGORIES = ("zero", "one", "two", "few", "many", "other")

_RELATION = re.compile(
    r"([nivwftce])\s*(?:(?:mod|%)\s*(\d+))?\s*(is not|is|!=|=|(?:not )?(?:with)?in)\s*(.+)"
)


class Operands(NamedTuple):
    """The operand `n` is `i` if `t` is zero, and otherwise lies strictly between `i` and `i + 1`."""

    i: int  # the whole part
    v: int  # how many fraction digits show
    w: int  # the same, without trailing zeros
    f: int  # the fraction digits that show
    t: int  # the same, without trailing zeros
    c: int = 0  # the exponent of a compact form
    e: int = 0


class Relation(NamedTuple):
    operand: str
    modulus: int  # 0 for none
    negated: bool
    within: bool  # fractions count too
    ranges: tuple[tuple[int, int], ...]


Condition = tuple[tuple[Relation, ...], ...]  # any of all of
Rules = dict[str, Condition]


def operands(number: int | Decimal, quirks: Quirks | None = None) -> Operands:
    """The operands of a finite number as it is written: Decimal("1.50") has v = 2."""
    whole, _, fraction = (shown := f"{Decimal(number).copy_abs():f}").partition(".")
    if quirks and re.match(r"0\.0.", shown) and quirks.bug("zeros after the point are not counted"):
        fraction = str(int(fraction))
    trimmed = fraction.rstrip("0")
    return Operands(int(whole), len(fraction), len(trimmed), int(fraction or 0), int(trimmed or 0))


def parse_condition(source: str) -> Condition:
    """Read a rule such as "n % 10 = 1 and n % 100 != 11", in today's syntax or the older one."""
    alternatives = source.partition("@")[0].split(" or ")
    return tuple(tuple(map(_relation, both.split(" and "))) for both in alternatives if both.strip())


def _relation(source: str) -> Relation:
    match = _RELATION.fullmatch(" ".join(source.split()))
    if not match:
        raise ValueError(f"{source!r} is not a relation of a plural rule")
    operand, modulus, verb, listed = match.groups()
    ends = [item.split("..") for item in listed.split(",")]
    ranges = tuple((int(end[0]), int(end[-1])) for end in ends)
    return Relation(operand, int(modulus or 0), "not" in verb or verb == "!=", "within" in verb, ranges)


def holds(condition: Condition, number: Operands) -> bool:
    return any(all(_relation_holds(relation, number) for relation in both) for both in condition)


def _relation_holds(relation: Relation, number: Operands) -> bool:
    value: int = number.i if relation.operand == "n" else getattr(number, relation.operand)
    if relation.modulus:
        value %= relation.modulus
    if relation.operand == "n" and number.t:
        inside = relation.within and any(lo <= value < hi for lo, hi in relation.ranges)
    else:
        inside = any(lo <= value <= hi for lo, hi in relation.ranges)
    return inside != relation.negated


def evaluate(rules: Rules, number: Operands) -> str:
    return next((tag for tag, condition in rules.items() if holds(condition, number)), "other")


@cache
def rules_of(locale: str, ordinal: bool = False) -> Rules:
    """Babel supplies the text of the rules; its operands and its compilers are not used."""
    data = load(locale)
    rule = data.ordinal_form if ordinal else data.plural_form
    return {tag: parse_condition(source) for tag, source in rule.rules.items()}


def category(number: int | Decimal, locale: str, *, ordinal: bool = False) -> str:
    """The category of a finite number in a locale that Babel knows."""
    return evaluate(rules_of(locale, ordinal), operands(number))


def number_near_rules(draws: Draws, rules: Rules) -> Decimal:
    """A number whose whole part or fraction is at or beside a value that the rules name."""
    relations = [relation for condition in rules.values() for both in condition for relation in both]
    if not relations:
        return decimals.decimal(draws, 3, 2)
    relation = draws.choice(relations)
    value = max(0, draws.choice(draws.choice(relation.ranges)) + draws.choice((0, 1, -1, 0)))
    value += relation.modulus * draws.choice((0, 1, 0, 10, draws.integer(0, 255)))
    if relation.operand in "ft":
        return Decimal(f"{draws.integer(0, 21)}.{'0' * draws.integer(0, 2)}{value}")
    if relation.operand in "vw":
        return Decimal(f"{draws.integer(0, 121)}.{decimals.digits(draws, min(value, 9))}")
    return Decimal(f"{value}.{draws.choice(('', '', '', '', '0', '00', '5', '01'))}")
