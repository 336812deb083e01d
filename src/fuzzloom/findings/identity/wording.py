"""A message without the words that depend on the input."""

import re
import string

CAUSE_LENGTH = 160

QUOTED = re.compile(r"""(?<!\w)b?(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\u2018.*?\u2019|`[^`]*`)""")
_VARYING = re.compile(r"\S*[^ -~]\S*|[-+]?\b\d[\w.]*")
# In the middle of a message, these are its own even if the input has them too.
SMALL_WORDS = frozenset(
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
_BLANKS = re.compile(r"(?<!\w)_(?:\W*_(?!\w))+")


def without_values(message: str) -> str:
    """A runtime's message, whose words are its own even if the input has them too."""
    return generalised(message, b"")


def generalised(line: str, data: bytes) -> str:
    """Quotations, numbers and words that came from the input become blanks."""
    echoes = {_bare(word) for word in data.decode(errors="replace").split()}
    words = QUOTED.sub("_", line).split()
    while words and _bare(words[-1]) in echoes:
        words.pop()
    echoes -= SMALL_WORDS
    words = [
        word.replace(_bare(word), "_") if _bare(word) in echoes and _bare(word) else word for word in words
    ]
    return _BLANKS.sub("_", _VARYING.sub("_", " ".join(words))).rstrip(" _:-")[:CAUSE_LENGTH]


def _bare(word: str) -> str:
    return word.strip(string.punctuation)
