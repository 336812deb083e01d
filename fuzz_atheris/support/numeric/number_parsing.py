"""ftllexengine's number parsers against the model in `numerals`."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import TypeVar

from babel import Locale, numbers
from ftllexengine.diagnostics import ErrorCategory, FrozenFluentError
from ftllexengine.parsing import is_valid_decimal, parse_decimal, parse_fluent_number

from fuzz_atheris.support.numeric import numerals
from fuzz_atheris.support.numeric.locale_codes import respelled
from fuzz_atheris.support.numeric.numerals import GROUPING_SPACES, Reading
from fuzz_common import Case, Draws

T = TypeVar("T")
Repair = tuple[str, Callable[[T], T]]

# Shorter inputs turn up in a message by chance.
_SECRET_LENGTH = 8


def not_a_string(draws: Draws, source: str) -> object:
    number = draws.integer(-999, 999)
    return draws.choice((None, number, number / 4, Decimal(number), source.encode(), [source], number > 0))


def is_among(value: Decimal | None, values: Iterable[Decimal]) -> bool:
    """Unlike `in`, tells 1.50 from 1.5 and -0 from 0, and finds NaN."""
    return isinstance(value, Decimal) and any(value.as_tuple() == other.as_tuple() for other in values)


def trigger(given: T, repairs: Iterable[Repair[T]], passes: Callable[[T], bool]) -> str | None:
    """The first known trigger in `given`, provided that it passes once all of them are taken out."""
    first = None
    for label, repair in repairs:
        given, before = repair(given), given
        if given != before:
            first = first or label
    return first if first and passes(given) else None


def number_repairs(locale: str) -> list[Repair[str]]:
    styles = numerals.notations(locale)

    def plain_exponent(source: str) -> str:
        for style in styles:
            source = source.replace(style.exponent, "E") if style.exponent != "e" else source
        return source

    def no_lone_point(source: str) -> str:
        groups_with_point = len(styles) > 1 and styles[-1].group == "."
        lone = source.count(".") == 1 and styles[-1].decimal not in source
        return source.replace(".", "") if groups_with_point and lone else source

    return [
        ("the locale's exponent symbol", plain_exponent),
        ("the locale's minus sign", lambda source: source.replace("\u2212", "-")),
        ("a Latin group separator beside another numbering system", no_lone_point),
    ]


def loophole(source: str, locale: str, value: Decimal) -> str | None:
    """The known way in which a malformed text gets past the library's guard and has Babel's value."""
    source = numerals.without_bidi(source)
    for style in numerals.notations(locale):
        with suppress(numbers.NumberFormatError):
            if is_among(value, [numbers.parse_decimal(source, locale, numbering_system=style.system)]):
                return _loophole(source, locale, style)
    return None


def _loophole(source: str, locale: str, style: numerals.Notation) -> str | None:
    if "_" in source:
        return "underscore"
    if style.group not in source:
        stands_in = style.group in GROUPING_SPACES and any(space in source for space in GROUPING_SPACES)
        return "grouped with another kind of space" if stands_in else None
    if "group" not in Locale.parse(locale).number_symbols[style.system]:
        return "numbering system with no separators of its own"
    whole, _, fraction = source.partition(style.decimal)
    if style.group in whole and not all(map(str.isdigit, whole.lstrip("+-").split(style.group))):
        return "group that is empty or not all digits"
    return "group separator in the fraction" if style.group in fraction else None


def check_refusal(
    case: Case,
    errors: Sequence[FrozenFluentError],
    codes: Sequence[str],
    given: object,
    locale: str,
    kind: str,
) -> None:
    """`codes` are the names of the diagnostic codes that fit; `kind` is "decimal" or "currency"."""
    if not case.check(len(errors) == 1, "a refusal comes with one error", given=given, errors=errors):
        return
    error = errors[0]
    code = error.diagnostic and error.diagnostic.code.name
    case.check(code in codes, "the error's code says what is wrong", cause=code, given=given, codes=codes)
    context = error.context and (error.context.locale_code, error.context.parse_type)
    case.check(
        error.category is ErrorCategory.PARSE and context == (locale, kind),
        "the error names the locale and the parser",
        given=given,
        context=context,
    )
    if isinstance(given, str) and len(given) >= _SECRET_LENGTH and any(map(str.isdecimal, given)):
        shown = f"{error} {error.context and error.context.input_value}"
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
    spelled = respelled(case, locale)
    got, errors = parse_decimal(source, spelled)
    case.share("refused", got is None)
    case.count("valid" if reading.valid else "doubtful" if reading.values else "malformed")
    case.observe((source, locale), str(got))
    case.check(
        is_valid_decimal(got) == (got is not None and got.is_finite()),
        "is_valid_decimal passes finite numbers only",
        got=got,
    )
    right = _check_value(case, source, locale, reading, got)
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


def _check_value(case: Case, source: str, locale: str, reading: Reading, got: Decimal | None) -> bool:
    def is_right(value: Decimal | None) -> bool:
        return not reading.valid if value is None else is_among(value, reading.values)

    right = is_right(got)
    evidence = {"source": source, "locale": locale, "expected": reading.values, "got": got}
    if not reading.values:
        cause = None if got is None else loophole(source, locale, got)
        return case.check(right, "a malformed number is refused", cause, **evidence)
    cause = None
    if not right:
        cause = trigger(
            source, number_repairs(locale), lambda fixed: is_right(parse_decimal(fixed, locale)[0])
        )
    if got is None:
        return case.check(right, "a valid number is accepted", cause, **evidence)
    return case.check(right, "a number is read as its value", cause, **evidence)


def _check_precision(case: Case, source: str, locale: str, value: Decimal, precision: int | None) -> None:
    places = numerals.places_of(value)
    if "e" in source.lower() and value == value.to_integral_value():
        return  # nothing says how many fraction digits "1.0e1" shows
    cause = None
    if precision != places:
        plain = parse_fluent_number(numerals.without_bidi(source), locale)[0]
        cause = "bidi mark among the digits" if plain and plain.precision == places else None
    case.check(
        precision == places,
        "precision counts the fraction digits",
        cause,
        source=source,
        locale=locale,
        precision=precision,
    )
