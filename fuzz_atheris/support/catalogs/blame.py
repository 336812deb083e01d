"""The wrong answers that Babel's known bugs give for a PO file. Only these are named after them."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import replace

from babel.messages.pofile import WORD_SEP, PoFileError

from fuzz_atheris.support.catalogs.entries import Entry, difference
from fuzz_atheris.support.catalogs.po import quote
from fuzz_common import Quirks, explain

_WIDTH = 76
_ISOLATED = re.compile(r"(\u2068[^\u2068]+?\u2069(?::-?\d+)?)")
_BREAK = re.compile(r"""(\s+|(?<=[\w!"'&.,?])--+(?=\w))""")


class _Prose(textwrap.TextWrapper):
    """How a comment is wrapped: at white space and at two dashes, but not between isolate marks."""

    def _split(self, text: str) -> list[str]:
        parts = ([part] if part[:1] == "\u2068" else _BREAK.split(part) for part in _ISOLATED.split(text))
        return [word for words in parts for word in words if word]


def _comment(text: str, width: int | None) -> list[str]:
    wrapper = _Prose(width if width and width > 0 else _WIDTH, break_long_words=False)
    return [line.strip() for line in wrapper.wrap(text)]


def _folded(string: str, width: int, indent: int = 0) -> list[str]:
    """The lines that a string is cut into. An empty last one turns into a newline on the one before."""
    lines: list[str] = []
    for line in string.splitlines(keepends=True):
        used = width
        for word in WORD_SEP.split(line) if len(quote(line)) + indent > width else [line]:
            size = len(quote(word)) - 2 + indent
            if used + size >= width:
                lines.append("")
                used = 2
            lines[-1] += word
            used += size
    return [*lines[:-2], lines[-2] + "\n"] if lines[-1:] == [""] else lines


def _respelt(entry: Entry, change: Callable[[str], str]) -> Entry:
    ids, strings = (tuple(map(change, some)) for some in (entry.ids, entry.strings))
    return replace(entry, ids=ids, strings=strings, context=entry.context and change(entry.context))


def writing(held: list[Entry], expected: list[Entry], width: int | None) -> str | None:
    """Why a written file does not hold the strings of these entries, or None if it does."""

    def stored(entry: Entry, quirks: Quirks) -> Entry:
        if entry.context == "" and quirks.bug("an empty context"):
            entry = replace(entry, context=None)
        if width and width > 0 and quirks.bug("a newline after trailing white space"):
            return _respelt(entry, lambda string: "".join(_folded(string, width, 3 * entry.obsolete)))
        return entry

    bare = [each.bare() for each in expected]
    wrong = difference(held, bare)
    return wrong and explain(held, lambda quirks: [stored(each, quirks) for each in bare], wrong)


def _garbled_locations(entry: Entry, width: int | None, charset: str) -> Entry:
    """The references are wrapped as prose, and an isolate mark that the charset lacks is spelt out."""
    references = (
        (f"\u2068{name}\u2069" if re.search("[ \t]", name) else name) + (f":{line}" if line else "")
        for name, line in sorted(entry.locations, key=lambda place: (place[0], place[1] or 0))
    )
    text = " ".join(_comment(" ".join(references), width)).encode(charset, "backslashreplace").decode(charset)
    words = (re.sub("[\u2068\u2069]", "", word) for word in re.findall(r"\u2068.*?\u2069\S*|\S+", text))
    places = (word.rpartition(":") if ":" in word else (word, "", "") for word in words)
    return replace(
        entry, locations=frozenset((name, int(line) if line else None) for name, _, line in places)
    )


def read_back(
    found: list[Entry], expected: list[Entry], trigger: str | None, width: int | None, charset: str
) -> str | None:
    """Why Babel does not find these entries in its own file, or None if it does."""
    if not (wrong := difference(found, expected)) or not trigger:
        return wrong
    other = difference(found, [_garbled_locations(each, width, charset) for each in expected])
    return f"{other}, with {trigger}" if other else trigger


def previous(ids: tuple[str, ...], source: str, entry: str) -> str | None:
    """The strings are written as for any keyword, and then wrapped as prose. `entry` follows them."""
    comment = ""
    for keyword, string in zip(("msgid", "msgid_plural"), ids, strict=False):
        lines = _folded(string, _WIDTH)
        quoted = map(quote, lines if lines == [string] else ["", *lines])
        comment += "".join(f"#| {line}\n" for line in _comment(" ".join([keyword, *quoted]), _WIDTH))
    return "wrapped like a comment" if source == comment + entry else None


def reading(found: list[Entry] | PoFileError, expected: list[Entry], dialect: str, source: str) -> str | None:
    """Why a valid file in this dialect does not give these entries, or None if it does."""
    if isinstance(found, PoFileError):
        at, line = next(pair for pair in enumerate(source.split("\n")) if re.match(r"(#~| )*msg", pair[1]))
        refusal = f"Unknown or misformatted keyword on {at}", line.removeprefix("#~ ").strip()
        known = dialect == "tab after keyword" and (str(found), found.line) == refusal
        return dialect if known else f"refused, {dialect}"
    wrong = difference(found, expected)
    if wrong and dialect == "octal escapes":
        wrong = difference(found, [_respelt(each, _with_octal_escapes) for each in expected])
        if not wrong:
            return dialect
    return wrong and (wrong if dialect == "plain" else f"{wrong}, {dialect}")


def _with_octal_escapes(string: str) -> str:
    return re.sub(r'(?!["\n\t\r])[\0-/]', lambda match: f"\\{ord(match[0]):03o}", string)
