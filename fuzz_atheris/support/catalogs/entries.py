"""Catalogue entries, and how they compare with Babel's messages."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from io import BytesIO
from typing import Any, TypeAlias

from babel.messages.catalog import Catalog

from fuzz_common import Draws
from fuzzloom.values import text

Key: TypeAlias = tuple[str | None, str]

CHARSETS = ("utf-8", "utf-8", "utf-8", "iso-8859-1", "koi8-r", "euc-jp")
CREATED = datetime(2020, 2, 3, 4, 5, tzinfo=UTC)
_SYNTAX = '"\\\n\t #%{}-'
_FLAGS = ("fuzzy", "c-format", "no-wrap", "range: 0..9")
# Babel works these out from the msgid.
_DERIVED_FLAGS = {"python-format", "python-brace-format"}


@dataclass
class Entry:
    ids: tuple[str, ...]  # with a second for a plural
    strings: tuple[str, ...]
    context: str | None = None
    obsolete: bool = False
    flags: frozenset[str] = frozenset()
    locations: frozenset[tuple[str, int | None]] = frozenset()
    user_comments: list[str] = field(default_factory=list)
    auto_comments: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        """With its sets in order, so that evidence does not depend on the hash seed."""
        shown = vars(self) | {"flags": sorted(self.flags), "locations": sorted(self.locations, key=str)}
        return f"Entry({', '.join(f'{name}={value!r}' for name, value in shown.items())})"

    @property
    def key(self) -> Key:
        return self.context, self.ids[0]

    def bare(self) -> "Entry":
        """Without what only comments carry."""
        return Entry(self.ids, self.strings, self.context, self.obsolete)


def phrase(draws: Draws, charset: str = "utf-8", min_length: int = 0) -> str:
    """Any text that the charset and an MO file can hold; at times long enough to be wrapped."""
    drawn = text.text(draws, 6, _SYNTAX, min_length=min_length)
    if draws.one_in(8):
        drawn = draws.choice((" ", "-", "--", "", "\n")).join([drawn, "word", drawn] * draws.integer(1, 12))
    return re.sub("[\0\4]", "?", drawn).encode(charset, "replace").decode(charset)


def _location(draws: Draws) -> tuple[str, int | None]:
    name = text.word(draws, 3) + draws.choice(("", "/", " ", "-", "\t", ":", "--", "_")) + "file.py"
    # Without a line, a name with a colon could not be told from a name and a line.
    return name, draws.integer(1, 999) if ":" in name or not draws.one_in(4) else None


def entry(draws: Draws, forms: int, charset: str, *, notes: bool) -> Entry:
    shape = draws.integer(0, 255)
    plural = shape & 3 == 3
    ids = tuple(phrase(draws, charset, 1) for _ in range(1 + plural))
    made = Entry(ids, tuple(phrase(draws, charset) for _ in range(forms if plural else 1)))
    made.context = phrase(draws, charset) if shape & 12 == 12 else None
    made.flags = frozenset(draws.choice(_FLAGS) for _ in range(2 if shape & 48 == 48 else 0))
    if notes and shape & 64:
        made.locations = frozenset(_location(draws) for _ in draws.times(0, 4))
        made.user_comments, made.auto_comments = (draws.many(0, 2, phrase, charset, 1) for _ in range(2))
    return made


def entries(draws: Draws, forms: int, charset: str = "utf-8", *, notes: bool = True) -> list[Entry]:
    """A few entries with different keys. Some differ only in their context, and some are obsolete."""
    made: list[Entry] = []
    for _ in draws.times(1, 4):
        kind, new = draws.integer(0, 7), entry(draws, forms, charset, notes=notes)
        if made and kind in (5, 6):
            new = replace(new, ids=(made[-1].ids[0], *new.ids[1:]), context=text.word(draws, 2))
        if notes and (kind == 7 or (made and made[-1].obsolete)):
            new = replace(new.bare(), obsolete=True, user_comments=new.user_comments)
        made.append(new)
    return list({each.key: each for each in made}.values())


def build(given: Iterable[Entry], **settings: Any) -> Any:
    catalog: Any = Catalog(creation_date=CREATED, revision_date=CREATED, **settings)
    for each in given:
        plural = len(each.ids) > 1
        message = catalog.add(
            each.ids if plural else each.ids[0],
            each.strings if plural else each.strings[0],
            locations=sorted(each.locations, key=str),
            flags=each.flags,
            auto_comments=each.auto_comments,
            user_comments=each.user_comments,
            context=each.context,
        )
        if each.obsolete:
            catalog.delete(message.id, each.context)
            catalog.obsolete[each.key] = message
    return catalog


def _tuple(value: Any) -> tuple[str, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value or "",)


def of_message(message: Any, obsolete: bool = False) -> Entry:
    return Entry(
        _tuple(message.id),
        _tuple(message.string),
        message.context,
        obsolete,
        frozenset(message.flags - _DERIVED_FLAGS),
        frozenset(message.locations),
        message.user_comments,
        message.auto_comments,
    )


def of_catalog(catalog: Any) -> list[Entry]:
    live = [of_message(message) for message in catalog._messages.values()]
    return live + [of_message(message, obsolete=True) for message in catalog.obsolete.values()]


def _unwrapped(comments: list[str]) -> str:
    """Wrapping moves white space, and a line that is the same as the one before it is dropped."""
    return re.sub(r"(.+?)\1+", r"\1", "".join("".join(comments).split()))


def _comments_differ(found: list[str], expected: list[str]) -> bool:
    squeezed = ["".join("".join(comments).split()) for comments in (found, expected)]
    if squeezed[0] == squeezed[1]:
        return False
    # Babel drops a repeated line; then all the same characters must still be there.
    repeats = _unwrapped(expected) != squeezed[1]
    return not repeats or set(squeezed[0]) != set(squeezed[1])


def difference(found: list[Entry], expected: list[Entry]) -> str | None:
    """What differs first, or None."""
    if len(found) != len(expected):
        return "number of obsolete entries" if any(e.obsolete for e in expected) else "number of entries"
    for one, other in zip(found, expected, strict=True):
        for name in "ids", "context", "strings", "obsolete", "flags", "locations":
            if getattr(one, name) != getattr(other, name):
                return name
        for name in "user_comments", "auto_comments":
            if _comments_differ(getattr(one, name), getattr(other, name)):
                return name
    return None


def write_options(draws: Draws, given: list[Entry]) -> dict[str, Any]:
    flags = draws.integer(0, 0xFFFF)
    names = ("no_location", "omit_header", "sort_output", "ignore_obsolete", "sort_by_file")
    options: dict[str, Any] = {name: True for at, name in enumerate(names) if flags >> 3 * at & 7 == 7}
    if draws.one_in(8) and not any(":" in name for each in given for name, _ in each.locations):
        options["include_lineno"] = False
    return options | {"width": draws.choice((76, 0, None, -1, 20, draws.integer(1, 100)))}


def as_written(given: list[Entry], options: dict[str, Any]) -> list[Entry]:
    """What is left of the entries under the options of `write_po`, in the order of the file."""
    kept = [each for each in given if not (each.obsolete and options.get("ignore_obsolete"))]
    if options.get("sort_output"):
        kept.sort(key=lambda each: (each.ids[0], each.context or ""))
    elif options.get("sort_by_file"):
        kept.sort(key=lambda each: [(name, line or 0) for name, line in sorted(each.locations, key=str)])
    if options.get("no_location"):
        kept = [replace(each, locations=frozenset()) for each in kept]
    elif "include_lineno" in options:
        kept = [replace(e, locations=frozenset((name, None) for name, _ in e.locations)) for e in kept]
    return sorted(kept, key=lambda each: each.obsolete)


def written(function: Callable[..., None], catalog: Any, **options: Any) -> bytes:
    """What `write_po` or `write_mo` makes of the catalogue."""
    file = BytesIO()
    function(file, catalog, **options)
    return file.getvalue()
