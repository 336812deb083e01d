"""Arguments for ftllexengine's DATETIME, and its text against Babel's."""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cache

from babel import dates
from ftllexengine.runtime.functions import datetime_format

from fuzz_atheris.support.numeric.format_options import Options, some_of
from fuzz_atheris.support.numeric.locale_codes import cldr, locale_argument
from fuzz_common import Case, Draws

STYLES = ("short", "medium", "long", "full")
DATE_PATTERN_SYNTAX = "GyYuQqMLwWdDFEecabBhHKkmsSAzZOvVXx'' :-"

_DATE_FIELDS: dict[str, Callable[[datetime], str]] = {
    "yyyy": lambda moment: f"{moment.year:04}",
    "yy": lambda moment: f"{moment.year % 100:02}",
    "MM": lambda moment: f"{moment.month:02}",
    "d": lambda moment: str(moment.day),
    "D": lambda moment: str(moment.timetuple().tm_yday),
    "HH": lambda moment: f"{moment.hour:02}",
    "h": lambda moment: str(moment.hour % 12 or 12),
    "mm": lambda moment: f"{moment.minute:02}",
    "ss": lambda moment: f"{moment.second:02}",
    "SSSSSS": lambda moment: f"{moment.microsecond:06}",
}


def date_options(draws: Draws) -> Options:
    return some_of(draws, date_style=draws.choice(STYLES), time_style=draws.choice((*STYLES, None)))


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
    """A pattern whose fields are the same in every locale, and its text according to the standard library."""
    pattern = shown = ""
    for _ in range(draws.integer(1, 5)):
        field, gap = draws.choice(tuple(_DATE_FIELDS)), draws.choice(("-", ":", " ", "'T'", "' at '"))
        pattern += field + gap
        shown += _DATE_FIELDS[field](moment) + gap.strip("'")
    return pattern, shown


def iso_offset(moment: datetime) -> str:
    minutes = (moment.utcoffset() or timedelta(0)) // timedelta(minutes=1)
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def check_datetime(case: Case, given: date | str, moment: datetime, locale: str, options: Options) -> None:
    """`given` stands for `moment`. The options name styles, not a pattern."""
    case.count("DATETIME")
    date_style, time_style = options.get("date_style", "medium"), options.get("time_style")
    expected = as_written = day = dates.format_date(moment, date_style, cldr(locale))
    if time_style:
        clock = dates.format_time(moment, time_style, locale=cldr(locale))
        as_written, expected = (joint.format(clock, day) for joint in _joints(locale, date_style))
    got = datetime_format(given, *locale_argument(case, locale), **options)
    cause = "the quotes of the joining pattern show" if got == as_written else None
    evidence = {"given": given, "locale": locale, "options": options, "expected": expected, "actual": got}
    case.check(got == expected, "DATETIME writes the date and time in the given styles", cause, **evidence)


@cache
def _joints(locale: str, date_style: str) -> tuple[str, str]:
    """The pattern that joins date and time, as CLDR has it and with its quoting undone."""
    joint = str(cldr(locale).datetime_formats[date_style])
    return joint, re.sub("'([^']*)'", lambda quoted: quoted[1] or "'", joint)
