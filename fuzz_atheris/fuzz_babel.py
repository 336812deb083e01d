"""Babel's numbers, dates, plural rules, locales and catalogues, against reference models, in all locales."""

import gettext
import math
import os
import re
import struct
from copy import copy
from dataclasses import replace
from datetime import UTC, date, time
from decimal import Decimal, InvalidOperation, localcontext
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any
from unittest.mock import patch

from fuzz_common import Case, Fuzzer, Triggers, attempt, explain, instrument, raises

with instrument("babel"):
    from babel import Locale, UnknownLocaleError, core, dates, lists, numbers, plural, support, units
    from babel.messages import Message, TranslationError, checkers, mofile, pofile
    from babel.messages.plurals import get_plural

from fuzz_atheris.support.babel import rules, typed, wrapper
from fuzz_atheris.support.babel.calls import Call, Trial
from fuzz_atheris.support.catalogs import (
    blame,
    entries,
    headers,
    lookups,
    mo,
    placeholders,
    po,
    triggers,
    updates,
)
from fuzz_atheris.support.cldr import (
    compact,
    currencies,
    durations,
    frames,
    identifiers,
    locales,
    plurals,
    skeletons,
    zones,
)
from fuzz_atheris.support.cldr import dates as calendar
from fuzz_atheris.support.cldr import numbers as digits
from fuzz_atheris.support.cldr.currency_codes import currency_code, minor_digits
from fuzz_atheris.support.cldr.locales import VERSION
from fuzzloom.values import decimals, moments, text

fuzzer = Fuzzer("babel")


def check_number(case: Case, got: Trial) -> bool:
    return case.check(got.ok, "a number is written as its pattern says", **got.facts)


def check_date(case: Case, got: Trial) -> bool:
    return case.check(got.ok, "a date is written as its pattern says", **got.facts)


def check_reading(case: Case, got: Trial) -> bool:
    return case.check(got.ok, "what is written is read back", **got.facts)


def check_data(case: Case, got: Trial) -> bool:
    return case.check(got.ok, "an answer follows the locale's data", **got.facts)


def check_operands(case: Case, given: Any, value: Decimal) -> bool:
    got = Call(plural.extract_operands, given).follows(partial(rules.operands, value), type(given).__name__)
    return case.check(got.ok, "plural operands are CLDR's", **got.facts)


@fuzzer.pattern(weight=8)
def number_in_locale(case: Case) -> None:
    """A locale's decimal, percent and scientific patterns give the digits of exact arithmetic."""
    kind, how = case.choice(("decimal", "percent", "scientific")), digits.style(case)
    how.grouped |= kind == "scientific"
    given, value = digits.number(case)
    call = Call(getattr(numbers, f"format_{kind}"), given, **how.options())
    with localcontext(rounding=how.rounding):
        check_number(case, call.follows(partial(digits.render, value, how.pattern(kind), how), kind))


@fuzzer.pattern(weight=8)
def number_pattern(case: Case) -> None:
    """Any pattern is followed: padding, grouping, significant digits, exponents, affixes and quotes."""
    source, (given, value), how = digits.custom_pattern(case), digits.number(case), digits.style(case)
    for trigger, each in Triggers({"quotes": digits.defused}).stages(source):
        call = Call(numbers.format_decimal, given, each, **how.options())
        kind = trigger or digits.kind_of(each)
        with localcontext(rounding=how.rounding):
            if not check_number(case, call.follows(partial(digits.render_quoted, value, each, how), kind)):
                return


@fuzzer.pattern(weight=8)
def currency(case: Case) -> None:
    """An amount has the currency's own number of digits, and its symbol, code or plural name."""
    kind, code = case.choice(("standard", "accounting", "name")), currency_code(case)
    how, given, source = digits.style(case), digits.number(case)[0], currencies.pattern(case)
    own = case.integer(0, 3) < 3
    options = how.options() | {"currency_digits": own, "format_type": kind}
    model = partial(currencies.render, given, code, source, kind, own, how)
    with localcontext(rounding=how.rounding):
        check_number(case, Call(numbers.format_currency, given, code, source, **options).follows(model, kind))


@fuzzer.pattern(weight=10)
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


@fuzzer.pattern(weight=2)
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


@fuzzer.pattern(weight=6)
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


@fuzzer.pattern(weight=1)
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


