"""ftllexengine's number parsers against the model in `numerals`."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from ftllexengine.diagnostics import ErrorCategory, FrozenFluentError
from ftllexengine.parsing import is_valid_decimal, parse_decimal, parse_fluent_number

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.locales import locale_code
from fuzz_atheris.support.cldr.numerals import Reading, is_among
from fuzz_atheris.support.fluent.localized import number_quirks
from fuzz_atheris.support.fluent.localized.locale_codes import bad_locale, renamed, unknown_locale
from fuzz_atheris.support.fluent.localized.number_quirks import Refusal, imitate
from fuzz_common import Case, Triggers

# An input with fewer digits can turn up in a message by chance, as "ISO 4217" does.
_SECRET_DIGITS = 5


def check_bad_argument(case: Case, parse: Callable[[Any, str], Any], source: str, kind: str) -> None:
    """`parse` refuses a value that is no string, and the sound `source` in a locale that does not exist."""
    given: object = source
    if case.boolean():
        number = case.integer(-999, 999)
        given = case.choice(
            (None, number, number / 4, Decimal(number), source.encode(), [source], number > 0)
        )
        locale, code = locale_code(case), f"PARSE_{kind.upper()}_FAILED"
    else:
        # The parsers of dates leave the spelling of a locale to Babel, which takes "en_US.UTF-8".
        locale, code = (unknown_locale if "date" in kind else bad_locale)(case), "PARSE_LOCALE_UNKNOWN"
    got, errors = parse(given, locale)
    if case.check(got is None, "a bad argument is refused", cause=code, given=given, locale=locale):
        check_refusal(case, errors, [code], given, locale, kind)


def check_refusal(
    case: Case,
    errors: Sequence[FrozenFluentError],
    codes: Sequence[str],
    given: object,
    locale: str,
    kind: str,
) -> None:
    """`codes` are the names of the diagnostic codes that fit; `kind` is the parser, such as "decimal"."""
    if not case.check(len(errors) == 1, "a refusal comes with one error", given=given, errors=errors):
        return
    error = errors[0]
    code = error.diagnostic and error.diagnostic.code.name
    case.check(code in codes, "the error's code says what is wrong", cause=code, given=given, codes=codes)
    context = (error.locale_code, error.parse_type)
    case.check(
        error.category is ErrorCategory.PARSE and context == (locale, kind),
        "the error names the locale and the parser",
        given=given,
        context=context,
    )
    if isinstance(given, str) and sum(map(str.isdecimal, given)) >= _SECRET_DIGITS:
        shown = f"{error} {error.input_value}"
        quotes = [repr(given), f" {given} ", f"({given})"]
        from_babel = shown.count(given) <= 1 and f"{given!r} is not a valid decimal number" in shown
        case.check(
            not any(quote in f"{shown} " for quote in quotes),
            "an error does not quote the input",
            cause="Babel's message" if from_babel else None,
            given=given,
            shown=shown,
        )


def check_number(case: Case, source: str, locale: str, value: Decimal | None = None) -> None:
    """Both parsers read `source` as `value`, or, with none given, as the model does."""
    reading = numerals.read(source, locale) if value is None else numerals.exactly(value)
    spelled = renamed(case, locale)
    got, errors = parse_decimal(source, spelled)
    case.share("refused", got is None)
    case.count("valid" if reading.valid else "doubtful" if reading.values else "malformed")
    case.observe((source, locale), str(got))
    case.check(
        is_valid_decimal(got) == (got is not None and got.is_finite()),
        "is_valid_decimal passes finite numbers only",
        got=got,
    )
    right = _check_value(case, source, locale, reading, got, errors)
    if got is None:
        check_refusal(case, errors, ["PARSE_DECIMAL_FAILED"], source, spelled, "decimal")
    else:
        case.check(errors == (), "a result comes with no error", source=source, errors=errors)

    number, number_errors = parse_fluent_number(source, spelled)
    if got is None or number is None:
        same = got is None and number is None
    else:
        same = is_among(number.decimal_value, [got]) and str(number) == source
    case.check(
        same and number_errors == errors,
        "parse_fluent_number keeps the text and parse_decimal's answer",
        source=source,
        locale=locale,
        number=number,
    )
    if right and reading.valid and got is not None and number is not None:
        _check_precision(case, source, locale, got, number.precision)


def _check_value(
    case: Case,
    source: str,
    locale: str,
    reading: Reading,
    got: Decimal | None,
    errors: Sequence[FrozenFluentError],
) -> bool:
    def is_right(value: Decimal | None) -> bool:
        return not reading.valid if value is None else is_among(value, reading.values)

    def known_bug() -> str | None:
        value, _, reason = imitate(source, locale)
        if value is None:
            same = got is None and Refusal("PARSE_DECIMAL_FAILED", reason).matches(errors)
        else:
            same = is_among(got, [value])
        if not same:
            return None
        if not reading.values:
            return number_quirks.loophole(source, locale)
        return number_quirks.triggers(locale).blame(
            source, lambda rest: is_right(imitate(rest, locale).value)
        )

    right = is_right(got)
    cause = None if right else known_bug()
    evidence = {"source": source, "locale": locale, "readings": reading.values, "got": got, "errors": errors}
    if not reading.values:
        return case.check(right, "a malformed number is refused", cause, **evidence)
    if got is None:
        return case.check(right, "a valid number is accepted", cause, **evidence)
    return case.check(right, "a number is read as its value", cause, **evidence)


def _check_precision(case: Case, source: str, locale: str, value: Decimal, precision: int | None) -> None:
    places = numerals.places_of(value)
    if "e" in source.lower() and value == value.to_integral_value():
        return  # nothing says how many fraction digits "1.0e1" shows
    cause = None
    if precision != places and precision == number_quirks.guessed_precision(value, source):
        marks = Triggers({"bidi mark among the digits": numerals.without_bidi})
        cause = marks.blame(source, lambda rest: number_quirks.guessed_precision(value, rest) == places)
    case.check(
        precision == places,
        "precision counts the fraction digits",
        cause,
        source=source,
        locale=locale,
        precision=precision,
    )
