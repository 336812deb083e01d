"""Babel's numbers, dates, plural rules, locales and catalogues, against reference models, in all locales."""

import decimal
import gettext
import os
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, time, timedelta
from decimal import Decimal
from functools import partial
from io import BytesIO, StringIO
from typing import Any
from unittest.mock import patch

from fuzz_common import Case, Fuzzer, instrument

with instrument("babel"):
    from babel import Locale, UnknownLocaleError, core, dates, lists, numbers, plural, units
    from babel.messages import Message, checkers, mofile, pofile
    from babel.messages.plurals import get_plural
    from babel.support import Translations

from fuzz_atheris.support import locales, plurals, text, values
from fuzz_atheris.support.attempts import attempt, raises
from fuzz_atheris.support.catalogs import entries, mo, placeholders, po
from fuzz_atheris.support.cldr import dates as calendar
from fuzz_atheris.support.cldr import frames, identifiers, release, rules, zones
from fuzz_atheris.support.cldr import numbers as digits
from fuzz_atheris.support.cldr.quirks import explain
from fuzz_atheris.support.cldr.release import VERSION

fuzzer = Fuzzer("babel")

FORMATTERS: dict[str, Callable[..., str]] = {
    "decimal": numbers.format_decimal,
    "percent": numbers.format_percent,
    "scientific": numbers.format_scientific,
}


def compare_number(case: Case, output: str, model: Callable[..., object], kind: str, **call: object) -> bool:
    wrong = explain(output, model, otherwise=kind)
    return case.check(not wrong, "a number is written as its pattern says", wrong, output=output, call=call)


@fuzzer.pattern(weight=8)
def number_in_locale(case: Case) -> None:
    """A locale's decimal, percent and scientific patterns give the digits of exact arithmetic."""
    kind, how = case.choice(tuple(FORMATTERS)), digits.style(case, release.locale(case))
    how.grouped |= kind == "scientific"
    given, value = digits.number(case)
    with decimal.localcontext(rounding=how.rounding):
        output = FORMATTERS[kind](given, **how.options())
    source = getattr(how.locale, f"{kind}_formats")[None].pattern
    compare_number(case, output, partial(digits.render, value, source, how), kind, number=given, how=how)


@fuzzer.pattern(weight=8)
def number_pattern(case: Case) -> None:
    """Any pattern is followed: padding, grouping, significant digits, exponents, affixes and quotes."""
    source, (given, value) = digits.custom_pattern(case), digits.number(case)
    how, plain = digits.style(case, release.locale(case)), digits.defused(source)
    kind = "significant digits" if "@" in plain else "exponent" if digits.parse(plain).exponent else "pattern"
    with decimal.localcontext(rounding=how.rounding):
        output = numbers.format_decimal(given, plain, **how.options())
        model = partial(digits.render, value, plain, how)
        if (
            compare_number(case, output, model, kind, number=given, pattern=plain, how=how)
            and source != plain
        ):
            quoted = numbers.format_decimal(given, source, **how.options())
            right = not explain(quoted, partial(digits.render, value, source, how), "wrong")
            case.check(right, "a quoted character is literal", number=given, pattern=source, output=quoted)


@fuzzer.pattern(weight=8)
def currency(case: Case) -> None:
    """An amount has the currency's own number of digits, and its symbol, code or plural name."""
    kind: Any = case.choice(("standard", "accounting", "name"))
    code, how = values.currency_code(case), digits.style(case, release.locale(case))
    given, own_digits = digits.number(case)[0], case.integer(0, 3) < 3
    source = (
        digits.defused(digits.custom_pattern(case, ("¤", "¤¤", "¤¤¤"))) if case.integer(0, 3) == 3 else None
    )
    with decimal.localcontext(rounding=how.rounding):
        output = numbers.format_currency(
            given, code, source, currency_digits=own_digits, format_type=kind, **how.options()
        )
    model = partial(digits.render_currency, given, code, source, kind, own_digits, how)
    compare_number(case, output, model, f"currency {kind}", number=given, code=code, pattern=source, how=how)


