"""ftllexengine's parse_currency, against known amounts, CLDR's symbols and the library's own CURRENCY."""

import string

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.parsing", "ftllexengine.core"):
    from ftllexengine.parsing import parse_currency
    from ftllexengine.parsing.currency import resolve_ambiguous_symbol

from babel import localedata
from babel.numbers import get_currency_precision, get_currency_symbol
from ftllexengine.runtime.functions import currency_format

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.currency_codes import currency_code
from fuzz_atheris.support.cldr.locales import ALL_LOCALES, locale_code
from fuzz_atheris.support.cldr.numerals import Reading, notation, notations, write
from fuzz_atheris.support.fluent.localized import prices, symbols
from fuzz_atheris.support.fluent.localized.currency_parsing import check_price, check_text
from fuzz_atheris.support.fluent.localized.locale_codes import labelled_lines, respelled
from fuzz_atheris.support.fluent.localized.number_parsing import check_bad_argument
from fuzz_atheris.support.fluent.localized.prices import Price
from fuzzloom.values import decimals, text

fuzzer = Fuzzer("currency", warn_above={"refused": 0.6})

COMMA_LOCALES = ("de_DE", "fr_FR", "lv_LV", "pl_PL", "sv_SE", "es_ES", "pt_PT", "ru_RU", "nl_NL", "tr_TR")
PERIOD_GROUP_LOCALES = ("de_DE", "es_ES", "it_IT", "nl_NL", "pt_BR", "tr_TR", "da_DK", "id_ID", "el_GR")


def settles(case: Case, symbol: str, *locales: str) -> None:
    locale = locale_code(case) if case.one_in(4) else case.choice(locales)
    options = prices.options(case) if case.boolean() else prices.Options(infer_from_locale=True)
    price, amount = prices.price(case, symbol, locale)
    check_price(case, price, locale, options, amount)


@fuzzer.pattern(weight=8)
def unambiguous_unicode(case: Case) -> None:
    """A symbol of one currency means that currency, whatever the locale and the options."""
    symbol, locale = case.choice(symbols.unambiguous()), locale_code(case)
    price, amount = prices.price(case, symbol, locale)
    check_price(case, price, locale, prices.options(case), amount)


@fuzzer.pattern(weight=8)
def ambiguous_dollar(case: Case) -> None:
    """$ is the default currency, else the locale's dollar or peso, else refused."""
    settles(case, "$", *symbols.REGIONAL["$"], "fr_CA", "es_US", "de_DE")


@fuzzer.pattern(weight=7)
def ambiguous_pound(case: Case) -> None:
    """£ is the default currency, else the locale's pound, else refused."""
    settles(case, "£", *symbols.REGIONAL["£"], "en", "en_US", "ar_EG", "ar_SA", "cy_GB")


@fuzzer.pattern(weight=7)
def ambiguous_yen_yuan(case: Case) -> None:
    """¥ is the default currency, else the yuan in Chinese and the yen elsewhere, else refused."""
    settles(case, "¥", "ja_JP", "zh", "zh_Hans_CN", "zh_Hans", "zh_Hans_SG", "en_US", "de_DE")


@fuzzer.pattern(weight=7)
def ambiguous_kr(case: Case) -> None:
    """kr and kr. are the default currency, else the locale's crown, else refused."""
    settles(case, case.choice(("kr", "kr.")), "sv_SE", "da_DK", "nb_NO", "is_IS", "en_US", "et_EE")


@fuzzer.pattern(weight=7)
def comma_decimal(case: Case) -> None:
    """A decimal comma sets off the fraction."""
    locale, unit, amount = case.choice(COMMA_LOCALES), prices.any_unit(case), decimals.decimal(case, 5, 4)
    price = prices.placed(case, unit, write(amount, notation(locale), grouped=False))
    check_price(case, price, locale, prices.options(case), amount)


