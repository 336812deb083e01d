"""Text and bytes. Both stand in the payload as they are, where edits and dictionary words can reach them."""

import re
import string
from random import Random
from typing import Any

from fuzzloom.values import text
from fuzzloom.values.plain import exactly
from fuzzloom.values.reader import Builder, Reader
from fuzzloom.values.regexes import generator_for

# A zero ends a text, and so does a stray byte from A0 to BF: random bytes give seven characters on average.
_RUN = re.compile(
    rb"(?:[\x01-\x9f\xc0\xc1\xf5-\xff]++|[\xc2-\xdf][\x80-\xbf]?+|[\xe0-\xef][\x80-\xbf]{0,2}+"
    rb"|[\xf0-\xf4][\x80-\xbf]{0,3}+)*+"
)
# The lowest bytes stand for plain characters, so that a shrunk text can be read.
_LOWEST = "01ab"
# What each byte from 80 up stands for where it is not part of valid UTF-8.
_STRAYS = (
    "abcdefxyz0123456789ABEXZ  .-_/,:"
    "\x80\xff\u0100\u07ff\u0800\ud7ff\ue000\u1680\u2007\u202f\u3000\u061c\u200c\u200e\u2060\u2068"
    "\u06f5\u0967\uff10\u2460\u2167\u01c5\uff21\u03c2\u0416\u4e2d\u05d0\u0e33\u1100\ufdfa\u20ac\ufe0f"
    "\0\0\xe9\xdf\u0130\u0131\u017f\u212a\ufb01\u0301\u0660\xb2\xbd\x85\xa0\xad\u2003\u2028\u2029\u200b\u200d"
    "\u202e\ufeff\ufffd\uffff\U00010000\U0001d7d8\U0001f600\U0010ffff\u4e2d\n\r"
    "aeinost0019 \"'\\%{}<>=\1\2\3\4\n\t ,.-/"
)
_READ = {
    **{code: chr(code) for code in range(0x80)},  # a miss costs `translate` an exception
    **dict(enumerate(_LOWEST, 1)),
    **dict(enumerate(_STRAYS, 0xDC80)),
}
_WRITTEN = {code: chr(0xDC80 + _STRAYS.index(chr(code))) for code in range(len(_LOWEST) + 1)}
_WORDS = (
    *(
        "0",
        "-1",
        "-0",
        "1.5",
        "1e999",
        "00",
        "0x1f",
        "1_0",
        "NaN",
        "inf",
        "null",
        "None",
        "true",
        "__class__",
    ),
    *(
        "\r\n",
        "''",
        '""',
        "\\",
        "\\u",
        "%s",
        "%",
        "{}",
        "{0}",
        "${a}",
        "<a>",
        "&amp;",
        "[]",
        "()",
        "..",
        "../",
    ),
    *("a.b", "a=b", "a,b", "a b", "a@b.c", "http://a/", "2000-01-01", "00:00", "1.0.0", "e\u0301"),
)
_ALPHABETS = (string.ascii_lowercase, "ab", string.digits, string.printable, string.punctuation, " \t\n")


class Text(Builder[str]):
    """UTF-8 and an end mark. Text that is too long is cut, and text that is too short is filled."""

    makes = str

    def __init__(self, lo: int = 0, hi: int | None = None) -> None:
        self.kind = "str" if (lo, hi) == (0, None) else f"str({lo}, {hi})"
        self._lo, self._hi = lo, hi

    def read(self, reader: Reader) -> str:
        start = reader._position
        run = _RUN.match(reader._bytes, start)[0] if start < len(reader._bytes) else b""  # type: ignore[index]
        reader._position = start + len(run) + 1
        value = run.decode("utf-8", "surrogateescape")
        if not value.isprintable():
            value = value.translate(_READ)
        return value[: self._hi].ljust(self._lo, _LOWEST[0]) if self._lo or self._hi is not None else value

    def write(self, value: Any) -> bytes:
        if len(exactly(value, str)) < self._lo or value[: self._hi] != value:
            raise ValueError
        value.encode()  # refuses a lone surrogate
        return str.translate(value, _WRITTEN).encode("utf-8", "surrogateescape") + b"\0"

    def sample(self, rng: Random, fuel: int) -> bytes:
        style = rng.randrange(8)
        if style < 2:
            value = rng.choice(_WORDS)
        elif style < 5:
            value = "".join(rng.choices(rng.choice(_ALPHABETS), k=rng.choice((0, 1, 1, 2, 3, 5, 8, 20))))
        elif style < 7:
            value = text.hostile_character(Reader(rng.randbytes(2)))
        else:
            value = text.text(Reader(rng.randbytes(40)), 12)
        return _ANY_TEXT.write(value)


_ANY_TEXT = Text()
# The headers: a length itself, then the lowest again, a length in one byte, and one in three.
_AGAIN, _MEDIUM, _LONG = 32, 250, 255


class Bytes(Builder[bytes]):
    """A length above `lo`, and the bytes."""

    makes = bytes

    def __init__(self, lo: int = 0, hi: int | None = None) -> None:
        self.kind = "bytes" if (lo, hi) == (0, None) else f"bytes({lo}, {hi})"
        self._lo, self._hi = lo, hi

    def read(self, reader: Reader) -> bytes:
        if self._lo == self._hi:
            return reader.next_bytes(self._lo)
        header = reader.next_byte()
        if header < _MEDIUM:
            extra = header if header < _AGAIN else header % 9
        elif header < _LONG:
            extra = reader.next_byte()
        else:  # filling this up with zeros would make a few bytes into megabytes
            extra = int.from_bytes(reader.next_bytes(3))
            extra = min(extra, max(0, len(reader._bytes) - reader._position - self._lo))
        return reader.next_bytes(self._lo + extra if self._hi is None else min(self._lo + extra, self._hi))

    def write(self, value: Any) -> bytes:
        data = bytes(exactly(value, bytes, bytearray))
        extra = len(data) - self._lo
        if extra < 0 or data[: self._hi] != data:
            raise ValueError
        if self._lo == self._hi:
            return data
        if extra < 256:
            return bytes([extra] if extra < _AGAIN else [_MEDIUM, extra]) + data
        return bytes([_LONG]) + extra.to_bytes(3) + data


_VERBATIM = 255


class Matching(Builder[Any]):
    """A header, then the choices within a regex, or else a match written out."""

    def __init__(self, pattern: re.Pattern[Any]) -> None:
        self.kind, self.makes = f"match({pattern.pattern!r}, {pattern.flags})", type(pattern.pattern)
        self.generator = generator_for(pattern)
        self._fullmatch = pattern.fullmatch
        self._verbatim = _ANY_TEXT if self.makes is str else Bytes()

    def read(self, reader: Reader) -> Any:
        if reader.next_byte() != _VERBATIM:
            return self.generator.generate(reader)
        value = self._verbatim.read(reader)
        return value if self._fullmatch(value) else self.generator.generate(Reader(b""))

    def write(self, value: Any) -> bytes:
        written = self._verbatim.write(value)
        if not self._fullmatch(value):
            raise ValueError
        return bytes([_VERBATIM]) + written
