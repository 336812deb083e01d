"""The header entry of a catalogue, and the attributes of `Catalog` that stand for its fields."""

from collections.abc import Iterator
from datetime import datetime
from io import BytesIO, StringIO
from itertools import groupby
from typing import Any

from babel.messages.mofile import read_mo, write_mo
from babel.messages.pofile import PoFileError, read_po, write_po

from fuzz_atheris.support.catalogs import po
from fuzz_atheris.support.catalogs.entries import Entry, written
from fuzz_atheris.support.cldr import locales
from fuzz_common import Draws
from fuzzloom.values import moments, text

# As the documentation of `Catalog` shows them.
_DEFAULTS: dict[str, Any] = {
    "project": "PROJECT",
    "version": "VERSION",
    "msgid_bugs_address": "EMAIL@ADDRESS",
    "revision_date": "YEAR-MO-DA HO:MI+ZONE",
    "last_translator": "FULL NAME <EMAIL@ADDRESS>",
    "language_team": "LANGUAGE <LL@li.org>",
    "locale": None,
    "charset": "utf-8",
    "plural_forms": "nplurals=2; plural=(n != 1);",
}


def _person(draws: Draws) -> str:
    return f"{text.word(draws, 5, 'abcXYZé:;.ñ')} <{text.word(draws, 3)}@example.org>"


def _stamp(draws: Draws) -> datetime:
    return moments.moment(draws, 1990, 2090, zone=moments.fixed_offset(draws)).replace(
        second=0, microsecond=0
    )


def header(draws: Draws) -> tuple[str, dict[str, Any]]:
    """A PO file whose fields are filled in, blank, missing or as xgettext leaves them; and its attributes."""
    project, version = text.word(draws, 6, "abc XYZ").strip() or "p", text.word(draws, 3, "0123.")
    code, created, revised = locales.locale_code(draws), _stamp(draws), _stamp(draws)
    translator, team, charset = _person(draws), _person(draws), draws.choice(("UTF-8", "ISO-8859-1", "utf-8"))
    forms, expression = draws.choice(((2, "(n != 1)"), (1, "0"), (3, "(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2)")))
    table: dict[str, tuple[str, str, dict[str, Any]]] = {
        "Project-Id-Version": (
            f"{project} {version}",
            "PACKAGE VERSION",
            {"project": project, "version": version},
        ),
        "Report-Msgid-Bugs-To": ("bugs@example.org", "", {"msgid_bugs_address": "bugs@example.org"}),
        "POT-Creation-Date": (f"{created:%Y-%m-%d %H:%M%z}", "", {"creation_date": created}),
        "PO-Revision-Date": (
            f"{revised:%Y-%m-%d %H:%M%z}",
            "YEAR-MO-DA HO:MI+ZONE",
            {"revision_date": revised},
        ),
        "Last-Translator": (translator, "FULL NAME <EMAIL@ADDRESS>", {"last_translator": translator}),
        "Language-Team": (team, "LANGUAGE <LL@li.org>", {"language_team": team}),
        "Language": (code.replace("_", draws.choice("_-")), "", {"locale_identifier": code}),
        "Content-Type": (
            f"text/plain; charset={charset}",
            "text/plain; charset=CHARSET",
            {"charset": charset.lower()},
        ),
        "Plural-Forms": (
            f"nplurals={forms}; plural={expression};",
            "nplurals=INTEGER; plural=EXPRESSION;",
            {"num_plurals": forms, "plural_expr": expression},
        ),
    }
    fields: dict[str, str] = {}
    attributes: dict[str, Any] = {}
    for name, (value, placeholder, meaning) in table.items():
        kind = draws.integer(0, 15)
        if kind < 13:
            fields[name] = value
            attributes |= meaning
        elif kind < 15:
            fields[name] = placeholder if kind == 13 else ""
    entry = Entry(("",), ("".join(f"{name}: {value}\n" for name, value in fields.items()),))
    return po.write(
        [entry, Entry(("é",), ("ñ",), user_comments=draws.choice((["note"], ["note"], [])))]
    ), attributes


def preamble(draws: Draws) -> tuple[str, dict[str, Any]]:
    """A PO file of comments alone, or with a header that has no fields; and its attributes."""
    lines = [f"# {text.word(draws, 8, 'abcé#,.:~|')}" for _ in draws.times(0, 3)]
    fuzzy = draws.boolean()
    has_entry = draws.boolean() or not (lines or fuzzy)
    # Babel means to drop a line that repeats the one before it.
    comment = "\n".join(line for line, _ in groupby(lines))
    source = "\n".join(lines) + "\n" + "#, fuzzy\n" * fuzzy + 'msgid ""\nmsgstr ""\n' * has_entry
    return source, _DEFAULTS | {"header_comment": comment, "fuzzy": fuzzy}


def _copies(source: str, charset: str | None) -> Iterator[Any]:
    """The catalogue as read, from bytes if there is a charset, and after passing through PO and MO."""
    file: Any = BytesIO(source.encode(charset)) if charset else StringIO(source)
    yield (first := read_po(file, abort_invalid=True))
    yield read_po(BytesIO(written(write_po, first)), charset=first.charset, abort_invalid=True)
    yield read_mo(BytesIO(written(write_mo, first)))


def _shown(value: Any) -> Any:
    return value.isoformat() if isinstance(value, datetime) else value  # with its offset


def kept(source: str, attributes: dict[str, Any], as_bytes: bool) -> Iterator[tuple[str, bool, object]]:
    """Whether each copy has each attribute, and what it has. A known crash ends the list, under its name."""
    charset, copies = attributes.get("charset", "utf-8"), 0
    try:
        for catalog in _copies(source, charset if as_bytes else None):
            string = catalog["é"].string if "é" in catalog else None
            yield "messages", string == "ñ", string
            for name, expected in attributes.items():
                actual = _shown(getattr(catalog, name))
                yield name, actual == _shown(expected), actual
            copies += 1
    except (ValueError, PoFileError) as error:
        if not (cause := _blame(error, source, charset, as_bytes, copies)):
            raise
        yield cause, False, error


def _blame(error: Exception, source: str, charset: str, as_bytes: bool, copies: int) -> str | None:
    """The known bug that raises just this error, after so many copies were made."""
    head, _, body = source.partition("\n\n")
    if not isinstance(error, UnicodeDecodeError):
        # If a comment follows the header, the error is wrapped in one that has that comment's line.
        place = f" on {len(head.splitlines()) + 1}" if body.startswith("#") else ""
        known = not copies and str(error) == f"invalid literal for int() with base 10: 'INTEGER'{place}"
        return "xgettext's Plural-Forms" if known and "nplurals=INTEGER" in source else None
    if charset == "utf-8" or error.encoding != "utf-8":
        return None
    undecoded = error.object.decode(charset)
    if as_bytes and not copies:  # The header and the line after it are decoded before the charset is known.
        early = [*head.split("\n"), body.partition("\n")[0]]
        if undecoded == next((line for line in early if not line.isascii()), None):
            return "a first msgid that is not UTF-8" if head.isascii() else "a header that is not UTF-8"
    in_mo_header = copies == 2 and not head.isascii() and undecoded.startswith("Project-Id-Version: ")
    return "a header that is not UTF-8" if in_mo_header else None
