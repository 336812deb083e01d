"""Long, repetitive inputs: they pass thresholds of length and depth, and show work that grows too fast."""

import re
from random import Random
from typing import NamedTuple

from fuzzloom.engine.mutation.tokens import some_token

_CHARACTER = re.compile(rb"[^\x80-\xbf][\x80-\xbf]{0,3}|$")
_BRACKETS = dict(zip(b"([{<", b")]}>", strict=True))
_OPENING = re.compile(rb"[(\[{<]")


class Pump(NamedTuple):
    """A family of payloads: `opening` and `closing` are repeated around `core`."""

    head: bytes
    opening: bytes
    core: bytes
    closing: bytes
    tail: bytes

    @property
    def step(self) -> int:
        return max(1, len(self.opening) + len(self.closing))

    def payload(self, times: int) -> bytes:
        return self.head + self.opening * times + self.core + self.closing * times + self.tail


def pump_of(payload: bytes, rng: Random) -> Pump:
    """One whose first payload is `payload`, or that with a pair of brackets added."""
    if not payload:
        return Pump(b"", b"a", b"", b"", b"")
    style = rng.random()
    if style < 0.15 and (bracket := _OPENING.search(payload, rng.randrange(len(payload)))):
        start = bracket.start()
        closing = bytes([_BRACKETS[payload[start]]])
        end = payload.find(closing, start) + 1 or len(payload)
        return Pump(payload[:start], bracket[0], payload[start:end], closing, payload[end:])
    start, end = _some_span(payload, rng.randrange(len(payload)), rng)
    if style < 0.3 and end < len(payload):
        second, last = _some_span(payload, rng.randrange(end, len(payload)), rng)
        if second >= end:
            return Pump(
                *(
                    payload[a:b]
                    for a, b in ((0, start), (start, end), (end, second), (second, last), (last, None))
                )
            )
    return Pump(payload[:start], payload[start:end], b"", b"", payload[end:])


def _some_span(payload: bytes, at: int, rng: Random) -> tuple[int, int]:
    """A few whole characters, or a few tokens."""
    while at and payload[at] & 0xC0 == 0x80:
        at -= 1
    start, end = some_token(payload, at) if (by_token := rng.random() < 0.5) else _character(payload, at)
    for _ in range(rng.choice((0, 0, 0, 1, 1, 2, 3, 6))):
        end = max(end, (some_token(payload, end) if by_token else _character(payload, end))[1])
    return (start, end) if end > start else (at, at + 1)


def _character(payload: bytes, at: int) -> tuple[int, int]:
    match = _CHARACTER.search(payload, at)
    return match.span() if match else (at, at)


def resized(payload: bytes, count: int, room: int, rng: Random) -> bytes:
    """With `count` more of something, or that many fewer bytes."""
    at = rng.choice((len(payload), rng.randint(0, len(payload))))
    if count < 0:
        start = max(0, at + count)
        return payload[:start] + payload[start - count :]
    if rng.random() < 0.4:  # letters that differ are easy to find again
        return payload[:at] + bytes(rng.choices(b"abcdefghijklmnopqrstuvwxyz", k=count)) + payload[at:]
    pump = pump_of(payload, rng)
    return pump.payload(min(1 + count, room // pump.step))