@fuzzer.pattern(weight=8)
def compact_number(case: Case) -> None:
    """A compact form is the rounded quotient in the pattern for its size and plural; else the whole number."""
    kind: Any = case.choice(("short", "long", "currency"))
    how, value = digits.style(case, release.locale(case), plain=True), digits.compact_number(case)
    places, code = case.integer(0, 3), values.currency_code(case) if kind == "currency" else ""
    if code:
        output = numbers.format_compact_currency(value, code, fraction_digits=places, **how.where())
        table = how.locale.compact_currency_formats["short"]
    else:
        output = numbers.format_compact_decimal(
            value, format_type=kind, fraction_digits=places, **how.where()
        )
        table = how.locale.compact_decimal_formats[kind]
    model = partial(digits.render_compact, value, table, places, how, currency=code)
    if explain(None, model, "has a compact form"):
        compare_number(case, output, model, f"compact {kind}", number=value, places=places, how=how)
    else:
        right = digits.shows_value(output, value, places)
        case.check(
            right,
            "a number with no compact form keeps its digits",
            kind,
            number=value,
            output=output,
            how=how,
        )


@fuzzer.pattern(weight=2)
def extreme_number(case: Case) -> None:
    """Infinity is written with the locale's symbol, and long numbers keep all their digits."""
    kind, how = case.choice(("decimal", "percent")), digits.style(case, release.locale(case), plain=True)
    value = Decimal(case.choice(("Infinity", "-Infinity"))) if case.boolean() else values.decimal(case, 30, 9)
    how.quantize = False
    output = FORMATTERS[kind](value, **how.options())
    model = partial(digits.render_long, value, getattr(how.locale, f"{kind}_formats")[None].pattern, how)
    compare_number(case, output, model, "extreme", number=value, how=how)
    nan = case.choice((numbers.format_decimal, numbers.format_compact_decimal))(float("nan"), **how.where())
    case.check(not re.search("[0-9]", nan), "NaN is written with no digit", output=nan)


@fuzzer.pattern(weight=6)
def number_parsing(case: Case) -> None:
    """A number in the locale's notation is read back; with a separator out of place, strict mode refuses it."""
    how, value = digits.style(case, release.locale(case), plain=True), values.decimal(case, 12, 6)
    separator, strict = how.symbols["group"], case.boolean()
    typed = case.choice((separator, "", " " if separator.isspace() and not strict else separator))
    source = digits.written(value, how, typed)
    read = attempt(
        lambda: numbers.parse_decimal(source, strict=strict, **how.where()), numbers.NumberFormatError
    )
    cause = "strict" if strict else "another space" if typed.isspace() and typed != separator else "lenient"
    cause = "two apostrophes" if strict and source.count("'") > 1 else cause
    case.check(read == value, "a written number is read back", cause, source=source, how=how, read=read)
    whole = attempt(lambda: numbers.parse_number(source, **how.where()), numbers.NumberFormatError)
    right = isinstance(whole, Exception) if how.symbols["decimal"] in source else whole == value
    case.check(right, "a written number is read back", "integer", source=source, how=how, read=whole)
    at = case.integer(1, len(source))
    irregular = source[:at] + separator + source[at:]
    if irregular != digits.written(value, how):
        parse = partial(numbers.parse_decimal, irregular, strict=True, **how.where())
        case.check(
            raises(parse, numbers.NumberFormatError),
            "strict mode refuses odd grouping",
            source=irregular,
            how=how,
        )


@fuzzer.pattern(weight=3)
def number_text(case: Case) -> None:
    """Any text is read or refused with NumberFormatError; what strict mode reads, lenient mode reads alike."""
    code, source = locales.locale_code(case), text.word(case, 12, "0123456789,.,.-+eE '\xa0_n٣")
    with case.allow(numbers.NumberFormatError):
        strict = numbers.parse_decimal(source, code, strict=True)
    lenient = numbers.parse_decimal(source, code)
    case.check(str(strict) == str(lenient), "strict mode only refuses more", source=source, locale=code)


@fuzzer.pattern(weight=2)
def currency_data(case: Case) -> None:
    """A territory's currencies are those whose time overlaps the range; look-ups follow the locale's tables."""
    history = core.get_global("territory_currencies")
    region = case.choice(sorted(history))
    code, *ends, _ = case.choice(history[region] or [("XXX", None, None, False)])
    first = date(*case.choice(ends) or (2000, 1, 1)) + timedelta(case.integer(-1, 1))
    last, tender, other = first + timedelta(case.choice((0, 1, 4000))), case.boolean(), case.boolean()
    found = numbers.get_territory_currencies(region.lower(), first, last, tender, other)
    expected = [
        money
        for money, start, end, is_tender in history[region]
        if (tender if is_tender else other)
        and date(*start or (1, 1, 1)) <= last
        and first <= date(*end or (9999, 1, 1))
    ]
    case.check(
        found == expected, "currency data is CLDR's", "territory", region=region, first=first, last=last
    )
    locale, count = release.locale(case), case.choice((None, 1, case.integer(0, 30)))
    answers = {
        "name": numbers.get_currency_name(code, count, locale) == digits.currency_name(code, count, locale),
        "precision": numbers.get_currency_precision(code) == digits.currency_places(code),
        "normalize": numbers.normalize_currency(code.lower(), locale)
        == (code if code in locale.currencies else None),
        "validate": not numbers.is_currency(code.lower()) and numbers.is_currency(code),
    }
    for name, right in answers.items():
        case.check(right, "currency data is CLDR's", name, code=code, locale=locale)


