"""ftllexengine's NUMBER and CURRENCY against a model of the digits and against Babel."""

import re
from collections.abc import Callable
from decimal import Decimal, DefaultContext, localcontext
from functools import partial
from itertools import pairwise

import iso4217
from babel import numbers
from ftllexengine import FluentNumber
from ftllexengine.diagnostics import FrozenFluentError
from ftllexengine.runtime.functions import currency_format, number_format

from fuzz_atheris.support.attempts import attempt
from fuzz_atheris.support.numeric import numerals
from fuzz_atheris.support.numeric.format_options import Options, Picture
from fuzz_atheris.support.numeric.locale_codes import cldr, locale_argument
from fuzz_atheris.support.numeric.number_quirks import LOST_APOSTROPHES
from fuzz_atheris.support.numeric.numerals import Notation
from fuzz_common import Case

Number = int | Decimal

_ISO_DIGITS = {money.code: money.exponent for money in iso4217.Currency if money.exponent is not None}


def check_number(
    case: Case, value: Number, locale: str, options: Options, custom: Picture | None = None
) -> None:
    """A finite value. `custom` describes the pattern among the options, if there is one."""
    case.count("NUMBER")
    style = numerals.notation(locale, options.get("numbering_system", "latn"))
    least = options.get("minimum_fraction_digits", 0)
    most = max(least, options.get("maximum_fraction_digits", 3))
    grouping = (style.primary, style.secondary) if options.get("use_grouping", True) else None
    picture = custom or Picture(least, most, grouping=grouping)
    evidence: Options = {"value": value, "locale": locale, "options": options}
    call = partial(number_format, value, *locale_argument(case, locale), **options)
    got = _formatted(case, call, value, picture, evidence)
    if got is None:
        return
    shown, expected = _in_ascii(case, got, style, evidence), picture.show(value, style)
    if not custom and shown.startswith(("-", style.minus)):
        hyphen = "hyphen" if shown[0] == "-" else None
        case.check(shown.startswith(style.minus), "the minus sign is the locale's", hyphen, **evidence)
    shown, cause = shown.replace(style.minus, "-"), None
    if shown != expected and picture.grouping:
        if style.group == "'" and shown.replace("'", "") == expected.replace("'", ""):
            cause = LOST_APOSTROPHES
        elif not custom and shown == picture._replace(grouping=(3, 3)).show(value, style):
            cause = "groups of three in every locale"
    evidence |= {"expected": expected, "actual": shown}
    case.check(shown == expected, "NUMBER shows the rounded value", cause, **evidence)
    _check_precision(case, got, picture.digits(value), style, evidence)


def check_currency(
    case: Case, value: Number, locale: str, code: str, options: Options, custom: Picture | None = None
) -> None:
    """A finite amount. `custom` describes the pattern among the options, if there is one."""
    case.count("CURRENCY")
    style = numerals.notation(locale, options.get("numbering_system", "latn"))
    picture = custom or _currency_picture(locale, code, options)
    if not options.get("use_grouping", True):
        picture = picture._replace(grouping=None)
    evidence: Options = {"value": value, "locale": locale, "code": code, "options": options}
    call = partial(currency_format, value, *locale_argument(case, locale), currency=code, **options)
    got = _formatted(case, call, value, picture, evidence)
    if got is None:
        return
    evidence["actual"] = shown = _in_ascii(case, got, style, evidence)
    minor = _ISO_DIGITS.get(code, picture.most)
    if minor != picture.most and not custom and options.get("currency_digits", True):
        bare = shown.replace(style.group, "")
        as_iso, as_cldr = (_shows(bare, Picture(n, n).body(value, style)) for n in (minor, picture.most))
        cause = "CLDR's digits" if as_cldr else None
        case.check(as_iso, "a currency has the minor digits of ISO 4217", cause, **evidence)
    body = picture.body(value, style)
    has_body, cause = _shows(shown, body), None
    if not has_body and "'" in body and _shows(shown.replace("'", ""), body.replace("'", "")):
        cause = LOST_APOSTROPHES
    elif not (has_body or picture.grouping) and _shows(
        shown, picture._replace(min_whole=1).body(value, style)
    ):
        cause = "leading zeros go with the grouping"
    case.check(has_body, "CURRENCY shows the rounded amount", cause, amount=body, **evidence)
    with localcontext(numerals.WIDE):
        expected = numerals.in_ascii_digits(babel_currency(value, locale, code, options))
    case.check(shown == expected, "CURRENCY writes what Babel does", expected=expected, **evidence)
    _check_precision(case, got, picture.digits(value), style, evidence)


