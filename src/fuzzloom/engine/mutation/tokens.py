"""Mutations of whole words, numbers and lines, which libFuzzer's edits of bytes seldom add up to."""

import re
from random import Random

# Each finds the next whole token from any position.
_TOKEN = re.compile(rb"(?<![0-9])[0-9]+|(?<![A-Za-z])[A-Za-z]+|\r\n|[^0-9A-Za-z\x80-\xbf][\x80-\xbf]*")
_NUMBER = re.compile(rb"(?<![0-9])[0-9]{1,40}")
_WORD = re.compile(rb"[ \t]?(?<!\S)\S+")
_LINE = re.compile(rb"^.*\n", re.MULTILINE)
_LINE_EDGE = re.compile(rb"^|$", re.MULTILINE)
_EDGES = [(1 << bits) + step for bits in (0, 7, 8, 15, 16, 31, 32, 63, 64) for step in (-1, 0, 1)]
# What Python's own functions take for a line end, a space, a digit or a letter, and most formats do not.
_LOOK_ALIKES = "\r\r\r\v\f\x1c\x85\u2028\t\xa0\u3000\ufeff\u200f\0_\u0663\xb2\uff11\u212a\u0130\xdf\U0001f600"


def mutate_token(payload: bytes, rng: Random) -> bytes:
    finder, change = rng.choice(_MUTATIONS)
    token = finder.search(payload, int(rng.random() * (len(payload) + 1))) or finder.search(payload)
    start, end = token.span() if token else (0, 0)
    return payload[:start] + change(payload[start:end], rng) + payload[end:]


def some_token(payload: bytes, at: int) -> tuple[int, int]:
    """The span of the next one, or an empty span at the end."""
    token = _TOKEN.search(payload, at)
    return token.span() if token else (len(payload), len(payload))


def some_tokens(payload: bytes, rng: Random) -> bytes:
    start, end = some_token(payload, int(rng.random() * len(payload)))
    if rng.random() < 0.3:
        return payload[start:]
    for _ in range(int(rng.random() * 6)):
        end = some_token(payload, end)[1]
    return payload[start:end]


def with_word(payload: bytes, word: bytes, rng: Random) -> bytes:
    """In place of a token, or between two."""
    start, end = some_token(payload, int(rng.random() * (len(payload) + 2)))
    style = rng.random()
    if style < 0.4:
        return payload[:start] + word + payload[end:]
    return payload[:start] + (word if style < 0.8 else b" " + word + b" ") + payload[start:]


def _dropped_or_doubled(token: bytes, rng: Random) -> bytes:
    return rng.choice((b"", b"", token * 2))


def _respelled(token: bytes, rng: Random) -> bytes:
    return rng.choice((b"", token.swapcase(), token * rng.choice((2, 3, 11, 33))))


def _look_alike(token: bytes, rng: Random) -> bytes:
    return rng.choice(_LOOK_ALIKES).encode() + rng.choice((token, token, token, b""))


def _odd_blanks(token: bytes, rng: Random) -> bytes:
    """For the edge of a line, where text is trimmed."""
    return rng.choice(_LOOK_ALIKES).encode() * rng.choice((1, 2)) + rng.choice((b"", b" "))


def _other_number(token: bytes, rng: Random) -> bytes:
    old = int(token or 0)
    number = rng.choice(_EDGES) if rng.random() < 0.6 else rng.choice((old + 1, old - 1, -old, old * 10, 0))
    if rng.random() < 0.08:  # past any fixed width, and past tables of powers
        number = (old or 1) * 10 ** rng.choice((rng.randrange(70), 310))
    return rng.choice((b"%d", b"%d", b"%d", b"%d", b"%x", b"0%d")) % number


_MUTATIONS = (
    (_WORD, _dropped_or_doubled),
    (_WORD, _dropped_or_doubled),
    (_LINE, _dropped_or_doubled),
    (_NUMBER, _other_number),
    (_NUMBER, _other_number),
    (_TOKEN, _respelled),
    (_TOKEN, _look_alike),
    (_TOKEN, _look_alike),
    (_LINE_EDGE, _odd_blanks),
    (_LINE_EDGE, _odd_blanks),
)