@fuzzer.pattern(weight=2)
def number_text(case: Case) -> None:
    """Any text is read or refused with NumberFormatError; what strict mode reads, lenient mode reads too."""
    code, source = locales.locale_code(case), text.word(case, 12, "0123456789,.,.-+eE '\xa0_n\u0663")
    with case.part("any text"):
        with case.allow(numbers.NumberFormatError):
            strict = numbers.parse_decimal(source, code, strict=True)
        lenient = numbers.parse_decimal(source, code)
        case.check(str(strict) == str(lenient), "strict mode only refuses more", source=source, locale=code)


@fuzzer.pattern(weight=2)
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


@fuzzer.pattern(weight=3)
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


@fuzzer.pattern(weight=2)
def list_of_items(case: Case) -> None:
    """A list is its items in the style's frames, and a style inherits the frames that it lacks."""
    locale, items = locales.locale(case), [text.text(case, 3, "{}01") for _ in range(case.integer(0, 5))]
    style = frames.list_style(case, locale)
    call = Call(lists.format_list, items, style, locale)
    expected = frames.joined(items, style, locale)
    check_data(case, call.gives(expected, partial(frames.blame_list, items, style, locale), KeyError))


@fuzzer.pattern(weight=12)
def date_field(case: Case) -> None:
    """Each field of a date or a time, in each width, is what the calendar and the week rules give."""
    symbol = calendar.field(case, calendar.DATE_LETTERS + calendar.TIME_LETTERS)
    locale, when = locales.locale(case), moments.moment(case)
    if case.boolean():
        call = Call(dates.format_datetime, when, symbol, locale=locale)
    elif symbol[0] in calendar.DATE_LETTERS:
        call = Call(dates.format_date, when.date(), symbol, locale)
    else:
        call = Call(dates.format_time, when.time(), symbol, locale=locale)
    check_date(case, call.follows(partial(calendar.render_field, symbol, when, locale), symbol[0]))
    kind = case.choice((None, "selection"))
    call = Call(dates.get_period_id, when, type=kind, locale=locale)
    check_data(case, call.gives(calendar.period_id(when, locale, kind), "day period"))


@fuzzer.pattern(weight=4)
def week_date(case: Case) -> None:
    """Around New Year, a week and its year are those of the day that decides where the week belongs."""
    locale, day = locales.locale(case), calendar.near_new_year(case)
    for symbol in "Y", "w", "e":
        call = Call(dates.format_date, day, symbol, locale)
        check_date(case, call.follows(partial(calendar.render_field, symbol, day, locale), symbol))


@fuzzer.pattern(weight=7)
def time_zone(case: Case) -> None:
    """An offset is the standard library's; a name is the zone's or its metazone's, or else a fallback."""
    symbol, locale = calendar.field(case, zones.LETTERS), locales.locale(case)
    when = zones.moment(case, zones.zone(case))
    call = Call(dates.format_datetime, when, symbol, locale=locale)
    check_date(case, call.follows(partial(zones.render_field, symbol, when, locale), symbol[0]))
    if name := zones.identifier(when.tzinfo):
        width, variant = case.choice(("long", "short")), case.choice(("generic", "standard", "daylight"))
        expected = zones.display_name(name, width, variant, locale) or zones.location(name, locale)
        call = Call(dates.get_timezone_name, when.tzinfo, width, locale=locale, zone_variant=variant)
        check_data(case, call.gives(expected, zones.blame))


@fuzzer.pattern(weight=5)
def date_pattern(case: Case) -> None:
    """A pattern is its fields and its literal text in order, and means the same after being taken apart."""
    source, when = calendar.custom_pattern(case), moments.moment(case, zone=UTC)
    call = Call(dates.format_datetime, when, source, locale="en")
    if check_date(case, call.follows(partial(calendar.render_custom, source, when), "literals")):
        again = dates.untokenize_pattern(tokens := dates.tokenize_pattern(source))
        same = calendar.spelt_out(again) == calendar.spelt_out(source)
        cause = None if same else calendar.blame_untokenized(tokens, again)
        case.check(same, "untokenize undoes tokenize", cause, expected=source, actual=again)
        if "'" not in calendar.literals(source):
            halves = list(map(calendar.spelt_out, dates.split_interval_pattern(source)))
            right = halves == calendar.cut_at_repeats(source)
            case.check(right, "an interval is split where a field repeats", pattern=source)


