"""Looking messages up in compiled catalogues, through contexts, domains and fallbacks."""

from io import BytesIO
from typing import Any

from babel.support import Translations

from fuzz_atheris.support.babel.calls import Call
from fuzz_atheris.support.catalogs import mo
from fuzz_atheris.support.catalogs.entries import Entry
from fuzz_common import Draws

_KEYS = [(context, ids) for context in (None, "x") for ids in (("a",), ("b",), ("c", "cs"), ("d", "ds"))]
_PLURAL_FORMS = "Plural-Forms: nplurals=3; plural=(n + 1) % 3;\n"
JOINS = ("merged", "fallback", "other domain", "unmerged")


def call(reader: Any, context: str | None, ids: tuple[str, ...], count: int, prefix: str = "") -> Call:
    """The method of the gettext family that fits the message. `prefix` may hold u, d or both."""
    name = prefix + "n" * (len(ids) > 1) + "p" * (context is not None) + "gettext"
    arguments = ["other"] * ("d" in prefix) + [context] * (context is not None)
    return Call(getattr(reader, name), *arguments, *ids, *[count] * (len(ids) > 1))


def key(draws: Draws) -> tuple[str | None, tuple[str, ...]]:
    return draws.choice(_KEYS)


def catalogue(draws: Draws, name: str) -> list[Entry]:
    """Some of a few fixed keys. Each translation tells where it comes from."""
    held = draws.integer(0, 255)
    return [
        Entry(ids, tuple(f"{name} {context} {ids[0]} {form}" for form in range(2 * len(ids) - 1)), context)
        for at, (context, ids) in enumerate(_KEYS)
        if held >> at & 1
    ]


def joined(first: list[Entry], second: list[Entry], how: str) -> Translations:
    one, other = (
        Translations(BytesIO(mo.write(entries, "utf-8", "<", _PLURAL_FORMS)), domain)
        for entries, domain in ((first, None), (second, "other" if how == "other domain" else None))
    )
    if how == "fallback":
        one.add_fallback(other)
    else:
        one.add(other, merge=how != "unmerged")
    return one


def search_order(first: list[Entry], second: list[Entry], how: str, in_other_domain: bool) -> list[Entry]:
    """What is merged in wins, and another domain falls back on the main one."""
    if how == "merged" or (how == "other domain" and in_other_domain):
        return second + first
    return first + second if how == "fallback" else first


def translation(order: list[Entry], context: str | None, ids: tuple[str, ...], count: int) -> str:
    """As in GNU gettext, the singular of a plural message is its form for 1."""
    count = count if len(ids) > 1 else 1
    for entry in order:
        if entry.key == (context, ids[0]):
            return entry.strings[(count + 1) % len(entry.strings)]
    return ids[count != 1]
