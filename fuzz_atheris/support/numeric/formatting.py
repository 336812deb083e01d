"""ftllexengine's NUMBER, CURRENCY and DATETIME against a model of the digits and against Babel."""

import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal, DefaultContext, localcontext
from functools import cache
from itertools import pairwise

import iso4217
from babel import Locale, dates, numbers
from ftllexengine import FluentNumber
from ftllexengine.diagnostics import ErrorCategory, FrozenFluentError
from ftllexengine.runtime.functions import currency_format, datetime_format, number_format

from fuzz_atheris.support.attempts import attempt
from fuzz_atheris.support.numeric import numerals
from fuzz_atheris.support.numeric.format_options import Options, Picture
from fuzz_atheris.support.numeric.locale_codes import respelled
from fuzz_common import Case

Number = int | Decimal

_ISO_DIGITS = {money.code: money.exponent for money in iso4217.Currency if money.exponent is not None}


def _locale_argument(case: Case, locale: str) -> tuple[str, ...]:
    return () if locale == "en_US" and case.boolean() else (respelled(case, locale),)


def check_number(
    case: Case, value: Number, locale: str, options: Options, picture: Picture | None = None
) -> None:
    """A finite value. `picture` describes the pattern among the options, if there is one."""
    case.count("NUMBER")
    style = numerals.notation(locale, options.get("numbering_system", "latn"))
    least = options.get("minimum_fraction_digits", 0)
    most = max(least, options.get("maximum_fraction_digits", 3))
    grouping = (style.primary, style.secondary) if options.get("use_grouping", True) else None
    standard, picture = picture is None, picture or Picture(least, most, grouping=grouping)
    evidence = {"value": value, "locale": locale, "options": options}
    code = _locale_argument(case, locale)
    got = _formatted(case, lambda: number_format(value, *code, **options), value, picture, evidence)
    if got is None:
        return
    shown, expected = _in_ascii(case, got, style, evidence), picture.show(value, style)
    if standard and shown.startswith(("-", style.minus)):
        cause = "hyphen" if shown[0] == "-" else None
        case.check(shown.startswith(style.minus), "the minus sign is the locale's", cause, **evidence)
    shown = shown.replace(style.minus, "-")
    in_threes = shown != expected and standard and grouping and picture._replace(grouping=(3, 3))
    cause = "groups of three in every locale" if in_threes and shown == in_threes.show(value, style) else None
    case.check(
        shown == expected, "NUMBER shows the rounded value", cause, got=got, expected=expected, **evidence
    )
    _check_precision(case, got, picture.digits(value), style, evidence)


def check_currency(
    case: Case, value: Number, locale: str, code: str, options: Options, custom: Picture | None = None
) -> None:
    """A finite amount. `custom` describes the pattern among the options, if there is one."""
    case.count("CURRENCY")
    data, style = Locale.parse(locale), numerals.notation(locale, options.get("numbering_system", "latn"))
    by_name, by_currency = (
        options.get("currency_display") == "name",
        not custom and options.get("currency_digits", True),
    )
    layout = data.decimal_formats[None] if by_name else data.currency_formats["standard"]
    cldr_places = numbers.get_currency_precision(code)
    least, most = (cldr_places, cldr_places) if by_currency else layout.frac_prec
    picture = custom or Picture(least, most, grouping=layout.grouping)
    if not options.get("use_grouping", True):
        picture = picture._replace(grouping=None)
    evidence = {"value": value, "locale": locale, "code": code, "options": options}
    spelled = _locale_argument(case, locale)
    got = _formatted(
        case, lambda: currency_format(value, *spelled, currency=code, **options), value, picture, evidence
    )
    if got is None:
        return
    shown, body = _in_ascii(case, got, style, evidence), picture.body(value, style)
    has_body = _shows(shown, body)
    if by_currency and _ISO_DIGITS.get(code, cldr_places) != cldr_places:
        iso = picture._replace(least=_ISO_DIGITS[code], most=_ISO_DIGITS[code]).body(value, style)
        cause = "CLDR's digits" if has_body else None
        case.check(
            _shows(shown, iso), "a currency has the minor digits of ISO 4217", cause, got=got, **evidence
        )
        if _shows(shown, iso) and not has_body:
            return
    unpadded = not has_body and not picture.grouping and picture._replace(min_whole=1).body(value, style)
    cause = "leading zeros go with the grouping" if unpadded and _shows(shown, unpadded) else None
    case.check(has_body, "CURRENCY shows the rounded amount", cause, got=got, expected=body, **evidence)
    with localcontext(numerals.EXACT, prec=1000):
        expected = babel_currency(value, locale, code, options)
    same = shown == numerals.in_ascii_digits(expected)
    case.check(same, "CURRENCY writes what Babel does", got=got, expected=expected, **evidence)
    _check_precision(case, got, picture.digits(value), style, evidence)


def _shows(shown: str, number: str) -> bool:
    """Whether the number is there with no other digit beside it."""
    parts = shown.split(number)
    return any(not (left[-1:].isdigit() or right[:1].isdigit()) for left, right in pairwise(parts))