@fuzzer.pattern(weight=6)
def date_in_locale(case: Case) -> None:
    """The four lengths use the locale's patterns, on the instant as it is in the zone that was asked for."""
    length, locale = case.choice(calendar.LENGTHS), locales.locale(case)
    given, zone, shown = calendar.instant(case)
    expected = calendar.render(locale.date_formats[length].pattern, shown, locale)
    check_date(case, Call(dates.format_date, shown, length, locale).gives(expected, "date"))
    model = partial(calendar.render_time, locale.time_formats[length].pattern, given, shown, locale)
    check_date(case, Call(dates.format_time, given, length, zone, locale).follows(model, "time"))
    instant = given.timestamp() if given.tzinfo is UTC and not given.microsecond else given
    call = Call(dates.format_datetime, instant, length, zone, locale)
    check_date(case, call.gives(calendar.render_datetime(length, shown, locale), "datetime"))
    if VERSION >= (2, 19):
        frame = locale.datetime_formats_relative.get(length) or locale.datetime_formats[length]
        expected = calendar.glue(frame, dates.format_time(shown, length, locale=locale), "then")
        call = Call(dates.format_relative_datetime, "then", shown, length, locale=locale)
        check_date(case, call.gives(expected, "relative"))


@fuzzer.pattern(weight=3)
def skeleton(case: Case) -> None:
    """A skeleton gives the pattern of the closest one with the same fields, and KeyError if there is none."""
    locale, when = locales.locale(case), moments.moment(case, 1000, 9000, zone=UTC)
    known = sorted(locale.datetime_skeletons)
    wanted, fuzzy = skeletons.altered(case, case.choice(known)), case.integer(0, 3) < 3
    closest = [wanted] if wanted in known else skeletons.closest(wanted, known) * fuzzy
    expected = [calendar.render(locale.datetime_skeletons[each].pattern, when, locale) for each in closest]
    call = Call(dates.format_skeleton, wanted, when, fuzzy=fuzzy, locale=locale)
    right = call() in expected if expected else raises(call, KeyError)
    cause = "exact" if wanted in known else "fuzzy"
    case.check(right, "a skeleton gives the closest pattern", cause, call=call)


@fuzzer.pattern(weight=4)
def interval(case: Case) -> None:
    """An interval uses the pattern for the greatest field that differs; with no skeleton, both ends whole."""
    locale, (start, end) = locales.locale(case), skeletons.ends(case)
    wanted = case.choice(sorted(filter(None, locale.interval_formats), reverse=True))
    call = Call(dates.format_interval, start, end, wanted, locale=locale)
    expected = skeletons.render_interval(start, end, wanted, locale)
    cause = partial(skeletons.blame_interval, start, end, wanted, locale)
    got = call.gives(expected, cause, NotImplementedError)
    is_open = expected is None and isinstance(got.facts["actual"], str)
    case.check(got.ok or is_open, "an interval uses its greatest difference", **got.facts)
    first, last = skeletons.dates_or_times(case, start, end)
    call = Call(dates.format_interval, first, last, locale=locale)
    check_date(case, call.gives(skeletons.render_fallback(first, last, locale), "interval"))


@fuzzer.pattern(weight=4)
def duration(case: Case) -> None:
    """A duration is counted in the largest unit that reaches the threshold, in that count's plural form."""
    locale, delta, options = locales.locale(case), durations.duration(case), durations.options(case)
    call = Call(dates.format_timedelta, delta, locale=locale, **options)
    expected = durations.render(delta.total_seconds(), options, locale)
    got = call.gives(expected, partial(durations.blame, delta))
    case.check(got.ok, "a duration is counted in the right unit", **got.facts)
    if VERSION >= (2, 19):
        asked = case.choice(("day", "year", "mon")), case.integer(-2, 2), case.choice(frames.LENGTHS)
        call = Call(dates.get_relative_name, *asked, locale)
        check_data(case, call.gives(durations.relative_name(*asked, locale), "relative"))


@fuzzer.pattern(weight=1)
def format_wrapper(case: Case) -> None:
    """Each method of Format is the function of that name, with the locale and the zone filled in."""
    method, function = wrapper.equivalent_calls(case, digits.style(case, plain=True), zones.zone(case))
    got = method.gives(function(), method.function.__name__)
    case.check(got.ok, "Format passes its arguments on", **got.facts)


