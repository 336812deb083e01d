"""Arguments for ftllexengine's DATETIME, and its text against Babel's."""

from datetime import date, datetime

from babel import dates
from ftllexengine.runtime.functions import datetime_format

from fuzz_atheris.support.cldr.dates import LENGTHS, glue, render_field
from fuzz_atheris.support.cldr.locales import load
from fuzz_atheris.support.fluent.localized.format_options import Options, some_of
from fuzz_atheris.support.fluent.localized.locale_codes import locale_argument
from fuzz_common import Case, Draws, Quirks

DATE_PATTERN_SYNTAX = "GyYuQqMLwWdDFEecabBhHKkmsSAzZOvVXx'' :-"

_DATE_FIELDS = ("yyyy", "yy", "MM", "d", "D", "HH", "h", "mm", "ss", "SSSSSS")


def date_options(draws: Draws) -> Options:
    return some_of(draws, date_style=draws.choice(LENGTHS), time_style=draws.choice((*LENGTHS, None)))


def date_argument(draws: Draws, moment: datetime) -> tuple[date | str, datetime]:
    """The moment or its day, as an object or in ISO 8601; and the moment that this stands for."""
    kind, midnight = draws.integer(0, 5), datetime(moment.year, moment.month, moment.day)
    if kind < 2:
        return moment, moment
    if kind == 2:
        return moment.date(), midnight
    written = moment.date().isoformat() if kind == 3 else moment.isoformat("T" if kind == 4 else " ")
    return written, datetime.fromisoformat(written)


def numeric_date_pattern(draws: Draws, moment: datetime) -> tuple[str, str]:
    """A pattern whose fields are the same in every locale, and its text."""
    pattern = shown = ""
    for _ in draws.times(1, 5):
        field, gap = draws.choice(_DATE_FIELDS), draws.choice(("-", ":", " ", "'T'", "' at '"))
        pattern += field + gap
        shown += str(render_field(field, moment, None, Quirks())) + gap.strip("'")
    return pattern, shown


def check_datetime(case: Case, given: date | str, moment: datetime, locale: str, options: Options) -> None:
    """`given` stands for `moment`. The options name styles, not a pattern."""
    case.count("DATETIME")
    date_style, time_style = options.get("date_style", "medium"), options.get("time_style")
    expected = as_written = day = dates.format_date(moment, date_style, load(locale))
    if time_style:
        clock = dates.format_time(moment, time_style, locale=load(locale))
        frame = load(locale).datetime_formats[date_style]
        as_written, expected = frame.format(clock, day), glue(frame, clock, day)
    got = datetime_format(given, *locale_argument(case, locale), **options)
    cause = "the quotes of the joining pattern show" if got == as_written else None
    evidence = {"given": given, "locale": locale, "options": options, "expected": expected, "actual": got}
    case.check(got == expected, "DATETIME writes the date and time in the given styles", cause, **evidence)
