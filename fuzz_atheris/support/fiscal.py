"""Reference models of fiscal calendars and of relative dates, on day and month numbers alone."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

import fiscalyear
from dateutil.relativedelta import FR, MO, SA, SU, TH, TU, WE, relativedelta

from fuzz_common import Draws, Quirks
from fuzzloom.values import moments

WEEKDAYS: tuple[Any, ...] = (MO, TU, WE, TH, FR, SA, SU)
MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
UNITS = ("year", "quarter", "month", "day")
CLASSES = {
    "year": fiscalyear.FiscalYear,
    "quarter": fiscalyear.FiscalQuarter,
    "month": fiscalyear.FiscalMonth,
    "day": fiscalyear.FiscalDay,
}
_MICROSECONDS_IN = {
    "weeks": 7 * 86_400_000_000,
    "days": 86_400_000_000,
    "hours": 3_600_000_000,
    "minutes": 60_000_000,
    "seconds": 1_000_000,
    "microseconds": 1,
}
_CARRIES = {"months": 12, "days": 31, "hours": 24, "minutes": 60, "seconds": 60, "microseconds": 1_000_000}
ABSOLUTE_RANGES = {
    "day": (1, 31),
    "month": (1, 12),
    "year": (1800, 2200),
    "hour": (0, 23),
    "minute": (0, 59),
    "second": (0, 59),
    "microsecond": (0, 999_999),
}


def is_leap(year: int) -> bool:
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


def month_length(year: int, month: int) -> int:
    return (31, 28 + is_leap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)[month - 1]


def clamped(year: int, months: int, day: int) -> date:
    """That day of the month that is `months` after January of `year`, or that month's last."""
    year, month = year + months // 12, months % 12 + 1
    return date(year, month, min(day, month_length(year, month)))


class Period(NamedTuple):
    unit: str
    year: int
    number: int = 1

    def arguments(self) -> tuple[int, ...]:
        return (self.year,) if self.unit == "year" else (self.year, self.number)

    def build(self) -> Any:
        return CLASSES[self.unit](*self.arguments())

    def spelling(self) -> str:
        """The library's repr of it."""
        return f"Fiscal{self.unit.title()}({', '.join(map(str, self.arguments()))})"