@fuzzer.pattern(weight=5)
def date_parsing(case: Case) -> None:
    """A date that is written in numbers is read back, with a two-digit year in the documented century."""
    locale, day = locales.locale(case), moments.calendar_date(case, 100)
    source, length = typed.date_format(case, locale)
    expected = attempt(lambda: day.replace(year=typed.year_read_back(day.year, source)), ValueError)
    if isinstance(expected, date):
        call = Call(dates.parse_date, dates.format_date(day, source, locale), locale, length)
        check_reading(case, call.gives(expected, typed.blame_date(source), ValueError))


@fuzzer.pattern(weight=4)
def time_parsing(case: Case) -> None:
    """A time is read back as it was written, on the 12-hour clock too."""
    locale, clock = locales.locale(case), moments.clock_time(case)
    source, length = typed.time_format(case, locale)
    written = dates.format_time(clock, source, locale=locale)
    expected = time(clock.hour, clock.minute, clock.second * ("s" in calendar.letters(source)))
    cause = partial(typed.blame_time, source, written)
    check_reading(case, Call(dates.parse_time, written, locale, length).gives(expected, cause, ValueError))


@fuzzer.pattern(weight=2)
def date_text(case: Case) -> None:
    """Any text is refused with a ValueError, or read as numbers that it holds."""
    code, parse = locales.locale_code(case), case.choice((dates.parse_date, dates.parse_time))
    call = Call(parse, source := typed.date_like_text(case), code)
    with case.part("any text"):
        with case.allow(ValueError):
            read = call()
        held = (read.day if isinstance(read, date) else read.minute) in typed.numbers_in(source)
        case.check(held, "a parsed date is made of the text's numbers", call=call, read=read)


@fuzzer.pattern(weight=5)
def plural_in_locale(case: Case) -> None:
    """A locale's cardinal and ordinal rules, and its Plural-Forms, agree with our reading of CLDR's rules."""
    code, ordinal = locales.locale_code(case), case.boolean()
    model, locale = plurals.rules_of(code, ordinal), locales.load(code)
    number = plurals.number_near_rules(case, model)
    check_operands(case, *rules.respelt(case, number))
    if check_operands(case, number, number):
        rule = locale.ordinal_form if ordinal else locale.plural_form
        right = rule(number) in rules.categories(model, number)
        case.check(right, "a category is the rule's", "locale", number=number, locale=code)
    (forms, expression), counts = get_plural(code), (abs(int(number)), case.integer(0, 120))
    one, other = map(rules.compile_c(expression), counts)
    alike = plurals.category(counts[0], code) == plurals.category(counts[1], code)
    right = max(one, other) < forms and ((one == other) == alike or not rules.follows_cldr(locale))
    answer = forms, expression
    cause = None if right else rules.blame_table(locale, answer)
    case.check(right, "Plural-Forms follow CLDR", cause, locale=code, counts=counts, actual=answer)


@fuzzer.pattern(weight=4)
def plural_rule(case: Case) -> None:
    """A rule means the same in Python, printed and read again, as a gettext expression, and in JavaScript."""
    model = rules.rules(case)
    source = {tag: rules.spell(case, condition) for tag, condition in model.items()}
    rule, number = plural.PluralRule(source), plurals.number_near_rules(case, model)
    if check_operands(case, number, number):
        right = rule(number) in rules.categories(model, number)
        case.check(right, "a category is the rule's", "Python", rule=source, number=number)
    printed = {tag: plurals.parse_condition(each) for tag, each in rule.rules.items()}
    case.check(printed == model, "a rule prints as itself", expected=source, actual=rule.rules)
    language, whole = case.choice(("gettext", "javascript")), int(number) * case.choice((1, -1))
    code = getattr(plural, f"to_{language}")(rule)
    free = rules.free_variables(code)
    cause = "c or e" if free and free == rules.exponents(model) else language
    case.check(not free, "a compiled rule uses only n", cause, code=code)
    right = rules.run(language, code, rule.tags, whole) in rules.categories(model, whole)
    case.check(right, "a category is the rule's", language, code=code, number=whole)


