"""The `str` and `RegEx` hooks: they give libFuzzer the words that the target looks for.

Atheris's own are not used. Its `str` hook is broken in 3.1, and its `RegEx` hook swaps compiled patterns
for proxies, which changes what the target does. These only read the target's code.
"""

import contextlib
import io
import re
import sys
from collections.abc import Iterator
from types import CodeType

import atheris

from fuzzloom.engine.coverage.code import code_tree, functions_in
from fuzzloom.harness.harness import Harness

_STR_METHODS = frozenset(
    {"startswith", "endswith", "removeprefix", "removesuffix", "find", "index", "partition", "split"}
)
_MAX_WORD = 64  # libFuzzer's limit
_MAX_WORDS = 1000


def dictionary_words(harness: Harness) -> list[bytes]:
    if not harness.hooks:
        return []
    codes = [code for function in functions_in(harness) for code in code_tree(function.__code__)]
    words: list[str | bytes] = []
    if "str" in harness.hooks:
        words += [word for code in codes if _STR_METHODS & set(code.co_names) for word in _constants(code)]
    if "RegEx" in harness.hooks:
        sources = [word for code in codes if "re" in code.co_names for word in _constants(code)]
        words += map(_match_for, [*sources, *_compiled_patterns(harness)])
    encoded = (word.encode("utf-8", "ignore") if isinstance(word, str) else word for word in words)
    return sorted({word for word in encoded if 1 < len(word) <= _MAX_WORD}, key=lambda w: (len(w), w))[
        :_MAX_WORDS
    ]


def _constants(code: CodeType) -> Iterator[str | bytes]:
    for constant in code.co_consts:
        for value in constant if isinstance(constant, tuple) else [constant]:
            if isinstance(value, str | bytes):
                yield value


def _compiled_patterns(harness: Harness) -> Iterator[str | bytes]:
    """Those in the target's modules and in their classes."""
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        file = names.get("__file__") or ""
        if harness.targets.label(file) or file in harness.files:
            values = list(names.values())
            values += [inner for value in values if type(value) is type for inner in vars(value).values()]
            yield from (value.pattern for value in values if type(value) is re.Pattern)


def _match_for(pattern: str | bytes) -> str | bytes:
    """Empty for a text that is no pattern, or one that Atheris cannot make a match for."""
    with contextlib.suppress(Exception), contextlib.redirect_stderr(io.StringIO()):
        match: str | bytes = atheris.gen_match(pattern)
        return match
    return ""
