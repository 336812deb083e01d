"""The words that a function knows: its constants, and the texts, tables and regexes that it names."""

import re
from collections.abc import Iterator
from types import FunctionType
from typing import Any, TypeAlias

from fuzzloom.tracing.compiling import code_tree
from fuzzloom.tracing.counters import MARKER
from fuzzloom.tracing.snapshots import Members, contents, snapshot

Word: TypeAlias = str | bytes | re.Pattern[Any]

_LONGEST = 48
_MOST_FROM_A_TABLE = 64


def words_of(function: FunctionType) -> Iterator[Word]:
    for code in code_tree(function.__code__):
        constants = [each for each in code.co_consts if type(each) in (str, bytes, tuple, frozenset)]
        for value in [*constants, *(dict.get(function.__globals__, name) for name in code.co_names)]:
            found = contents(value)
            yield from _words_in(
                Members(found[1]).items[:_MOST_FROM_A_TABLE] if found else snapshot(value, 0)
            )


def _words_in(value: object) -> Iterator[Word]:
    if type(value) is tuple:
        for item in value:
            yield from _words_in(item)
    elif isinstance(value, re.Pattern) or (isinstance(value, str | bytes) and _is_word(value)):
        yield value


def _is_word(text: str | bytes) -> bool:
    """One with several blanks is a message."""
    noise = isinstance(text, str) and (text.count(" ") > 1 or text.startswith((MARKER, "__")))
    return 0 < len(text) <= _LONGEST and not noise
