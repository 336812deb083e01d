"""ftllexengine's parse_currency against the model in `prices`."""

from decimal import Decimal

from ftllexengine.parsing import is_valid_currency, parse_currency

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.numerals import Reading, is_among, without_bidi
from fuzz_atheris.support.fluent.localized import currency_quirks, prices, symbols
from fuzz_atheris.support.fluent.localized.locale_codes import respelled
from fuzz_atheris.support.fluent.localized.number_parsing import check_refusal
from fuzz_atheris.support.fluent.localized.number_quirks import Refusal
from fuzz_atheris.support.fluent.localized.prices import Options, Price
from fuzz_common import Case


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
    case.share("ambiguous symbol", symbols.is_ambiguous(unit))
    case.share("code", prices.is_code_like(unit))
    case.observe((source, locale, str(options)), str(got))
    case.check(
        is_valid_currency(got) == (got is not None and got[0].is_finite()),
        "is_valid_currency passes finite amounts only",
        got=got,
    )

    def passes(fixed: Price) -> bool:
        """A known fault in the currency may lie behind the one that was taken out."""
        money = currency_quirks.imitate(str(fixed), locale, options)
        if isinstance(money, Refusal) or not is_among(money[0], reading.values):
            return False
        return money[1] in codes or bool(currency_quirks.misreading(unit, locale, options))

    def is_known() -> bool:
        known = currency_quirks.imitate(source, locale, options)
        if isinstance(known, Refusal):
            return got is None and known.matches(errors)
        return got is not None and is_among(got[0], known[:1]) and got[1] == known[1]

    def cause() -> str | None:
        triggers = currency_quirks.triggers(unit, locale, options, min(codes))
        return triggers.blame(price, passes) if is_known() else None

    evidence: dict[str, object] = {"source": source, "locale": locale, "options": options, "got": got}
    evidence |= {"amounts": reading.values, "currencies": sorted(codes), "errors": errors}
    if got is None:
        right = not (codes and reading.valid)
        if case.check(right, "a valid price is accepted", None if right else cause(), **evidence):
            fitting = ["PARSE_AMOUNT_INVALID" if codes else complaint]
            fitting += currency_quirks.complaints(unit, locale, options)
            check_refusal(case, errors, fitting, source, spelled, "currency")
        return

    case.check(errors == (), "a result comes with no error", **evidence)
    if not case.check(codes, "an unknown or ambiguous currency is refused", **evidence):
        return
    amount, currency = got
    meant = currency in codes
    misreading = currency_quirks.misreading(unit, locale, options) if not meant and is_known() else None
    case.check(meant, "the currency is the one that was meant", misreading, **evidence)
    if reading.values:
        right = is_among(amount, reading.values)
        case.check(right, "the amount is read as its value", None if right else cause(), **evidence)
    else:
        loophole = currency_quirks.loophole(price, locale) if is_known() else None
        case.check(False, "a malformed amount is refused", loophole, **evidence)
