"""ftllexengine's NUMBER, DATETIME and CURRENCY, against a model of the digits, ISO 4217 and Babel."""

import logging
import re
import string
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from fuzz_common import Case, Fuzzer, attempt, instrument, raises

with instrument("ftllexengine.runtime", "ftllexengine.core"):
    from ftllexengine import FluentNumber
    from ftllexengine.diagnostics import FrozenFluentError
    from ftllexengine.runtime import functions
    from ftllexengine.runtime.functions import currency_format, datetime_format, number_format
    from ftllexengine.runtime.locale_context import LocaleContext

from babel import dates, numbers

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.currency_codes import currency_code
from fuzz_atheris.support.cldr.dates import LENGTHS
from fuzz_atheris.support.cldr.locales import ALL_LOCALES, locale_code
from fuzz_atheris.support.cldr.zones import utc_offset
from fuzz_atheris.support.fluent.localized import format_options as draw
from fuzz_atheris.support.fluent.localized.date_formatting import (
    DATE_PATTERN_SYNTAX,
    check_datetime,
    date_argument,
    date_options,
    numeric_date_pattern,
)
from fuzz_atheris.support.fluent.localized.formatting_errors import (
    Fallback,
    check_formatting_error,
    check_like_babel,
)
from fuzz_atheris.support.fluent.localized.locale_codes import bad_locale, respelled, unknown_locale
from fuzz_atheris.support.fluent.localized.number_formatting import (
    babel_currency,
    check_currency,
    check_number,
)
from fuzzloom.values import decimals, moments, text

fuzzer = Fuzzer("builtins", warn_above={"refused": 0.5})
logging.getLogger("ftllexengine").addHandler(logging.NullHandler())  # it warns of each unknown locale

FUNCTIONS = ("NUMBER", "CURRENCY", "DATETIME")
MAX_DIGITS = 100
CACHED_LOCALES = 128
IN_YEN = {"currency": "JPY"}
LANDMARKS = (
    datetime(1970, 1, 1),
    datetime(2000, 1, 1),
    datetime(2038, 1, 19, 3, 14, 7),
    datetime(2024, 2, 29),
)
WANT_A_NUMBER: tuple[Callable[..., FluentNumber], ...] = (
    number_format,
    partial(currency_format, currency="EUR"),
)
WANT_A_LOCALE: tuple[Callable[[str], object], ...] = (
    partial(number_format, 1),
    partial(currency_format, 1, currency="EUR"),
    partial(datetime_format, LANDMARKS[0]),
)


@fuzzer.pattern(weight=12)
def number_basic(case: Case) -> None:
    """A number is rounded half to even, padded, grouped and signed as the options and the locale say."""
    locale = locale_code(case)
    check_number(case, draw.amount(case), locale, draw.number_options(case, locale))


@fuzzer.pattern(weight=15)
def number_precision(case: Case) -> None:
    """The precision counts the fraction digits shown: at least the minimum, which outranks the maximum."""
    locale, least, most = locale_code(case), case.integer(0, 12), case.integer(0, 12)
    options = {"minimum_fraction_digits": least, "maximum_fraction_digits": most}
    check_number(case, draw.amount(case, 4, 14), locale, draw.number_options(case, locale) | options)


@fuzzer.pattern(weight=8)
def number_edges(case: Case) -> None:
    """Zeros, huge and tiny values and 100 fraction digits are exact. NaN and infinity are as in Babel."""
    locale, kind = locale_code(case), case.integer(0, 3)
    if kind == 0:
        value = decimals.non_finite(case)
        babel = partial(numbers.format_decimal, value, "#,##0.###", locale)
        check_like_babel(
            case, lambda: number_format(value, locale), babel, Fallback("NUMBER", str(value)), value=value
        )
    elif kind == 1:
        least, most = (case.integer_near(0, MAX_DIGITS, 20) for _ in range(2))
        value = Decimal(f"{case.choice('+-')}{case.integer(0, 99)}E-{case.integer(0, 110)}")
        check_number(case, value, locale, {"minimum_fraction_digits": least, "maximum_fraction_digits": most})
    else:
        value = decimals.scientific_decimal(case, 310) if kind == 2 else decimals.decimal(case, 30, 30)
        check_number(case, value, locale, draw.number_options(case, locale))


