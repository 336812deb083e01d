"""Every currency that CLDR knows."""

from babel.core import get_global
from babel.numbers import list_currencies

from fuzz_common import Draws

ALL_CURRENCIES = tuple(sorted(list_currencies()))
# Between them: 0, 2, 3 and 4 minor digits, cash rounding, shared symbols, no symbol, and no currency at all.
VARIED_CURRENCIES = (
    *("USD", "EUR", "JPY", "GBP", "BHD", "CHF", "CLF", "CAD"),
    *("CNY", "SEK", "INR", "KWD", "IQD", "HUF", "BRL", "XXX"),
)


def currency_code(draws: Draws) -> str:
    """A code that CLDR knows, current or not. Half are from a short list."""
    return draws.choice(ALL_CURRENCIES if draws.boolean() else VARIED_CURRENCIES)


def minor_digits(currency: str) -> int:
    return int(get_global("currency_fractions").get(currency, (2,))[0])