@fuzzer.pattern(weight=3)
def units_and_lists(case: Case) -> None:
    """A measure and a list are the locale's frames, filled in; a missing length falls back on the short one."""
    locale, amount = release.locale(case), case.choice((1, 2, values.decimal(case, 3, 1)))
    length: Any = case.choice(("long", "short", "narrow"))
    unit = case.choice(frames.UNITS)
    if frame := frames.unit_frame(unit, length, amount, locale):
        output = units.format_unit(amount, unit, length, locale=locale)
        right = output == frame.replace("{0}", numbers.format_decimal(amount, locale=locale))
        case.check(
            right, "a frame is filled in", "unit", unit=unit, length=length, locale=locale, output=output
        )
    kind: Any = case.choice(frames.LIST_STYLES)
    items = [text.text(case, 3, "{}01") for _ in range(case.integer(0, 5))]
    output = lists.format_list(items, kind, locale)
    right = output == frames.joined(items, kind, locale)
    case.check(right, "a frame is filled in", "list", items=items, style=kind, locale=locale, output=output)


@fuzzer.pattern(weight=12)
def date_field(case: Case) -> None:
    """Each field of a date or a time, in each width, is what the calendar and the locale's week rules give."""
    symbol = calendar.field(case, calendar.DATE_LETTERS + calendar.TIME_LETTERS)
    locale, when = release.locale(case), values.moment(case)
    if case.boolean():
        output = dates.format_datetime(when, symbol, locale=locale)
    elif symbol[0] in calendar.DATE_LETTERS:
        output = dates.format_date(when.date(), symbol, locale)
    else:
        output = dates.format_time(when.time(), symbol, locale=locale)
    wrong = explain(output, partial(calendar.render_field, symbol, when, locale), symbol[0])
    case.check(
        not wrong, "a date field is the model's", wrong, field=symbol, when=when, locale=locale, output=output
    )
    kind: Any = case.choice((None, "selection"))
    period = dates.get_period_id(when, type=kind, locale=locale)
    right = period == calendar.period_id(when, locale, kind)
    case.check(right, "a date field is the model's", "day period", when=when, locale=locale, period=period)


@fuzzer.pattern(weight=7)
def time_zone(case: Case) -> None:
    """An offset is the standard library's; a name is the zone's or its metazone's, or else a fallback."""
    symbol, locale = calendar.field(case, zones.LETTERS), release.locale(case)
    when = zones.moment(case, zones.zone(case))
    output = dates.format_datetime(when, symbol, locale=locale)
    model = partial(zones.render_field, symbol, when, locale)
    wrong = explain(None, model, "is specified") and explain(output, model, symbol[0])
    case.check(
        not wrong, "a zone field is the model's", wrong, field=symbol, when=when, locale=locale, output=output
    )


@fuzzer.pattern(weight=5)
def date_pattern(case: Case) -> None:
    """A pattern is its fields and its literal text in order, and means the same after being taken apart."""
    source, when = calendar.custom_pattern(case), values.moment(case, zone=UTC)
    output = dates.format_datetime(when, source, locale="en")
    expected = calendar.render(source, when, "en")
    cause = "NUL becomes an apostrophe" if output == expected.replace("\0", "'") else "other"
    if case.check(
        output == expected, "a pattern is its fields and literals", cause, pattern=source, output=output
    ):
        again = dates.untokenize_pattern(dates.tokenize_pattern(source))
        cause = "an apostrophe" if "'" in calendar.literals(source) else "other"
        right = calendar.spelt_out(again) == calendar.spelt_out(source)
        case.check(right, "untokenize undoes tokenize", cause, pattern=source, again=again)


