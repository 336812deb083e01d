"""Every locale that CLDR knows, and the release of Babel that supplies the data."""

from functools import cache
from typing import Any

import babel
from babel.localedata import locale_identifiers

from fuzz_common import Draws

# An older release is not blamed for a feature that came later.
VERSION = tuple(int(part) for part in babel.__version__.split(".")[:2])
ALL_LOCALES = tuple(sorted(locale_identifiers()))
# Between them: each kind of separator and grouping, other minus signs and digits, bidi marks, all plurals.
VARIED_LOCALES = (
    *("en_US", "de_DE", "fr_FR", "de_CH", "hi_IN", "ar_EG", "he_IL", "fa_IR", "sv_SE", "es_ES", "ja_JP"),
    *("lv_LV", "pl_PL", "ru_RU", "cy_GB", "nl_NL", "pt_PT", "de_AT", "bn_BD", "tr_TR", "zh_Hant_TW", "en_GB"),
)


def locale_code(draws: Draws) -> str:
    """A Babel identifier. Half are from a short list, so that a mutated input tends to keep its kind."""
    return draws.choice(ALL_LOCALES if draws.boolean() else VARIED_LOCALES)


@cache
def load(code: str) -> Any:
    """The Locale, untyped because its tables hold anything."""
    return babel.Locale.parse(code)


def locale(draws: Draws) -> Any:
    return load(locale_code(draws))
