"""Locale codes as people write them, rightly and wrongly."""

import re
import string
from collections.abc import Iterator

from fuzz_atheris.support.cldr.locales import ALL_LOCALES, locale_code
from fuzz_common import Draws
from fuzzloom.values import text

MAX_CODE_LENGTH = 1000
WELL_FORMED = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")

_KNOWN = frozenset(ALL_LOCALES)
_MAX_LINES = 8
# Retired language codes, and codes whose script is implied.
_OTHER_NAMES = {"he_IL": "iw_IL", "he": "iw", "ro": "mo", "fil": "tl", "zh_Hant_TW": "zh_TW"}


def respelled(draws: Draws, locale: str) -> str:
    """The same locale: BCP 47 ignores case, and POSIX has `_` for its `-`."""
    style = draws.integer(0, 7)
    spelled = locale.replace("_", "-") if style & 1 else locale
    return (spelled, spelled, spelled.lower(), spelled.upper())[style >> 1]


def renamed(draws: Draws, locale: str) -> str:
    """The same locale in any spelling, and now and then under another of its names."""
    return respelled(draws, _OTHER_NAMES[locale] if locale in _OTHER_NAMES and draws.boolean() else locale)


def locale_argument(draws: Draws, locale: str) -> tuple[str, ...]:
    """The locale for a built-in function, or nothing where its default will do."""
    return () if locale == "en_US" and draws.boolean() else (renamed(draws, locale),)


def padded(draws: Draws, code: str) -> str:
    """The same locale, in another case, with hyphens or with spaces around it."""
    code = draws.choice((code, code.upper(), code.lower(), code.swapcase()))
    return draws.choice(("", " ")) + code.replace("_", draws.choice("_-")) + draws.choice(("", "\n", "\t "))


def damaged(draws: Draws, code: str) -> str:
    """The code with something put into it, or with subtags up to about the limit on its length."""
    if draws.boolean():
        return (code + "-x" + "-private" * 130)[: draws.integer_near(1, 1040, 35, MAX_CODE_LENGTH)]
    position = draws.integer(0, len(code))
    return code[:position] + text.text(draws, 3, "-_./@ ") + code[position + draws.integer(0, 5) :]


def unknown_locale(draws: Draws) -> str:
    """A code made of letters and separators that names no locale."""
    private_language = "q" + draws.choice(string.ascii_lowercase[:20]) + draws.choice(string.ascii_lowercase)
    kind = draws.integer(0, 3)
    if kind == 3:
        return f"{locale_code(draws)}_{draws.choice(string.ascii_lowercase)}_1"
    return private_language + ("", "_US", f"-{text.word(draws, 40)}")[kind]


def malformed_locale(draws: Draws) -> str:
    """A code that is ill-formed even when it is trimmed. Babel itself would take some of them."""
    locale = locale_code(draws)
    kind = draws.integer(0, 3)
    if kind == 0:
        return locale + draws.choice((".UTF-8", "@euro", ".", "@", "_", "-", "/", "\x00", "__US"))
    if kind == 1:
        return draws.choice(("", " ", "_", "-", "1", "../")) + draws.choice(("", "_" + locale))
    at = draws.integer(1, len(locale) - 1)
    intruder = text.hostile_character(draws)
    return locale[:at] + ("/" if intruder in "-_" else intruder) + locale[at:]


def bad_locale(draws: Draws) -> str:
    return malformed_locale(draws) if draws.boolean() else unknown_locale(draws)


def labelled_lines(source: str) -> Iterator[tuple[str, str]]:
    """The locale and text of lines such as "de_DE: 1.234,5". A line with no such label is in en_US."""
    for line in source.removesuffix("\n").split("\n")[:_MAX_LINES]:
        label, _, rest = line.partition(": ")
        yield (label, rest) if label in _KNOWN else ("en_US", line)
