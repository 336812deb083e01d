"""Known bugs in reading prices: the exact answer that they give together, and which one to blame for it."""

import re
from collections.abc import Callable
from decimal import Decimal

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.locales import load
from fuzz_atheris.support.cldr.numerals import without_bidi
from fuzz_atheris.support.fluent.localized import number_quirks, prices, symbols
from fuzz_atheris.support.fluent.localized.number_quirks import Refusal
from fuzz_atheris.support.fluent.localized.prices import Options, Price
from fuzz_common import Triggers

_UNSCANNED = "locale whose symbols are not scanned"
_SPACED_SIGN = re.compile(rf"\s*([{''.join(prices.SIGNS)}])\s+")
_WITHDRAWN = {"bg_BG": "BGN", "hr_HR": "HRK"}


def imitate(source: str, locale: str, options: Options) -> tuple[Decimal, str] | Refusal:
    """Three capitals are a code, fixed tables settle a symbol, and whatever is left is the number."""
    before, unit, after = prices.cut(source)
    if prices.is_code_like(unit[:3]):
        unit, after = unit[:3], unit[3:] + after
    codes, complaint = prices.currencies_of(unit, locale, options)
    if _is_inferred(unit, options):
        home = symbols.home_currencies(locale) if locale in symbols.HOME_LOCALES else frozenset()
        listed = symbols.by_convention(unit, locale) or _WITHDRAWN.get(locale)
        codes = frozenset({listed}) if listed else home
    if not codes:
        return Refusal(complaint)
    amount, _, reason = number_quirks.imitate((before + after).strip(), locale)
    return Refusal("PARSE_AMOUNT_INVALID", reason) if amount is None else (amount, min(codes))


def triggers(unit: str, locale: str, options: Options, code: str) -> Triggers[Price]:
    """For a price whose unit stands for `code`."""

    def as_code(applies: bool) -> Callable[[Price], Price]:
        return lambda price: price._replace(unit=code) if applies else price

    def in_number(remove: Callable[[str], str]) -> Callable[[Price], Price]:
        return lambda price: Price(remove(price.before), price.unit, remove(price.after))

    def ungrouped(number: str) -> str:
        style = numerals.notation(locale)
        differs = load(locale).currency_formats["standard"].grouping != (style.primary, style.secondary)
        return re.sub(rf"(?<=\d){re.escape(style.group)}(?=\d)", "", number) if differs else number

    removers = {
        "symbol that begins with three capitals": as_code(unit != code and _is_taken_for_a_code(unit)),
        _UNSCANNED: as_code(_is_unscanned(unit, locale, code)),
        "locale whose currency is not found": as_code(_lacks_home_currency(unit, locale, options)),
        "minus after the number": _sign_first,
        "space after the sign": _sign_at_the_digits,
        "amounts are grouped unlike other numbers": in_number(ungrouped),
        **{name: in_number(remove) for name, remove in number_quirks.triggers(locale).removers.items()},
    }
    return Triggers(removers)


def complaints(unit: str, locale: str, options: Options) -> list[str]:
    """A known fault in reading the unit comes to light before a bad amount does."""
    if len(unit) > 3 and _is_taken_for_a_code(unit):
        return ["PARSE_CURRENCY_CODE_INVALID"]
    return ["PARSE_CURRENCY_AMBIGUOUS"] if _lacks_home_currency(unit, locale, options) else []


def misreading(unit: str, locale: str, options: Options) -> str | None:
    """The known reason for which the imitation takes a unit for the wrong currency."""
    if not _is_inferred(unit, options):
        elsewhere = locale not in symbols.SCANNED_LOCALES and not prices.is_code_like(unit)
        return _UNSCANNED if elsewhere else None
    withdrawn = unit not in symbols.USUAL and locale in _WITHDRAWN
    return "a fixed table names a withdrawn currency" if withdrawn else "a fixed table overrules the locale"


def loophole(price: Price, locale: str) -> str | None:
    """The known way in which a malformed price comes to have an amount."""
    if prices.splits_the_number(price):
        return "symbol inside the number"
    return number_quirks.loophole(without_bidi(price.before + price.after).strip(), locale)


def _is_inferred(unit: str, options: Options) -> bool:
    inferring = options.get("infer_from_locale", False) and not options.get("default_currency")
    return inferring and symbols.is_ambiguous(unit)


def _is_unscanned(unit: str, locale: str, code: str) -> bool:
    """Whether the locale has its own symbol for a currency, and the library has not looked it up."""
    known = code in symbols.owners().get(unit, ()) or unit == code or symbols.is_ambiguous(unit)
    return locale not in symbols.SCANNED_LOCALES and not known


def _lacks_home_currency(unit: str, locale: str, options: Options) -> bool:
    return _is_inferred(unit, options) and unit not in symbols.USUAL and locale not in symbols.HOME_LOCALES


def _is_taken_for_a_code(unit: str) -> bool:
    """Such as FCFA and CFP, and their like in other alphabets."""
    return len(unit) >= 3 and unit[:3].isalpha() and unit[:3].isupper()


def _sign_first(price: Price) -> Price:
    trailing = price.after.endswith("-") and not price.before
    return Price("", price.unit, "-" + price.after[:-1].strip()) if trailing else price


def _sign_at_the_digits(price: Price) -> Price:
    number = without_bidi(price.before + price.after)
    spaced = _SPACED_SIGN.match(number)
    return Price("", price.unit, spaced[1] + number[spaced.end() :]) if spaced else price
