"""ftllexengine's parsers of numbers and dates, against known values and a grammar of numbers."""

from calendar import monthrange
from dataclasses import replace
from decimal import Decimal

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.parsing", "ftllexengine.core"):
    from ftllexengine.parsing import parse_date, parse_datetime, parse_decimal, parse_fluent_number

from babel.numbers import format_decimal

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.locales import load, locale_code
from fuzz_atheris.support.cldr.numerals import notation, notations, write
from fuzz_atheris.support.fluent.localized import date_parsing
from fuzz_atheris.support.fluent.localized.locale_codes import labelled_lines
from fuzz_atheris.support.fluent.localized.number_parsing import check_bad_argument, check_number
from fuzzloom.values import decimals, moments, text

fuzzer = Fuzzer("numbers", warn_above={"refused": 0.5})

POINT_LOCALES = ("en_US", "en_GB", "ja_JP", "zh_CN", "he_IL", "es_MX", "th_TH", "hi_IN", "bn_BD", "ar_EG")
SPACE_LOCALES = ("fr_FR", "lv_LV", "ru_RU", "pl_PL", "sv_SE", "fi_FI", "pt_PT", "fr_CA", "en_ZA", "cs_CZ")
GERMAN_LOCALES = ("de_DE", "es_ES", "it_IT", "nl_NL", "pt_BR", "tr_TR", "da_DK", "id_ID", "ar_DZ", "ps_AF")
SWISS_LOCALES = ("de_CH", "de_LI", "en_CH", "it_CH")


@fuzzer.pattern(weight=8)
def basic_integer(case: Case) -> None:
    """Plain digits mean the same in every locale, leading zeros or not."""
    locale, digits = locale_code(case), decimals.digits(case, case.integer(1, 12))
    check_number(case, digits, locale, Decimal(digits))


@fuzzer.pattern(weight=8)
def decimal_period(case: Case) -> None:
    """Where the point is the decimal separator, a decimal literal is read digit for digit."""
    locale, value = case.choice(POINT_LOCALES), decimals.decimal(case, 9, 9)
    check_number(case, f"{value:f}", locale, value)


@fuzzer.pattern(weight=7)
def us_thousands(case: Case) -> None:
    """Commas between groups, of three or in the Indian way, do not change the value."""
    locale, value = case.choice(POINT_LOCALES), decimals.decimal(case, 15)
    check_number(case, write(value, notation(locale)), locale, value)


@fuzzer.pattern(weight=7)
def space_thousands(case: Case) -> None:
    """Where groups are set off by a space, a plain, no-break or narrow one will do."""
    locale, space = case.choice(SPACE_LOCALES), case.choice(numerals.GROUPING_SPACES)
    value = decimals.decimal(case, 15)
    check_number(case, write(value, notation(locale)._replace(group=space)), locale, value)


@fuzzer.pattern(weight=7)
def de_format(case: Case) -> None:
    """Points group and the comma sets off the fraction."""
    locale, value = case.choice(GERMAN_LOCALES), decimals.decimal(case, 15)
    check_number(case, write(value, notation(locale)), locale, value)


@fuzzer.pattern(weight=7)
def ch_format(case: Case) -> None:
    """Apostrophes group."""
    locale, value = case.choice(SWISS_LOCALES), decimals.decimal(case, 15)
    check_number(case, write(value, notation(locale)), locale, value)


@fuzzer.pattern(weight=7)
def scientific(case: Case) -> None:
    """An exponent, after E or the locale's symbol for it, moves the point and keeps the digits."""
    locale, mantissa, exponent = locale_code(case), decimals.decimal(case, 2), case.integer(-40, 40)
    style = notation(locale)
    marker = case.choice(("e", "E", "E", style.exponent))
    source = f"{write(mantissa, style)}{marker}{exponent:{case.choice(('', '+', '03'))}}"
    check_number(case, source, locale, mantissa.scaleb(exponent))


