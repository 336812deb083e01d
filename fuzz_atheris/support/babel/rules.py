"""Plural rules made at random, and the gettext and JavaScript forms that Babel compiles them to."""

import gettext
import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from babel.messages.plurals import PLURALS

from fuzz_atheris.support.cldr import plurals
from fuzz_atheris.support.cldr.locales import VERSION
from fuzz_atheris.support.cldr.plurals import CATEGORIES, Condition, Relation, Rules
from fuzz_common import Draws, Quirks

# What Babel answers for the languages whose rules CLDR has changed since the table was made.
_STALE = {"gl": (2, "(n != 1)"), "tg": (2, "(n != 1)"), "vi": (1, "0")}
_BRAZILIAN = (3, "(n == 0 || n == 1) ? 0 : n != 0 && n % 1000000 == 0 ? 1 : 2")
_EXPONENT = re.compile(r"\b[ce]\b")


def rules(draws: Draws) -> Rules:
    """Up to two rules. They may overlap, so a number may have either's category."""
    return {draws.choice(CATEGORIES[:-1]): condition(draws) for _ in draws.times(1, 2)}


def condition(draws: Draws) -> Condition:
    shape = draws.choice(((1,), (2,), (1, 1), (2, 1), (1, 2), (3,)))
    return tuple(tuple(_relation(draws) for _ in range(count)) for count in shape)


def _relation(draws: Draws) -> Relation:
    operand, flags = draws.choice("nnniivwftce"), draws.integer(0, 255)
    starts = [draws.integer(0, 12) for _ in range(1 + (flags & 3 == 3))]
    ranges = tuple((start, start + draws.choice((0, 0, 1, 3, 90))) for start in starts)
    return Relation(operand, (0, 10, 100, 7)[flags >> 2 & 3], bool(flags & 16), flags & 96 == 96, ranges)


def spell(draws: Draws, condition: Condition) -> str:
    """In today's syntax or the older one, perhaps with samples after it."""
    source = " or ".join(" and ".join(_spell(draws, relation) for relation in both) for both in condition)
    return source + draws.choice(("", " @integer 0, 2~16, …", " @decimal 1.0"))


def _spell(draws: Draws, relation: Relation) -> str:
    older = draws.boolean()
    left = relation.operand + (f" {'mod' if older else '%'} {relation.modulus}" if relation.modulus else "")
    right = ",".join(f"{lo}..{hi}" if lo != hi else str(lo) for lo, hi in relation.ranges)
    if relation.within:
        verbs = "within", "not within"
    else:
        verbs = (("is", "is not") if right.isdigit() else ("in", "not in")) if older else ("=", "!=")
    return f"{left} {verbs[relation.negated]} {right}"


def categories(rules: Rules, number: int | Decimal) -> list[str]:
    operands = plurals.operands(number)
    return [tag for tag, condition in rules.items() if plurals.holds(condition, operands)] or ["other"]


def operands(number: Decimal, quirks: Quirks) -> tuple[object, ...]:
    """As `extract_operands` orders them."""
    return (number.copy_abs(), *plurals.operands(number, quirks))


@lru_cache(maxsize=512)
def compile_c(expression: str) -> Callable[[int], int]:
    """The standard library's reading of a Plural-Forms expression. It raises ValueError for a bad one."""
    return gettext.c2py(expression)


def run(language: str, code: str, tags: frozenset[str], number: int) -> str:
    """The category that compiled code gives a whole number. To gettext, a count has no sign."""
    return _run_gettext(code, tags, abs(number)) if language == "gettext" else _run_javascript(code, number)


def _run_gettext(header: str, tags: frozenset[str], number: int) -> str:
    used = [tag for tag in CATEGORIES if tag in tags or tag == "other"]
    count, expression = re.findall(r"nplurals=(\d+); plural=(.*);", header)[0]
    return (
        used[compile_c(_EXPONENT.sub("0", expression))(number)]
        if int(count) == len(used)
        else "a wrong count"
    )


def _run_javascript(source: str, number: int) -> str:
    """For a whole number the function's body is a C expression, once its strings are numbered."""
    before, _, body = _EXPONENT.sub("0", source).removesuffix("; })").partition("return ")
    while (simpler := re.sub(r"parseInt\((n|0|\([^(),]*\)), 10\)", r"\1", body)) != body:
        body = simpler
    body = re.sub(r"'(\w+)'", lambda match: str(CATEGORIES.index(match[1])), body)
    return CATEGORIES[compile_c(body)(abs(number) if "Math.abs(n)" in before else number)]


def free_variables(code: str) -> list[str]:
    """The operands that compiled code uses, though only `n` is defined in it."""
    return sorted(set(re.findall(r"\b[ivwftce]\b", code)))


def exponents(rules: Rules) -> list[str]:
    """Those of the operands c and e that the rules use."""
    used = {relation.operand for condition in rules.values() for both in condition for relation in both}
    return sorted(used & {"c", "e"})


def respelt(draws: Draws, number: Decimal) -> tuple[Any, Decimal]:
    """The number negated, or as an int or a float, and the Decimal whose operands that has."""
    given = draws.choice((int(number), float(number), -number))
    return given, Decimal(int(given) if isinstance(given, float) and given.is_integer() else str(given))


@lru_cache
def forms_used(expression: str) -> set[int]:
    return set(map(compile_c(expression), (*range(200), 1000, 10**6)))


def follows_cldr(locale: Any) -> bool:
    """The table of Plural-Forms has been made from CLDR since 2.19, with a default where CLDR has no rule."""
    return VERSION >= (2, 19) and (locale.language in PLURALS or bool(plurals.rules_of(str(locale))))


def blame_table(locale: Any, answer: tuple[int, str]) -> str | None:
    if answer == _STALE.get(locale.language):
        return "an entry from an older CLDR"
    inherits = locale.language == "pt" and str(locale) not in PLURALS
    own_rules = inherits and plurals.rules_of(str(locale)) != plurals.rules_of("pt")
    return "a region with rules of its own" if own_rules and answer == _BRAZILIAN else None
