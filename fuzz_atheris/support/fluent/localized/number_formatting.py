"""ftllexengine's NUMBER and CURRENCY against a model of the digits and against Babel."""

import re
from collections.abc import Callable
from decimal import Decimal, DefaultContext, InvalidOperation, localcontext
from functools import partial
from itertools import pairwise

import iso4217
from babel import numbers
from ftllexengine import FluentNumber
from ftllexengine.diagnostics import FrozenFluentError
from ftllexengine.runtime.functions import currency_format, number_format

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.currency_codes import minor_digits
from fuzz_atheris.support.cldr.locales import load
from fuzz_atheris.support.cldr.numbers import paired
from fuzz_atheris.support.cldr.numerals import Notation
from fuzz_atheris.support.fluent.localized.format_options import Options, Picture
from fuzz_atheris.support.fluent.localized.formatting_errors import Fallback, is_formatting_error
from fuzz_atheris.support.fluent.localized.locale_codes import locale_argument
from fuzz_atheris.support.fluent.localized.number_quirks import LOST_APOSTROPHES
from fuzz_common import Case, attempt

Number = int | Decimal

_NOT_ASCII = re.compile(r"(?![0-9])\d")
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
    in_threes = picture if custom or not grouping else picture._replace(grouping=(3, 3))

    def imitate(number: Number) -> str:
        if custom:
            return _unquoted(custom.body(number, style), number, options)
        return _unquoted(in_threes.show(number, style), number, options)

    got = _formatted(case, call, value, picture, evidence, imitate)
    if got is None:
        return
    shown, expected = _in_ascii(case, got, style, evidence), picture.show(value, style)
    if not custom and shown.startswith(("-", style.minus)):
        hyphen = "hyphen" if shown[0] == "-" else None
        case.check(
            shown.startswith(style.minus), "the minus sign is the locale's", hyphen, got=got, **evidence
        )
    shown, cause = shown.replace(style.minus, "-"), None
    if shown != expected and shown == imitate(value):
        lost = shown != in_threes.show(value, style)
        cause = LOST_APOSTROPHES if lost else "groups of three in every locale"
    evidence |= {"expected": expected, "actual": shown}
    case.check(shown == expected, "NUMBER shows the rounded value", cause, **evidence)
    _check_precision(case, got, value, picture, style, evidence)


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
    with localcontext(numerals.WIDE):
        from_babel = babel_currency(value, locale, code, options)
    evidence["actual"] = shown = _in_ascii(case, got, style, evidence, from_babel)
    minor = _ISO_DIGITS.get(code, picture.most)
    if minor != picture.most and not custom and options.get("currency_digits", True):
        bare = shown.replace(style.group, "")
        as_iso, as_cldr = (_shows(bare, Picture(n, n).body(value, style)) for n in (minor, picture.most))
        cause = "CLDR's digits" if as_cldr else None
        case.check(as_iso, "a currency has the minor digits of ISO 4217", cause, **evidence)
    body = picture.body(value, style)
    has_body, cause = _shows(shown, body), None
    if not has_body and "'" in body and _shows(shown, _unquoted(body, value, options)):
        cause = LOST_APOSTROPHES
    elif not (has_body or picture.grouping) and _shows(
        shown, picture._replace(min_whole=1).body(value, style)
    ):
        cause = "leading zeros go with the grouping"
    case.check(has_body, "CURRENCY shows the rounded amount", cause, amount=body, **evidence)
    expected = numerals.in_ascii_digits(from_babel)
    case.check(shown == expected, "CURRENCY writes what Babel does", expected=expected, **evidence)
    _check_precision(case, got, value, picture, style, evidence)


def _currency_picture(locale: str, code: str, options: Options) -> Picture:
    data, by_name = load(locale), options.get("currency_display") == "name"
    layout = data.decimal_formats[None] if by_name else data.currency_formats["standard"]
    minor = minor_digits(code)
    least, most = (minor, minor) if options.get("currency_digits", True) else layout.frac_prec
    return Picture(least, most, grouping=layout.grouping)


