"""Measures and lists: text with {0} and {1} in it (UTS #35, part 2, Unit Elements and List Patterns)."""

from typing import Any

from babel.numbers import format_decimal

from fuzz_atheris.support.cldr.locales import VERSION, load
from fuzz_atheris.support.cldr.numbers import by_plural
from fuzz_common import Draws, Quirks
from fuzzloom.values import decimals

UNITS = sorted(unit for unit in load("en")._data["unit_patterns"] if "-" in unit)
# Units that CLDR also knows as one half of a ratio.
_COMMON_UNITS = (
    "length-meter",
    "length-kilometer",
    "length-mile",
    "duration-hour",
    "duration-second",
    "volume-liter",
)
LENGTHS = ("long", "short", "narrow")
LIST_STYLES = ("standard", "or", "unit", "standard-short", "or-short", "unit-short", "unit-narrow")
# The aliases of CLDR's root locale, and Babel's own step from unit-narrow to unit.
_WIDER_STYLES = {"or-short": ("or",), "unit": ("unit-short",), "unit-narrow": ("unit-short", "unit")}


def unit(draws: Draws) -> str:
    return draws.choice(UNITS if draws.boolean() else _COMMON_UNITS)


def amount(draws: Draws) -> Any:
    return draws.choice((1, 2, 1, draws.integer(0, 120), decimals.decimal(draws, 4, 1)))


def _frames(name: str, length: str, locale: Any) -> Any:
    return locale._data["unit_patterns"].get(name, {}).get(length) or {}


def is_known(name: str, locale: Any) -> bool:
    return name in locale._data["unit_patterns"]


def measure(count: Any, name: str, length: str, locale: Any) -> str | None:
    """None if the locale has no frame of that length."""
    frame: str | None = by_plural(_frames(name, length, locale), count, locale)
    return frame and frame.replace("{0}", format_decimal(count, locale=locale))


def ratio(
    count: Any, name: str, per: Any, other: str, length: str, locale: Any, quirks: Quirks
) -> str | None:
    """A unit of its own if there is one; else the divisor's frame for "per"; else the general one."""
    if per == 1:
        bare = f"{name.partition('-')[2]}-per-{other.partition('-')[2]}"
        alike = [each for each in locale._data["unit_patterns"] if each.endswith(bare)]
        exact = [each for each in alike if each.partition("-")[2] == bare]
        if alike != exact and quirks.bug("a unit is taken for one whose name ends alike"):
            exact = sorted(alike, key=len)
        if exact:
            return measure(count, exact[0], length, locale)
    above, frames = measure(count, name, length, locale), _frames(other, length, locale)
    if per == 1 and "per" in frames:
        return above and str(frames["per"].format(above))
    below = (
        (frames.get("one") or frames.get("other", "")).format("")
        if per == 1
        else measure(per, other, length, locale)
    )
    general = locale._data["compound_unit_patterns"].get("per", {}).get(length, {}).get("compound", "{0}/{1}")
    return str(general.format(above, below.strip())) if above and below else None


def list_style(draws: Draws, locale: Any) -> str:
    """Before 2.16, a style that the locale lacks was refused on purpose."""
    style = draws.choice(LIST_STYLES)
    return style if VERSION >= (2, 16) or style in locale.list_patterns else "standard"


def _list_tables(style: str, locale: Any) -> list[Any]:
    """The style's own frames and those that it inherits, nearest first."""
    styles = (style, *_WIDER_STYLES.get(style, ()), "standard")
    return [locale.list_patterns[each] for each in styles if each in locale.list_patterns]


def blame_list(items: list[str], style: str, locale: Any, result: object) -> str:
    """Babel keeps to the nearest style. With no frame for two items, it takes those for start and end."""
    own = _list_tables(style, locale)[0]
    if len(items) < 2 or (len(items) == 2 and "2" in own):
        return "list"
    if missing := [part for part in ("start", *["middle"] * (len(items) > 3), "end") if part not in own]:
        known = isinstance(result, KeyError) and result.args == (missing[0],)
    else:
        known = len(items) == 2 and result == own["end"].format(own["start"].format(*items), items[1])
    return "a style that inherits some of its frames" if known else "list"


def joined(items: list[str], style: str, locale: Any) -> str:
    """Built from the end, as the specification does it."""
    if len(items) < 2:
        return "".join(items)
    parts = ["2"] if len(items) == 2 else ["start", *["middle"] * (len(items) - 3), "end"]
    result = items[-1]
    for part, item in reversed(list(zip(parts, items, strict=False))):
        result = next(table[part] for table in _list_tables(style, locale) if part in table).format(
            item, result
        )
    return result
