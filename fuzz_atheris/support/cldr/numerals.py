"""How a locale writes a number, and what a written number means. Only CLDR's data comes from Babel."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal, InvalidOperation
from functools import cache
from typing import Any, NamedTuple

from fuzz_atheris.support.cldr.locales import VERSION, load
from fuzz_common import Draws
from fuzzloom.values import text

BIDI_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
# Where a locale groups with one of these, people type any of them.
GROUPING_SPACES = " \xa0\u202f"
NUMBER_SYNTAX = "0123456789,.,.-+eE_' \xa0\u202f\u066b\u066c\u2212"
# The digit zero of CLDR's numbering systems: each that is a locale's default, and a few more.
ZEROS = {
    "latn": "0",
    "arab": "\u0660",
    "arabext": "\u06f0",
    "deva": "\u0966",
    "beng": "\u09e6",
    "thai": "\u0e50",
    "khmr": "\u17e0",
    "fullwide": "\uff10",
    "tibt": "\u0f20",
    "mymr": "\u1040",
    "nkoo": "\u07c0",
    "olck": "\u1c50",
    "mtei": "\uabf0",
    "cakm": "\U00011136",
    "adlm": "\U0001e950",
    "hmnp": "\U0001e140",
}
EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_EVEN, Emax=MAX_EMAX, Emin=MIN_EMIN)
# Enough digits for any number that is drawn, and few enough to divide with.
WIDE = Context(prec=1000)

# In the order of a Notation's fields, each with the default of CLDR's root locale.
_SYMBOLS = {"decimal": ".", "group": ",", "minusSign": "-", "plusSign": "+", "exponential": "E"}
_NO_BIDI = dict.fromkeys(map(ord, BIDI_MARKS))
_NON_FINITE = re.compile(r"[+-]?(?ai:inf|infinity)|[+-]?(?ai:s?nan)\d*")


class Notation(NamedTuple):
    system: str
    decimal: str
    group: str
    minus: str
    plus: str
    exponent: str
    primary: int  # digits in the last group
    secondary: int  # digits in the others


class Reading(NamedTuple):
    """What a text may be taken for: nothing if it is malformed. One that is not `valid` may be refused."""

    values: tuple[Decimal, ...] = ()
    valid: bool = False


def exactly(value: Decimal) -> Reading:
    return Reading((value,), valid=True)


def symbols_of(locale: str, system: str) -> Any:
    data = load(locale)
    return data.number_symbols[system] if VERSION >= (2, 14) else data.number_symbols


@cache
def notation(locale: str, system: str = "latn") -> Notation:
    system = load(locale).default_numbering_system if system == "default" else system
    symbols = [symbols_of(locale, system).get(name, default) for name, default in _SYMBOLS.items()]
    return Notation(system, *symbols, *load(locale).decimal_formats[None].grouping)


@cache
def notations(locale: str) -> tuple[Notation, ...]:
    """The locale's own numbering system, then the Latin one if that is another."""
    systems = dict.fromkeys((load(locale).default_numbering_system, "latn"))
    return tuple(notation(locale, system) for system in systems)


def without_bidi(source: str) -> str:
    return source.translate(_NO_BIDI)


def in_digits(source: str, system: str) -> str:
    zero = ord(ZEROS[system])
    return source.translate({ord("0") + digit: zero + digit for digit in range(10)})


def in_ascii_digits(source: str) -> str:
    return re.sub(r"(?![0-9])\d", lambda digit: str(unicodedata.decimal(digit[0])), source)


def rounded(value: int | Decimal, places: int, rounding: str = ROUND_HALF_EVEN) -> Decimal:
    """To so many places, however many digits that takes."""
    return Decimal(value).quantize(Decimal((0, (1,), -places)), rounding, EXACT)


def needed_places(value: Decimal) -> int:
    return len(f"{value:f}".partition(".")[2].rstrip("0"))


def trimmed(value: Decimal, least_places: int) -> Decimal:
    """With as few zeros at the end of the fraction as `least_places` allows."""
    return rounded(value, max(least_places, needed_places(value)))


def places_of(value: Decimal) -> int:
    return max(0, -int(value.as_tuple().exponent))


def is_among(value: Decimal | None, values: Iterable[Decimal]) -> bool:
    """Unlike `in`, tells 1.50 from 1.5 and -0 from 0, and finds NaN."""
    return isinstance(value, Decimal) and any(value.as_tuple() == other.as_tuple() for other in values)