@fuzzer.pattern(weight=7)
def period_grouping(case: Case) -> None:
    """Points between groups do not change the amount, and groups of the wrong size are refused."""
    locale, unit = case.choice(PERIOD_GROUP_LOCALES), prices.any_unit(case)
    if case.boolean():
        price = prices.placed(case, unit, numerals.regrouped(case, notation(locale)))
        check_text(case, str(price), locale, prices.options(case))
    else:
        price, amount = prices.price(case, unit, locale)
        check_price(case, price, locale, prices.options(case), amount)


@fuzzer.pattern(weight=8)
def negative_format(case: Case) -> None:
    """A minus counts on either side of the symbol. Parentheses or a final minus are never dropped."""
    locale, unit, amount = (
        locale_code(case),
        prices.any_unit(case),
        decimals.decimal(case, 7, 3, signed=False),
    )
    number, negative = write(amount, notation(locale)), amount.copy_negate()
    forms = (("-", number), ("", f"-{number}"), (f"-{number} ", ""), ("-", f" {number}"))
    doubtful = (("(", f"{number})"), (f"({number}\xa0", ")"), ("", f"{number}-"), (number, "-"))
    before, after = form = case.choice(forms + doubtful)
    reading = Reading((negative,), valid=form in forms)
    check_price(case, Price(before, unit, after), locale, prices.options(case), reading)


@fuzzer.pattern(weight=7)
def explicit_iso_code(case: Case) -> None:
    """A code means itself, whatever the locale and the options."""
    code, locale = currency_code(case), locale_code(case)
    price, amount = prices.price(case, code, locale)
    check_price(case, price, locale, prices.options(case), amount, code)


@fuzzer.pattern(weight=7)
def invalid_iso_code(case: Case) -> None:
    """Letters that are no currency's code are refused, in the text or as the default."""
    locale, code = locale_code(case), currency_code(case)
    letters = "".join(case.choice(string.ascii_uppercase) for _ in range(3))
    near_misses = (code[:2] + case.choice(("", "1", "É", letters[0])), code + letters[0])
    wrong = case.choice((letters, *near_misses, code.lower(), code.title()))
    if case.boolean():
        price, amount = prices.price(case, case.choice(symbols.ambiguous()), locale)
        check_price(
            case, price, locale, {"default_currency": wrong, "infer_from_locale": case.boolean()}, amount
        )
    else:
        check_text(case, str(prices.price(case, wrong, locale)[0]), locale, prices.options(case))


@fuzzer.pattern(weight=7)
def whitespace_variation(case: Case) -> None:
    """White space of any kind around the unit and the number changes nothing."""
    locale, unit, amount = locale_code(case), prices.any_unit(case), decimals.decimal(case, 7, 3)
    number = write(amount, notation(locale))
    first, gap, last = (case.choice(text.SPACES + text.LINE_BREAKS) * case.integer(0, 2) for _ in range(3))
    price = (
        Price(first + number + gap, unit, last) if case.boolean() else Price(first, unit, gap + number + last)
    )
    check_price(case, price, locale, prices.options(case), amount)


@fuzzer.pattern(weight=5)
def edge_case(case: Case) -> None:
    """A price with a part missing, a stray character or bidi marks is read as the model reads it."""
    locale, kind, unit = locale_code(case), case.integer(0, 3), prices.any_unit(case)
    price, _ = prices.price(case, unit, locale)
    if kind == 0:
        source = case.choice(("", unit, price.before + price.after, f"\ufeff{price}", f"{price}\u200b"))
    elif kind == 1:
        source = numerals.with_bidi_marks(case, str(price))
    else:
        source = numerals.edited(case, str(price), prices.PRICE_SYNTAX)
    check_text(case, source, locale, prices.options(case))


@fuzzer.pattern(weight=10, raw=True)
def raw_bytes(case: Case) -> None:
    """Any line, such as "de_DE: 1.234,50 €", is read as the model reads it, with and without inference."""
    for locale, source in labelled_lines(case.text()):
        check_text(case, source, locale, {})
        if symbols.is_ambiguous(prices.cut(source).unit):
            check_text(case, source, locale, {"infer_from_locale": True})