@fuzzer.pattern(weight=6)
def date_in_locale(case: Case) -> None:
    """The four lengths use the locale's patterns, on the instant as it is in the zone that was asked for."""
    length, locale = case.choice(calendar.LENGTHS), release.locale(case)
    given, zone, shown = calendar.instant(case)
    call = {"given": given, "zone": zone, "length": length, "locale": locale}
    day = calendar.render(locale.date_formats[length].pattern, shown, locale)
    case.check(
        dates.format_date(shown, length, locale) == day,
        "a length uses the locale's pattern",
        "date",
        call=call,
    )
    source = locale.time_formats[length].pattern
    model = partial(calendar.render_time, source, given, shown, locale)
    wrong = explain(dates.format_time(given, length, zone, locale), model, "time")
    case.check(not wrong, "a length uses the locale's pattern", wrong, call=call)
    frame = locale.datetime_formats.get(length) or locale.datetime_formats[None]
    instant = given.timestamp() if given.tzinfo is UTC and not given.microsecond else given
    output = dates.format_datetime(instant, length, zone, locale)
    right = output == calendar.glue(frame, calendar.render(source, shown, locale), day)
    case.check(right, "a length uses the locale's pattern", "datetime", call=call, output=output)


@fuzzer.pattern(weight=3)
def skeleton(case: Case) -> None:
    """A skeleton gives the pattern of the closest one with the same fields, and KeyError if there is none."""
    locale, when = release.locale(case), values.moment(case, 1000, 9000, zone=UTC)
    known = sorted(locale.datetime_skeletons)
    wanted, fuzzy = case.choice(known), case.integer(0, 3) < 3
    wanted = calendar.altered_skeleton(case, wanted) if case.boolean() else wanted
    closest = [wanted] if wanted in known else calendar.closest_skeletons(wanted, known) * fuzzy
    output = attempt(lambda: dates.format_skeleton(wanted, when, fuzzy=fuzzy, locale=locale), KeyError)
    expected = [calendar.render(locale.datetime_skeletons[each].pattern, when, locale) for each in closest]
    right = output in expected if expected else isinstance(output, KeyError)
    cause = "exact" if wanted in known else "fuzzy"
    case.check(
        right, "a skeleton gives the closest pattern", cause, skeleton=wanted, locale=locale, output=output
    )


@fuzzer.pattern(weight=4)
def interval(case: Case) -> None:
    """An interval uses the pattern for the greatest field that differs; with no skeleton, both ends whole."""
    locale, start = release.locale(case), values.moment(case, 1000, 9000, zone=UTC)
    end = start + timedelta(minutes=case.choice((1, 60, 720, 1440, 44_640, 527_040)) * case.integer(0, 3))
    wanted = case.choice((None, *sorted(filter(None, locale.interval_formats))))
    output = dates.format_interval(start, end, wanted, locale=locale)
    expected = calendar.render_interval(start, end, wanted, locale)
    call = {"start": start, "end": end, "skeleton": wanted, "locale": locale}
    if expected is not None:
        case.check(output == expected, "an interval uses its greatest difference", call=call, output=output)


@fuzzer.pattern(weight=4)
def duration(case: Case) -> None:
    """A duration is counted in the largest unit that reaches the threshold, in that count's plural form."""
    locale, delta = release.locale(case), calendar.duration(case)
    options: dict[str, Any] = {
        "format": case.choice(("long", "short", "narrow")),
        "add_direction": case.boolean(),
        "granularity": case.choice(tuple(calendar.UNITS)[::-1]),
        "threshold": case.choice((0.85, 1, 1.1, 2)),
    }
    output = dates.format_timedelta(delta, locale=locale, **options)
    right = output == calendar.render_duration(delta.total_seconds(), options, locale)
    cause = "empty" if not output else "with a part of a second" if delta.microseconds else "other"
    case.check(
        right, "a duration is the model's", cause, delta=delta, options=options, locale=locale, output=output
    )


@fuzzer.pattern(weight=5)
def date_parsing(case: Case) -> None:
    """A date that is written in numbers is read back. One with a month's name may be refused."""
    locale, day = release.locale(case), values.calendar_date(case, 100)
    length = case.choice(calendar.LENGTHS)
    source = locale.date_formats[length].pattern
    if VERSION >= (2, 17) and case.integer(0, 3) == 3:
        source = length = calendar.numeric_pattern(case, (("y", "yyyy", "yy"), ("M", "MM", "L"), ("d", "dd")))
    elif case.integer(0, 7) == 7:
        source = "yyyy-MM-dd"
    written = dates.format_date(day, source, locale)
    read = attempt(lambda: dates.parse_date(written, locale, length), ValueError)
    if calendar.is_numeric(source):
        expected = attempt(lambda: day.replace(year=calendar.year_read_back(day.year, source)), ValueError)
        right = read == expected or isinstance(expected, ValueError)
        cause = "a letter in quotes" if calendar.misleading(source, "ymd") else "date"
        case.check(
            right, "a written date or time is read back", cause, written=written, pattern=source, read=read
        )