@fuzzer.pattern(weight=2)
def plural_text(case: Case) -> None:
    """Any words are a rule or a RuleError, and a rule prints as one that means the same."""
    words = rules.spell(case, rules.condition(case)).split()
    words[case.integer(0, len(words) - 1)] = case.choice((*words, "", "not", "..", ",", text.text(case, 3)))
    with case.allow(plural.RuleError):
        rule = plural.PluralRule({"one": " ".join(words)})
    same = plural.PluralRule(rule.rules).abstract == rule.abstract
    case.check(same, "a rule prints as itself", "any words", expected=" ".join(words), actual=rule.rules)


@fuzzer.pattern(weight=3)
def locale_identifier(case: Case) -> None:
    """An identifier is split in any case and with any separator, and a part too many is refused."""
    parts = identifiers.made_up(case)
    source, separator = identifiers.respelt(case, parts)
    for got in (
        Call(core.parse_locale, source, separator).gives(parts if parts.modifier else parts[:4], "split"),
        Call(core.get_locale_identifier, tuple(parts), separator).gives(parts.spell(separator), "joined"),
    ):
        case.check(got.ok, "an identifier is split and joined", **got.facts)
    call = Call(core.parse_locale, identifiers.malformed(case, parts, separator), separator)
    case.check(raises(call, ValueError), "a malformed identifier is refused", call=call)


@fuzzer.pattern(weight=4)
def locale_lookup(case: Case) -> None:
    """A locale is found by any spelling, has its own data whatever its modifier, and is named from CLDR."""
    code, reader = locales.locale_code(case), locales.locale(case)
    parts = identifiers.split(code)._replace(modifier=identifiers.modifier(case))
    call = Call(Locale.parse, *identifiers.respelt(case, parts))
    locale, plain = call(), locales.load(code)
    right = identifiers.parts_of(locale) == parts and str(locale) == parts.spell()
    right &= locale != plain if parts.modifier else locale == plain and hash(locale) == hash(plain)
    for part in "language", "territory", "script", "variant":
        other = copy(plain)
        setattr(other, part, "other")
        right &= other != plain
    case.check(right, "a locale keeps its parts", "exact", call=call, locale=locale)
    if (data := attempt(lambda: locale._data.base, OSError)) is not plain._data.base:
        loaded = type(data).__name__ if isinstance(data, Exception) else data.get("locale_id")
        cause = identifiers.blame_modifier(parts, data)
        case.check(False, "a locale has its own data", cause, call=call, loaded=loaded)
    for what, name in identifiers.names(parts, reader).items():
        check_data(case, Call(getattr(plain, f"get_{what}_name"), reader).gives(name, f"{what} name"))


@fuzzer.pattern(weight=1)
def locale_text(case: Case) -> None:
    """Any text is refused, or names a locale that has data and is found again by its own identifier."""
    source = case.text()[:40]
    with case.allow(ValueError, UnknownLocaleError):
        locale = Locale.parse(source)
    names = attempt(lambda: locale.languages, FileNotFoundError)
    missing = Path(names.filename).name if isinstance(names, FileNotFoundError) else None
    usable = not missing and Locale.parse(str(locale)) == locale
    cause = None if usable else identifiers.blame_text(source, missing)
    case.check(usable, "a parsed locale can be used", cause, source=source, missing=missing)


@fuzzer.pattern(weight=3)
def likely_subtags(case: Case) -> None:
    """Likely subtags fill in what an identifier lacks, and change nothing that it has."""
    parts = identifiers.recombined(case)
    locale = attempt(call := Call(Locale.parse, parts.spell()), UnknownLocaleError)
    lost = identifiers.lost_part(parts, locale)
    case.check(not lost, "a locale keeps its parts", lost, call=call, locale=locale)


@fuzzer.pattern(weight=2)
def locale_choice(case: Case) -> None:
    """Negotiation takes the first wish that can be met, and the default locale the first variable set."""
    separator, aliases = case.choice("_-"), case.choice((core.LOCALE_ALIASES, None))
    asked = (*identifiers.wishes(case, separator), separator, aliases)
    got = Call(core.negotiate_locale, *asked).gives(identifiers.negotiate(*asked), "negotiated")
    case.check(got.ok, "the first possible locale is chosen", **got.facts)
    variables, expected = identifiers.environment(case)
    with patch.object(os, "environ", variables):
        got = Call(core.default_locale, "LC_TIME").gives(expected, "default")
    case.check(got.ok, "the first possible locale is chosen", variables=variables, **got.facts)