def babel_currency(value: Number, locale: str, code: str, options: Options) -> str:
    pattern, display = options.get("pattern"), options.get("currency_display")
    by_currency = pattern is None and options.get("currency_digits", True)
    by_name = pattern is None and display == "name"
    if pattern is None and display == "code":
        pattern = Locale.parse(locale).currency_formats["standard"].pattern.replace("¤", "¤¤")
    return numbers.format_currency(
        value,
        code,
        pattern,
        locale,
        currency_digits=by_currency,
        format_type="name" if by_name else "standard",
        group_separator=options.get("use_grouping", True),
        numbering_system=options.get("numbering_system", "latn"),
    )


def _formatted(
    case: Case, call: Callable[[], FluentNumber], value: Number, picture: Picture, evidence: Options
) -> FluentNumber | None:
    """The result. Where Decimal's usual 28 digits spoil it, the one that comes with more."""
    got = attempt(call, FrozenFluentError)
    needed = numerals.rounded(value, picture.most + picture.scale), Decimal(value)
    if max(len(number.as_tuple().digits) for number in needed) > DefaultContext.prec:
        with localcontext(numerals.EXACT, prec=1000):
            narrow, got = got, attempt(call, FrozenFluentError)
        if not isinstance(got, Exception):
            case.check(
                narrow == got,
                "a long number is formatted exactly",
                "more than 28 digits",
                got=narrow,
                **evidence,
            )
    case.check(not isinstance(got, Exception), "a finite number is formatted", got=got, **evidence)
    if isinstance(got, Exception):
        return None
    case.check(repr(got.value) == repr(value), "the result keeps the value it was given", got=got, **evidence)
    case.observe(str(evidence), str(got), name=type(value).__name__)
    return got


def _in_ascii(case: Case, got: FluentNumber, style: numerals.Notation, evidence: Options) -> str:
    shown = numerals.in_ascii_digits(str(got))
    own = any(digit in str(got) for digit in numerals.in_digits("0123456789", style.system))
    cause = None if own or not re.search("[0-9]", str(got)) else "ASCII digits"
    case.check(own, "the digits are those of the numbering system", cause, got=got, **evidence)
    return shown


def _check_precision(
    case: Case, got: FluentNumber, digits: Decimal, style: numerals.Notation, evidence: Options
) -> None:
    places = numerals.places_of(digits)
    cause = None
    if got.precision != places and str(got).count(style.decimal) > (places > 0):
        after_last = re.split(r"\D", str(got).rpartition(style.decimal)[2])[0]
        capped = "pattern" in evidence["options"] and (got.precision or 0) < len(after_last)
        cause = "decimal separator beside the number" if got.precision == len(after_last) or capped else None
    case.check(
        got.precision == places, "precision counts the fraction digits shown", cause, got=got, **evidence
    )


def check_datetime(case: Case, given: date | str, moment: datetime, locale: str, options: Options) -> None:
    """`given` stands for `moment`. The options name styles, not a pattern."""
    case.count("DATETIME")
    date_style, time_style = options.get("date_style", "medium"), options.get("time_style")
    expected = as_written = day = dates.format_date(moment, date_style, locale)
    if time_style:
        clock, (joint, unquoted) = dates.format_time(moment, time_style, locale), _joints(locale, date_style)
        expected, as_written = unquoted.format(clock, day), joint.format(clock, day)
    got = datetime_format(given, *_locale_argument(case, locale), **options)
    cause = "the quotes of the joining pattern show" if got == as_written else None
    evidence = {"given": given, "locale": locale, "options": options, "got": got, "expected": expected}
    case.check(
        got == expected, "DATETIME writes the date and time in the styles asked for", cause, **evidence
    )


@cache
def _joints(locale: str, date_style: str) -> tuple[str, str]:
    """The pattern that joins date and time, as CLDR has it and with its quoting undone."""
    joint = str(Locale.parse(locale).datetime_formats[date_style])
    return joint, re.sub("'([^']*)'", lambda quoted: quoted[1] or "'", joint)


def check_like_babel(
    case: Case, call: Callable[[], object], babel: Callable[[], str], fallback: str, **evidence: object
) -> None:
    """Babel's text; or, where Babel gives up, a formatting error that carries the fallback text."""
    expected, got = attempt(babel, Exception), attempt(call, FrozenFluentError)
    case.share("refused", isinstance(got, Exception))
    if isinstance(expected, Exception):
        check_formatting_error(case, got, fallback, **evidence)
    else:
        case.check(str(got) == expected, "the text is Babel's", got=got, expected=expected, **evidence)


def check_formatting_error(case: Case, got: object, fallback: str, **evidence: object) -> None:
    case.check(
        isinstance(got, FrozenFluentError)
        and got.category is ErrorCategory.FORMATTING
        and got.fallback_value == fallback,
        "what cannot be formatted raises a formatting error with a fallback",
        got=got,
        fallback=fallback,
        **evidence,
    )