@fuzzer.pattern(weight=4)
def time_parsing(case: Case) -> None:
    """A time is read back as it was written, on the 12-hour clock too."""
    locale, clock = release.locale(case), values.clock_time(case).replace(microsecond=0)
    length = case.choice(("medium", "short"))
    source = locale.time_formats[length].pattern
    if VERSION >= (2, 17) and case.integer(0, 3) == 3:
        source = length = calendar.numeric_pattern(case, (("H", "HH", "h a"), ("m", "mm"), ("s", "ss")))
    written = dates.format_time(clock, source, locale=locale)
    expected = time(clock.hour, clock.minute, clock.second * ("s" in calendar.letters(source)))
    read = attempt(lambda: dates.parse_time(written, locale, length), ValueError)
    cause = calendar.blame_time(source, written, read, expected)
    case.check(
        read == expected,
        "a written date or time is read back",
        cause,
        written=written,
        pattern=source,
        read=read,
    )


@fuzzer.pattern(weight=3)
def date_text(case: Case) -> None:
    """Any text is refused with a ValueError, or read as numbers that it holds."""
    code, parse = locales.locale_code(case), case.choice((dates.parse_date, dates.parse_time))
    source = calendar.date_like_text(case)
    with case.allow(ValueError):
        read = parse(source, code)
    number = read.day if isinstance(read, date) else read.minute
    held = {0, *map(int, re.findall(r"\d+", source)), *map(int, re.findall(r"\d\d$", source))}
    case.check(
        number in held, "a parsed date is made of the text's numbers", source=source, locale=code, read=read
    )


def compare_operands(case: Case, number: Decimal) -> bool:
    given = case.choice((number, int(number), float(number), -number))
    value = Decimal(int(given) if isinstance(given, float) and given.is_integer() else str(given))
    for each, exact in (given, value), (number, number):
        found = plural.extract_operands(each)
        wrong = explain(found, partial(rules.operands, exact), type(each).__name__)
        right = case.check(not wrong, "plural operands are CLDR's", wrong, number=each, found=found)
    return right


@fuzzer.pattern(weight=5)
def plural_in_locale(case: Case) -> None:
    """A locale's cardinal and ordinal rules, and its Plural-Forms, agree with our reading of CLDR's rules."""
    code, ordinal = locales.locale_code(case), case.boolean()
    model, locale = plurals.rules_of(code, ordinal), release.load(code)
    number = plurals.number_near_rules(case, model)
    if compare_operands(case, number):
        found = (locale.ordinal_form if ordinal else locale.plural_form)(number)
        case.check(
            found in rules.categories(model, number),
            "a category is the rule's",
            "locale",
            number=number,
            locale=code,
        )
    forms, expression = get_plural(code)
    counts = abs(int(number)), case.integer(0, 120)
    one, other = map(rules.compile_c(expression), counts)
    # The table has been made from CLDR since 2.19.
    alike = plurals.category(counts[0], code) == plurals.category(counts[1], code)
    right = max(one, other) < forms and (VERSION < (2, 19) or (one == other) == alike)
    case.check(right, "Plural-Forms follow CLDR", rules.blame_table(locale), locale=code, counts=counts)


@fuzzer.pattern(weight=5)
def plural_rule(case: Case) -> None:
    """A rule means the same in Python, printed and read again, as a gettext expression, and in JavaScript."""
    model = rules.rules(case)
    source = {tag: rules.spell(case, condition) for tag, condition in model.items()}
    rule, number = plural.PluralRule(source), plurals.number_near_rules(case, model)
    if compare_operands(case, number):
        right = rule(number) in rules.categories(model, number)
        case.check(right, "a category is the rule's", "Python", rule=source, number=number)
    printed = {tag: plurals.parse_condition(each) for tag, each in rule.rules.items()}
    case.check(printed == model, "a category is the rule's", "printed", rule=source, printed=rule.rules)
    whole = abs(int(number))
    compiled = {
        "gettext": partial(rules.run_gettext, plural.to_gettext(rule), rule.tags, whole),
        "JavaScript": partial(rules.run_javascript, plural.to_javascript(rule), whole * case.choice((1, -1))),
    }
    for language, run in compiled.items():
        found = attempt(run, ValueError)
        cause = (
            "c and e are undefined"
            if isinstance(found, ValueError) and rules.uses_exponent(model)
            else language
        )
        case.check(
            found in rules.categories(model, whole),
            "a category is the rule's",
            cause,
            rule=source,
            number=whole,
        )