@fuzzer.pattern(weight=7)
def signed_number(case: Case) -> None:
    """A sign, in ASCII or as the locale writes it, sets the sign and nothing else."""
    locale, negative, value = locale_code(case), case.boolean(), decimals.decimal(case, signed=False)
    style = case.choice(notations(locale))
    sign = case.choice(("-", style.minus) if negative else ("+", style.plus))
    check_number(case, sign + write(value, style), locale, value.copy_negate() if negative else value)


@fuzzer.pattern(weight=7)
def small_decimal(case: Case) -> None:
    """Zeros after the separator keep their places."""
    locale = locale_code(case)
    value = Decimal(
        f"{case.choice('+-')}0.{'0' * case.integer(0, 40)}{decimals.digits(case, case.integer(1, 8))}"
    )
    check_number(case, write(value, case.choice(notations(locale))), locale, value)


@fuzzer.pattern(weight=7)
def large_integer(case: Case) -> None:
    """No digit is lost past the 15 of a float or the 28 of the decimal context."""
    locale, grouped, value = locale_code(case), case.boolean(), Decimal(decimals.whole_digits(case, 60, 13))
    check_number(case, write(value, notation(locale), grouped=grouped), locale, value)


@fuzzer.pattern(weight=6)
def zero_variant(case: Case) -> None:
    """Zero is a result like any other, and keeps its sign and its places."""
    locale, sign = locale_code(case), case.choice(("", "-", "+"))
    whole, fraction = "0" * case.integer(1, 5), "0" * case.integer(0, 5)
    source = sign + whole + (notation(locale).decimal + fraction if fraction else "")
    check_number(case, source, locale, Decimal(f"{sign}0.{fraction}"))


@fuzzer.pattern(weight=6)
def special_float(case: Case) -> None:
    """NaN and infinity are refused or stay what they are, and is_valid_decimal stops them."""
    locale, name = locale_code(case), case.choice(("NaN", "Infinity", "Inf", "sNaN", "\u221e"))
    source = case.choice(("", "-", "+")) + case.choice((name, name.lower(), name.upper()))
    check_number(case, source + decimals.digits(case, case.choice((0, 0, 0, 2))), locale)


@fuzzer.pattern(weight=6)
def extreme_large(case: Case) -> None:
    """Magnitudes beyond a float are exact, and those beyond a Decimal are refused."""
    locale = locale_code(case)
    exponent = case.integer_near(-(10**20), 10**20, 308, -324, 999_999, -999_999, 10**18)
    check_number(case, f"{write(decimals.decimal(case, 2), notation(locale))}e{exponent}", locale)


@fuzzer.pattern(weight=6)
def unicode_digits(case: Case) -> None:
    """The digits of any script have their values, with the separators of either of the locale's systems."""
    locale, value = locale_code(case), decimals.decimal(case)
    style = case.choice(notations(locale))
    system = case.choice(tuple(numerals.ZEROS)) if case.boolean() else style.system
    check_number(case, numerals.in_digits(write(value, style), system), locale, value)


@fuzzer.pattern(weight=6)
def malformed(case: Case) -> None:
    """After a typing mistake, or in another locale's notation, a number is refused or means what it says."""
    locale, value = locale_code(case), decimals.decimal(case, 9, 3)
    if case.one_in(4):
        check_number(case, write(value, notation(locale_code(case))), locale)
    else:
        check_number(case, numerals.edited(case, write(value, case.choice(notations(locale)))), locale)


@fuzzer.pattern(weight=5)
def null_bytes(case: Case) -> None:
    """A NUL or another invisible character is no part of a number, bidi marks apart."""
    locale = locale_code(case)
    source = write(decimals.decimal(case, 7, 3), notation(locale))
    intruder = case.choice(("\x00", case.choice(text.INVISIBLE), chr(0x2000 + case.integer(0, 0x6F))))
    at = case.choice((0, len(source), case.integer(0, len(source))))
    check_number(case, source[:at] + intruder + source[at:], locale)


