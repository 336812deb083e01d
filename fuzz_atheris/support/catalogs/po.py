"""A writer and a strict reader of PO files."""

import re
from io import BytesIO, StringIO
from random import Random
from typing import Any

from fuzz_atheris.support.catalogs.entries import Entry
from fuzz_atheris.support.catalogs.entries import entry as drawn_entry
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


def quote(string: str, dialect: str = "plain") -> str:
    def escape(character: str) -> str:
        if character in '\\"\n\t\r' or (dialect == "all C escapes" and character in _ESCAPES):
            return "\\" + _ESCAPES[character]
        return f"\\{ord(character):03o}" if dialect == "octal escapes" and character < "0" else character

    return '"' + "".join(map(escape, string)) + '"'


def _unquote(string: str) -> str:
    return re.sub(r"\\(.)", lambda match: _UNESCAPES[match[1]], string[1:-1])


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
                quote(string[at : at + piece], dialect) for at in range(0, len(string) or 1, piece)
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
        fields[keyword] = fields.get(keyword, "") + _unquote(match[3])
    found = []
    for obsolete, fields in blocks:
        ids = tuple(string for name, string in fields.items() if name.startswith("msgid"))
        strings = tuple(string for name, string in fields.items() if name.startswith("msgstr"))
        found.append(Entry(ids, strings, fields.get("msgctxt"), obsolete))
        if not _ORDER.fullmatch(" ".join(fields)) or list(fields.items()) != _keywords(found[-1]):
            return None
    return found


def as_text_mode_gives(source: str) -> str:
    """A file must mean the same when it is opened as text, which takes a raw CR for the end of a line."""
    return StringIO(source, newline=None).read()


def ordinary_entries(source: str) -> list[Entry] | None:
    """The entries of a plainly valid file with no header, no key twice and two forms to a plural."""
    entries = read(source)
    if entries is None or re.search("[\u2068\u2069]", source):
        return None
    shaped = all(entry.ids[0] and len(entry.strings) == len(entry.ids) for entry in entries)
    return entries if shaped and len({entry.key for entry in entries}) == len(entries) else None


def repair(payload: bytes, rng: Random) -> bytes:
    """A mutator that keeps the last few valid entries, and adds one that holds a piece of the rest."""
    kept, new = "", drawn_entry(Draws(rng.randbytes(64)), 2, "utf-8", notes=False)
    for block in payload.decode(errors="ignore").split("\n\n")[-3:]:
        if ordinary_entries(kept + block):
            kept += block.rstrip("\n") + "\n\n"
        else:
            new.strings = (block[rng.randrange(len(block) + 1) :][:20], *new.strings[1:])
    return (kept + write([new], piece=rng.choice((1000, 3)))).encode()


def overlong_line(source: str, width: int | None) -> str | None:
    """A continued string that is wider than asked, though it could have been broken at a space."""
    if not width or width < 0:
        return None
    lines = (line for line in source.split("\n") if len(line) > width and line.startswith(('"', '#~ "')))
    return next((line for line in lines if re.search(r"\w \w", line)), None)


def as_file(draws: Draws, source: str) -> Any:
    return BytesIO(source.encode()) if draws.boolean() else StringIO(source, newline="\n")


def previous_ids(source: str) -> tuple[str, ...] | None:
    """What the `#|` lines of a file with one entry say. None if they are not valid."""
    lines = "\n".join(line[3:] for line in source.split("\n") if line.startswith("#| "))
    match = re.fullmatch(rf"msgid((?:\s*{_STRING})+)(?:\nmsgid_plural((?:\s*{_STRING})+))?", lines)
    return match and tuple(
        "".join(map(_unquote, re.findall(_STRING, each))) for each in match.groups() if each
    )