@fuzzer.pattern(weight=3)
def locale_inheritance(case: Case) -> None:
    """A name is the nearest ancestor's, through any aliases, whichever locale was asked before."""
    table, context, width, key = path = identifiers.name_path(case)
    for code in locales.locale_code(case), locales.locale_code(case):
        found = getattr(Locale.parse(code), table)[context][width].get(key)
        right = found == identifiers.inherited_name(code, path)
        case.check(right, "a locale has its own data", "inherited", locale=code, path=path, found=found)


@fuzzer.pattern(weight=8)
def po_writing(case: Case) -> None:
    """A written catalogue holds its entries under every option, for our reader and for Babel's."""
    code, charset = case.choice((None, *locales.VARIED_LOCALES)), case.choice(entries.CHARSETS)
    drawn = entries.entries(case, get_plural(code)[0] if code else 2, charset)
    options = entries.write_options(case, drawn)
    width = options["width"]
    for trigger, given in triggers.stages(drawn, charset):
        data = entries.written(pofile.write_po, entries.build(given, locale=code, charset=charset), **options)
        source, expected = data.decode(charset), entries.as_written(given, options)
        held = (po.read(po.as_text_mode_gives(source)) or [])[0 if options.get("omit_header") else 1 :]
        wrong = blame.writing(held, expected, width)
        case.check(not wrong, "a PO file holds its entries", wrong, source=source, given=given)
        overlong = po.overlong_line(source, width)
        case.check(not overlong, "a PO file keeps to its width", source=source, line=overlong)
        if wrong:
            if not len({each.key for each in held}) == len(held) == len(expected):
                return
            # The comments must still come back, beside the strings that the file does hold.
            expected = [
                replace(each, ids=kept.ids, strings=kept.strings, context=kept.context)
                for each, kept in zip(expected, held, strict=True)
            ]
        found = entries.of_catalog(pofile.read_po(BytesIO(data), code, charset=charset, abort_invalid=True))
        wrong = blame.read_back(found, expected, trigger, width, charset)
        case.check(not wrong, "a PO file is read back", wrong, source=source, given=given, found=found)


@fuzzer.pattern(weight=1)
def po_previous(case: Case) -> None:
    """The lines that start with #| are a valid msgid, and spell the one that the entry had before."""
    previous = tuple(entries.phrase(case, min_length=1) for _ in range(case.integer(1, 2)))
    catalog = entries.build([])
    catalog.add("new", "x", previous_id=previous)
    source = entries.written(pofile.write_po, catalog, omit_header=True, include_previous=True).decode()
    kept = po.previous_ids(source) == previous
    cause = None if kept else blame.previous(previous, source, 'msgid "new"\nmsgstr "x"\n\n')
    case.check(kept, "a previous msgid is kept", cause, ids=previous, source=source)


@fuzzer.pattern(weight=7)
def po_reading(case: Case) -> None:
    """A valid PO file gives its entries, however its strings are cut, spaced and escaped."""
    dialect, piece, skip = case.choice(po.DIALECTS), case.choice((1000, 1, 2, 5)), case.integer(0, 7) == 7
    given = entries.entries(case, 2)
    if VERSION < (2, 17):  # The marks around a spaced file name were not known yet.
        given = triggers.without_in_file_names("[ \t]", given)
    for each in dict.fromkeys(("plain", dialect)):
        source = po.write(given, each, piece)
        call = Call(pofile.read_po, po.as_file(case, source), ignore_obsolete=skip, abort_invalid=True)
        catalog = attempt(call, pofile.PoFileError)
        found = catalog if isinstance(catalog, pofile.PoFileError) else entries.of_catalog(catalog)
        wrong = blame.reading(found, entries.as_written(given, {"ignore_obsolete": skip}), each, source)
        if not case.check(not wrong, "a valid PO file is read", wrong, source=source, found=found):
            return


