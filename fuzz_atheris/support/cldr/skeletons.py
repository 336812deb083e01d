"""Skeletons and intervals (UTS #35, part 4, sections 2.6.2 and 2.6.3)."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from babel.dates import format_date, format_datetime, format_time

from fuzz_atheris.support.cldr.dates import field, render, tokens
from fuzz_atheris.support.cldr.locales import VERSION
from fuzz_common import Draws
from fuzzloom.values import moments

# What a letter is taken for where no skeleton has it.
_STAND_INS = {"z": "v"} | ({"k": "H", "K": "h", "a": "", "b": ""} if VERSION >= (2, 17) else {})


def altered(draws: Draws, skeleton: str) -> str:
    """The skeleton as it is, or with other widths, equivalent letters, or one more field."""
    if not draws.boolean():
        return skeleton
    fields = [
        token if draws.boolean() else field(draws, token[0])
        for is_field, token in tokens(skeleton)
        if is_field
    ]
    altered = "".join(fields) + draws.choice(("", "", "a", "b", "G", "Q"))
    return altered.replace(*draws.choice((("", ""), ("H", "k"), ("h", "K"), ("v", "z"))))


@lru_cache(maxsize=4096)
def _field_widths(skeleton: str) -> dict[str, int]:
    return {token[0]: len(token) for is_field, token in tokens(skeleton) if is_field}


def closest(skeleton: str, options: list[str]) -> list[str]:
    """Those with the same fields that differ least: first in a month's being text, then in widths."""
    for letter, stand_in in _STAND_INS.items():
        if not any(letter in option for option in options):
            skeleton = skeleton.replace(letter, stand_in)
    wanted = _field_widths(skeleton)
    distances = {
        option: sum(
            256 if letter == "M" and (count > 2) != (widths[letter] > 2) else abs(count - widths[letter])
            for letter, count in wanted.items()
        )
        for option in options
        if (widths := _field_widths(option)).keys() == wanted.keys()
    }
    return [option for option in distances if distances[option] == min(distances.values())]


def greatest_difference(start: datetime, end: datetime, formats: Any) -> str | None:
    """The letter of the largest calendar field that differs, as an interval format names it."""
    half = "a" if "a" in formats else "B"  # zh_Hant has both, and noon parts am from pm
    hour = "h" if "h" in formats else "H"
    differences = {
        "y": start.year != end.year,
        "M": start.month != end.month,
        "d": start.day != end.day,
        half if half in formats else hour: start.hour // 12 != end.hour // 12,
    }
    differences[hour] = start.hour != end.hour
    differences["m"] = start.minute != end.minute
    return next((letter for letter, differs in differences.items() if differs), None)


def ends(draws: Draws) -> tuple[datetime, datetime]:
    """Two moments that are equal, or a few minutes, hours, half days, days, months or years apart."""
    start = moments.moment(draws, 1000, 9000, zone=UTC)
    minutes = draws.choice((1, 60, 720, 1440, 44_640, 527_040)) * draws.choice((1, 2, 3, 0))
    return start, start + timedelta(minutes=minutes)


def dates_or_times(draws: Draws, start: datetime, end: datetime) -> tuple[Any, Any]:
    """The two moments, or only their dates, or only their times."""
    return draws.choice(((start, end), (start.date(), end.date()), (start.time(), end.time())))


def render_interval(start: datetime, end: datetime, skeleton: str, locale: Any) -> str | None:
    """None if the skeleton has no pattern for the greatest difference."""
    formats = locale.interval_formats[skeleton]
    pieces = formats.get(greatest_difference(start, end, formats))
    return pieces and "".join(render(*pair, locale) for pair in zip(pieces, (start, end), strict=False))


def render_fallback(start: date | time, end: date | time, locale: Any) -> str:
    """With no skeleton, both ends are written whole, or one if they look the same."""
    write: Any = {datetime: format_datetime, date: format_date, time: format_time}[type(start)]
    first, last = write(start, locale=locale), write(end, locale=locale)
    return str(first if first == last else locale.interval_formats[None].format(first, last))


def blame_interval(start: datetime, end: datetime, skeleton: str, locale: Any, result: object) -> str | None:
    """Babel compares the skeleton's fields from the largest down, and raises if it comes to G or B."""
    stops = {
        "G": True,
        "y": start.year != end.year,
        "M": start.month != end.month,
        "d": start.day != end.day,
        "a": start.hour // 12 != end.hour // 12,
        "B": True,
    }
    letter = next((each for each in stops if stops[each] and each in locale.interval_formats[skeleton]), "")
    error = NotImplementedError(f"Not implemented: extracting {letter!r} from {start!r}")
    known = start != end and letter in ("G", "B") and repr(result) == repr(error)
    return "a field that cannot be compared" if known else None
