"""The words of an error message that name its cause, without those that depend on the input."""

import hashlib
import re

from fuzzloom.blackbox.judging.noise import denoised
from fuzzloom.findings.identity.wording import CAUSE_LENGTH, QUOTED, SMALL_WORDS, generalised
from fuzzloom.terminal import printable

_LINE_LENGTH = 400

_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}[mK]")
_ERROR_LINES = (
    re.compile(r"^E   +(.*)", re.MULTILINE),  # pytest
    re.compile(r"^(.*(?:error|exception|fatal):.*)", re.MULTILINE | re.IGNORECASE),
    re.compile(r"^(.*\b(?:error|fatal)\b.*)", re.MULTILINE | re.IGNORECASE),
)
_WORD = re.compile(r"[^\W_]+")


def readable(output: bytes) -> str:
    """Short lines, so that no search below can take long."""
    lines = _COLOUR.sub("", output.decode(errors="replace")).split("\n")
    return "\n".join(line[:_LINE_LENGTH].rstrip() for line in lines).strip("\n")


def error_cause(text: str, data: bytes) -> str:
    """For output that holds no report in a known format."""
    telling = next((found[1] for pattern in _ERROR_LINES if (found := pattern.search(text))), None)
    return generalised(telling or text.partition("\n")[0], data)


def message_cause(message: str, data: bytes) -> str:
    """A program's own message, which may hold any piece of the input, however that is delimited."""
    echoes = set(_WORD.findall(data.decode(errors="replace"))) - SMALL_WORDS
    text = QUOTED.sub("_", denoised(message.encode(), ()).decode(errors="replace"))
    return generalised(_WORD.sub(lambda word: "_" if word[0] in echoes else word[0], text), data)


def shortened(cause: str) -> str:
    """Printable and short. A digest stands for what is cut off, so that two causes stay two."""
    cause = printable(" ".join(cause.split()))
    if len(cause) <= CAUSE_LENGTH:
        return cause
    return f"{cause[: CAUSE_LENGTH - 12]}... {hashlib.sha256(cause.encode()).hexdigest()[:8]}"
