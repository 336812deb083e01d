"""The words of an error message that name its cause, without those that depend on the input."""

import re
import string

_LINE_LENGTH = 400
_CAUSE_LENGTH = 160

SANITIZER = re.compile(r"^SUMMARY: (\w+Sanitizer: \S+).*?( in \S+)?$", re.MULTILINE)
_PYTHON_FRAME = re.compile(r'^  File "(.*)", line \d+, in (.*)\n(?:    .*\n)*(\w[\w.]*)', re.MULTILINE)
_LAST_WORDS = re.compile(
    r"^.*(?:Assertion .* failed|panicked at|^panic: |internal compiler error|UNREACHABLE|what\(\):).*",
    re.MULTILINE,
)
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
_BLANKS = re.compile(r"(?<!\w)_(?:\W*_(?!\w))+")


def readable(output: bytes) -> str:
    """Short lines, so that no search below can take long."""
    lines = output.decode(errors="replace").split("\n")
    return "\n".join(line[:_LINE_LENGTH].rstrip() for line in lines).strip("\n")


def crash_cause(text: str, data: bytes) -> str:
    """Only words that a dying program says: any other line may be about something else."""
    if report := SANITIZER.search(text):
        return report[1] + (report[2] or "")
    if last_words := _LAST_WORDS.search(text):
        return _general(last_words[0], data)
    return ""


def error_cause(text: str, data: bytes) -> str:
    if frames := _PYTHON_FRAME.findall(text):
        file, function, exception = frames[-1]
        message = text.rpartition(f"\n{exception}")[2].partition("\n")[0]
        return _general(f"{exception} in {file.rpartition('/')[2]}:{function}{message}", data)
    if cause := crash_cause(text, data):
        return cause
    telling = next((found[1] for pattern in _ERROR_LINES if (found := pattern.search(text))), None)
    return _general(telling or text.partition("\n")[0], data)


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