@fuzzer.pattern(weight=2)
def plural_text(case: Case) -> None:
    """Any words are a rule or a RuleError, and a rule prints as one that means the same."""
    words = rules.spell(case, rules.condition(case)).split()
    words[case.integer(0, len(words) - 1)] = case.choice((*words, "", "not", "..", ",", text.text(case, 3)))
    with case.allow(plural.RuleError):
        rule = plural.PluralRule({"one": " ".join(words)})
    again = plural.PluralRule(rule.rules)
    case.check(again.abstract == rule.abstract, "a category is the rule's", "read again", words=words)


@fuzzer.pattern(weight=3)
def locale_identifier(case: Case) -> None:
    """An identifier is split into its parts in any case and with any separator, and a part too many is refused."""
    parts, separator = identifiers.made_up(case), case.choice("_-")
    source = parts.spell(
        separator, case.choice(("", ".UTF-8", ".iso885915")), case.choice((str, str.lower, str.upper))
    )
    found = identifiers.Parts(*core.parse_locale(source, separator))
    case.check(found == parts, "an identifier is split and joined", "split", source=source, found=found)
    joined = core.get_locale_identifier(parts, separator)
    case.check(joined == parts.spell(separator), "an identifier is split and joined", "joined", parts=parts)
    broken = (
        parts._replace(modifier=None).spell(separator)
        + separator
        + case.choice(("", "x", "12", "a1b", "US_x"))
    )
    refused = raises(lambda: core.parse_locale(broken, separator), ValueError)
    case.check(refused, "an identifier is split and joined", "malformed", source=broken)


@fuzzer.pattern(weight=4)
def locale_lookup(case: Case) -> None:
    """A locale is found by any spelling, has its own data whatever its modifier, and is named from CLDR."""
    code, separator = locales.locale_code(case), case.choice("_-")
    parts = identifiers.split(code)._replace(modifier=identifiers.modifier(case))
    source = parts.spell(separator, letters=case.choice((str, str.lower, str.upper)))
    locale, plain = Locale.parse(source, separator), release.load(code)
    right = identifiers.parts_of(locale) == parts and str(locale) == parts.spell()
    right &= (locale == plain and hash(locale) == hash(plain)) == (not parts.modifier)
    case.check(right, "a locale keeps its parts", "exact", source=source, locale=locale)
    right = attempt(lambda: locale._data.base, OSError) is plain._data.base
    cause = "a modifier with a slash" if "/" in source else "other"
    case.check(right, "a locale has its own data", cause, source=source)
    reader = release.locale(case)
    name = plain.get_display_name(reader)
    right = name == identifiers.display_name(parts, reader)
    case.check(right, "a display name is made of CLDR's names", locale=code, reader=reader, name=name)


@fuzzer.pattern(weight=3)
def likely_subtags(case: Case) -> None:
    """Likely subtags fill in what an identifier lacks, and change nothing that it has."""
    parts = identifiers.recombined(case)
    locale = attempt(lambda: Locale.parse(parts.spell()), UnknownLocaleError)
    if isinstance(locale, Locale):
        lost = identifiers.lost_part(parts, identifiers.parts_of(locale))
    else:
        lost = (
            "refused"
            if identifiers.must_resolve(parts._replace(modifier=None)) and not parts.modifier
            else None
        )
    case.check(not lost, "a locale keeps its parts", lost, source=parts.spell(), locale=locale)


@fuzzer.pattern(weight=2)
def locale_choice(case: Case) -> None:
    """Negotiation takes the first wish that can be met, and the default locale the first variable that is set."""
    separator, aliases = case.choice("_-"), case.choice((core.LOCALE_ALIASES, None))
    preferred, available = identifiers.wishes(case, separator)
    found = core.negotiate_locale(preferred, available, separator, aliases)  # type: ignore[arg-type]
    right = found == identifiers.negotiate(preferred, available, separator, aliases)
    case.check(
        right, "the first possible locale is chosen", "negotiated", preferred=preferred, available=available
    )
    variables, expected = identifiers.environment(case)
    with patch.object(os, "environ", variables):
        found = core.default_locale("LC_TIME")
    case.check(
        found == expected, "the first possible locale is chosen", "default", variables=variables, found=found
    )


