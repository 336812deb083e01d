"""Known bugs in reading numbers, each told apart so narrowly that it cannot hide another."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from typing import TypeVar

from babel import numbers

from fuzz_atheris.support.numeric import numerals
from fuzz_atheris.support.numeric.locale_codes import cldr
from fuzz_atheris.support.numeric.numerals import GROUPING_SPACES, is_among

T = TypeVar("T")
# The name of a known trigger, and what takes it out of an input.
Repair = tuple[str, Callable[[T], T]]

LOST_APOSTROPHES = "Babel drops pairs of apostrophes"


def trigger(given: T, repairs: Iterable[Repair[T]], passes: Callable[[T], bool]) -> str | None:
    """The first known trigger in `given`, provided that it passes once all of them are taken out."""
    first = None
    for label, repair in repairs:
        given, before = repair(given), given
        if given != before:
            first = first or label
    return first if first and passes(given) else None


def repairs(locale: str) -> list[Repair[str]]:
    styles = numerals.notations(locale)

    def plain_exponent(source: str) -> str:
        for style in styles:
            source = source.replace(style.exponent, "E") if style.exponent != "e" else source
        return source

    def no_apostrophes(source: str) -> str:
        return source.replace("'", "") if re.search(r"\d{7}'", source) else source

    def no_lone_point(source: str) -> str:
        groups_with_point = len(styles) > 1 and styles[-1].group == "."
        lone = source.count(".") == 1 and styles[-1].decimal not in source
        return source.replace(".", "") if groups_with_point and lone else source

    return [
        ("the locale's exponent symbol", plain_exponent),
        ("the locale's minus sign", lambda source: source.replace("\u2212", "-")),
        (LOST_APOSTROPHES, no_apostrophes),
        ("a Latin group separator beside another numbering system", no_lone_point),
    ]


def loophole(source: str, locale: str, value: Decimal) -> str | None:
    """The known way in which a malformed text gets past the library's guard and has Babel's value."""
    source = numerals.without_bidi(source)
    for style in numerals.notations(locale):
        with suppress(numbers.NumberFormatError):
            if is_among(value, [numbers.parse_decimal(source, locale, numbering_system=style.system)]):
                return _loophole(source, locale, style)
    return None


def _loophole(source: str, locale: str, style: numerals.Notation) -> str | None:
    if "_" in source:
        return "underscore"
    if style.group not in source:
        stands_in = style.group in GROUPING_SPACES and any(space in source for space in GROUPING_SPACES)
        return "grouped with another kind of space" if stands_in else None
    if "group" not in cldr(locale).number_symbols[style.system]:
        return "numbering system with no separators of its own"
    whole, _, fraction = source.partition(style.decimal)
    if style.group in whole and not all(map(str.isdigit, whole.lstrip("+-").split(style.group))):
        return "group that is empty or not all digits"
    return "group separator in the fraction" if style.group in fraction else None