@fuzzer.pattern(weight=5)
def very_long(case: Case) -> None:
    """Length changes nothing, even past the 4,300 digits that int() takes."""
    locale, grouped = locale_code(case), case.boolean()
    length = case.integer_near(30, 4400, 1000, 4300) if case.one_in(16) else case.integer(30, 130)
    digits = (decimals.whole_digits(case, 7) * length)[:length]
    cut = case.choice((length, 1, length // 2))
    value = Decimal(f"{digits[:cut]}.{digits[cut:]}")
    check_number(case, write(value, notation(locale), grouped=grouped), locale, value)


@fuzzer.pattern(weight=5)
def invalid_string(case: Case) -> None:
    """Text that is not a number is refused with an error, never an exception."""
    locale = locale_code(case)
    check_number(case, text.text(case, 12, numerals.NUMBER_SYNTAX), locale)


@fuzzer.pattern(weight=10, raw=True)
def raw_bytes(case: Case) -> None:
    """Any line, such as "de_DE: 1.234,5", is read as the grammar reads it."""
    for locale, source in labelled_lines(case.text()):
        check_number(case, source, locale)


@fuzzer.pattern(weight=10)
def group_sizes(case: Case) -> None:
    """A group with a digit too many or too few is refused, wherever it stands."""
    locale = locale_code(case)
    style = case.choice(notations(locale))
    check_number(case, numerals.in_digits(numerals.regrouped(case, style), style.system), locale)


@fuzzer.pattern(weight=8)
def babel_round_trip(case: Case) -> None:
    """What Babel writes in a locale is read back in that locale."""
    locale, value = locale_code(case), decimals.decimal(case, 15, 3).normalize()
    source = format_decimal(
        value, locale=load(locale), numbering_system=case.choice(notations(locale)).system
    )
    check_number(case, source, locale, Decimal(f"{value:f}"))


@fuzzer.pattern(weight=6)
def bidi_marks(case: Case) -> None:
    """Each of the twelve bidi controls is ignored, so that text copied from a page parses."""
    locale, value = locale_code(case), decimals.decimal(case, 7, 3)
    check_number(case, numerals.with_bidi_marks(case, write(value, notation(locale))), locale, value)


@fuzzer.pattern(weight=4)
def bad_arguments(case: Case) -> None:
    """An unknown locale or a value that is no string gives an error, not a guess."""
    parse, digits = case.choice((parse_decimal, parse_fluent_number)), decimals.whole_digits(case, 12)
    check_bad_argument(case, parse, digits, "decimal")


@fuzzer.pattern(weight=8)
def written_dates(case: Case) -> None:
    """A date, with or without a time, is read back from each of its locale's styles."""
    zone = moments.fixed_offset(case) if case.boolean() else None
    date_parsing.check_read_back(case, date_parsing.written(case), zone)


@fuzzer.pattern(weight=3)
def iso_and_impossible_dates(case: Case) -> None:
    """ISO 8601 is read in every locale and keeps its own offset. No month has a day past its last."""
    given, zone = date_parsing.written(case), moments.fixed_offset(case)
    moment = given.moment.replace(tzinfo=case.choice((None, moments.fixed_offset(case))))
    source = numerals.with_bidi_marks(case, moment.isoformat(case.choice("T ")))
    got = date_parsing.read(case, source, given.locale, bool(given.clock), zone)
    expected = moment.replace(tzinfo=moment.tzinfo or zone) if given.clock else moment.date()
    case.equal(repr(got), repr(expected), "ISO 8601 is read in every locale", source=source)
    source = replace(given, english=True, clock=None).text(d=monthrange(moment.year, moment.month)[1] + 1)
    got = date_parsing.read(case, source, given.locale, with_time=False)
    case.equal(got, None, "a day that does not exist is refused", source=source, locale=given.locale)
    parse, kind = case.choice(((parse_date, "date"), (parse_datetime, "datetime")))
    check_bad_argument(case, parse, source, kind)


if __name__ == "__main__":
    fuzzer.main()