class Calendar(NamedTuple):
    start_year: str
    start_month: int
    start_day: int

    def month_start(self, year: int, months: int) -> date:
        """The first day of the fiscal month that is `months` into a fiscal year."""
        return clamped(year - (self.start_year == "previous"), self.start_month - 1 + months, self.start_day)

    def periods_in(self, unit: str, year: int) -> int:
        """How many such periods the fiscal year has."""
        if unit == "day":
            return (self.month_start(year, 12) - self.month_start(year, 0)).days
        return 12 // MONTHS_IN[unit]

    def span(self, period: Period) -> tuple[datetime, datetime]:
        """The first moment of the period, and of the next."""
        first, following = (
            self.month_start(period.year, 0) + timedelta(index)
            if period.unit == "day"
            else self.month_start(period.year, index * MONTHS_IN[period.unit])
            for index in (period.number - 1, period.number)
        )
        return midnight(first), midnight(following)

    def locate(self, unit: str, when: date) -> Period:
        day = midnight(when).date()
        months = day.year * 12 + day.month - self.start_month + 12 * (self.start_year == "previous")
        year, month = divmod(months - (day.day < min(self.start_day, month_length(day.year, day.month))), 12)
        if unit == "day":
            return Period(unit, year, (day - self.month_start(year, 0)).days + 1)
        return Period(unit, year, month // MONTHS_IN[unit] + 1)

    def neighbour(self, period: Period, step: int) -> Period:
        first, following = self.span(period)
        return self.locate(period.unit, following if step > 0 else first - timedelta(1))


class Imitation(NamedTuple):
    """fiscalyear's answers, with its known bugs as switches. It works out an end only when it needs it."""

    calendar: Calendar
    quirks: Quirks

    def start(self, period: Period) -> datetime:
        first = self.calendar.span(period)[0]
        clamps = period.unit == "month" and first.day < self.calendar.start_day
        if clamps and self.quirks.bug("a month lacks the start day"):
            return first.replace(day=self.calendar.start_day)  # raises ValueError
        return first

    def end(self, period: Period) -> datetime:
        return self.start(period._replace(number=period.number + 1)) - timedelta(seconds=1)

    def contains(self, outer: Period, item: Period | date) -> bool:
        if isinstance(item, Period):
            if item.unit == outer.unit:
                return item == outer
            return self.start(outer) <= self.start(item) and self.end(item) <= self.end(outer)
        when = as_datetime(item)
        if when < self.start(outer):
            return False
        late = when - self.end(outer)
        if timedelta(0) < late < timedelta(seconds=1):
            return not self.quirks.bug("the last second of a period")
        return late <= timedelta(0)

    def locate(self, unit: str, when: date) -> Period:
        """The first period that contains it, or else the last that is tried."""
        years = (year for year in (when.year, when.year + 1) if self.contains(Period("year", year), when))
        year = Period("year", next(years, when.year - 1))
        if unit == "day":
            return Period(unit, year.year, (as_datetime(when) - self.start(year)).days + 1)
        periods = [Period(unit, year.year, index + 1) for index in range(12 // MONTHS_IN[unit])]
        return next((period for period in periods if self.contains(period, when)), periods[-1])


def midnight(when: date) -> datetime:
    return datetime(when.year, when.month, when.day)


def active_calendar() -> Calendar:
    return Calendar(fiscalyear.START_YEAR, fiscalyear.START_MONTH, fiscalyear.START_DAY)


@contextmanager
def using(chosen: Calendar) -> Iterator[None]:
    """The library's calendar is global: put it back by hand, whatever the library does."""
    before = active_calendar()
    try:
        fiscalyear.setup_fiscal_calendar(*chosen)
        yield
    finally:
        fiscalyear.START_YEAR, fiscalyear.START_MONTH, fiscalyear.START_DAY = before


def calendar(draws: Draws) -> Calendar:
    month = draws.integer(1, 12)
    last = month_length(2001, month)
    day = draws.choice((1, min(last, draws.integer(1, 31)), last, 28))
    return Calendar(draws.choice(("previous", "same")), month, day)


def read(source: str) -> tuple[Calendar, date]:
    """A start month and day, then a year, month and day. Each number is moved into its range."""
    numbers = [*map(int, re.findall("[0-9]{1,4}", source)), 1, 1, 1, 1, 1]
    start = clamped(2001, (numbers[0] - 1) % 12, numbers[1] or 1)
    day = clamped(min(max(numbers[2], 5), 9994), (numbers[3] - 1) % 12, numbers[4] or 1)
    chosen = Calendar("same" if "same" in source else "previous", start.month, start.day)
    return chosen, fiscalyear.FiscalDate(day.year, day.month, day.day)


def period(draws: Draws, chosen: Calendar, unit: str, year: int | None = None) -> Period:
    year = year or moments.calendar_date(draws, 5, 9994).year
    return Period(unit, year, draws.integer_near(1, chosen.periods_in(unit, year)))


def instant_near(draws: Draws, edge: datetime) -> Any:
    """A FiscalDate or FiscalDateTime at, just beside or some way from `edge`."""
    step = draws.choice((timedelta(1), timedelta(seconds=1), timedelta(1), timedelta(microseconds=1)))
    when = edge + step * draws.choice((0, -1, 1, draws.integer(-128, 127)))
    if draws.boolean():
        return fiscalyear.FiscalDateTime.combine(when.date(), when.time())
    return fiscalyear.FiscalDate(when.year, when.month, when.day)


def relative_fields(draws: Draws, scale: int = 3) -> dict[str, Any]:
    """A few plural arguments of relativedelta, often where they carry into the next unit."""
    fields = {}
    for _ in draws.times(1, 4):
        name = draws.choice(("months", "days", "years", *_MICROSECONDS_IN))
        carry = _CARRIES.get(name, 4)
        fields[name] = draws.integer_near(-scale * carry, scale * carry, carry, -carry)
    return fields


def absolute_fields(draws: Draws) -> dict[str, Any]:
    """A few singular arguments of relativedelta, and leapdays."""
    fields: dict[str, Any] = {}
    for _ in draws.times(0, 3):
        name = draws.choice((*ABSOLUTE_RANGES, "weekday", "leapdays"))
        if name == "weekday":
            fields[name] = draws.choice(WEEKDAYS)(draws.choice((None, 1, -1, 2, -2, 5, -5)))
        elif name == "leapdays":
            fields[name] = draws.choice((1, -1, 2))
        else:
            fields[name] = draws.integer_near(*ABSOLUTE_RANGES[name])
    return fields


def with_one_change(draws: Draws, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields with one drawn again, or with their weekday in another week."""
    if "weekday" in fields and draws.boolean():
        return fields | {"weekday": fields["weekday"](draws.choice((1, None, -1, 2)))}
    change = draws.choice((absolute_fields, relative_fields))(draws)
    return fields | dict(list(change.items())[:1])


def totals(fields: dict[str, Any]) -> tuple[int, int]:
    """The months and the microseconds that the relative fields add up to."""
    microseconds = sum(fields.get(name, 0) * size for name, size in _MICROSECONDS_IN.items())
    return fields.get("years", 0) * 12 + fields.get("months", 0), microseconds


def amounts(delta: relativedelta) -> dict[str, Any]:
    return {name: getattr(delta, name) for name in ("years", *_CARRIES)}


def settings(delta: relativedelta) -> dict[str, Any]:
    """The fields that `absolute_fields` draws, where they are set."""
    found = {name: getattr(delta, name) for name in (*ABSOLUTE_RANGES, "weekday")}
    found["leapdays"] = delta.leapdays or None
    return {name: value for name, value in found.items() if value is not None}


def is_carried(delta: relativedelta) -> bool:
    return all(abs(getattr(delta, name)) < carry for name, carry in _CARRIES.items() if name != "days")


def shifted(start: date, fields: dict[str, Any], sign: int = 1) -> datetime:
    """The documented order: replace, add months, clamp the day, add the rest, then seek the weekday."""
    months, microseconds = totals(fields)
    month = fields.get("month", start.month) - 1 + sign * months
    day = clamped(fields.get("year", start.year), month, fields.get("day", start.day))
    clock = {name: fields.get(name, getattr(start, name, 0)) for name in list(ABSOLUTE_RANGES)[3:]}
    leapdays = fields.get("leapdays", 0) if day.month > 2 and is_leap(day.year) else 0
    result = midnight(day).replace(**clock) + timedelta(leapdays, microseconds=sign * microseconds)
    if wanted := fields.get("weekday"):
        nth = wanted.n or 1
        step = timedelta(1 if nth > 0 else -1)
        while result.weekday() != wanted.weekday:
            result += step
        result += step * 7 * (abs(nth) - 1)
    return result


def as_datetime(when: date) -> datetime:
    return when if isinstance(when, datetime) else midnight(when)


def date_or_moment(draws: Draws, min_year: int = 1000, max_year: int = 9000) -> date:
    build = moments.moment if draws.boolean() else moments.calendar_date
    return build(draws, min_year, max_year)