@fuzzer.pattern(weight=5)
def fullwidth_digits(case: Case) -> None:
    """Fullwidth digits, and those of other scripts, have their values."""
    locale, unit, amount = locale_code(case), prices.any_unit(case), decimals.decimal(case, 7, 3)
    style = case.choice(notations(locale))
    system = case.choice(("fullwide", style.system, case.choice(tuple(numerals.ZEROS))))
    price = prices.placed(case, unit, numerals.in_digits(write(amount, style), system))
    check_price(case, price, locale, prices.options(case), amount)


@fuzzer.pattern(weight=5)
def code_symbol_combo(case: Case) -> None:
    """A text with two units is refused, unless together they spell one."""
    locale, first = locale_code(case), prices.any_unit(case)
    second = first if case.boolean() else prices.any_unit(case)
    price = prices.placed(case, second, str(prices.price(case, first, locale)[0]))
    check_text(case, str(price), locale, prices.options(case))


@fuzzer.pattern(weight=5)
def special_number(case: Case) -> None:
    """An amount as Python writes it (an exponent, 40 digits, NaN) is what Decimal makes of it."""
    unit, kind = case.choice(("€", "USD", "₹", "£")), case.integer(0, 2)
    if kind == 0:
        amount = decimals.scientific_decimal(case, 400)
    else:
        amount = decimals.decimal(case, 40, 40) if kind == 1 else decimals.non_finite(case)
    price = Price(f"{amount} ", unit, "") if case.boolean() else Price("", unit, f" {amount}")
    check_price(case, price, "en_US", {"default_currency": "GBP"}, Reading((amount,), amount.is_finite()))


@fuzzer.pattern(weight=15)
def format_then_parse(case: Case) -> None:
    """What CURRENCY writes in a locale is read back in that locale."""
    locale, as_code = locale_code(case), case.one_in(4)
    home = sorted(symbols.home_currencies(locale))
    code = case.choice(home) if home and case.boolean() else currency_code(case)
    system, amount = case.choice(notations(locale)).system, decimals.decimal(case, 12, 4)
    shown = currency_format(
        amount,
        locale,
        currency=code,
        currency_display="code" if as_code else "symbol",
        numbering_system=system,
    )
    price = Price(*str(shown).partition(code if as_code else get_currency_symbol(code, locale)))
    amount = numerals.rounded(amount, get_currency_precision(code))
    meant = price.unit if price.unit in symbols.CODES else code  # Chinese writes ILS for the old shekel
    check_price(case, price, locale, {"default_currency": code}, amount, meant)


@fuzzer.pattern(weight=5)
def other_ambiguous_symbols(case: Case) -> None:
    """R, R$, Rs and S/ follow the same rules, and resolve_ambiguous_symbol gives the conventional reading."""
    symbol = case.choice(symbols.ambiguous())
    settles(case, symbol, *symbols.HOME_LOCALES)
    unit = symbol if case.boolean() else prices.any_unit(case)
    locale = case.choice(("", locale_code(case), *symbols.REGIONAL.get(unit, ())))
    got = resolve_ambiguous_symbol(unit, respelled(case, locale) or None)
    fitting = {symbols.by_convention(unit, locale)}
    if locale and unit in symbols.USUAL:
        fitting |= symbols.inferred(unit, locale)
    case.check(
        got in fitting, "resolve_ambiguous_symbol follows the locale", unit=unit, locale=locale, got=got
    )


@fuzzer.pattern(weight=3)
def bad_arguments(case: Case) -> None:
    """An unknown locale or a value that is no string gives an error, not a guess."""
    source = f"{currency_code(case)} {decimals.whole_digits(case, 9)}"
    check_bad_argument(case, parse_currency, source, "currency")


if __name__ == "__main__":
    # The first call to parse_currency loads every locale, which on a busy machine would pass for a hang.
    for identifier in ALL_LOCALES:
        localedata.load(identifier)
    fuzzer.main()