def groups_of(whole: str, style: Notation) -> list[str]:
    cuts = [0, *range(len(whole) - style.primary, 0, -style.secondary)[::-1], len(whole)]
    return [whole[cuts[i] : cuts[i + 1]] for i in range(len(cuts) - 1)]


def write(value: Decimal, style: Notation, *, grouped: bool = True, min_whole: int = 1) -> str:
    """Every digit of a finite value, in ASCII, with the style's separators and a hyphen for minus."""
    whole, point, fraction = f"{value.copy_abs():f}".partition(".")
    whole = whole.zfill(min_whole)
    if grouped:
        whole = style.group.join(groups_of(whole, style))
    return ("-" if value.is_signed() else "") + whole + (style.decimal if point else "") + fraction


def write_in_groups(value: Decimal, style: Notation, sizes: tuple[int, ...] | None, min_whole: int) -> str:
    """With a pattern's primary and secondary group sizes, or none, in place of the locale's."""
    if sizes and sizes != (style.primary, style.secondary):
        style = style._replace(primary=sizes[0], secondary=sizes[1])
    return write(value, style, grouped=bool(sizes), min_whole=min_whole)


def with_bidi_marks(draws: Draws, source: str) -> str:
    for _ in draws.times(1, 3):
        mark, at = draws.choice(BIDI_MARKS), draws.choice((0, len(source), draws.integer(0, len(source))))
        source = source[:at] + mark + source[at:]
    return source


def edited(draws: Draws, source: str, special: str = NUMBER_SYNTAX) -> str:
    """One or two characters put in, taken out, replaced or doubled."""
    for _ in draws.times(1, 2):
        kind, at = draws.integer(0, 3), draws.integer(0, len(source))
        old = source[at : at + 1]
        new = draws.choice(special) if draws.boolean() else text.character(draws, special)
        source = source[:at] + (new + old, "", new, old + old)[kind] + source[at + 1 :]
    return source


def regrouped(draws: Draws, style: Notation) -> str:
    """Digits in groups that have the right size, or one more or less."""
    sizes = [style.secondary] * draws.integer(1, 4) + [style.primary]
    sizes = [min(size, 4) + draws.choice((0, 0, -1, 1)) for size in sizes]
    whole = style.group.join(str(draws.integer(1, 9)) * size for size in sizes)
    return draws.choice(("", "", "-", "+")) + whole + draws.choice(("", style.decimal + "5"))


@cache
def _grammars(style: Notation, valid: bool) -> tuple[re.Pattern[str], ...]:
    """What is valid, or else what is merely unambiguous: ".5", "5.", "0,123", a point for a decimal comma."""
    sign = f"[-+{without_bidi(style.minus)[-1]}]?".replace("+-]", "+]")
    exponent = rf"(?:(?:[eE]|{re.escape(style.exponent)})({sign}\d+))?"
    if style.group not in GROUPING_SPACES:
        groups = [re.escape(style.group)]
    else:
        groups = list(GROUPING_SPACES) if valid else [f"[{GROUPING_SPACES}]"]
    if valid:
        plain, fraction = r"\d+", rf"(?:{re.escape(style.decimal)}(\d+))?"
    else:
        plain, fraction = r"\d*", rf"(?:[{style.decimal}{'' if style.group == '.' else '.'}](\d*))?"
    lead = f"(?![{''.join(ZEROS.values())}])" if valid else ""
    wholes = [
        rf"{lead}\d{{1,{style.secondary}}}(?:{group}\d{{{style.secondary}}})*{group}\d{{{style.primary}}}"
        for group in groups
    ]
    return tuple(re.compile(f"({sign})({plain}|{whole}){fraction}{exponent}") for whole in wholes)


def _values(source: str, locale: str, valid: bool) -> tuple[Decimal, ...]:
    values = []
    for style in notations(locale):
        for match in filter(None, (grammar.fullmatch(source) for grammar in _grammars(style, valid))):
            sign, whole, fraction, exponent = match.groups("")
            literal = f"{sign}{''.join(filter(str.isdecimal, whole))}.{fraction}E{exponent or 0}"
            with suppress(InvalidOperation):  # no digits, or an exponent that no Decimal can hold
                values.append(Decimal(literal.replace("\u2212", "-")))
    return tuple(values)


def read(source: str, locale: str) -> Reading:
    source = without_bidi(source)
    if values := _values(source, locale, valid=True):
        return Reading(values, valid=True)
    source = source.strip()
    if _NON_FINITE.fullmatch(source):
        return Reading((Decimal(source),))
    return Reading(_values(source, locale, valid=False))
