"""Prices as text: builders, and a model of what a price means."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple, TypedDict

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.currency_codes import currency_code
from fuzz_atheris.support.cldr.numerals import Reading
from fuzz_atheris.support.fluent.localized import symbols
from fuzz_common import Draws
from fuzzloom.values import decimals

PRICE_SYNTAX = numerals.NUMBER_SYNTAX + "$€£¥()RFkrUSD"

_CODE = re.compile("[A-Z]{3}")
SIGNS = ("-", "+", "\u2212")


class Options(TypedDict, total=False):
    default_currency: str
    infer_from_locale: bool


class Price(NamedTuple):
    """A text, cut at its currency symbol or code."""

    before: str
    unit: str
    after: str

    def __str__(self) -> str:
        return "".join(self)


def options(draws: Draws) -> Options:
    """Any of the ways to settle an ambiguous symbol, or none, or both."""
    kind = draws.integer(0, 4)
    drawn: Options = {"infer_from_locale": kind != 4} if kind in {1, 3, 4} else {}
    if kind in {2, 3}:
        drawn["default_currency"] = currency_code(draws)
    return drawn


def placed(draws: Draws, unit: str, number: str) -> Price:
    """The unit before or after the number, with or without a space."""
    style = draws.integer(0, 5)
    gap = ("", " ", "\xa0")[style // 2]
    return Price(number + gap, unit, "") if style % 2 else Price("", unit, gap + number)


def price(draws: Draws, unit: str, locale: str) -> tuple[Price, Decimal]:
    amount = decimals.decimal(draws, 9, 3)
    return placed(draws, unit, numerals.write(amount, numerals.notation(locale))), amount


def any_unit(draws: Draws) -> str:
    kind = draws.integer(0, 2)
    if kind == 0:
        return currency_code(draws)
    return draws.choice(symbols.unambiguous() if kind == 1 else symbols.ambiguous())


def is_code_like(unit: str) -> bool:
    return bool(_CODE.fullmatch(unit))


@cache
def _symbols_by_initial() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for symbol in symbols.owners():
        table.setdefault(symbol[0], []).append(symbol)
    return table


def cut(source: str) -> Price:
    """At the leftmost unit, and the longest there. With no unit, all of the text comes `before`."""
    source, table = numerals.without_bidi(source), _symbols_by_initial()
    for at, initial in enumerate(source):
        found = [symbol for symbol in table.get(initial, ()) if source.startswith(symbol, at)]
        if "A" <= initial <= "Z" and is_code_like(source[at : at + 3]):
            found.append(source[at : at + 3])
        if found:
            unit = max(found, key=len)
            return Price(source[:at], unit, source[at + len(unit) :])
    return Price(source, "", "")


def splits_the_number(given: Price) -> bool:
    return given.before.strip() not in {"", *SIGNS} and bool(given.after.strip())


def amount_of(given: Price, locale: str) -> Reading:
    """The unit stands before the number, after it, or between its sign and its digits."""
    if splits_the_number(given):
        return Reading()
    return numerals.read(given.before.strip() + given.after.strip(), locale)


def currencies_of(unit: str, locale: str, chosen: Options) -> tuple[frozenset[str], str]:
    """The codes that a unit may stand for; if there are none, the diagnostic code that says why."""
    if not unit:
        return frozenset(), "PARSE_CURRENCY_FAILED"
    if is_code_like(unit):
        return symbols.CODES & {unit}, "PARSE_CURRENCY_CODE_INVALID"
    if not symbols.is_ambiguous(unit):
        return symbols.owners()[unit], ""
    if default := chosen.get("default_currency"):
        return frozenset({default} if is_code_like(default) else ()), "PARSE_CURRENCY_CODE_INVALID"
    codes = symbols.inferred(unit, locale) if chosen.get("infer_from_locale") else frozenset()
    return codes, "PARSE_CURRENCY_AMBIGUOUS"