@fuzzer.pattern(weight=2)
def po_plural_forms(case: Case) -> None:
    """A plural with too few forms is padded, when written and when read; one with too many is refused."""
    code = case.choice(locales.VARIED_LOCALES)
    forms = get_plural(code)[0]
    strings = tuple(text.word(case, 3) for _ in range(case.integer(1, forms + 2)))
    given = entries.Entry(("one", "many"), strings, obsolete=case.integer(0, 7) == 7)
    padded = [replace(given, strings=strings + ("",) * (forms - len(strings)))]
    call = Call(pofile.read_po, po.as_file(case, po.write([given])), code, abort_invalid=True)
    if len(strings) > forms:
        refused = raises(call, pofile.PoFileError)
        case.check(refused, "a plural has the catalogue's forms", "too many", given=given, locale=code)
        return
    source = entries.written(pofile.write_po, entries.build([given], locale=code), omit_header=True).decode()
    for how, found in ("read", entries.of_catalog(call())), ("written", po.read(source)):
        case.check(found == padded, "a plural has the catalogue's forms", how, expected=padded, actual=found)


@fuzzer.pattern(weight=1)
def po_preamble(case: Case) -> None:
    """The comment and fuzzy flag of a header are kept, even with no entry; missing fields have defaults."""
    source, attributes = headers.preamble(case)
    first = pofile.read_po(po.as_file(case, source), abort_invalid=True)
    second = pofile.read_po(BytesIO(entries.written(pofile.write_po, first)), abort_invalid=True)
    for catalog in first, second:
        for name, expected in attributes.items():
            actual = getattr(catalog, name)
            case.check(actual == expected, "a header's fields are kept", name, source=source, actual=actual)


@fuzzer.pattern(weight=4)
def po_header(case: Case) -> None:
    """Header fields are read, and kept in PO and MO files. Blanks and xgettext's placeholders do no harm."""
    source, attributes = headers.header(case)
    for name, kept, actual in headers.kept(source, attributes, as_bytes=case.boolean()):
        case.check(kept, "a header's fields are kept", name, source=source, actual=actual)


@fuzzer.pattern(weight=5, raw=True)
def po_text(case: Case) -> None:
    """Any text is read or refused with PoFileError, and a plainly valid file gives what our reader finds."""
    check_po_text(case, case.text())


def check_po_text(case: Case, source: str) -> None:
    # Each plural is padded to the header's nplurals, so a long number would only ask for memory.
    source = re.sub(r"(?is)(nplurals\D*\d{4})[\d_]+", r"\1", source)
    expected = po.ordinary_entries(source)
    case.share("valid PO text", expected)
    read = Call(pofile.read_po, source.split("\n"), abort_invalid=True)
    if expected is None:
        with case.part("any text"), case.allow(pofile.PoFileError):
            read()
        return
    found = [each.bare() for each in entries.of_catalog(read())]
    wrong = entries.difference(found, entries.as_written(expected, {}))
    case.check(not wrong, "a valid PO file is read", wrong, source=source, found=found)


@fuzzer.pattern(weight=5)
def mo_writing(case: Case) -> None:
    """An MO file holds the finished translations in byte order, for gettext's reader, Babel's and ours."""
    code, charset = case.choice(locales.VARIED_LOCALES), case.choice(entries.CHARSETS)
    (forms, expression), use_fuzzy, count = get_plural(code), case.boolean(), case.integer(0, 30)
    for _, given in triggers.stages(entries.entries(case, forms, charset, notes=False), charset):
        catalog, expected = entries.build(given, locale=code, charset=charset), mo.compiled(given, use_fuzzy)
        pairs = mo.read(data := entries.written(mofile.write_mo, catalog, use_fuzzy=use_fuzzy))
        wrong = explain(sorted(pairs), partial(mo.pairs, expected, charset), "other pairs")
        case.check(not wrong, "an MO file holds its entries", wrong, given=given, data=data)
        disorder = mo.disorder([key for key, _ in pairs], charset)
        case.check(not disorder, "an MO file's keys are sorted", disorder, given=given, data=data)
        if wrong:
            return
        reader = case.choice((gettext.GNUTranslations, support.Translations))(BytesIO(data))
        for each in expected:
            form = rules.compile_c(expression)(count) if len(each.ids) > 1 else 0
            got = lookups.call(reader, each.context, each.ids, count).gives(each.strings[form], "compiled")
            case.check(got.ok, "a look-up finds the translation", **got.facts)


