"""Locale identifiers, negotiation and inheritance."""

import os
from copy import copy
from pathlib import Path
from unittest.mock import patch

from babel import Locale, UnknownLocaleError, core

from fuzz_atheris.support.babel.calls import Call, check_data
from fuzz_atheris.support.cldr import identifiers, locales
from fuzz_common import Case, attempt, raises


def locale_identifier(case: Case) -> None:
    """An identifier is split in any case and with any separator, and a part too many is refused."""
    parts = identifiers.made_up(case)
    source, separator = identifiers.respelt(case, parts)
    for got in (
        Call(core.parse_locale, source, separator).gives(parts if parts.modifier else parts[:4], "split"),
        Call(core.get_locale_identifier, tuple(parts), separator).gives(parts.spell(separator), "joined"),
    ):
        case.check(got.ok, "an identifier is split and joined", **got.facts)
    call = Call(core.parse_locale, identifiers.malformed(case, parts, separator), separator)
    case.check(raises(call, ValueError), "a malformed identifier is refused", call=call)


def locale_lookup(case: Case) -> None:
    """A locale is found by any spelling, has its own data whatever its modifier, and is named from CLDR."""
    code, reader = locales.locale_code(case), locales.locale(case)
    parts = identifiers.split(code)._replace(modifier=identifiers.modifier(case))
    call = Call(Locale.parse, *identifiers.respelt(case, parts))
    locale, plain = call(), locales.load(code)
    right = identifiers.parts_of(locale) == parts and str(locale) == parts.spell()
    right &= locale != plain if parts.modifier else locale == plain and hash(locale) == hash(plain)
    for part in "language", "territory", "script", "variant":
        other = copy(plain)
        setattr(other, part, "other")
        right &= other != plain
    case.check(right, "a locale keeps its parts", "exact", call=call, locale=locale)
    if (data := attempt(lambda: locale._data.base, OSError)) is not plain._data.base:
        loaded = type(data).__name__ if isinstance(data, Exception) else data.get("locale_id")
        cause = identifiers.blame_modifier(parts, data)
        case.check(False, "a locale has its own data", cause, call=call, loaded=loaded)
    for what, name in identifiers.names(parts, reader).items():
        check_data(case, Call(getattr(plain, f"get_{what}_name"), reader).gives(name, f"{what} name"))


def locale_text(case: Case) -> None:
    """Any text is refused, or names a locale that has data and is found again by its own identifier."""
    source = case.text()[:40]
    with case.allow(ValueError, UnknownLocaleError):
        locale = Locale.parse(source)
    names = attempt(lambda: locale.languages, FileNotFoundError)
    missing = Path(names.filename).name if isinstance(names, FileNotFoundError) else None
    usable = not missing and Locale.parse(str(locale)) == locale
    cause = None if usable else identifiers.blame_text(source, missing)
    case.check(usable, "a parsed locale can be used", cause, source=source, missing=missing)


def likely_subtags(case: Case) -> None:
    """Likely subtags fill in what an identifier lacks, and change nothing that it has."""
    parts = identifiers.recombined(case)
    locale = attempt(call := Call(Locale.parse, parts.spell()), UnknownLocaleError)
    lost = identifiers.lost_part(parts, locale)
    case.check(not lost, "a locale keeps its parts", lost, call=call, locale=locale)


def locale_choice(case: Case) -> None:
    """Negotiation takes the first wish that can be met, and the default locale the first variable set."""
    separator, aliases = case.choice("_-"), case.choice((core.LOCALE_ALIASES, None))
    asked = (*identifiers.wishes(case, separator), separator, aliases)
    got = Call(core.negotiate_locale, *asked).gives(identifiers.negotiate(*asked), "negotiated")
    case.check(got.ok, "the first possible locale is chosen", **got.facts)
    variables, expected = identifiers.environment(case)
    with patch.object(os, "environ", variables):
        got = Call(core.default_locale, "LC_TIME").gives(expected, "default")
    case.check(got.ok, "the first possible locale is chosen", variables=variables, **got.facts)


def locale_inheritance(case: Case) -> None:
    """A name is the nearest ancestor's, through any aliases, whichever locale was asked before."""
    table, context, width, key = path = identifiers.name_path(case)
    for code in locales.locale_code(case), locales.locale_code(case):
        found = getattr(Locale.parse(code), table)[context][width].get(key)
        right = found == identifiers.inherited_name(code, path)
        case.check(right, "a locale has its own data", "inherited", locale=code, path=path, found=found)