@fuzzer.pattern(weight=8)
def number_type_variety(case: Case) -> None:
    """An int and the Decimals equal to it look alike. A float, bool, string or FluentNumber is refused."""
    locale, whole = locale_code(case), int(decimals.decimal(case, 20, 0))
    options = draw.number_options(case, locale)
    equals: list[int | Decimal] = [whole, Decimal(whole).normalize(), Decimal(f"{whole}.00")]
    for value in case.shuffled(equals)[:2]:
        check_number(case, value, locale, options)
    wrong: Any = case.choice((whole / 2, whole > 0, str(whole), number_format(whole), None))
    call = case.choice(WANT_A_NUMBER)
    refused = raises(lambda: call(wrong, locale), TypeError, FrozenFluentError)
    case.check(refused, "only an int or a Decimal is formatted", type(wrong).__name__, wrong=wrong)


@fuzzer.pattern(weight=10)
def datetime_styles(case: Case) -> None:
    """Each pair of styles gives Babel's date and time, joined as CLDR says, from an object or a string."""
    locale, options = locale_code(case), date_options(case)
    check_datetime(case, *date_argument(case, moments.moment(case, 1900, 2100)), locale, options)


@fuzzer.pattern(weight=8)
def datetime_edges(case: Case) -> None:
    """The epoch, leap days and the ends of the calendar are formatted like any other moment."""
    locale, options, kind = locale_code(case), date_options(case), case.integer(0, 3)
    step = timedelta(seconds=case.integer_near(0, 86_400))
    if kind < 2:
        moment = (datetime.min + step, datetime.max - step)[kind]
    else:
        moment = case.choice(LANDMARKS) + step * case.choice((1, -1)) if kind == 2 else moments.moment(case)
    moment = moment.replace(tzinfo=case.choice((None, UTC, moments.fixed_offset(case))))
    check_datetime(case, *date_argument(case, moment), locale, options)


@fuzzer.pattern(weight=6)
def datetime_timezone_stress(case: Case) -> None:
    """A moment is shown on its own zone's clock, with its own offset."""
    locale, zone = locale_code(case), moments.time_zone(case)
    given, moment = date_argument(case, moments.moment(case, 1980, 2100, zone=zone))
    check_datetime(case, given, moment, locale, {"time_style": case.choice(LENGTHS)})
    got = datetime_format(given, locale, pattern="yyyy-MM-dd HH:mm:ss xxx")
    expected = f"{moment:%Y-%m-%d %H:%M:%S} {utc_offset(moment, ':')}"
    case.equal(got, expected, "the clock and the offset are the moment's own")


@fuzzer.pattern(weight=12)
def currency_codes(case: Case) -> None:
    """Any code, known or not, is shown as a symbol, a code or a name beside the rounded amount."""
    locale, code = locale_code(case), currency_code(case)
    if case.one_in(8):
        code = "".join(case.choice(string.ascii_uppercase) for _ in range(3))
    check_currency(case, draw.amount(case), locale, code, draw.currency_options(case, locale))


@fuzzer.pattern(weight=10)
def currency_precision(case: Case) -> None:
    """A currency has its own minor digits (JPY 0, BHD 3) in every display, unless they are switched off."""
    code, locale = currency_code(case), locale_code(case)
    options = draw.some_of(
        case, currency_display=case.choice(("code", "name")), currency_digits=case.boolean()
    )
    check_currency(case, draw.amount(case, 3, 5), locale, code, options)


@fuzzer.pattern(weight=8)
def currency_cross_locale(case: Case) -> None:
    """One amount is right in each of several locales, one after another."""
    code, value, options = currency_code(case), draw.amount(case), draw.currency_options(case, "en")
    for _ in range(3):
        check_currency(case, value, locale_code(case), code, options)


@fuzzer.pattern(weight=8)
def custom_pattern(case: Case) -> None:
    """A pattern built from known parts gives the text that they spell, and outranks the other options."""
    locale, kind = locale_code(case), case.integer(0, 2)
    if kind == 0:
        given, moment = date_argument(case, moments.moment(case, zone=moments.time_zone(case)))
        pattern, expected = numeric_date_pattern(case, moment)
        got = datetime_format(given, locale, pattern=pattern, **date_options(case))
        evidence = {"given": given, "pattern": pattern, "expected": expected, "actual": got}
        case.check(got == expected, "a date pattern shows its fields", **evidence)
        return
    (pattern, picture), value = draw.number_pattern(case), draw.amount(case, 10)
    if kind == 1:
        check_number(case, value, locale, draw.number_options(case, locale) | {"pattern": pattern}, picture)
        return
    code, options = currency_code(case), draw.currency_options(case, locale)
    options["pattern"] = "¤" * case.integer(1, 3) + " " + pattern
    check_currency(case, value, locale, code, options, picture)