def _unquoted(number: str, value: Number, options: Options) -> str:
    """The number with its affixes, as Babel unquotes them. What a `¤` stands for is left out."""
    if "pattern" in options:
        pattern, signed = numbers.parse_pattern(options["pattern"]), Decimal(value).is_signed()
        number = pattern.prefix[signed].rpartition("¤")[2] + number + pattern.suffix[signed]
    return paired(number)


def _shows(shown: str, number: str) -> bool:
    """Whether the number is there with no other digit beside it."""
    parts = shown.split(number)
    return any(not (left[-1:].isdigit() or right[:1].isdigit()) for left, right in pairwise(parts))


def babel_currency(value: Number, locale: str, code: str, options: Options) -> str:
    pattern, display = options.get("pattern"), options.get("currency_display")
    by_currency = pattern is None and options.get("currency_digits", True)
    by_name = pattern is None and display == "name"
    if pattern is None and display == "code":
        pattern = load(locale).currency_formats["standard"].pattern.replace("¤", "¤¤")
    return numbers.format_currency(
        value,
        code,
        pattern,
        load(locale),
        currency_digits=by_currency,
        format_type="name" if by_name else "standard",
        group_separator=options.get("use_grouping", True),
        numbering_system=options.get("numbering_system", "latn"),
    )


def _formatted(
    case: Case,
    call: Callable[[], FluentNumber],
    value: Number,
    picture: Picture,
    evidence: Options,
    imitate: Callable[[Number], str] | None = None,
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
    known = not exact and imitate and _is_cut_to_28_digits(narrow, value, picture, imitate)
    cause = "more than 28 digits" if known else None
    case.check(exact, "a long number is formatted exactly", cause, got=narrow, **evidence)
    case.check(repr(got.value) == repr(value), "the result keeps the value it was given", got=got, **evidence)
    case.observe(str(evidence), str(got))
    return got


def _is_cut_to_28_digits(
    got: object, value: Number, picture: Picture, imitate: Callable[[Number], str]
) -> bool:
    """NUMBER rounds to 28 digits first, and gives up if the fraction digits then make it longer again."""
    short = DefaultContext.copy().create_decimal(value)
    if len(numerals.rounded(short, picture.most).as_tuple().digits) <= DefaultContext.prec:
        places = numerals.places_of(picture.digits(short))
        return repr(got) == repr(FluentNumber(value, imitate(short), places))
    cause = getattr(got, "__cause__", None)
    return type(cause) is InvalidOperation and is_formatting_error(got, Fallback("NUMBER", str(value)))


def _in_ascii(case: Case, got: FluentNumber, style: Notation, evidence: Options, from_babel: str = "") -> str:
    """Babel's text may have digits of any system in the name of a currency."""
    shown = str(got)
    own = any(digit in shown for digit in numerals.in_digits("0123456789", style.system))
    cause = None
    if not own and re.search("[0-9]", shown) and _NOT_ASCII.findall(shown) == _NOT_ASCII.findall(from_babel):
        cause = "ASCII digits"
    case.check(own, "the digits are those of the numbering system", cause, got=got, **evidence)
    return numerals.in_ascii_digits(shown)


def _check_precision(
    case: Case, got: FluentNumber, value: Number, picture: Picture, style: Notation, evidence: Options
) -> None:
    places, cause = numerals.places_of(picture.digits(value)), None
    if got.precision != places and str(got).count(style.decimal) > (places > 0):
        after_last = len(re.split(r"\D", str(got).rpartition(style.decimal)[2])[0])
        counted = min(after_last, picture.most) if "pattern" in evidence["options"] else after_last
        cause = "decimal separator beside the number" if got.precision == counted else None
    right = got.precision == places
    case.check(right, "precision counts the fraction digits shown", cause, got=got, **evidence)
