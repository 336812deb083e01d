"""What ISO 3166, ISO 4217 and CLDR say about a code, and the ways in which codes are spelt."""

import string
from collections.abc import Mapping
from datetime import date
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import iso4217
from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import LC_MONETARY

from fuzz_atheris.support.cldr import locales
from fuzz_common import Draws, attempt
from fuzzloom.values import text

# The minor units of each current currency. Metals and test codes have none.
MINOR_UNITS: dict[str, int] = {
    code: int(str(row["CcyMnrUnts"]).replace("N.A.", "0")) for code, row in iso4217.raw_table.items() if code
}
_COUNTRY_TABLE = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text("utf-8")
COUNTRIES = frozenset(line[:2] for line in _COUNTRY_TABLE.splitlines() if not line.startswith("#"))
CLDR_REGIONS = frozenset(code for code in map(str, Locale("en").territories) if len(code) == 2)
CLDR_CURRENCIES = frozenset(map(str, Locale("en").currencies))
KNOWN = {2: tuple(sorted(CLDR_REGIONS | COUNTRIES)), 3: tuple(sorted(CLDR_CURRENCIES | MINOR_UNITS.keys()))}
# `str.upper` turns these into ASCII.
_LOOK_ALIKES = {"S": "\u017f", "I": "\u0131", "SS": "\xdf", "FI": "\ufb01", "ST": "\ufb06"}


def code(draws: Draws, length: int) -> str:
    """Mostly an assigned code of that length, in any case."""
    kind = draws.integer(0, 7)
    if kind == 7:
        return "".join(draws.choice(string.ascii_uppercase) for _ in range(length))
    drawn = draws.choice(KNOWN[length])
    return drawn if kind < 5 else (drawn.lower(), drawn.title())[kind - 5]


def near_code(draws: Draws, length: int) -> str:
    """A code that is cut, padded, repeated or spelt with look-alikes; or any text."""
    drawn, at = draws.choice(KNOWN[length]), draws.integer(0, length)
    kind = draws.integer(0, 6)
    if kind < 2:
        return drawn[:at] + text.hostile_character(draws) + drawn[at + kind :]
    if kind == 2:
        for plain, odd in draws.shuffled(list(_LOOK_ALIKES.items())):
            drawn = drawn.replace(plain, odd)
        return drawn
    if kind == 3:
        return draws.choice(("", *text.SPACES, "\n")) + drawn + draws.choice(("", *text.SPACES, "\n"))
    if kind == 4:
        return draws.choice((drawn[:at], drawn * 5000, "419", "001", draws.choice(KNOWN[5 - length])))
    return text.text(draws, 5)


def canonical(spelling: str) -> str:
    """Codes are ASCII, so no other text is one, whatever its upper case is."""
    return spelling.upper() if spelling.isascii() else ""


def locale(draws: Draws) -> tuple[str, str | None]:
    """A spelling of a locale, and its CLDR identifier if it has one."""
    kind = draws.integer(0, 7)
    if kind == 7:
        stem = draws.choice(("qq", "qq_QQ", "", "en US", "../en", "en_", "\0"))
        return stem + draws.choice(("", "_", "-0")), None
    name = locales.locale_code(draws)
    return respelt(draws, name), name


def resolve(spelling: str) -> str | None:
    """The text as an identifier, if Babel finds a locale for it."""
    name = spelling.replace("-", "_").lower()
    loaded = attempt(lambda: _data(name, "territories"), ValueError, UnknownLocaleError, FileNotFoundError)
    return None if isinstance(loaded, Exception) else name


def respelt(draws: Draws, name: str) -> str:
    return draws.choice((name, name.replace("_", "-"), name.lower(), name.upper().replace("_", "-")))


@lru_cache(maxsize=4096)
def _data(name: str | None, table: str) -> Mapping[str, str]:
    return getattr(Locale.parse(name), table) if name else {}


@cache
def tender(region: str, today: date) -> tuple[str, ...]:
    now = today.timetuple()[:3]
    return tuple(
        currency
        for currency, start, end, is_tender in get_global("territory_currencies").get(region, ())
        if is_tender and (start or now) <= now <= (end or now)
    )


@cache
def _official_languages(region: str) -> tuple[str, ...]:
    spoken = get_global("territory_languages").get(region, {})
    official = [language for language in spoken if spoken[language]["official_status"] == "official"]
    return tuple(sorted(official, key=lambda name: (spoken[name]["population_percent"], name), reverse=True))


def territory(region: str, name: str | None) -> dict[str, Any] | None:
    """The fields of a TerritoryInfo. None if the locale has no name for the region."""
    names = _data(name, "territories")
    if len(region) != 2 or region not in names:
        return None
    return {
        "alpha2": region,
        "name": names[region],
        "currencies": tender(region, date.today()),
        "official_languages": _official_languages(region),
    }


def currency(money: str, name: str | None) -> dict[str, Any] | None:
    """The fields of a CurrencyInfo. None if the locale has no name for the currency."""
    return _currency(money, _data(name, "currencies").get(money), name)


def listed_currency(money: str, spelling: str, name: str | None) -> dict[str, Any] | None:
    """A list has the currencies with English names. To Babel, an empty locale's symbols are the system's."""
    if not (english := _data("en", "currencies").get(money)):
        return None
    return currency(money, name) or _currency(
        money, english, name if spelling else resolve(LC_MONETARY or "")
    )


def _currency(money: str, shown: str | None, name: str | None) -> dict[str, Any] | None:
    if not shown:
        return None
    return {
        "code": money,
        "name": shown,
        "symbol": _data(name, "currency_symbols").get(money, money),
        "decimal_digits": MINOR_UNITS.get(money, 2),
    }


def difference(info: object, expected: dict[str, Any] | None) -> str | None:
    """The first field of a result that is not as expected, or None if all are."""
    if info is None or expected is None:
        return None if info is expected else "missing" if info is None else "invented"
    return next((name for name, value in expected.items() if getattr(info, name) != value), None)


@lru_cache(maxsize=256)
def wrong_in_list(
    listed: frozenset[Any], length: int, spelling: str, name: str | None, today: date
) -> dict[str, str]:
    """Each code whose entry differs from the reference data, and how."""
    by_code = {info.alpha2 if length == 2 else info.code: info for info in listed}
    expected = {
        code: territory(code, name) if length == 2 else listed_currency(code, spelling, name)
        for code in KNOWN[length]
    }
    return {code: wrong for code in expected if (wrong := difference(by_code.get(code), expected[code]))}


@cache
def regions_named_in(name: str | None) -> frozenset[str]:
    return frozenset(region for region in _data(name, "territories") if len(region) == 2)


def uncached(module: object, function: str) -> Any:
    return getattr(module, function).__wrapped__


def filled_caches(module: object) -> list[str]:
    """The names of the module's lru_cache functions that hold an entry."""
    caches = {name: value for name, value in vars(module).items() if hasattr(value, "cache_info")}
    return sorted(name for name, function in caches.items() if function.cache_info().currsize)