@fuzzer.pattern(weight=3)
def mo_reading(case: Case) -> None:
    """An MO file of either byte order gives its entries, and a broken one is refused."""
    charset = case.choice(entries.CHARSETS)
    expected = mo.compiled(entries.entries(case, 2, charset, notes=False), use_fuzzy=True)
    data = mo.write(expected, charset, case.choice("<>"))
    found = entries.of_catalog(mofile.read_mo(BytesIO(data)))
    wrong = entries.difference(found, sorted(expected, key=lambda each: mo.pair(each, charset)))
    case.check(not wrong, "an MO file is read", wrong, expected=expected, actual=found)
    broken = data[: -case.integer_near(1, len(data))] if case.boolean() else b"?" + data[1:]
    refused = raises(Call(mofile.read_mo, BytesIO(broken)), OSError, struct.error)
    case.check(refused, "a broken MO file is refused", data=broken)


@fuzzer.pattern(weight=3)
def translation_lookup(case: Case) -> None:
    """A message comes from the first catalogue that has it, in the order that joining them documents."""
    first, second = lookups.catalogue(case, "A"), lookups.catalogue(case, "B")
    how, (context, whole), count = case.choice(lookups.JOINS), lookups.key(case), case.integer(0, 3)
    prefix, ids = case.choice(("", "d", "u", "ud")), whole[: case.choice((2, 2, 1))]
    order = lookups.search_order(first, second, how, "d" in prefix)
    expected = lookups.translation(order, context, ids, count)
    method = prefix.strip("d") + ("pgettext" if context else "gettext")
    missed = f"the singular of a plural, by {method}"
    call = lookups.call(lookups.joined(first, second, how), context, ids, count, prefix)
    got = call.gives(expected, lambda actual: missed if ids != whole and actual == ids[0] else how)
    case.check(got.ok, "a look-up finds the translation", first=first, second=second, **got.facts)


@fuzzer.pattern(weight=2)
def catalog_editing(case: Case) -> None:
    """A key that is added twice keeps all its notes, and catalogues are identical if their entries are."""
    one, other = (entries.entry(case, 2, "utf-8", notes=True) for _ in range(2))
    other = replace(other, ids=(one.ids[0], *other.ids[1:]), context=one.context)
    merged = entries.of_catalog(entries.build([one, other]))
    wrong = entries.difference(merged, [updates.repeated(one, other)])
    case.check(not wrong, "a repeated key is merged", wrong, one=one, other=other)
    rivals = [[one], [replace(one, flags=frozenset("x"))], []]
    answers = [entries.build([one]).is_identical(entries.build(each)) for each in rivals]
    case.check(answers == [True, False, False], "identical means the same entries", entry=one)


@fuzzer.pattern(weight=4)
def catalog_update(case: Case) -> None:
    """An update gives the template's entries, keeps their translations, marks guesses, and loses nothing."""
    code, may_guess = case.choice(locales.VARIED_LOCALES), case.boolean()
    given = [replace(each, obsolete=False) for each in entries.entries(case, get_plural(code)[0])]
    template, catalog = updates.revised(case, given), entries.build(given, locale=code)
    old = {each.key: each for each in entries.of_catalog(catalog)}
    catalog.update(entries.build(template), no_fuzzy_matching=not may_guess)
    wrong = updates.fault(old, template, catalog, may_guess)
    found = wrong and entries.of_catalog(catalog)
    case.check(
        not wrong, "an update keeps every translation", wrong, given=given, template=template, found=found
    )


@fuzzer.pattern(weight=3)
def format_checker(case: Case) -> None:
    """A translation with equivalent placeholders passes; one that would make `%` raise does not."""
    shape, source = case.choice(placeholders.SHAPES), placeholders.placeholders(case, case.boolean(), least=1)
    changed = placeholders.altered(case, source)
    msgid, msgstr = placeholders.spell(case, source), placeholders.spell(case, changed)
    message = Message(*placeholders.message(shape, msgid, msgstr))
    refused = raises(Call(checkers.python_format, None, message), TranslationError)
    if (same := placeholders.equivalent(changed, source)) or placeholders.breaks(msgstr, source):
        cause = "a * width" if "*" in msgid + msgstr and shape == "singular" else shape
        case.check(refused != same, "the format check agrees with %", cause, msgid=msgid, msgstr=msgstr)
    code = case.choice(locales.VARIED_LOCALES)
    refused = raises(Call(checkers.num_plurals, entries.build([], locale=code), message), TranslationError)
    fits = shape == "singular" or len(message.string or ()) == get_plural(code)[0]
    case.check(refused != fits, "the plural check counts forms", shape=shape, locale=code)


if __name__ == "__main__":
    fuzzer.main()
