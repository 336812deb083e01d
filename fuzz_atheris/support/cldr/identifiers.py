"""Locale identifiers, negotiation, and the inheritance of locale data (UTS #35, part 1)."""

import pickle
import string
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from babel import localedata
from babel.core import LOCALE_ALIASES, get_global

from fuzz_atheris.support.cldr import locales
from fuzz_common import Draws
from fuzzloom.values import text

_EXISTING = frozenset(locales.ALL_LOCALES)
_WIDTHS = ("abbreviated", "wide", "narrow")
_NAME_KEYS: dict[str, tuple[Any, ...]] = {
    "months": tuple(range(1, 13)),
    "days": tuple(range(7)),
    "quarters": (1, 2, 3, 4),
    "day_periods": ("am", "pm", "noon", "morning1"),
}


class Parts(NamedTuple):
    """In the order of `parse_locale`."""

    language: str
    territory: str | None = None
    script: str | None = None
    variant: str | None = None
    modifier: str | None = None

    def spell(self, separator: str = "_", charset: str = "", letters: Any = str) -> str:
        stem = separator.join(filter(None, (self.language, self.script, self.territory, self.variant)))
        return str(letters(stem)) + charset + (f"@{self.modifier}" if self.modifier else "")


def respelt(draws: Draws, parts: Parts) -> tuple[str, str]:
    """The identifier in any case, perhaps with a charset, and its separator."""
    separator, charset = draws.choice("_-"), draws.choice(("", "", ".UTF-8", ".iso885915"))
    return parts.spell(separator, charset, draws.choice((str, str.lower, str.upper))), separator


def split(code: str) -> Parts:
    """The parts of an identifier in its usual case."""
    language, *rest = code.split("_")
    territory, script, variant = (
        next((part for part in rest if len(part) in sizes), None) for sizes in ((2, 3), (4,), range(5, 9))
    )
    return Parts(language, territory, script, variant)


def parts_of(locale: Any) -> Parts:
    return Parts(*(getattr(locale, name) for name in Parts._fields))


def modifier(draws: Draws) -> str | None:
    """Mostly none; else a word, any text, or something like a path."""
    kind = draws.integer(0, 7)
    if kind < 6:
        return text.word(draws, 6) if kind == 5 else None
    return text.text(draws, 4, "@._-/") + (f"/{locales.locale_code(draws)}" if kind == 7 else "") or None


def made_up(draws: Draws) -> Parts:
    """Well formed, and mostly unknown."""

    def run(count: int, alphabet: str = string.ascii_uppercase) -> str:
        return "".join(draws.choice(alphabet) for _ in range(count))

    flags = draws.integer(0, 255)
    territory = (None, run(2), run(2), run(3, string.digits))[flags & 3]
    variant = (None, None, run(5 + flags % 4), run(1, string.digits) + run(3))[flags >> 2 & 3]
    script = run(4).title() if flags & 16 else None
    return Parts(run(2 + (flags >> 7)).lower(), territory, script, variant, modifier(draws))


def malformed(draws: Draws, parts: Parts, separator: str) -> str:
    """The identifier with a last part that is none."""
    return (
        parts._replace(modifier=None).spell(separator)
        + separator
        + draws.choice(("", "x", "12", "a1b", "US_x"))
    )


def recombined(draws: Draws) -> Parts:
    """A real locale that has lost a part, or taken one from another."""
    parts, other = split(locales.locale_code(draws)), split(locales.locale_code(draws))
    changes: tuple[dict[str, Any], ...] = (
        {"script": None},
        {"territory": other.territory},
        {"script": other.script or draws.choice(("Latn", "Cyrl", "Hant", "Arab"))},
        {"language": "und", "script": None, "variant": None},
    )
    return parts._replace(**draws.choice(changes), modifier=draws.choice((None, "euro")))


def lost_part(asked: Parts, locale: Any) -> str | None:
    """A part that was given and came back as another. A script or variant with no data may be dropped."""
    likely = get_global("likely_subtags")
    if isinstance(locale, Exception):
        return "refused" if {asked.spell(), likely.get(asked.spell())} & _EXISTING else None
    found = parts_of(locale)
    if asked.language not in ("und", found.language) and asked.language not in get_global("language_aliases"):
        return "language"
    if asked.territory and found.territory != asked.territory and asked.language != "und":
        return "territory"
    known = asked._replace(modifier=None).spell() not in _EXISTING and found == _completed(asked)
    if asked.script and found.script not in (asked.script, None):
        return "the likely script replaces the given one" if known else "script"
    if found.modifier != asked.modifier:
        return "modifier" if known else "modifier, in another way"
    return None


