"""One failure, as the program's own output tells it."""

from collections.abc import Iterator
from re import Match, Pattern
from typing import NamedTuple

ANY_ERROR_EXIT = r"exit [1-9]\d*"
ABORT = rf"SIGABRT|{ANY_ERROR_EXIT}"  # a wrapper may turn the signal into any code


class Report(NamedTuple):
    cause: str
    quotes: tuple[str, ...]  # pieces of its text: if the input has them all, it is only an echo
    endings: str = ""  # a regex of the endings that it brings about
    needs_ending: bool = False  # with another ending, the program handled it
    caught: bool = False  # it can name an error exit, but is no failure by itself
    sanitizer: bool = False
    recoverable: bool = False  # a sanitizer's, after which a program may go on
    kind: str = ""  # of a sanitizer's: how its cause begins
    message: str | None = None  # for a report with no stack: it stands in for a source line that is not found


def sections(start: Pattern[str], text: str) -> Iterator[tuple[Match[str], str]]:
    """Each match, with the text from there to the next one."""
    found = list(start.finditer(text))
    for match, after in zip(found, [*found[1:], None], strict=False):
        yield match, text[match.end() : after.start() if after else None]
