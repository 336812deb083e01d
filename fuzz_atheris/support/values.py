"""Decimals, currency codes and moments in time."""

from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from babel.numbers import list_currencies

from fuzz_common import Draws

ALL_CURRENCIES = tuple(sorted(list_currencies()))
# Between them: 0, 2, 3 and 4 minor digits, cash rounding, shared symbols, no symbol, and no currency at all.
VARIED_CURRENCIES = (
    *("USD", "EUR", "JPY", "GBP", "BHD", "CHF", "CLF", "CAD"),
    *("CNY", "SEK", "INR", "KWD", "IQD", "HUF", "BRL", "XXX"),
)
# Between them: both hemispheres' summer time, offsets of 30 and 45 minutes, and a day that was skipped.
ZONES = (
    *("Europe/Riga", "America/New_York", "Asia/Kolkata", "Asia/Kathmandu", "Australia/Lord_Howe"),
    *("America/St_Johns", "Pacific/Apia", "Pacific/Kiritimati", "Europe/Dublin", "Africa/Casablanca"),
)
_LAST_ORDINAL = date.max.toordinal()


def digits(draws: Draws, count: int) -> str:
    """Exactly `count` ASCII digits: any, or a run that carries, ties or vanishes when it is rounded."""
    if count == 0:
        return ""
    style = draws.integer(0, 7)
    if style < 4:
        return str(draws.integer(0, 10**count - 1)).zfill(count)
    width = draws.integer(0, min(count - 1, 4))
    free = str(draws.integer(0, 10**width - 1)).zfill(width) if width else ""
    left = count - width
    if style == 4:
        return free + "9" * left
    if style == 5:
        return free + "5".ljust(left, "0")
    return free.ljust(count, "0") if style == 6 else free.zfill(count)


def whole_digits(draws: Draws, max_digits: int, min_digits: int = 1) -> str:
    """A natural number with no leading zero. Each length is as likely as any other."""
    drawn = digits(draws, draws.integer(min_digits, max_digits))
    return "1" + drawn[1:] if len(drawn) > 1 and drawn[0] == "0" else drawn


def decimal(draws: Draws, max_whole: int = 12, max_fraction: int = 6, *, signed: bool = True) -> Decimal:
    """A finite decimal with at most so many digits on each side of the point. Trailing zeros and -0 occur."""
    sign = "-" if signed and draws.integer(0, 3) == 3 else ""
    places = draws.integer(0, max_fraction)
    return Decimal(f"{sign}{whole_digits(draws, max_whole)}.{digits(draws, places)}")


def scientific_decimal(draws: Draws, max_exponent: int, max_digits: int = 6) -> Decimal:
    """A finite decimal whose exponent may be positive, such as 1.5E+7."""
    exponent = draws.integer_near(-max_exponent, max_exponent, 28, -28, 308)
    return Decimal(f"{draws.choice('++-')}{whole_digits(draws, max_digits)}E{exponent}")


def non_finite(draws: Draws) -> Decimal:
    return Decimal(draws.choice(("NaN", "Infinity", "-Infinity", "-NaN", "sNaN", "NaN7")))


def currency_code(draws: Draws) -> str:
    """A code that CLDR knows, current or not. Half are from a short list."""
    return draws.choice(ALL_CURRENCIES if draws.boolean() else VARIED_CURRENCIES)


def calendar_date(draws: Draws, min_year: int = 1, max_year: int = 9999) -> date:
    """Any date, often at the turn of a year or a month."""
    style = draws.integer(0, 3)
    year = draws.integer_near(1, 9999, 1582, 1900, 1970, 2000, 2038) if style == 3 else 0
    year = min(max_year, max(min_year, year or 2000 + draws.integer(-100, 100)))
    first = date(year, 1 if style == 1 else draws.integer(1, 12), 1)
    ordinal = first.toordinal() + (draws.integer(-7, 7) if style else draws.integer(0, 30))
    day = date.fromordinal(min(_LAST_ORDINAL, max(1, ordinal)))
    return day if min_year <= day.year <= max_year else first


def clock_time(draws: Draws) -> time:
    """A time of day with no zone. Midnight, noon and whole seconds are common."""
    hour, minute, second = draws.integer(0, 23), draws.integer(0, 59), draws.integer(0, 59)
    style = draws.integer(0, 7)
    if style == 7:
        return time(hour // 12 * 12)
    return time(hour, minute, second, draws.integer_near(0, 999_999) if style > 4 else 0)


def fixed_offset(draws: Draws) -> timezone:
    """From -12:00 to +14:00, in quarters of an hour."""
    return timezone(timedelta(minutes=15 * draws.integer(-48, 56)))


def time_zone(draws: Draws) -> tzinfo | None:
    """No zone, UTC, a fixed offset or a named zone."""
    kind = draws.integer(0, 3)
    if kind < 2:
        return (None, timezone(timedelta(0)))[kind]
    return fixed_offset(draws) if kind == 2 else ZoneInfo(draws.choice(ZONES))


def moment(draws: Draws, min_year: int = 1, max_year: int = 9999, *, zone: tzinfo | None = None) -> datetime:
    """A date and time; naive unless it is given a `zone`, such as `time_zone(draws)`."""
    return datetime.combine(calendar_date(draws, min_year, max_year), clock_time(draws), zone)
