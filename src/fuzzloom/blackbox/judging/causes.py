"""The words of an error message that name its cause, without those that depend on the input."""

import hashlib
import re
import string

from fuzzloom.blackbox.judging.noise import denoised
from fuzzloom.terminal import printable

_LINE_LENGTH = 400
_CAUSE_LENGTH = 160

_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}[mK]")
_ERROR_LINES = (
    re.compile(r"^E   +(.*)", re.MULTILINE),  # pytest
    re.compile(r"^(.*(?:error|exception|fatal):.*)", re.MULTILINE | re.IGNORECASE),
    re.compile(r"^(.*\b(?:error|fatal)\b.*)", re.MULTILINE | re.IGNORECASE),
)
_QUOTED = re.compile(r"""(?<!\w)b?(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\u2018.*?\u2019|`[^`]*`)""")
_VARYING = re.compile(r"\S*[^ -~]\S*|[-+]?\b\d[\w.]*")
# In the middle of a message, these are its own even if the input has them too.
_SMALL_WORDS = frozenset(
    {
        "a",
        "an",
        "and",
        "at",
        "be",
        "error",
        "for",
        "in",
        "is",
        "no",
        "not",
        "of",
        "on",
        "or",
        "the",
        "to",
        "with",
    }
)
_WORD = re.compile(r"[^\W_]+")
_BLANKS = re.compile(r"(?<!\w)_(?:\W*_(?!\w))+")


def readable(output: bytes) -> str:
    """Short lines, so that no search below can take long."""
    lines = _COLOUR.sub("", output.decode(errors="replace")).split("\n")
    return "\n".join(line[:_LINE_LENGTH].rstrip() for line in lines).strip("\n")


def error_cause(text: str, data: bytes) -> str:
    """For output that holds no report in a known format."""
    telling = next((found[1] for pattern in _ERROR_LINES if (found := pattern.search(text))), None)
    return _general(telling or text.partition("\n")[0], data)


def message_cause(message: str, data: bytes) -> str:
    """A program's own message, which may hold any piece of the input, however that is delimited."""
    echoes = set(_WORD.findall(data.decode(errors="replace"))) - _SMALL_WORDS
    text = _QUOTED.sub("_", denoised(message.encode(), ()).decode(errors="replace"))
    return _general(_WORD.sub(lambda word: "_" if word[0] in echoes else word[0], text), data)


def without_values(message: str) -> str:
    """A runtime's message, whose words are its own even if the input has them too."""
    return _general(message, b"")


def shortened(cause: str) -> str:
    """Printable and short. A digest stands for what is cut off, so that two causes stay two."""
    cause = printable(" ".join(cause.split()))
    if len(cause) <= _CAUSE_LENGTH:
        return cause
    return f"{cause[: _CAUSE_LENGTH - 12]}... {hashlib.sha256(cause.encode()).hexdigest()[:8]}"


def _general(line: str, data: bytes) -> str:
    """Quotations, numbers and words that came from the input become blanks."""
    echoes = {_bare(word) for word in data.decode(errors="replace").split()}
    words = _QUOTED.sub("_", line).split()
    while words and _bare(words[-1]) in echoes:
        words.pop()
    echoes -= _SMALL_WORDS
    words = [
        word.replace(_bare(word), "_") if _bare(word) in echoes and _bare(word) else word for word in words
    ]
    return _BLANKS.sub("_", _VARYING.sub("_", " ".join(words))).rstrip(" _:-")[:_CAUSE_LENGTH]


def _bare(word: str) -> str:
    return word.strip(string.punctuation)