def _currency_picture(locale: str, code: str, options: Options) -> Picture:
    data, by_name = cldr(locale), options.get("currency_display") == "name"
    layout = data.decimal_formats[None] if by_name else data.currency_formats["standard"]
    minor = numbers.get_currency_precision(code)
    least, most = (minor, minor) if options.get("currency_digits", True) else layout.frac_prec
    return Picture(least, most, grouping=layout.grouping)


def _shows(shown: str, number: str) -> bool:
    """Whether the number is there with no other digit beside it."""
    parts = shown.split(number)
    return any(not (left[-1:].isdigit() or right[:1].isdigit()) for left, right in pairwise(parts))


def babel_currency(value: Number, locale: str, code: str, options: Options) -> str:
    pattern, display = options.get("pattern"), options.get("currency_display")
    by_currency = pattern is None and options.get("currency_digits", True)
    by_name = pattern is None and display == "name"
    if pattern is None and display == "code":
        pattern = cldr(locale).currency_formats["standard"].pattern.replace("¤", "¤¤")
    return numbers.format_currency(
        value,
        code,
        pattern,
        cldr(locale),
        currency_digits=by_currency,
        format_type="name" if by_name else "standard",
        group_separator=options.get("use_grouping", True),
        numbering_system=options.get("numbering_system", "latn"),
    )


def _formatted(
    case: Case, call: Callable[[], FluentNumber], value: Number, picture: Picture, evidence: Options
) -> FluentNumber | None:
    """The result. Where Decimal's usual 28 digits spoil it, the one that comes with more."""
    got = narrow = attempt(call, FrozenFluentError)
    needed = numerals.rounded(value, picture.most + picture.scale), Decimal(value)
    if max(len(number.as_tuple().digits) for number in needed) > DefaultContext.prec:
        with localcontext(numerals.WIDE):
            got = attempt(call, FrozenFluentError)
    case.check(not isinstance(got, Exception), "a finite number is formatted", got=got, **evidence)
    if isinstance(got, Exception):
        return None
    exact = narrow == got
    case.check(exact, "a long number is formatted exactly", "more than 28 digits", got=narrow, **evidence)
    case.check(repr(got.value) == repr(value), "the result keeps the value it was given", got=got, **evidence)
    case.observe(str(evidence), str(got))
    return got


def _in_ascii(case: Case, got: FluentNumber, style: Notation, evidence: Options) -> str:
    shown = str(got)
    own = any(digit in shown for digit in numerals.in_digits("0123456789", style.system))
    cause = None if own or not re.search("[0-9]", shown) else "ASCII digits"
    case.check(own, "the digits are those of the numbering system", cause, got=got, **evidence)
    return numerals.in_ascii_digits(shown)


def _check_precision(
    case: Case, got: FluentNumber, digits: Decimal, style: Notation, evidence: Options
) -> None:
    places, cause = numerals.places_of(digits), None
    if got.precision != places and str(got).count(style.decimal) > (places > 0):
        after_last = len(re.split(r"\D", str(got).rpartition(style.decimal)[2])[0])
        capped = "pattern" in evidence["options"] and (got.precision or 0) < after_last
        cause = "decimal separator beside the number" if got.precision == after_last or capped else None
    right = got.precision == places
    case.check(right, "precision counts the fraction digits shown", cause, got=got, **evidence)