@fuzzer.pattern(weight=3)
def locale_inheritance(case: Case) -> None:
    """A name is the nearest ancestor's, through any aliases, whichever locale was asked before."""
    table, context, width, key = path = identifiers.name_path(case)
    for code in locales.locale_code(case), locales.locale_code(case):
        found = getattr(Locale.parse(code), table)[context][width].get(key)
        right = found == identifiers.inherited_name(code, path)
        case.check(right, "a locale has its own data", "inherited", locale=code, path=path, found=found)


@fuzzer.pattern(weight=10)
def po_writing(case: Case) -> None:
    """A written catalogue holds its entries under every option, for our reader and for Babel's."""
    code, charset = case.choice((None, *locales.VARIED_LOCALES)), case.choice(entries.CHARSETS)
    drawn = entries.entries(case, get_plural(code)[0] if code else 2, charset)
    options = entries.write_options(case, drawn)
    for trigger, given in entries.stages(drawn):
        file = BytesIO()
        pofile.write_po(file, entries.build(given, locale=code, charset=charset), **options)
        source, expected = file.getvalue().decode(charset), entries.as_written(given, options)
        written = (po.read(source) or [])[0 if options.get("omit_header") else 1 :]
        wrong = entries.difference(written, [each.bare() for each in expected])
        if not case.check(
            not wrong, "a PO file holds its entries", trigger or wrong, source=source, given=given
        ):
            return
        case.check(
            not po.overlong_line(source, options["width"]), "a PO file keeps to its width", source=source
        )
        catalog = pofile.read_po(BytesIO(file.getvalue()), code, charset=charset, abort_invalid=True)
        wrong = entries.difference(entries.of_catalog(catalog), expected)
        if not case.check(not wrong, "a PO file is read back", trigger or wrong, source=source, given=given):
            return


@fuzzer.pattern(weight=7)
def po_reading(case: Case) -> None:
    """A valid PO file gives its entries, however its strings are cut, spaced and escaped."""
    dialect, piece = case.choice(po.DIALECTS), case.choice((1000, 1, 2, 5))
    as_bytes, skip_obsolete = case.boolean(), case.integer(0, 7) == 7
    given = entries.entries(case, 2)
    expected = entries.as_written(given, {"ignore_obsolete": skip_obsolete})
    for each in dict.fromkeys(("plain", dialect)):
        source = po.write(given, each, piece)
        file: Any = BytesIO(source.encode()) if as_bytes else StringIO(source, newline="\n")
        read = partial(pofile.read_po, file, ignore_obsolete=skip_obsolete, abort_invalid=True)
        catalog = attempt(read, pofile.PoFileError)
        found = [] if isinstance(catalog, Exception) else entries.of_catalog(catalog)
        wrong = entries.difference(found, expected)
        cause = wrong if each == "plain" else each
        if not case.check(not wrong, "a valid PO file is read", cause, source=source, found=found):
            return


@fuzzer.pattern(weight=4)
def po_header(case: Case) -> None:
    """Header fields are read, and kept in PO and MO files. Blank ones and xgettext's placeholders do no harm."""
    fields, attributes = po.header(case)
    source = po.write([po.header_entry(fields), entries.Entry(("é",), ("ñ",))])
    charset, as_bytes = attributes.get("charset", "utf-8"), case.boolean()
    file: Any = BytesIO(source.encode(charset)) if as_bytes else StringIO(source)
    with case.part("Latin-1 bytes" if as_bytes and charset != "utf-8" else "header"):
        first = pofile.read_po(file, abort_invalid=True)
        as_po, as_mo = BytesIO(), BytesIO()
        pofile.write_po(as_po, first)
        mofile.write_mo(as_mo, first)
        again = pofile.read_po(BytesIO(as_po.getvalue()), charset=first.charset, abort_invalid=True)
        for catalog in first, again, mofile.read_mo(BytesIO(as_mo.getvalue())):
            wrong = po.wrong_attribute(catalog, attributes) or ("é" not in catalog and "messages")
            case.check(not wrong, "a header's fields are kept", wrong, source=source)


