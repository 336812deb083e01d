"""ftllexengine's parse_currency against the model in `prices`."""

from datetime import date
from decimal import Decimal

from ftllexengine.parsing import is_valid_currency, parse_currency

from fuzz_atheris.support.numeric import numerals, prices, symbols
from fuzz_atheris.support.numeric.locale_codes import respelled
from fuzz_atheris.support.numeric.number_parsing import (
    Repair,
    check_refusal,
    is_among,
    loophole,
    number_repairs,
    trigger,
)
from fuzz_atheris.support.numeric.numerals import Reading, without_bidi
from fuzz_atheris.support.numeric.prices import Options, Price
from fuzz_common import Case

Money = tuple[Decimal, str]


def check_text(case: Case, source: str, locale: str, options: Options) -> None:
    """Any text is read as the model reads it."""
    price = prices.cut(source)
    _check(case, source, price, locale, options, prices.amount_of(price, locale), None)


def check_price(
    case: Case,
    price: Price,
    locale: str,
    options: Options,
    amount: Decimal | Reading,
    code: str | None = None,
) -> None:
    """The amount is known by construction. The currency is `code`, or what the unit stands for."""
    reading = numerals.exactly(amount) if isinstance(amount, Decimal) else amount
    _check(case, str(price), price, locale, options, reading, code)


def _check(
    case: Case, source: str, price: Price, locale: str, options: Options, reading: Reading, code: str | None
) -> None:
    unit = without_bidi(price.unit)
    codes, complaint = (frozenset({code}), "") if code else prices.currencies_of(unit, locale, options)
    spelled = respelled(case, locale)
    got, errors = parse_currency(source, spelled, **options)
    case.share("refused", got is None)
    case.count(
        "code" if prices.is_code_like(unit) else "ambiguous symbol" if symbols.is_ambiguous(unit) else "other"
    )
    case.observe((source, locale, str(options)), str(got))
    case.check(
        is_valid_currency(got) == (got is not None and got[0].is_finite()),
        "is_valid_currency passes finite amounts only",
        got=got,
    )

    def is_right(money: Money | None) -> bool:
        if money is None:
            return not (codes and reading.valid)
        return is_among(money[0], reading.values) and money[1] in codes

    def passes(fixed: Price) -> bool:
        return is_right(parse_currency(str(fixed), locale, **options)[0])

    right = is_right(got)
    repairs = [] if right else _repairs(locale, options, codes)
    evidence = {
        "source": source,
        "locale": locale,
        "options": options,
        "expected": (reading, codes),
        "got": got,
    }
    if got is None:
        if case.check(right, "a valid price is accepted", trigger(price, repairs, passes), **evidence):
            fitting = [complaint] if complaint and not codes else ["PARSE_AMOUNT_INVALID"]
            fitting += _known_complaints(unit, locale, options)
            check_refusal(case, errors, fitting, source, spelled, "currency")
        return

    case.check(errors == (), "a result comes with no error", errors=errors, **evidence)
    if not case.check(codes, "an unknown or ambiguous currency is refused", **evidence):
        return
    cause = None if got[1] in codes else _misreading(unit, locale, options, got[1])
    case.check(got[1] in codes, "the currency is the one that was meant", cause, **evidence)
    if not reading.values:
        case.check(right, "a malformed amount is refused", _loophole(price, locale, got[0]), **evidence)
    elif got[1] in codes:
        case.check(right, "the amount is read as its value", trigger(price, repairs, passes), **evidence)


def _is_inferred(unit: str, options: Options) -> bool:
    return (
        symbols.is_ambiguous(unit)
        and not options.get("default_currency")
        and options.get("infer_from_locale", False)
    )


def _is_unscanned(unit: str, locale: str, code: str) -> bool:
    """Whether the locale has its own symbol for a currency, and the library has not looked it up."""
    known = code in symbols.owners().get(unit, ()) or unit == code or symbols.is_ambiguous(unit)
    return locale not in symbols.SCANNED_LOCALES and not known


def _lacks_home_currency(unit: str, locale: str, options: Options) -> bool:
    return _is_inferred(unit, options) and unit not in symbols.USUAL and locale not in symbols.HOME_LOCALES


def _is_taken_for_a_code(unit: str) -> bool:
    return len(unit) > 3 and prices.is_code_like(unit[:3])


def _known_complaints(unit: str, locale: str, options: Options) -> list[str]:
    """A known fault in reading the unit comes to light before a bad amount does."""
    if _is_taken_for_a_code(unit):
        return ["PARSE_CURRENCY_CODE_INVALID"]
    return ["PARSE_CURRENCY_AMBIGUOUS"] if _lacks_home_currency(unit, locale, options) else []


def _repairs(locale: str, options: Options, codes: frozenset[str]) -> list[Repair[Price]]:
    code = min(codes, default="")

    def as_code(price: Price, applies: bool) -> Price:
        return price._replace(unit=code) if applies else price

    def sign_first(price: Price) -> Price:
        trailing = price.after.endswith("-") and not price.before
        return Price("", price.unit, "-" + price.after[:-1].strip()) if trailing else price

    def sign_at_the_digits(price: Price) -> Price:
        before, after = without_bidi(price.before).strip(), without_bidi(price.after).strip()
        if before in prices.SIGNS and before + after != without_bidi(price.before + price.after).strip():
            return Price(before, price.unit, after)
        return price._replace(after=price.after.replace("-\xa0", "-")) if after.startswith("-\xa0") else price

    def in_number(repair: Repair[str]) -> Repair[Price]:
        label, fix = repair
        return label, lambda price: Price(fix(price.before), price.unit, fix(price.after))

    return [
        ("symbol that begins with three capitals", lambda p: as_code(p, _is_taken_for_a_code(p.unit))),
        (
            "locale whose symbols are not scanned",
            lambda p: as_code(p, _is_unscanned(without_bidi(p.unit), locale, code)),
        ),
        (
            "locale whose currency is not found",
            lambda p: as_code(p, _lacks_home_currency(p.unit, locale, options)),
        ),
        ("minus after the number", sign_first),
        ("space after the sign", sign_at_the_digits),
        *map(in_number, number_repairs(locale)),
    ]


def _misreading(unit: str, locale: str, options: Options, got: str) -> str | None:
    """The known reason for which a unit was taken for this wrong currency."""
    if not _is_inferred(unit, options):
        elsewhere = locale not in symbols.SCANNED_LOCALES and not prices.is_code_like(unit)
        meant_there = symbols.owners().get(prices.cut(unit).unit) == {got}
        return "locale whose symbols are not scanned" if elsewhere and meant_there else None
    from_country = unit not in symbols.USUAL
    if got == symbols.by_convention(unit, locale) or (
        from_country and got in symbols.home_currencies(locale)
    ):
        return "a fixed table overrules the locale"
    withdrawn = from_country and got in symbols.home_currencies(locale, date.min)
    return "a fixed table names a withdrawn currency" if withdrawn else None


def _loophole(price: Price, locale: str, amount: Decimal) -> str | None:
    joined = without_bidi(price.before + price.after).strip()
    if prices.splits_the_number(price) and is_among(amount, numerals.read(joined, locale).values):
        return "symbol inside the number"
    return loophole(joined, locale, amount)
