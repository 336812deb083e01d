"""Guesses for an operand that was computed from the input, and so stands nowhere in it."""

import re
from collections.abc import Sequence
from fractions import Fraction
from random import Random
from typing import Any, Literal

_DIGITS = re.compile(rb"(?<![0-9])[0-9]{1,30}")


def stepped(source: Any, have: Any, want: Any, rng: Random) -> Any:
    """A new value for `source`, on the guess that `have` was computed from it."""
    if not type(source) is type(have) is type(want) is int:
        source, have, want = float(source), float(have), float(want)
    distance, guess = want - have, rng.randrange(8)
    if guess == 0 and type(source) is int:
        return source ^ have ^ want
    if guess == 1 and have:
        return source * want // have if type(source) is int else source * want / have
    if guess == 2:
        return source + distance * rng.choice((2, 4, 10, 16, 60, 100, 256, 1000, 1024, 65536))
    if guess == 3:
        return source - distance
    if guess < 6:
        return source + distance
    # The slope is not known. A step that is too short still comes closer, and the next starts from there.
    part = rng.choice((1, 1, -1)) * 2 ** rng.randint(1, 1 + int(min(abs(distance), 2**64)).bit_length())
    return source + (distance // part if type(source) is int else distance / part)


def secant(sources: Sequence[Any], gaps: Sequence[Any]) -> Any:
    """The source at which the gap closes, on the line through two runs."""
    (before, after), (wide, narrow) = sources, gaps
    if all(type(each) is int for each in (*sources, *gaps)):
        return after - round(Fraction(narrow * (after - before), narrow - wide))
    root = float(after) - narrow * (float(after) - float(before)) / (narrow - wide)
    return round(root) if type(after) is int else root


def numerals(data: bytes) -> list[int]:
    return [int(digits) for digits in _DIGITS.findall(data)]


def shifted(data: bytes, have: int, want: int, rng: Random) -> bytes:
    """With one number in `data` stepped: a byte, a few bytes, or a run of digits."""
    if not data:
        return rng.randbytes(8)
    at = rng.choice((rng.randrange(len(data)), rng.randrange(min(len(data), 16)), len(data) - 1))
    if rng.random() < 0.4 and (digits := _DIGITS.search(data, at) or _DIGITS.search(data)):
        return (
            data[: digits.start()] + b"%d" % stepped(int(digits[0]), have, want, rng) + data[digits.end() :]
        )
    field = data[at : at + rng.choice((1, 1, 1, 2, 4, 8))]
    order: Literal["little", "big"] = "little" if rng.random() < 0.5 else "big"
    number = stepped(int.from_bytes(field, order), have, want, rng)
    most = 256 ** len(field) - 1
    number = rng.choice((number & most, max(0, min(most, number))))
    return data[:at] + number.to_bytes(len(field), order) + data[at + len(field) :]


def patched(data: bytes, have: bytes, want: bytes, rng: Random) -> bytes:
    """On the guess that each byte of `have` is one of `data`, with something added or flipped."""
    at = rng.choice((0, 0, max(0, len(data) - len(have)), rng.randint(0, len(data))))
    triples = list(zip(data[at:], have, want, strict=False))
    flips = rng.random() < 0.5
    new = bytes(byte ^ old ^ new if flips else (byte + new - old) % 256 for byte, old, new in triples)
    return data[:at] + new + want[len(have) :] + data[at + max(len(new), len(have)) :]
