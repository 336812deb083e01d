"""Every locale that CLDR knows."""

from babel.localedata import locale_identifiers

from fuzz_common import Draws

ALL_LOCALES = tuple(sorted(locale_identifiers()))
# Between them: each kind of separator and grouping, other minus signs and digits, bidi marks, all plurals.
VARIED_LOCALES = (
    *("en_US", "de_DE", "fr_FR", "de_CH", "hi_IN", "ar_EG", "he_IL", "fa_IR", "sv_SE", "es_ES", "ja_JP"),
    *("lv_LV", "pl_PL", "ru_RU", "cy_GB", "nl_NL", "pt_PT", "de_AT", "bn_BD", "tr_TR", "zh_Hant_TW", "en_GB"),
)


def locale_code(draws: Draws) -> str:
    """A Babel identifier. Half are from a short list, so that a mutated input tends to keep its kind."""
    return draws.choice(ALL_LOCALES if draws.boolean() else VARIED_LOCALES)
