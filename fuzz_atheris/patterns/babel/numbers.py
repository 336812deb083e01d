"""Writing and reading numbers, amounts of money, measures and lists."""

import math
import re
from dataclasses import replace
from decimal import Decimal, InvalidOperation, localcontext
from functools import partial

from babel import lists, numbers, units

from fuzz_atheris.support.babel import typed
from fuzz_atheris.support.babel.calls import Call, Trial, check_data, check_reading
from fuzz_atheris.support.cldr import compact, currencies, frames, locales
from fuzz_atheris.support.cldr import numbers as digits
from fuzz_atheris.support.cldr.currency_codes import currency_code, minor_digits
from fuzz_common import Case, Triggers, attempt, raises
from fuzzloom.values import decimals, text


def check_number(case: Case, got: Trial) -> bool:
    return case.check(got.ok, "a number is written as its pattern says", **got.facts)


def number_in_locale(case: Case) -> None:
    """A locale's decimal, percent and scientific patterns give the digits of exact arithmetic."""
    kind, how = case.choice(("decimal", "percent", "scientific")), digits.style(case)
    how.grouped |= kind == "scientific"
    given, value = digits.number(case)
    call = Call(getattr(numbers, f"format_{kind}"), given, **how.options())
    with localcontext(rounding=how.rounding):
        check_number(case, call.follows(partial(digits.render, value, how.pattern(kind), how), kind))


def number_pattern(case: Case) -> None:
    """Any pattern is followed: padding, grouping, significant digits, exponents, affixes and quotes."""
    source, (given, value), how = digits.custom_pattern(case), digits.number(case), digits.style(case)
    for trigger, each in Triggers({"quotes": digits.defused}).stages(source):
        call = Call(numbers.format_decimal, given, each, **how.options())
        kind = trigger or digits.kind_of(each)
        with localcontext(rounding=how.rounding):
            if not check_number(case, call.follows(partial(digits.render_quoted, value, each, how), kind)):
                return


def currency(case: Case) -> None:
    """An amount has the currency's own number of digits, and its symbol, code or plural name."""
    kind, code = case.choice(("standard", "accounting", "name")), currency_code(case)
    how, given, source = digits.style(case), digits.number(case)[0], currencies.pattern(case)
    own = not case.one_in(4)
    options = how.options() | {"currency_digits": own, "format_type": kind}
    model = partial(currencies.render, given, code, source, kind, own, how)
    with localcontext(rounding=how.rounding):
        check_number(case, Call(numbers.format_currency, given, code, source, **options).follows(model, kind))


def compact_number(case: Case) -> None:
    """A compact form is the rounded quotient, in the pattern for its size and plural form."""
    kind, code = case.choice((("short", ""), ("long", ""), ("short", currency_code(case))))
    how, value, places = digits.style(case, plain=True), compact.number(case), case.integer(0, 3)
    options = how.where() | {"format_type": kind, "fraction_digits": places}
    if code:
        call = Call(numbers.format_compact_currency, value, code, **options)
    else:
        call = Call(numbers.format_compact_decimal, value, **options)
    model = partial(compact.render, value, kind, code, places, how)
    got = call.follows(model, "compact money" if code else f"compact {kind}")
    if check_number(case, got) and got.facts["expected"] is None:
        output = got.facts["actual"]
        whole = compact.shows_value(output, value, places)
        cause = None if whole else compact.blame_whole(value, code, how, output)
        case.check(whole, "a number with no compact form keeps its digits", cause, call=call, output=output)


def extreme_number(case: Case) -> None:
    """Infinity is written with the locale's symbol, NaN with no digit, and a long number with all of them."""
    kind, how = case.choice(("decimal", "percent")), replace(digits.style(case, plain=True), quantize=False)
    value = (
        Decimal(case.choice(("Infinity", "-Infinity"))) if case.boolean() else decimals.decimal(case, 30, 9)
    )
    call = Call(getattr(numbers, f"format_{kind}"), value, **how.options())
    model = partial(digits.render_long, value, how.pattern(kind), how)
    check_number(
        case, call.follows(model, partial(digits.blame_long, value, how.pattern(kind)), InvalidOperation)
    )
    nan = getattr(numbers, case.choice(("format_decimal", "format_compact_decimal")))(math.nan, **how.where())
    case.check(not re.search("[0-9]", nan), "NaN is written with no digit", output=nan)


