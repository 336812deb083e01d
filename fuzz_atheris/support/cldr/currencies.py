"""Amounts of money, and the currencies of a territory."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from babel.core import get_global

from fuzz_atheris.support.cldr import numbers
from fuzz_atheris.support.cldr.currency_codes import minor_digits
from fuzz_atheris.support.cldr.numbers import Style, by_plural, currency_name
from fuzz_common import Draws, Quirks

_HISTORY: Any = get_global("territory_currencies")
_REGIONS = sorted(region for region in _HISTORY if _HISTORY[region])


def render(
    given: Any, currency: str, source: str | None, kind: str, own_digits: bool, how: Style, quirks: Quirks
) -> str:
    locale, places = how.locale, minor_digits(currency) if own_digits else None
    source = (
        source or (locale.decimal_formats[None] if kind == "name" else locale.currency_formats[kind]).pattern
    )
    amount = numbers.render(Decimal(str(given)), source, how, quirks, currency, places)
    if kind != "name":
        return amount
    count = float(given) if isinstance(given, str) else given
    frame: str = by_plural(locale._data["currency_unit_patterns"], count, locale)
    return frame.format(amount, currency_name(currency, count, locale))


def pattern(draws: Draws) -> str | None:
    """Mostly none, which stands for the locale's."""
    if not draws.one_in(4):
        return None
    return numbers.defused(numbers.custom_pattern(draws, ("¤", "¤¤", "¤¤¤")))


def question(draws: Draws) -> tuple[dict[str, Any], list[Any]]:
    """Arguments of `get_territory_currencies` at the start or end of a currency's time, and the answer."""
    region, flags = draws.choice(_REGIONS), draws.integer(0, 31)
    edge = draws.choice(draws.choice(_HISTORY[region])[1:3])
    first = date(*edge or (2000, 1, 1)) + timedelta(draws.integer(-1, 1))
    last = first + timedelta(draws.choice((0, 1, 4000)))
    tender, other, details, as_moments = not flags & 1, bool(flags & 2), bool(flags & 4), flags & 24 == 24
    rows = [
        {"currency": code, "from": start and date(*start), "to": end and date(*end), "tender": is_tender}
        for code, start, end, is_tender in _HISTORY[region]
        if (tender if is_tender else other)
    ]
    rows = [row for row in rows if (row["from"] or last) <= last and first <= (row["to"] or first)]
    start, end = (datetime.combine(day, time(12)) if as_moments else day for day in (first, last))
    arguments = {"territory": region.lower(), "start_date": start, "end_date": end if last > first else None}
    arguments |= {"tender": tender, "non_tender": other, "include_details": details}
    return arguments, [row if details else row["currency"] for row in rows]
