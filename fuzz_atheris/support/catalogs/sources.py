"""Source code with calls of gettext's functions, written so that its messages are known."""

import json
from typing import NamedTuple

from fuzz_atheris.support.catalogs.entries import phrase
from fuzz_common import Draws, Quirks

HEADS = {
    "python": (("", "utf-8"), ("\ufeff", "utf-8"), ("#!/bin/python\n# coding: koi8-r\n", "koi8-r")),
    "javascript": (("", "utf-8"), ("'use strict';\n", "koi8-r")),
}
# The arguments: a domain, a context, a message, a number.
_FUNCTIONS = {"_": "m", "gettext": "m", "N_": "m", "ngettext": "mmn", "pgettext": "cm", "npgettext": "cmmn"}
_FUNCTIONS |= {"dgettext": "dm", "dngettext": "dmmn", "dpgettext": "dcm", "dnpgettext": "dcmmn"}
_PLACES = ("x = @", "show(1, @)", "self.@", "x = [@, n / 2]", "x = @.format(len(y))", "x = a < b, @")
_DECOYS = {
    "python": ("", "# _('no')\n", "x = \"_('no')\"\n", "def gettext(x='no'): pass\n", "_ = my_('no')\n"),
    "javascript": ("", "/* _('no') */\n", 'x = /"/g;\n', "function gettext(x='no') {}\n", "my_('no');\n"),
}


class Call(NamedTuple):
    source: str
    line: int  # within the source
    to_inner: int  # the lines from there to a call among its arguments, in JavaScript
    comment: list[str]
    arguments: list[tuple[str, str, str]]  # each one's role, value and style


def _literals(value: str) -> dict[str, str]:
    """By style: four of Python's, and then JavaScript's."""
    head, tail, quoted = value[:1], value[1:], json.dumps(value, ensure_ascii=False)
    return {
        "repr": repr(value),
        "ascii": f"u{value!a}",
        "adjacent": f"{head!r} {tail!r}",
        "f-string": "f" + repr(value).replace("{", "\\x7b").replace("}", "}}"),
        "double": quoted,
        "escaped": json.dumps(value),
        "sum": f"{json.dumps(head, ensure_ascii=False)} + {json.dumps(tail, ensure_ascii=False)}",
        "points": "'" + "".join(f"\\x{n:02x}" if n < 256 else f"\\u{{{n:x}}}" for n in map(ord, value)) + "'",
        "template": "`" + quoted[1:-1].replace("`", "\\`").replace("$", "\\$") + "`",
        "continued": '"\\\n' + quoted[1:],
    }


def call(draws: Draws, language: str, encoding: str) -> Call:
    python, name = language == "python", draws.choice(tuple(_FUNCTIONS))
    styles = list(_literals(""))[slice(4) if python else slice(4, None)]
    count = draws.choice(("n", "len(x)", "x['k']", "n - 1"))
    arguments = [(role, phrase(draws, encoding, 1), draws.choice(styles)) for role in _FUNCTIONS[name]]
    spelled = [count if role == "n" else _literals(value)[style] for role, value, style in arguments]
    comment = ["NOTE: one", "two"][: draws.integer(0, 2)]
    remark = "".join(f"{'#' if python else '//'} {line}\n" for line in comment)
    remark = "/* " + "\n   ".join(comment) + " */\n" if comment and not python and draws.boolean() else remark
    before, place = draws.choice(_DECOYS[language]) + remark, draws.choice(_PLACES)
    statement = place.replace("@", f"{name}({draws.choice((', ', ',' + chr(10))).join(spelled)})")
    inner = statement.count("\n") * ("len(x)" in spelled and not python)
    return Call(f"{before}{statement}\n\n\n", before.count("\n") + 1, inner, comment, arguments)


def _read(value: str, style: str, end: str, quirks: Quirks) -> str:
    beyond = max(value) > "\uffff"
    if style == "escaped" and beyond and quirks.bug("an escaped surrogate pair stays two characters"):
        return "".join(map(chr, memoryview(value.encode("utf-16")).cast("H")[1:]))
    if style == "f-string" and "}}" in value and quirks.bug("an f-string's braces are unescaped twice"):
        return value.replace("}}", "}")
    return end + value if style == "continued" and quirks.bug("a continued line keeps its break") else value


def messages(head: str, calls: list[Call], strip: bool, end: str, quirks: Quirks) -> list[object]:
    found, above = list[object](), head.count("\n")
    if (head + calls[0].source).startswith("\ufeffdef") and quirks.bug("a BOM is read as part of a name"):
        found.append((1, "no", [], None))
    for each in calls:
        values = [(role, _read(value, style, end, quirks)) for role, value, style in each.arguments]
        ids = tuple(value for role, value in values if role == "m")
        late = each.to_inner and each.to_inner * quirks.bug("a call in the arguments moves the line")
        comment = [line.removeprefix("NOTE: " * strip) for line in each.comment if not late]
        found.append((above + each.line + late, ids if ids[1:] else ids[0], comment, dict(values).get("c")))
        above += each.source.count("\n")
    return found