def number_parsing(case: Case) -> None:
    """A number in the locale's notation is read back; strict mode refuses a separator out of place."""
    how, value, strict = digits.style(case, plain=True), decimals.decimal(case, 12, 6), case.boolean()
    source = typed.number(value, how, typed.separator(case, how, strict))
    call = Call(numbers.parse_decimal, source, strict=strict, **how.where())
    why = partial(typed.blame_refusal, source, value, how, strict)
    check_reading(case, call.gives(value, why, numbers.NumberFormatError))
    call = Call(numbers.parse_number, source, **how.where())
    if how.symbols.decimal in source:
        refused = raises(call, numbers.NumberFormatError)
        case.check(refused, "a malformed number is refused", "fraction", call=call)
    else:
        check_reading(case, call.gives(value, "integer", numbers.NumberFormatError))
    proper, at = typed.number(value, how), case.integer(1, len(source))
    if (odd := source[:at] + how.symbols.group + source[at:]) != proper:
        call = Call(numbers.parse_decimal, odd, strict=True, **how.where())
        refused = isinstance(read := attempt(call, numbers.NumberFormatError), Exception)
        cause = None if refused else typed.blame_acceptance(odd, value, how, read)
        case.check(refused, "a malformed number is refused", cause, call=call, actual=read)


def number_spaces(case: Case) -> None:
    """Another space parts groups only in lenient mode, and only where the locale's separator is a space."""
    how, strict, value = digits.style(case, plain=True), case.boolean(), case.integer(1000, 10**12)
    source = typed.foreign_spaces(case, value, how)
    for call, is_strict in (
        (Call(numbers.parse_decimal, source, strict=strict, **how.where()), strict),
        (Call(numbers.parse_number, source, **how.where()), False),
    ):
        if typed.takes_any_space(how, is_strict):
            check_reading(case, call.gives(value, "spaces", numbers.NumberFormatError))
        else:
            refused = raises(call, numbers.NumberFormatError)
            case.check(refused, "a malformed number is refused", "foreign space", call=call)


def number_text(case: Case) -> None:
    """Any text is read or refused with NumberFormatError; what strict mode reads, lenient mode reads too."""
    code, source = locales.locale_code(case), text.word(case, 12, "0123456789,.,.-+eE '\xa0_n\u0663")
    with case.part("any text"):
        with case.allow(numbers.NumberFormatError):
            strict = numbers.parse_decimal(source, code, strict=True)
        lenient = numbers.parse_decimal(source, code)
        case.check(str(strict) == str(lenient), "strict mode only refuses more", source=source, locale=code)


def currency_data(case: Case) -> None:
    """A territory's currencies are those whose time overlaps the range; look-ups follow CLDR's tables."""
    arguments, expected = currencies.question(case)
    code, locale, count = currency_code(case), locales.locale(case), case.choice((None, 1, 2, 5, 21))
    for call, answer in (
        (Call(numbers.get_territory_currencies, **arguments), expected),
        (Call(numbers.get_currency_name, code, count, locale), digits.currency_name(code, count, locale)),
        (Call(numbers.get_currency_precision, code), minor_digits(code)),
        (Call(numbers.normalize_currency, code.lower(), locale), code if code in locale.currencies else None),
        (Call(numbers.is_currency, code), True),
        (Call(numbers.is_currency, case.choice((code.lower(), "", None, code + " "))), False),
    ):
        check_data(case, call.gives(answer, call.function.__name__))


def measure(case: Case) -> None:
    """A measure is the unit's frame for its plural form, and a ratio two of them in the frame for "per"."""
    locale, length = locales.locale(case), case.choice(frames.LENGTHS)
    count, unit, per, other = frames.amount(case), frames.unit(case), frames.amount(case), frames.unit(case)
    if frames.is_known(unit, locale) and frames.is_known(other, locale):
        call = Call(units.format_unit, count, unit, length, locale=locale)
        if check_data(case, call.follows(lambda _: frames.measure(count, unit, length, locale), "unit")):
            ratio = (count, unit, per, other, length)
            call = Call(units.format_compound_unit, *ratio, locale=locale)
            check_data(case, call.follows(partial(frames.ratio, *ratio, locale), "ratio"))
        name = locale.unit_display_names.get(unit, {}).get(length)
        check_data(case, Call(units.get_unit_name, unit, length, locale).gives(name, "unit name"))


def list_of_items(case: Case) -> None:
    """A list is its items in the style's frames, and a style inherits the frames that it lacks."""
    locale, items = locales.locale(case), case.many(0, 5, text.text, 3, "{}01")
    style = frames.list_style(case, locale)
    call = Call(lists.format_list, items, style, locale)
    expected = frames.joined(items, style, locale)
    check_data(case, call.gives(expected, partial(frames.blame_list, items, style, locale), KeyError))
