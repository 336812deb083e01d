"""The ways in which a value may stand in an input's bytes."""

import json
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from json.encoder import encode_basestring_ascii as _quoted
from typing import Any
from uuid import UUID

from fuzzloom.tracing.snapshots import Pairs

NUMBERS = (int, float, Decimal)
TEXTS = (str, bytes)
_WIDTHS = (1, 2, 3, 4, 8, 16)


def as_bytes(value: object) -> bytes:
    """Its usual spelling."""
    if type(value) is str:
        return value.encode(errors="ignore")
    if type(value) is bytes:
        return value
    if isinstance(value, date | time):
        return value.isoformat().encode()
    return str(value).encode() if type(value) in NUMBERS else as_json(value)


def as_json(value: object, separators: tuple[str, str] = (",", ":")) -> bytes:
    return json.dumps(_plain(value), separators=separators, default=lambda _: 0).encode()


def _plain(value: object) -> object:
    if type(value) is Pairs:
        return {str(key): _plain(item) for key, item in value}
    return list(map(_plain, value)) if type(value) is tuple else value


def spellings(have: Any, want: Any) -> Iterator[tuple[bytes, bytes]]:
    """Pairs of both values spelled alike."""
    if type(have) in TEXTS and type(want) in TEXTS:
        yield from _of_texts(have, want)
    elif type(have) in NUMBERS and type(want) in NUMBERS:
        yield from _of_numbers(have, want)
    elif isinstance(have, date) and isinstance(want, date):
        for layout in "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d", "%Y%m%d":
            yield have.strftime(layout).encode(), want.strftime(layout).encode()
    else:
        yield as_json(have), as_json(want)
        yield as_json(have, (", ", ": ")), as_json(want)


def _of_texts(have: str | bytes, want: str | bytes) -> Iterator[tuple[bytes, bytes]]:
    old, new = as_bytes(have), as_bytes(want)
    yield old, new
    if type(have) is str and not (have.isascii() and new.isascii()):
        with suppress(UnicodeError):
            yield have.encode("latin-1"), new.decode().encode("latin-1")
    if len(old) > 1:
        yield old.hex().encode(), new.hex().encode()
        if old != old[::-1]:
            yield old[::-1], new[::-1]
        with suppress(UnicodeError):
            yield old.decode().encode("utf-16-le"), new.decode().encode("utf-16-le")
            yield _quoted(old.decode()).encode(), _quoted(new.decode()).encode()


def _of_numbers(have: Any, want: Any) -> Iterator[tuple[bytes, bytes]]:
    yield as_bytes(have), as_bytes(want)
    if type(have) is not int or type(want) is not int:
        yield b"%g" % float(have), as_bytes(want)
        for code in "<d", ">d", "<f", ">f":
            with suppress(OverflowError, struct.error):
                yield struct.pack(code, have), struct.pack(code, want)
        return
    for layout in (b"%02d", b"%04d", b"%x", b"%02x", b"%04x", b"%08x") if min(have, want) >= 0 else ():
        yield layout % have, layout % want
    if all(1 << 96 < number < 1 << 128 for number in (have, want)):
        yield str(UUID(int=have)).encode(), str(UUID(int=want)).encode()
    signed = min(have, want) < 0
    for width in _WIDTHS:
        with suppress(OverflowError):
            old, new = (number.to_bytes(width, "little", signed=signed) for number in (have, want))
            yield old, new
            if width > 1:
                yield old[::-1], new[::-1]
    if max(have, want) > 0x7F:
        with suppress(ValueError, OverflowError):
            yield chr(have).encode(), chr(want).encode()
        if not signed:
            yield _varint(have), _varint(want)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
