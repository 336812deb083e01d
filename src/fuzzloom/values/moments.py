"""Dates, times of day and time zones, often at a boundary."""

from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from fuzzloom.values.reader import Reader

# Between them: both hemispheres' summer time, offsets of 30 and 45 minutes, and a day that was skipped.
ZONES = (
    *("Europe/Riga", "America/New_York", "Asia/Kolkata", "Asia/Kathmandu", "Australia/Lord_Howe"),
    *("America/St_Johns", "Pacific/Apia", "Pacific/Kiritimati", "Europe/Dublin", "Africa/Casablanca"),
)
_LAST_ORDINAL = date.max.toordinal()


def calendar_date(draws: Reader, min_year: int = 1, max_year: int = 9999) -> date:
    """Any date, often at the turn of a year or a month."""
    style = draws.integer(0, 3)
    year = draws.integer_near(1, 9999, 1582, 1900, 1970, 2000, 2038) if style == 3 else 0
    year = min(max_year, max(min_year, year or 2000 + draws.integer(-100, 100)))
    first = date(year, 1 if style == 1 else draws.integer(1, 12), 1)
    ordinal = first.toordinal() + (draws.integer(-7, 7) if style else draws.integer(0, 30))
    day = date.fromordinal(min(_LAST_ORDINAL, max(1, ordinal)))
    return day if min_year <= day.year <= max_year else first


def clock_time(draws: Reader) -> time:
    """A time of day with no zone. Midnight, noon and whole seconds are common."""
    hour, minute, second = draws.integer(0, 23), draws.integer(0, 59), draws.integer(0, 59)
    style = draws.integer(0, 7)
    if style == 7:
        return time(hour // 12 * 12)
    return time(hour, minute, second, draws.integer_near(0, 999_999) if style > 4 else 0)


def fixed_offset(draws: Reader) -> timezone:
    """From -12:00 to +14:00, in quarters of an hour."""
    return timezone(timedelta(minutes=15 * draws.integer(-48, 56)))


def time_zone(draws: Reader) -> tzinfo | None:
    """No zone, UTC, a fixed offset or a named zone."""
    kind = draws.integer(0, 3)
    if kind < 2:
        return (None, timezone(timedelta(0)))[kind]
    return fixed_offset(draws) if kind == 2 else ZoneInfo(draws.choice(ZONES))


def moment(draws: Reader, min_year: int = 1, max_year: int = 9999, *, zone: tzinfo | None = None) -> datetime:
    """A date and time; naive unless it is given a `zone`, such as `time_zone(draws)`."""
    return datetime.combine(calendar_date(draws, min_year, max_year), clock_time(draws), zone)
