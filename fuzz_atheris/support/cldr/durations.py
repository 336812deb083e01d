"""Durations, as the manual of `format_timedelta` defines them."""

from datetime import timedelta
from typing import Any

from fuzz_atheris.support.cldr.locales import VERSION
from fuzz_atheris.support.cldr.numbers import by_plural
from fuzz_common import Draws

_DAYS = {"year": 365, "month": 30, "week": 7, "day": 1}
_SECONDS = {unit: days * 86_400 for unit, days in _DAYS.items()} | {"hour": 3600, "minute": 60, "second": 1}


def duration(draws: Draws) -> timedelta:
    """Often at the point where the next unit takes over, or where a count is rounded."""
    size = draws.choice(tuple(_SECONDS.values()))
    count = draws.choice((1, 0.85, 1.5, 2.5, 0, draws.integer(0, 120), 1.1, 0.5))
    return timedelta(seconds=round(size * count) + draws.choice((0, -1, 1, 0.5))) * draws.choice((1, -1))


def options(draws: Draws) -> dict[str, Any]:
    """Some of the options. The others keep their defaults."""
    choices: dict[str, tuple[Any, ...]] = {
        "format": ("long", "short", "narrow"),
        "add_direction": (True, True, False),
        "granularity": tuple(_SECONDS),
        "threshold": (0.85, 1, 1.1, 2),
    }
    drawn = {name: draws.choice((None, *some)) for name, some in choices.items()}
    return {name: value for name, value in drawn.items() if value is not None}


def render(seconds: float, given: dict[str, Any], locale: Any) -> str:
    smallest, length = given.get("granularity", "second"), given.get("format", "long")
    least = given.get("threshold", 0.85)
    unit = next(unit for unit, size in _SECONDS.items() if unit == smallest or abs(seconds) / size >= least)
    count = round(abs(seconds) / _SECONDS[unit]) or int(unit == smallest and seconds != 0)
    tables = []
    if given.get("add_direction"):
        fields = locale._data["date_fields"]
        relative = (VERSION >= (2, 17) and fields.get(f"{unit}-{length}")) or fields.get(unit) or {}
        tables.append(relative.get("future" if seconds >= 0 else "past"))
    plain = locale._data["unit_patterns"].get(f"duration-{unit}", {})
    frames = (
        by_plural(table or {}, count, locale) for table in (*tables, plain.get(length), plain.get("short"))
    )
    return next((frame.replace("{0}", str(count)) for frame in frames if frame), "")


def blame(delta: timedelta, output: object) -> str | None:
    return "empty" if not output else "with a part of a second" if delta.microseconds else None


def relative_name(unit: str, offset: int, length: str, locale: Any) -> str | None:
    """Such as "yesterday"."""
    fields = locale._data["date_fields"]
    name: str | None = (
        (fields.get(f"{unit}-{length}") or fields.get(unit, {})).get("relative", {}).get(offset)
    )
    return name
