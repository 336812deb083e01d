"""Writing and reading dates, times, zones, intervals and durations."""

from datetime import UTC, date, time
from functools import partial

from babel import dates

from fuzz_atheris.support.babel import typed, wrapper
from fuzz_atheris.support.babel.calls import Call, Trial, check_data, check_reading
from fuzz_atheris.support.cldr import dates as calendar
from fuzz_atheris.support.cldr import durations, frames, locales, skeletons, zones
from fuzz_atheris.support.cldr import numbers as digits
from fuzz_atheris.support.cldr.locales import VERSION
from fuzz_common import Case, attempt, raises
from fuzzloom.values import moments


def check_date(case: Case, got: Trial) -> bool:
    return case.check(got.ok, "a date is written as its pattern says", **got.facts)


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


def week_date(case: Case) -> None:
    """Around New Year, a week and its year are those of the day that decides where the week belongs."""
    locale, day = locales.locale(case), calendar.near_new_year(case)
    for symbol in "Y", "w", "e":
        call = Call(dates.format_date, day, symbol, locale)
        check_date(case, call.follows(partial(calendar.render_field, symbol, day, locale), symbol))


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


def skeleton(case: Case) -> None:
    """A skeleton gives the pattern of the closest one with the same fields, and KeyError if there is none."""
    locale, when = locales.locale(case), moments.moment(case, 1000, 9000, zone=UTC)
    known = sorted(locale.datetime_skeletons)
    wanted, fuzzy = skeletons.altered(case, case.choice(known)), not case.one_in(4)
    closest = [wanted] if wanted in known else skeletons.closest(wanted, known) * fuzzy
    expected = [calendar.render(locale.datetime_skeletons[each].pattern, when, locale) for each in closest]
    call = Call(dates.format_skeleton, wanted, when, fuzzy=fuzzy, locale=locale)
    right = call() in expected if expected else raises(call, KeyError)
    cause = "exact" if wanted in known else "fuzzy"
    case.check(right, "a skeleton gives the closest pattern", cause, call=call)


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


def format_wrapper(case: Case) -> None:
    """Each method of Format is the function of that name, with the locale and the zone filled in."""
    method, function = wrapper.equivalent_calls(case, digits.style(case, plain=True), zones.zone(case))
    got = method.gives(function(), method.function.__name__)
    case.check(got.ok, "Format passes its arguments on", **got.facts)


def date_parsing(case: Case) -> None:
    """A date that is written in numbers is read back, with a two-digit year in the documented century."""
    locale, day = locales.locale(case), moments.calendar_date(case, 100)
    source, length = typed.date_format(case, locale)
    expected = attempt(lambda: day.replace(year=typed.year_read_back(day.year, source)), ValueError)
    if isinstance(expected, date):
        call = Call(dates.parse_date, dates.format_date(day, source, locale), locale, length)
        check_reading(case, call.gives(expected, typed.blame_date(source), ValueError))


def time_parsing(case: Case) -> None:
    """A time is read back as it was written, on the 12-hour clock too."""
    locale, clock = locales.locale(case), moments.clock_time(case)
    source, length = typed.time_format(case, locale)
    written = dates.format_time(clock, source, locale=locale)
    expected = time(clock.hour, clock.minute, clock.second * ("s" in calendar.letters(source)))
    cause = partial(typed.blame_time, source, written)
    check_reading(case, Call(dates.parse_time, written, locale, length).gives(expected, cause, ValueError))


def date_text(case: Case) -> None:
    """Any text is refused with a ValueError, or read as numbers that it holds."""
    code, parse = locales.locale_code(case), case.choice((dates.parse_date, dates.parse_time))
    call = Call(parse, source := typed.date_like_text(case), code)
    with case.part("any text"):
        with case.allow(ValueError):
            read = call()
        held = (read.day if isinstance(read, date) else read.minute) in typed.numbers_in(source)
        case.check(held, "a parsed date is made of the text's numbers", call=call, read=read)
