"""What the parsers of Python's own library accept, and how to see through its encodings."""

import base64
import binascii
import gzip
import zlib
from collections.abc import Callable
from datetime import UTC, datetime
from random import Random
from typing import NamedTuple

_MAX_DECODED = 1 << 16


class Encoding(NamedTuple):
    decode: Callable[[bytes], bytes]  # raises one of UNDECODABLE
    encode: Callable[[bytes], bytes]


def _inflate(data: bytes) -> bytes:
    return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, _MAX_DECODED)


UNDECODABLE = (ValueError, zlib.error)
ENCODINGS = {
    "base64": Encoding(lambda data: base64.urlsafe_b64decode(data + b"=="), base64.b64encode),
    "base32": Encoding(base64.b32decode, base64.b32encode),
    "hex": Encoding(binascii.unhexlify, binascii.hexlify),
    "zlib": Encoding(_inflate, zlib.compress),
    "gzip": Encoding(_inflate, lambda data: gzip.compress(data, mtime=0)),
}
# `#` becomes a number and `@` a word, each easy to find again.
_EXAMPLES = {
    "int": ("#", "#", "#", "-#", "0", "1", "+#", "#_#", "\u0663", "\xb2"),
    "float": ("#.5", "#.5", "#", "-#.25", "#e3", "1e999", "nan", "-inf"),
    "letters": ("@",),
    "capitals": ("QX", "Z"),
    "blank": (" ", "\n", "\t"),
    "json": ('{"@":#}', '{"@":#}', '{"@":"@"}', "[#]", '["@",#]', '[{"@":#}]', '"@"', "#", "null"),
    "address": ("10.9.8.7", "10.9.8.0/24", "fe80::#"),
    "url": ("http://@.example/@", "https://@.example:#/@;@?@=#&@=@", "//[::1]/@"),
    "query": ("@=#", "@=@&@=#"),
    "uuid": ("6f1d2c3b-4a59-4687-8796-a5b4c3d2e1f0",),
}


def some_word(rng: Random) -> str:
    return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=3))


def example_of(name: str, rng: Random) -> bytes:
    """`name` is one of those above, or a format for strptime."""
    if name in ENCODINGS:
        return ENCODINGS[name].encode("".join(some_word(rng) for _ in range(rng.choice((1, 4)))).encode())
    if name in _EXAMPLES:
        fill = {"#": lambda: str(rng.randrange(100, 1000)), "@": lambda: some_word(rng)}
        return "".join(fill[c]() if c in fill else c for c in rng.choice(_EXAMPLES[name])).encode()
    try:
        return datetime(2013, 11, 27, 14, 35, 46, tzinfo=UTC).strftime(name).encode()
    except (ValueError, TypeError):
        return b""
