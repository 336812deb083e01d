"""Time zones, and their offsets and names as UTS #35 (part 4) and Babel's manual define them."""

from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

from babel.core import get_global
from babel.dates import get_timezone

from fuzz_common import Draws, Quirks
from fuzzloom.values import moments

LETTERS = "ZXxOzvV"
NO_NAME = "\u2205\u2205\u2205"  # CLDR's mark for "do not inherit"
_NAMES = tuple(sorted(set(files("tzdata").joinpath("zones").read_text("ascii").split()) - {"Factory"}))


def zone(draws: Draws) -> tzinfo:
    """A fixed offset, or a named zone from zoneinfo or from Babel, which prefers pytz."""
    kind = draws.integer(0, 7)
    if kind == 7:
        return moments.fixed_offset(draws)
    name = draws.choice(_NAMES if kind % 2 else moments.ZONES)
    return get_timezone(name) if kind > 4 else ZoneInfo(name)


def moment(draws: Draws, where: tzinfo) -> datetime:
    """A time in the zone, often within a day of a change of its clocks. Offsets are whole minutes by 1980."""
    near_change = draws.boolean()
    when = moments.moment(draws, 1980, 2036, zone=UTC)
    if near_change:
        change = _next_change(where, when.year, when.month > 6)
        when = change + timedelta(minutes=15 * draws.integer(-96, 96))
    return when.astimezone(where)


@lru_cache(maxsize=4096)
def _next_change(where: tzinfo, year: int, second_half: bool) -> datetime:
    start = datetime(year, 7 if second_half else 1, 1, tzinfo=UTC)
    offset = start.astimezone(where).utcoffset()
    for power in range(12, -1, -1):
        later = start + timedelta(hours=min(2**power, 2200))
        if later.astimezone(where).utcoffset() == offset:
            start = later
    return start


def identifier(where: tzinfo | None) -> str | None:
    """CLDR's name for a named zone."""
    name = getattr(where, "key", None) or getattr(where, "zone", None)
    return get_global("zone_aliases").get(name, name) if name else None


def utc_offset(when: datetime, separator: str, *, always_minutes: bool = True, digits: int = 2) -> str:
    total = int((when.utcoffset() or timedelta()).total_seconds()) // 60
    hours, minutes = divmod(abs(total), 60)
    tail = f"{separator}{minutes:02}" if minutes or always_minutes else ""
    return f"{'-' if total < 0 else '+'}{hours:0{digits}}{tail}"


def city(name: str, locale: Any) -> str:
    tables = locale.time_zones.get(name, {}), locale.meta_zones.get(get_global("meta_zones").get(name), {})
    return str(
        next((table["city"] for table in tables if "city" in table), name.split("/")[-1].replace("_", " "))
    )


def location(name: str, locale: Any) -> str:
    """The country if it has one zone, else the country and the city."""
    region = get_global("zone_territories").get(name, "ZZ")
    region = region if region in locale.territories else "ZZ"
    place = locale.territories.get(region)
    if not place:
        place = city(name, locale)
    elif len(get_global("territory_zones").get(region, ())) != 1:
        place = locale.zone_formats["fallback"] % {"0": city(name, locale), "1": place}
    return str(locale.zone_formats["region"] % place)


def display_name(name: str, width: str, variant: str, locale: Any) -> str | None:
    own = locale.time_zones.get(name, {}).get(width, {}).get(variant)
    shared = locale.meta_zones.get(get_global("meta_zones").get(name), {})
    names = [own, shared.get(width, {}).get(variant)]
    if names[1] == NO_NAME:
        names.append(shared.get("long", {}).get(variant))
    return next((found for found in names if found and found != NO_NAME), None)


def render_field(symbol: str, when: datetime, locale: Any, quirks: Quirks) -> str | None:
    """None for the name of a zone that has only an offset, which the manual leaves open."""
    letter, count = symbol[0], len(symbol)
    if (letter == "X" or symbol == "ZZZZZ") and not when.utcoffset():
        return "Z"
    if letter in "Xx" or symbol == "ZZZZZ":
        return utc_offset(when, ":" if count in (3, 5) else "", always_minutes=count > 1)
    gmt: str = locale.zone_formats["gmt"]
    if symbol == "O":
        short = gmt % utc_offset(when, ":", always_minutes=False, digits=1)
        return "None" if quirks.bug("O is not implemented") else short
    offset = gmt % utc_offset(when, ":") if count == 4 else utc_offset(when, "")
    name, width = identifier(when.tzinfo), "long" if count == 4 else "short"
    if letter in "ZO":
        return offset
    if not name:
        return None
    if letter == "z":
        return display_name(name, width, "daylight" if when.dst() else "standard", locale) or offset
    if letter == "v" or count == 1:
        return display_name(name, width, "generic", locale) or location(name, locale)
    return (name, city(name, locale), location(name, locale))[count - 2]


def blame(name: str) -> str:
    return "the no-inheritance mark" if NO_NAME in name else "zone name"
