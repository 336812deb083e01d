"""ftllexengine's parse_date and parse_datetime, on text that is written by a locale's own patterns."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import Any

from babel.dates import DateTimeFormat
from ftllexengine.parsing import is_valid_date, is_valid_datetime, parse_date, parse_datetime

from fuzz_atheris.support.cldr.dates import LENGTHS, glue, tokens
from fuzz_atheris.support.cldr.locales import load, locale_code
from fuzz_atheris.support.cldr.numerals import without_bidi
from fuzz_atheris.support.fluent.localized.number_parsing import check_refusal
from fuzz_common import Case, Draws, Triggers, attempt
from fuzzloom.values import moments

_FIXED_CLOCKS = ("%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p")  # all that it knows, in any locale
_QUOTED_FIELDS = {"a", "d", "m", "y"}  # those of CLDR's date patterns


@dataclass(frozen=True)
class Written:
    moment: datetime
    locale: str
    style: str
    clock: str | None  # the style of its time, if it has one
    english: bool = False  # the names of months and days
    fixed_clock: str = ""  # in place of the locale's, and joined by the medium pattern, quotes and all

    def text(self, **overrides: int) -> str:
        locale = load(self.locale)
        fields = DateTimeFormat(self.moment, load("en") if self.english else locale)
        pattern = locale.date_formats[self.style]
        names = [token for is_field, token in tokens(pattern.pattern) if is_field]
        day: str = pattern.format % {name: overrides.get(name[0], fields[name]) for name in names}
        if self.clock and self.fixed_clock:
            return str(locale.datetime_formats["medium"].format(f"{self.moment:{self.fixed_clock}}", day))
        clock = self.clock and locale.time_formats[self.clock].apply(self.moment, locale)
        return glue(locale.datetime_formats[self.style], clock, day) if clock else day


_TRIGGERS = Triggers[Written](
    {
        "names are read in English only": lambda given: replace(given, english=True),
        "times are read in four fixed forms": lambda given: replace(given, fixed_clock=_FIXED_CLOCKS[0]),
    }
)


def written(draws: Draws) -> Written:
    locale, style, clock = locale_code(draws), draws.choice(LENGTHS), draws.choice((None, "short", "medium"))
    # Two digits stand for the years that they do in POSIX, and fewer than four are never a whole year.
    is_short = (True, "yy") in tokens(load(locale).date_formats[style].pattern)
    moment = moments.moment(draws, *((1969, 2068) if is_short else (1000, 9999))).replace(microsecond=0)
    return Written(moment.replace(second=0) if clock == "short" else moment, locale, style, clock)


def read(case: Case, source: str, locale: str, with_time: bool, zone: timezone | None = None) -> Any:
    got: Any
    got, errors = parse_datetime(source, locale, tzinfo=zone) if with_time else parse_date(source, locale)
    kind, guard = ("datetime", is_valid_datetime) if with_time else ("date", is_valid_date)
    case.check(guard(got) == (not errors) == (got is not None), "a result comes with no error", source=source)
    if got is None:
        check_refusal(case, errors, [f"PARSE_{kind.upper()}_FAILED"], source, locale, kind)
    return got


def check_read_back(case: Case, given: Written, zone: timezone | None) -> None:
    """With what sets off the known bugs taken out, and then with each of those put back."""
    expected = given.moment.replace(tzinfo=zone) if given.clock else given.moment.date()
    for trigger, each in _TRIGGERS.stages(given):
        got = read(case, source := each.text(), given.locale, bool(given.clock), zone)
        right = repr(got) == repr(expected)
        cause = None if right else _blame(each, got, trigger)
        evidence = {"source": source, "given": each, "expected": expected, "actual": got}
        case.check(right, "a locale reads the dates that it writes", cause, **evidence)


def _blame(given: Written, got: Any, trigger: str | None) -> str | None:
    pattern = load(given.locale).date_formats[given.style].pattern
    if got is not None:
        as_iso = attempt(lambda: datetime.fromisoformat(given.text()), ValueError)
        if given.clock == "short" and not given.fixed_clock and got.replace(tzinfo=None) == as_iso:
            return "minutes after a point are read as a fraction of a second"
        same_name = trigger and not given.english and f"{got:%b}".lower() in given.text().lower()
        return trigger if same_name and got.day == given.moment.day else None
    frame = load(given.locale).datetime_formats["medium"] if given.clock else ""
    if without_bidi(pattern + frame) != pattern + frame:
        return "bidi marks are taken out of the text but not the pattern"
    if any(not is_field and token in _QUOTED_FIELDS for is_field, token in tokens(pattern)):
        return "a quoted letter is taken for a field"
    if pattern.endswith(" G") and frame.startswith("{1},"):
        return "an era is taken out without its space"
    # A known form that is refused is news. Blanks and leading zeros make no other form.
    texts = [replace(given, fixed_clock=form).text() for form in ("", *_FIXED_CLOCKS)]
    own, *fixed = [re.sub(r"\b0+\B", "", text).lower().split() for text in texts]
    return None if given.english and own in fixed else trigger