def _completed(asked: Parts) -> Parts:
    """Babel keeps only the territory. It adds the language's likely script, if there is data for that."""
    language = get_global("language_aliases").get(asked.language, asked.language)
    whole = split(get_global("likely_subtags").get(language, language))._replace(territory=asked.territory)
    return whole if whole.spell() in _EXISTING else Parts(whole.language, whole.territory)


def names(parts: Parts, reader: Any) -> dict[str, str | None]:
    """What the reader's locale calls the parts, and the whole."""
    language, script = reader.languages.get(parts.language), reader.scripts.get(parts.script)
    territory = reader.territories.get(parts.territory)
    details = ", ".join(filter(None, (script, territory, reader.variants.get(parts.variant))))
    display = f"{language} ({details})" if language and details else language
    return {"language": language, "script": script, "territory": territory, "display": display}


def negotiate(preferred: list[str], available: list[str], separator: str, aliases: Any) -> str | None:
    """For each wish in turn: itself, its alias, its language."""
    offered = {code.lower() for code in available}
    for wish in preferred:
        alias = (aliases or {}).get(wish.lower(), wish).replace("_", separator)
        for candidate in wish, alias, wish.partition(separator)[0]:
            if candidate.lower() in offered:
                return str(candidate)
    return None


def wishes(draws: Draws, separator: str) -> tuple[list[str], list[str]]:
    """Preferred and available locales, which often share a language."""
    pool = [locales.locale_code(draws) for _ in range(3)]
    pool += [code.partition("_")[0] for code in pool] + ["no", "nb_NO"]

    def some() -> list[str]:
        codes = (draws.choice(pool).replace("_", separator) for _ in draws.times(1, 3))
        return [draws.choice((code, code.lower(), code.upper())) for code in codes]

    return some(), some()


def environment(draws: Draws) -> tuple[dict[str, str], str | None]:
    """Locale variables, and the default locale for LC_TIME that they give."""
    variables, meant = {}, []
    for name in "LC_TIME", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LANG":
        kind, code = draws.integer(0, 7), locales.locale_code(draws)
        if kind < 3:
            variables[name] = ("", "", "not valid")[kind]
        elif kind < 5:
            variables[name] = code + (":en" if name == "LANGUAGE" else "")
            meant.append(LOCALE_ALIASES.get(code, code))
        elif kind < 7:
            variables[name] = (code, draws.choice(("C", "POSIX")))[kind - 5] + ".UTF-8"
            meant.append((code, "en_US_POSIX")[kind - 5])
    return variables, meant[0] if meant else None


def name_path(draws: Draws) -> tuple[Any, ...]:
    """Where a calendar name is kept. These tables are the ones that aliases join."""
    table = draws.choice(tuple(_NAME_KEYS))
    width = draws.choice((*_WIDTHS, "short") if table == "days" else _WIDTHS)
    return table, draws.choice(("stand-alone", "format")), width, draws.choice(_NAME_KEYS[table])


@cache
def _own_names(code: str) -> dict[str, Any]:
    """Straight from Babel's file for this locale: nothing inherited, and no cache shared with Babel."""
    data = pickle.loads((Path(localedata.__file__).parent / "locale-data" / f"{code}.dat").read_bytes())
    return {table: data.get(table, {}) for table in _NAME_KEYS}


def _parent(code: str) -> str:
    parts = split(code)
    if parts.script and not parts.territory:
        likely = split(get_global("likely_subtags").get(parts.language, code))
        if likely.script != parts.script:
            return str(get_global("parent_exceptions").get(code, "root"))
    return str(get_global("parent_exceptions").get(code) or code.rpartition("_")[0] or "root")


def inherited_name(code: str, path: tuple[Any, ...]) -> str | None:
    """The nearest ancestor's value. An alias on the way starts the search again from the locale itself."""
    ancestor = code
    while True:
        node: Any = _own_names(ancestor)
        for depth, key in enumerate(path, 1):
            node = node.get(key)
            if isinstance(node, localedata.Alias):
                return inherited_name(code, (*node.keys, *path[depth:]))
            if node is None:
                break
        if node is not None or ancestor == "root":
            return None if node is None else str(node)
        ancestor = _parent(ancestor)


def blame_modifier(parts: Parts, data: object) -> str | None:
    """What follows the last slash is taken for the name of the file."""
    _, slash, name = (parts.modifier or "").rpartition("/")
    known = slash and name in _EXISTING | {"root"} and data is localedata.load(name)
    return "a modifier with a slash" if known else parts.modifier and "a modifier"


def blame_text(source: str, missing: str | None) -> str | None:
    """White space after a known identifier is ignored, except in the name of the `missing` file."""
    stem = source.partition("@")[0].partition(".")[0].lower().upper()
    padded = stem != stem.rstrip() and stem.rstrip() in map(str.upper, _EXISTING)
    return "white space" if padded and (missing or "").upper() == f"{stem}.DAT" else None