@fuzzer.pattern(weight=4, raw=True)
def po_text(case: Case) -> None:
    """Any text is read or refused with PoFileError, and a plainly valid file gives what our reader finds."""
    source = case.text()
    expected = po.read(source)
    ordinary = expected is not None and po.is_ordinary(expected)
    case.share("valid PO text", ordinary)
    with case.part("valid" if ordinary else "malformed"):
        with case.allow(pofile.PoFileError):
            found = entries.of_catalog(pofile.read_po(source.split("\n"), abort_invalid=True))
        if expected and ordinary:
            wrong = entries.difference([each.bare() for each in found], entries.as_written(expected, {}))
            case.check(not wrong, "a valid PO file is read", wrong, source=source, found=found)


@fuzzer.pattern(weight=6)
def mo_file(case: Case) -> None:
    """An MO file holds the finished translations in byte order, for gettext's reader, Babel's and ours."""
    code, charset = case.choice(locales.VARIED_LOCALES), case.choice(entries.CHARSETS)
    (forms, expression), use_fuzzy, count = get_plural(code), case.boolean(), case.integer(0, 30)
    for trigger, given in entries.stages(entries.entries(case, forms, charset, notes=False)):
        file, expected = BytesIO(), mo.compiled(given, use_fuzzy)
        mofile.write_mo(file, entries.build(given, locale=code, charset=charset), use_fuzzy)
        data = file.getvalue()
        pairs = mo.read(data)
        right = sorted(pairs) == sorted(mo.pair(each, charset) for each in expected)
        if not case.check(right, "an MO file holds its entries", trigger, given=given, data=data):
            return
        disorder = mo.disorder([key for key, _ in pairs], charset)
        case.check(not disorder, "an MO file's keys are sorted", disorder, given=given, data=data)
        reader = case.choice((gettext.GNUTranslations, Translations))(BytesIO(data))
        for each in expected:
            right = (
                mo.translate(reader, each, count)
                == each.strings[rules.compile_c(expression)(count) * (len(each.ids) - 1)]
            )
            case.check(
                right, "an MO file translates", type(reader).__name__, entry=each, count=count, locale=code
            )
        found = entries.of_catalog(mofile.read_mo(BytesIO(mo.write(expected, charset, case.choice("<>")))))
        wrong = entries.difference(found, sorted(expected, key=lambda each: mo.pair(each, charset)))
        case.check(not wrong, "an MO file is read", wrong, expected=expected, found=found)


@fuzzer.pattern(weight=4)
def catalog_update(case: Case) -> None:
    """An update gives the template's entries, keeps their translations, marks guesses, and loses nothing."""
    code, may_guess = case.choice(locales.VARIED_LOCALES), case.boolean()
    forms = get_plural(code)[0]
    given = [replace(each, obsolete=False) for each in entries.entries(case, forms)]
    template, catalog = entries.revised(case, given), entries.build(given, locale=code)
    same = catalog.is_identical(entries.build(given, locale=code))
    other = catalog.is_identical(
        entries.build([replace(given[0], flags=frozenset("x")), *given[1:]], locale=code)
    )
    case.check(same and not other, "catalogues are identical if their entries are", given=given)
    old = {each.key: each for each in entries.of_catalog(catalog)}
    catalog.update(entries.build(template), no_fuzzy_matching=not may_guess)
    wrong = entries.update_fault(old, template, catalog, may_guess)
    case.check(
        not wrong, "an update keeps every translation", wrong, given=given, template=template, locale=code
    )


@fuzzer.pattern(weight=3)
def format_checker(case: Case) -> None:
    """A translation with the source's placeholders passes; one that would make `%` raise does not."""
    named, shape = case.boolean(), case.choice(("singular", "first form", "last form", "only form"))
    source = placeholders.placeholders(case, named, least=1)
    changed = case.choice((source, source[::-1], source[1:], placeholders.placeholders(case, case.boolean())))
    msgid, msgstr = placeholders.spell(case, source), placeholders.spell(case, changed)
    message = Message(*placeholders.message(shape, msgid, msgstr))
    refused = raises(lambda: checkers.python_format(None, message), checkers.TranslationError)  # type: ignore[attr-defined]
    if changed == source or placeholders.breaks(msgstr, source):
        case.check(
            refused == (changed != source),
            "the format check agrees with %",
            shape,
            msgid=msgid,
            msgstr=msgstr,
        )


if __name__ == "__main__":
    fuzzer.main()
