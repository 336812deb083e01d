"""Rust panics, in the formats from before and after 1.73."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from fuzzloom.blackbox.judging.causes import message_cause
from fuzzloom.findings.identity.naming import described, innermost, is_runtime, source_line
from fuzzloom.findings.identity.report import ABORT, Report, sections
from fuzzloom.findings.identity.wording import without_values

MARKS = (b" panicked at ",)

_START = re.compile(r"thread '(.*?)' (?:\(\d+\) )?panicked at ")
_NEW = re.compile(r"(?P<file>[^'\n].*?):(?P<line>\d{1,9}):\d+:\n(?P<message>.*)")
_OLD = re.compile(
    r"'(?P<message>.*?)(?:\n(?:.*\n){0,50}?.*?)??', (?P<file>\S+?):(?P<line>\d{1,9})(?::\d+)?\n"
)
_FRAME = re.compile(r"^ +\d+: +(?:0x\w+ - )?(.*?)(?:::h[0-9a-f]{16})?$", re.MULTILINE)
# The standard library's messages, up to where the values start.
_STANDARD = re.compile(
    r"index out of bounds|attempt to [a-z ]+|called `\S+` on an? `\w+` value|assertion failed: .*"
    r"|assertion `.*?` failed|range \w+ index|slice index starts|capacity overflow|explicit panic"
    r"|(?:start |end )?byte index \d+ is (?:not a char boundary|out of bounds)"
)
_DEBUG_VALUE = re.compile(r": [A-Z]\w*(?: \{|\(|$).*")
# Panics that only pass an earlier one on.
_FOLLOWS = re.compile(r"Any \{|PoisonError|a scoped thread panicked|cannot unwind|panic in a destructor")


def read(text: str, data: bytes) -> Iterator[Report]:
    for number, (start, body) in enumerate(sections(_START, text)):
        if not (found := _NEW.match(body) or _OLD.match(body)):
            continue
        message = found["message"]
        if number and _FOLLOWS.search(message):
            continue
        frames = [
            re.sub(r"\[[0-9a-f]+\]", "", name)
            for name in _FRAME.findall(body.partition("stack backtrace:")[2])
        ]
        functions = [name for name in frames if not _is_standard(name)]
        source = source_line(found["file"], int(found["line"]))
        if standard := _STANDARD.match(message):
            what = (
                standard[0] if "`" in standard[0] or "assert" in standard[0] else without_values(standard[0])
            )
        else:
            what = "" if source else message_cause(_DEBUG_VALUE.sub("", message), data)
        where = innermost(functions) or PurePath(found["file"]).name
        cause = described("panic", where, ": ".join(filter(None, (what, source))))
        quotes = ("panicked at", f"{found['file']}:{found['line']}")
        yield Report(cause, quotes, ABORT if start[1] == "main" else "exit 101|SIGABRT")


def _is_standard(function: str) -> bool:
    """Also the library's traits on built-in types, such as `<usize as core::slice::SliceIndex>::index`."""
    return is_runtime(function) or "::" not in function.partition(" as ")[0]