@fuzzer.pattern(weight=8)
def cross_locale_consistency(case: Case) -> None:
    """A value has the same digits in every locale, and the same text when a locale comes round again."""
    value, options = draw.amount(case), draw.number_options(case, "en")
    locales = [locale_code(case) for _ in range(3)]
    first = number_format(value, locales[0], **options)
    for locale in locales[1:]:
        check_number(case, value, locale, options)
    again = number_format(value, respelled(case, locales[0]), **options)
    case.check(first == again, "the same call gives the same result", first=first, again=again)


@fuzzer.pattern(weight=5)
def error_paths(case: Case) -> None:
    """Digit counts outside 0 to 100, bad locales, systems and date strings get the documented errors."""
    locale, kind = locale_code(case), case.integer(0, 5)
    if kind < 2:
        count = case.choice((MAX_DIGITS, MAX_DIGITS + 1, -1, case.integer_near(-(2**40), 2**40, MAX_DIGITS)))
        option: dict[str, Any] = {("minimum_fraction_digits", "maximum_fraction_digits")[kind]: count}
        refused = raises(lambda: number_format(0, locale, **option), ValueError)
        case.check(refused != (0 <= count <= MAX_DIGITS), "fraction digits go from 0 to 100", option=option)
    elif kind == 2:
        function, code = case.choice(WANT_A_LOCALE), bad_locale(case)
        case.check(raises(lambda: function(code), ValueError), "an unknown locale is refused", code=code)
    elif kind == 3:
        given = numerals.edited(case, moments.moment(case).isoformat(), "-:T+Z.0139")
        parsed = attempt(lambda: datetime.fromisoformat(given), ValueError)
        if isinstance(parsed, Exception):
            got = attempt(lambda: datetime_format(given, locale), FrozenFluentError)
            check_formatting_error(case, got, Fallback("DATETIME", "{!DATETIME}"), given=given)
        else:
            check_datetime(case, given, parsed, locale, {})
    elif kind == 4:
        value = case.choice((Decimal(1), decimals.non_finite(case)))
        code, options = text.text(case, 4), draw.currency_options(case, locale)
        if case.one_in(4):
            options["numbering_system"] = text.word(case, 5)
        call = partial(currency_format, value, locale, currency=code, **options)
        babel = partial(babel_currency, value, locale, code, options)
        check_like_babel(case, call, babel, Fallback("CURRENCY", f"{code} {value}"), options=options)
    else:
        system = text.word(case, 5)
        call = partial(number_format, 1, locale, numbering_system=system)
        babel = partial(numbers.format_decimal, 1, "#,##0", locale, numbering_system=system)
        check_like_babel(case, call, babel, Fallback("NUMBER", "1"), system=system)


@fuzzer.pattern(weight=8, raw=True)
def any_pattern(case: Case) -> None:
    """With any pattern, as in "NUMBER #,##0.0", the text is Babel's, or an error where Babel gives up."""
    function, _, pattern = case.text().removesuffix("\n").partition(" ")
    locale, value, moment = "de_DE", Decimal("-1234567.895"), LANDMARKS[2]
    if function not in FUNCTIONS:
        function, locale = case.choice(FUNCTIONS), locale_code(case)
        syntax = DATE_PATTERN_SYNTAX if function == "DATETIME" else draw.NUMBER_PATTERN_SYNTAX
        pattern, value, moment = draw.any_pattern(case, syntax), decimals.decimal(case), moments.moment(case)
    call: Callable[[], object]
    if function == "NUMBER":
        call, fallback = partial(number_format, value, locale, pattern=pattern), str(value)
        babel = partial(numbers.format_decimal, value, pattern, locale)
    elif function == "CURRENCY":
        call = partial(currency_format, value, locale, currency="JPY", pattern=pattern)
        babel, fallback = partial(babel_currency, value, locale, "JPY", {"pattern": pattern}), f"JPY {value}"
    else:
        call, fallback = partial(datetime_format, moment, locale, pattern=pattern), moment.isoformat()
        babel = partial(dates.format_datetime, moment, pattern, locale=locale)
    check_like_babel(case, call, babel, Fallback(function, fallback), pattern=pattern, locale=locale)


