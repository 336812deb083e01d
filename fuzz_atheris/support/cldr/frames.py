"""Measures and lists: text with {0} and {1} in it (UTS #35, part 2, sections 6 and 11)."""

from typing import Any

from fuzz_atheris.support.cldr.numbers import by_plural
from fuzz_atheris.support.cldr.release import load

UNITS = sorted(load("en")._data["unit_patterns"])
LIST_STYLES = ("standard", "or", "unit", "standard-short", "or-short", "unit-short", "unit-narrow")
# The aliases of CLDR's root locale.
_WIDER_STYLE = {
    "standard-short": "standard",
    "or-short": "or",
    "unit": "unit-short",
    "unit-narrow": "unit-short",
    "unit-short": "standard",
}


def unit_frame(unit: str, length: str, amount: Any, locale: Any) -> str | None:
    """The frame of that length, else the short one. None if the locale has neither."""
    tables = locale._data["unit_patterns"].get(unit, {})
    frames = (by_plural(tables.get(each) or {}, amount, locale) for each in (length, "short"))
    return next(filter(None, frames), None)


def _list_frame(style: str, part: str, locale: Any) -> str:
    own = locale.list_patterns.get(style, {}).get(part)
    return str(own or _list_frame(_WIDER_STYLE[style], part, locale))


def joined(items: list[str], style: str, locale: Any) -> str:
    """Built from the end, as the specification does it."""
    if len(items) < 2:
        return "".join(items)
    parts = ["2"] if len(items) == 2 else ["start", *["middle"] * (len(items) - 3), "end"]
    result = items[-1]
    for part, item in reversed(list(zip(parts, items, strict=False))):
        result = _list_frame(style, part, locale).format(item, result)
    return result
