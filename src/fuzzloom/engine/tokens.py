"""Mutations of whole words, numbers and lines, which libFuzzer's edits of bytes seldom add up to."""

import re
from random import Random

_TOKEN = re.compile(rb"[0-9]+|[A-Za-z]+|\r\n|[\xc0-\xff][\x80-\xbf]*|.", re.DOTALL)
_WORD_OR_LINE = (re.compile(rb"[ \t]*[^\s]+"), re.compile(rb"[^\n]*\n"))
_EDGES = [(1 << bits) + step for bits in (0, 7, 8, 15, 16, 31, 32, 63, 64) for step in (-1, 0, 1)]
# What Python's own functions take for a line end, a space, a digit or a letter, and most formats do not.
_LOOK_ALIKES = "\r\r\r\v\f\x1c\x85\u2028\t\xa0\u3000\ufeff\u200f\0_\u0663\xb2\uff11\u212a\u0130\xdf\U0001f600"
_WINDOW = 256


def mutate_token(payload: bytes, rng: Random) -> bytes:
    """The cost does not grow with the input, since only a window of it is cut into tokens."""
    first = rng.randrange(max(1, len(payload) - _WINDOW // 2)) if len(payload) > _WINDOW else 0
    kind = rng.randrange(8)
    splitter = _WORD_OR_LINE[kind % 2] if kind < 3 else _TOKEN
    spans = [match.span() for match in splitter.finditer(payload, first, first + _WINDOW)] or [(0, 0)]
    if kind in (3, 4):
        spans = [span for span in spans if payload[span[0] : span[1]].isdigit()] or spans
    start, end = rng.choice(spans)
    token = payload[start:end]
    if kind < 3:
        token = rng.choice((b"", b"", token * 2))
    elif kind < 5:
        token = _other_number(token, rng)
    elif kind == 5:
        token = rng.choice((b"", token.swapcase(), token * rng.choice((2, 3, 11, 33))))
    else:
        token = rng.choice(_LOOK_ALIKES).encode() + (token if kind == 6 or rng.random() < 0.5 else b"")
    return payload[:start] + token + payload[end:]


def _other_number(token: bytes, rng: Random) -> bytes:
    old = int(token) if token.isdigit() else 0
    number = rng.choice(_EDGES) if rng.random() < 0.6 else rng.choice((old + 1, old - 1, -old, old * 10, 0))
    return rng.choice((b"%d", b"%d", b"%d", b"%d", b"%x", b"0%d")) % number
