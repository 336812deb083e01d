"""Header fields, by RFC 9110 section 5."""

import re

from fuzz_common import Draws
from fuzzloom.values import text

Field = tuple[bytes, bytes]

CHUNKED = (b"Transfer-Encoding", b"chunked")
TOKEN = re.compile(rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
TARGET = re.compile(rb"[!-~]+")
VALUE = re.compile(rb"(?![ \t])[\t -~\x80-\xff]*(?<![ \t])")
# Other control characters are illegal too, but section 5.5 lets a recipient keep them.
FORBIDDEN = re.compile(rb"[\0\r\n]")
SYNTAX = b'\r\n\0 \t:,;"\v\f\x7f\x80\xff(/@'

_IN_VALUES = b'a0 \t:,;="\\~!\x80\xff'


def value(draws: Draws) -> bytes:
    return bytes([draws.choice(_IN_VALUES) for _ in draws.times(0, 5)]).strip()


def some(draws: Draws, *names: bytes) -> list[Field]:
    """Fields that mean nothing to the transport. Names repeat, and may be among `names`."""
    own = b"X" + text.word(draws, 3, "aZ9-!#$%&'*+.^_`|~").encode()
    return [(draws.choice((own, own.lower(), *names)), value(draws)) for _ in draws.times(0, 3)]


def recased(draws: Draws, name: bytes) -> bytes:
    return draws.choice((name, name.lower(), name.upper()))
