"""Dates, times, durations and zones."""

from calendar import isleap
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from operator import attrgetter
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

from fuzzloom.values.moments import ZONES
from fuzzloom.values.reader import Builder
from fuzzloom.values.typed.bounds import ORDER, Bounds, UnbuildableError, within
from fuzzloom.values.typed.composites import Choice, Record, Union
from fuzzloom.values.typed.numbers import integers
from fuzzloom.values.typed.scalars import BOOLEAN, NONE

_YEARS = (1582, 1900, 1970, 2038, 2100)
_MICROSECONDS = Union("microseconds", (Choice("whole", (0,)), integers(0, 999_999, 0, (500_000,))), (1, 1))
_CLOCK = (integers(0, 23), integers(0, 59), integers(0, 59), _MICROSECONDS)
_CLOCK_FIELDS = ("hour", "minute", "second", "microsecond", "tzinfo")
_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_ODD_DAYS = (
    *("0001-01-01", "9999-12-31", "0999-12-31", "1582-10-10", "1969-12-31", "1970-01-01", "2038-01-19"),
    *("2000-02-29", "2024-02-29", "2096-02-29", "1900-02-28", "2021-01-03", "2024-12-30"),  # and ISO years
    *("2024-03-10", "2024-11-03", "2024-03-31", "2024-10-27", "2011-12-30"),  # clocks changed
)
_DAY = 86_400
_TICK = timedelta.resolution


def _day(year: int, month: int, day: int) -> date:
    if day > 28:
        day = min(day, _MONTH_LENGTHS[month - 1] + (month == 2 and isleap(year)))
    return date(year, month, day)


class _Dates(Record):
    def sample(self, rng: Random, fuel: int) -> bytes:
        """An odd day needs three parts to agree, which chance seldom brings about."""
        odd = self.encode(date.fromisoformat(rng.choice(_ODD_DAYS))) if rng.random() < 0.25 else None
        return odd or super().sample(rng, fuel)


def _calendar(lo: date | None, hi: date | None) -> tuple[Builder[int], ...]:
    first, last = lo or date.min, hi or date.max
    months = (first.month, last.month) if first.year == last.year else (1, 12)
    return integers(first.year, last.year, 2000, _YEARS), integers(*months), integers(1, 31)


def _ends(makes: type, bounds: Bounds) -> tuple[Any, Any]:
    def checked(end: object) -> object:
        if type(end) is not makes:
            raise UnbuildableError(
                f"a {makes.__name__} cannot be compared with {end!r}: write a {makes.__name__}"
            )
        return end

    def beside(end: Any, way: int) -> object:
        if makes is time:
            return (datetime.combine(date(2000, 1, 1), end) + way * _TICK).timetz()
        return end + way * end.resolution

    return bounds.ends(checked, beside)


def dates(bounds: Bounds) -> Builder[Any]:
    bounds.only("date", *ORDER)
    lo, hi = _ends(date, bounds)
    return within(_Dates("date", date, _calendar(lo, hi), _day, attrgetter("year", "month", "day")), lo, hi)


def durations(bounds: Bounds) -> Builder[Any]:
    bounds.only("timedelta", *ORDER)
    days = integers(timedelta.min.days, timedelta.max.days, 0, (365,))
    parts = (days, integers(0, _DAY - 1, 0, (60, 3600)), _MICROSECONDS)
    builder = Record("timedelta", timedelta, parts, timedelta, attrgetter("days", "seconds", "microseconds"))
    ends = _ends(timedelta, bounds)
    return within(builder, *ends, ends)


def _offsets(name: str, unit: int, counts: Builder[int]) -> Builder[Any]:
    def split(zone: timezone) -> tuple[int]:
        count, rest = divmod(zone.utcoffset(None), timedelta(seconds=unit))
        if rest:
            raise ValueError
        return (count,)

    return Record(name, timezone, (counts,), lambda count: timezone(timedelta(seconds=count * unit)), split)


def fixed_zones(bounds: Bounds) -> Builder[Any]:
    bounds.only("timezone")
    usual, odd = _offsets("zone", 900, integers(-48, 56)), _offsets("odd zone", 60, integers(-1439, 1439))
    return Union("timezone", (Choice("UTC", (UTC,)), usual, odd), (2, 4, 1))


def named_zones(bounds: Bounds) -> Builder[Any]:
    bounds.only("ZoneInfo")
    return Record("ZoneInfo", ZoneInfo, (Choice("key", ("UTC", *ZONES)),), ZoneInfo, lambda zone: (zone.key,))


def zones(bounds: Bounds) -> Builder[Any]:
    return Union("tzinfo", (fixed_zones(bounds), named_zones(bounds)), (1, 1))


def _zone_and_fold(wanted: object, *ends: Any) -> tuple[Builder[Any], Builder[Any]]:
    """Naive unless a zone is asked for, since naive and aware values cannot be compared."""
    if wanted is ... or wanted is True or (not wanted and any(end and end.tzinfo for end in ends)):
        return zones(Bounds()), BOOLEAN
    if not wanted:
        return NONE, Choice("unfolded", (False,))
    zone = ZoneInfo(wanted) if isinstance(wanted, str) else wanted
    if not isinstance(zone, tzinfo):
        raise UnbuildableError(f"{wanted!r} is no time zone: write a tzinfo, a name or `...`")
    return Choice(str(zone), (zone,)), BOOLEAN


def _clock_fields(value: time | datetime) -> tuple[object, ...]:
    return *attrgetter(*_CLOCK_FIELDS)(value), bool(value.fold)


def times(bounds: Bounds) -> Builder[Any]:
    bounds.only("time", *ORDER, "tz")
    lo, hi = _ends(time, bounds)
    parts = (*_CLOCK, *_zone_and_fold(bounds.tz, lo, hi))
    builder = Record(
        f"time({parts[-2].kind})", time, parts, lambda *f: time(*f[:-1], fold=f[-1]), _clock_fields
    )
    return within(builder, lo, hi)


def moments(bounds: Bounds) -> Builder[Any]:
    bounds.only("datetime", *ORDER, "tz")
    lo, hi = _ends(datetime, bounds)
    zone, fold = _zone_and_fold(bounds.tz, lo, hi)
    if zone is not NONE and any(end and not end.tzinfo for end in (lo, hi)):
        raise UnbuildableError(
            "a datetime with a zone cannot be compared with a naive bound: give that a zone"
        )

    def make(day: date, *clock: Any) -> datetime:
        return datetime.combine(day, time(*clock[:-1], fold=clock[-1]))

    parts = (dates(Bounds(ge=lo and lo.date(), le=hi and hi.date())), *_CLOCK, zone, fold)
    builder = Record(f"datetime({zone.kind})", datetime, parts, make, lambda v: (v.date(), *_clock_fields(v)))
    return within(builder, lo, hi)