@fuzzer.pattern(weight=3)
def pattern_precision(case: Case) -> None:
    """Digits quoted after the number are no fraction digits; those of a significant-digits pattern are."""
    value, count = decimals.decimal(case, 3, 4), case.integer(1, 4)
    call = case.choice(WANT_A_NUMBER)
    if case.boolean():
        got = call(value, "en", pattern=f"0.{'0' * count}'{decimals.digits(case, 2)}'")
        case.check(got.precision == count, "quoted digits do not count as precision", got=got)
    else:
        got = call(value, "en", pattern="@" * count)
        right = got.precision == len(str(got).partition(".")[2])
        cause = "none counted" if got.precision == 0 and got.value is value else None
        case.check(right, "significant digits after the point count as precision", cause, got=got)


@fuzzer.pattern(weight=3)
def through_registry(case: Case) -> None:
    """Under its Fluent name, with options in camel case, a function gives what a direct call gives."""
    shared, locale = case.boolean(), locale_code(case)
    registry = functions.get_shared_registry() if shared else functions.create_default_registry()
    calls: tuple[tuple[str, Any, Any, draw.Options], ...] = (
        ("NUMBER", number_format, draw.amount(case), draw.number_options(case, locale)),
        ("CURRENCY", currency_format, draw.amount(case), draw.currency_options(case, locale) | IN_YEN),
        ("DATETIME", datetime_format, moments.moment(case), date_options(case)),
    )
    for name, function, value, options in calls:
        named = {re.sub("_(.)", lambda gap: gap[1].upper(), key): option for key, option in options.items()}
        got, expected = registry.call(name, [value, locale], named), function(value, locale, **options)
        evidence = {"named": named, "expected": expected, "actual": got}
        case.check(got == expected, "the registry calls the function of that name", name, **evidence)
        marked = functions.is_builtin_with_locale_requirement(function)
        case.check(marked and registry.should_inject_locale(name), "a built-in is given the locale", name)
    reused = registry is functions.get_shared_registry()
    case.check(reused == shared == registry.frozen, "only the shared registry is reused and frozen")


@fuzzer.pattern(weight=2)
def locale_contexts(case: Case) -> None:
    """The last 128 locales are kept in order of use. NUMBER still refuses one that fell back to en_US."""
    LocaleContext.clear_cache()
    start, crowded = case.integer(0, 900), case.one_in(8)
    known = ALL_LOCALES[start : start + (CACHED_LOCALES - 2 + case.integer(0, 4) if crowded else 3)]
    unknown = unknown_locale(case)
    used: dict[str, LocaleContext] = {}
    for locale in [*known, *(case.choice((unknown, *known[:4])) for _ in case.times(1, 6))]:
        strict = locale != unknown and case.boolean()
        context = (LocaleContext.create_or_raise if strict else LocaleContext.create)(respelled(case, locale))
        expected = ("en_US", True) if locale == unknown else (locale, False)
        got = (str(context.babel_locale), context.is_fallback)
        case.check(got == expected, "a context has its own locale, or says that it fell back", locale=locale)
        key = locale.lower().replace("-", "_")
        used[key] = used.pop(key, context)
    kept, latest = LocaleContext.cache_info()["locales"], tuple(used)[-CACHED_LOCALES:]
    right = kept == latest and LocaleContext.cache_size() == len(latest)
    case.check(right, "the cache holds the locales used last", expected=latest, actual=kept)
    refused = raises(partial(case.choice(WANT_A_LOCALE), unknown), ValueError)
    case.check(refused, "an unknown locale is refused", code=unknown)


@fuzzer.pattern(weight=3)
def through_context(case: Case) -> None:
    """The methods of a LocaleContext have the options and the defaults of the built-in functions."""
    locale, amount = locale_code(case), draw.amount(case)
    context = LocaleContext.create(locale)
    money = draw.currency_options(case, locale) | {"currency": currency_code(case)}
    calls: tuple[tuple[Any, Any, object, draw.Options], ...] = (
        (context.format_number, number_format, amount, draw.number_options(case, locale)),
        (context.format_currency, currency_format, amount, money),
        (context.format_datetime, datetime_format, moments.moment(case), date_options(case)),
    )
    method, function, value, options = case.choice(calls)
    got, expected = method(value, **options), str(function(value, locale, **options))
    evidence = {"options": options, "expected": expected, "actual": got}
    case.check(got == expected, "a context formats as the function does", function.__name__, **evidence)


if __name__ == "__main__":
    fuzzer.main()
