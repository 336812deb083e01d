"""Which currency a symbol stands for: by CLDR, and by the conventions that ftllexengine adds to it."""

from datetime import date
from functools import cache

from babel.numbers import get_territory_currencies

from fuzz_atheris.support.cldr.currency_codes import ALL_CURRENCIES
from fuzz_atheris.support.cldr.locales import load
from fuzz_atheris.support.cldr.numerals import without_bidi

CODES = frozenset({*ALL_CURRENCIES, "BTC"})
_MAIN_LOCALES = (
    *("en_US", "en_GB", "en_CA", "en_AU", "en_NZ", "en_SG", "de_DE", "de_CH", "de_AT", "fr_FR", "fr_CH"),
    *("fr_CA", "es_ES", "es_MX", "es_AR", "it_IT", "it_CH", "nl_NL", "pt_PT", "pt_BR", "ja_JP", "ko_KR"),
    *("ru_RU", "pl_PL", "sv_SE", "da_DK", "fi_FI", "tr_TR", "ar_SA", "ar_EG", "he_IL", "hi_IN", "th_TH"),
    *("vi_VN", "id_ID", "ms_MY", "fil_PH", "lv_LV", "et_EE", "lt_LT", "cs_CZ", "sk_SK", "hu_HU", "ro_RO"),
    *("bg_BG", "hr_HR", "sl_SI", "uk_UA", "is_IS"),
)
# The locales for which the library finds the currency of the country, and those whose symbols it knows.
HOME_LOCALES = (*_MAIN_LOCALES, "es_US", "el_GR", "ar_AE", "en_ZA", "es_CL", "es_CO", "es_PE")
SCANNED_LOCALES = (*_MAIN_LOCALES, "en_HK", "en_IN", "ka_GE", "kk_KZ")

# Signs that Unicode names after one currency, and abbreviations that only one has used.
_SIGNS = {
    "€": "EUR",
    "₤": "ITL",
    "₹": "INR",
    "₩": "KRW",
    "₫": "VND",
    "₮": "MNT",
    "₱": "PHP",
    "₴": "UAH",
    "₸": "KZT",
    "₺": "TRY",
    "₽": "RUB",
    "₾": "GEL",
    "₿": "BTC",
    "₲": "PYG",
    "₪": "ILS",
    "₼": "AZN",
    "₦": "NGN",
    "₵": "GHS",
    "zl": "PLN",
    "Ft": "HUF",
    "Ls": "LVL",
    "Lt": "LTL",
}
# Symbols that need a locale or a default, and what each is taken for where nothing better is known.
USUAL = {"$": "USD", "£": "GBP", "¥": "JPY", "kr": "SEK", "R": "ZAR", "R$": "BRL", "S/": "PEN"}
REGIONAL = {
    "$": {
        "en_US": "USD",
        "en_CA": "CAD",
        "en_AU": "AUD",
        "en_NZ": "NZD",
        "en_SG": "SGD",
        "en_HK": "HKD",
        "es_MX": "MXN",
        "es_AR": "ARS",
        "es_CL": "CLP",
        "es_CO": "COP",
    },
    "£": {"en_GB": "GBP", "en_GI": "GIP", "en_FK": "FKP", "en_SH": "SHP", "en_SS": "SSP", "ar": "EGP"},
    "¥": {"zh": "CNY"},
}
_TODAY = date(2026, 7, 1)  # fixed, so that a run does not depend on the clock


@cache
def symbols_of(locale: str) -> dict[str, frozenset[str]]:
    """The currencies that a locale writes with each symbol."""
    table: dict[str, frozenset[str]] = {}
    for code, written in load(locale).currency_symbols.items():
        symbol = without_bidi(written)
        if not (len(symbol) == 3 and symbol.isalpha() and symbol.isupper()):
            table[symbol] = table.get(symbol, frozenset()) | {code}
    return table


@cache
def owners() -> dict[str, frozenset[str]]:
    """Each symbol that the library knows, and the currencies that use it."""
    table = {symbol: frozenset({code}) for symbol, code in (USUAL | _SIGNS).items()}
    for locale in SCANNED_LOCALES:
        for symbol, codes in symbols_of(locale).items():
            if symbol not in _SIGNS:
                table[symbol] = table.get(symbol, frozenset()) | codes
    return dict(sorted(table.items()))


def is_ambiguous(symbol: str) -> bool:
    return symbol in USUAL or len(owners().get(symbol, ())) > 1


@cache
def unambiguous() -> tuple[str, ...]:
    return tuple(symbol for symbol in owners() if not is_ambiguous(symbol))


@cache
def ambiguous() -> tuple[str, ...]:
    return tuple(filter(is_ambiguous, owners()))


@cache
def home_currencies(locale: str, since: date = _TODAY) -> frozenset[str]:
    territory = load(locale).territory
    return frozenset(get_territory_currencies(territory, since, _TODAY) if territory else ())


def by_convention(symbol: str, locale: str) -> str | None:
    regional = REGIONAL.get(symbol, {})
    return regional.get(locale) or regional.get(locale.partition("_")[0]) or USUAL.get(symbol)


def inferred(symbol: str, locale: str) -> frozenset[str]:
    """What an ambiguous symbol may mean in a locale. First of all, that is what the locale writes with it."""
    written, convention = symbols_of(locale).get(symbol), by_convention(symbol, locale)
    if written:
        return written & home_currencies(locale) or written
    return frozenset({convention}) if convention else home_currencies(locale)
