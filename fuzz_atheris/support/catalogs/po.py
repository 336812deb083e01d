"""A writer and a strict reader of PO files."""

import re
from datetime import datetime
from typing import Any

from fuzz_atheris.support import locales, text, values
from fuzz_atheris.support.catalogs.entries import Entry
from fuzz_common import Draws

_ESCAPES = dict(zip('\\"\n\t\r\a\b\f\v', '\\"ntrabfv', strict=True))
_UNESCAPES = {letter: character for character, letter in _ESCAPES.items()}
_STRING = r'"(?:[^"\\\n]|\\[\\"ntrabfv])*"'
_LINE = re.compile(rf"(#~ )?(?:(msgctxt|msgid|msgid_plural|msgstr|msgstr\[[0-9]\]) )?({_STRING})")
_ORDER = re.compile(r"(msgctxt )?msgid (msgstr|msgid_plural( msgstr\[\d\])+)")
# All of these are valid, and GNU msgfmt reads them alike.
DIALECTS = (
    "plain",
    "CRLF",
    "indented",
    "no blank lines",
    "all C escapes",
    "octal escapes",
    "tab after keyword",
)


def _quote(string: str, dialect: str) -> str:
    def escape(character: str) -> str:
        if character in '\\"\n\t\r' or (dialect == "all C escapes" and character in _ESCAPES):
            return "\\" + _ESCAPES[character]
        return f"\\{ord(character):03o}" if dialect == "octal escapes" and character < "0" else character

    return '"' + "".join(map(escape, string)) + '"'


def _keywords(entry: Entry) -> list[tuple[str, str]]:
    pairs = [] if entry.context is None else [("msgctxt", entry.context)]
    pairs += zip(("msgid", "msgid_plural"), entry.ids, strict=False)
    if len(entry.ids) == 1:
        return [*pairs, ("msgstr", entry.strings[0])]
    return pairs + [(f"msgstr[{index}]", string) for index, string in enumerate(entry.strings)]


def write(entries: list[Entry], dialect: str = "plain", piece: int = 1000) -> str:
    """Strings are cut into lines of `piece` characters."""
    lines = []
    for entry in entries:
        lines += ["# " + " ".join(comment.split()) for comment in entry.user_comments]
        lines += ["#. " + " ".join(comment.split()) for comment in entry.auto_comments]
        for name, line in sorted(entry.locations, key=str):
            enclosed = f"\u2068{name}\u2069" if re.search("[ \t]", name) else name
            lines.append(f"#: {enclosed}:{line}" if line else f"#: {enclosed}")
        lines += ["#, " + ", ".join(sorted(entry.flags))] if entry.flags else []
        prefix = "#~ " if entry.obsolete else "  " * (dialect == "indented")
        gap = "\t" if dialect == "tab after keyword" else " "
        for keyword, string in _keywords(entry):
            first, *more = [
                _quote(string[at : at + piece], dialect) for at in range(0, len(string) or 1, piece)
            ]
            lines += [prefix + keyword + gap + first, *[prefix + each for each in more]]
        lines += [] if dialect == "no blank lines" else [""]
    return ("\r\n" if dialect == "CRLF" else "\n").join(lines)


def read(source: str) -> list[Entry] | None:
    """The entries without their comments, the header among them. None unless the file is plainly valid."""
    blocks: list[tuple[bool, dict[str, str]]] = []
    keyword = ""
    for line in source.split("\n"):
        if not line or re.match(r"#([ .:,|]|$)", line):
            if line and keyword and not keyword.startswith("msgstr"):
                return None
            keyword = keyword if not line else ""
            continue
        match = _LINE.fullmatch(line)
        if not match or not (match[2] or keyword):
            return None
        if match[2]:
            if not keyword or match[2] == "msgctxt" or (match[2] == "msgid" and keyword != "msgctxt"):
                blocks.append((bool(match[1]), {}))
            keyword = match[2]
        obsolete, fields = blocks[-1]
        if obsolete != bool(match[1]) or (match[2] and keyword in fields):
            return None
        fields[keyword] = fields.get(keyword, "") + re.sub(
            r"\\(.)", lambda m: _UNESCAPES[m[1]], match[3][1:-1]
        )
    found = []
    for obsolete, fields in blocks:
        ids = tuple(string for name, string in fields.items() if name.startswith("msgid"))
        strings = tuple(string for name, string in fields.items() if name.startswith("msgstr"))
        found.append(Entry(ids, strings, fields.get("msgctxt"), obsolete))
        if not _ORDER.fullmatch(" ".join(fields)) or list(fields.items()) != _keywords(found[-1]):
            return None
    return found


def is_ordinary(entries: list[Entry]) -> bool:
    """Whether a catalogue with no header holds the entries as they are: no key twice, and two forms."""
    shaped = all(entry.ids[0] and len(entry.strings) == len(entry.ids) for entry in entries)
    return shaped and len({entry.key for entry in entries}) == len(entries)


def _person(draws: Draws) -> str:
    return f"{text.word(draws, 5, 'abcXYZé:;.ñ')} <{text.word(draws, 3)}@example.org>"


def _stamp(draws: Draws) -> datetime:
    return values.moment(draws, 1990, 2090, zone=values.fixed_offset(draws)).replace(second=0, microsecond=0)


def header(draws: Draws) -> tuple[dict[str, str], dict[str, Any]]:
    """Header fields, each filled in, blank, missing or as xgettext leaves it; and the Catalog's attributes."""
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
    fields, attributes = {}, {}
    for name, (value, placeholder, meaning) in table.items():
        kind = draws.integer(0, 15)
        if kind < 13:
            fields[name] = value
            attributes |= meaning
        elif kind < 15:
            fields[name] = placeholder if kind == 13 else ""
    return fields, attributes


def header_entry(fields: dict[str, str]) -> Entry:
    return Entry(("",), ("".join(f"{name}: {value}\n" for name, value in fields.items()),))


def wrong_attribute(catalog: Any, attributes: dict[str, Any]) -> str | None:
    def shown(value: Any) -> Any:
        return value.isoformat() if isinstance(value, datetime) else value  # with its offset

    return next(
        (name for name, value in attributes.items() if shown(getattr(catalog, name)) != shown(value)), None
    )


def overlong_line(source: str, width: int | None) -> str | None:
    """A continued string that is wider than asked, though it could have been broken at a space."""
    if not width or width < 0:
        return None
    lines = (line for line in source.split("\n") if len(line) > width and line.startswith(('"', '#~ "')))
    return next((line for line in lines if re.search(r"\w \w", line)), None)
