"""A strict reader of HTTP/1.1 responses, after RFC 9112."""

import re
from typing import NamedTuple

from fuzz_atheris.support.http.fields import FORBIDDEN, TOKEN, VALUE, Field

_STATUS_LINE = re.compile(rb"(HTTP/\d\.\d) (\d{3})(?: ([^\0\r\n]*))?")
_CHUNK_LINE = re.compile(rb"([0-9A-Fa-f]+)([ \t;].*)?", re.DOTALL)
_EXTENSIONS = re.compile(rb'(?:;%b(?:=(?:%b|"[ !#-Z^-~]*"))?)*' % (TOKEN.pattern, TOKEN.pattern))
_MAX_DIGITS = 18  # a recipient may set a limit; this many fit in 64 bits


class Message(NamedTuple):
    version: bytes
    status: int
    reason: bytes
    headers: tuple[Field, ...]
    body: bytes
    persistent: bool


class InvalidError(Exception):
    """A client must refuse it. The text is a fixed phrase."""


class UnspecifiedError(Exception):
    """A client may refuse it, or repair it."""


def read(method: str, data: bytes) -> Message:
    """The final response. What follows it is left unread."""
    source = _Source(data)
    while True:
        version, status, reason = _status(source.line())
        headers = source.fields()
        chunked, length = _framing(version, headers)
        if status >= 200:
            break
    options = b",".join(_values(headers, b"connection")).lower().split(b",")
    persistent = version == b"HTTP/1.1" and b"close" not in map(bytes.strip, options)
    if method == "HEAD" or status in {204, 304}:
        body = b""
    elif chunked:
        body = source.chunks()
    elif length is not None:
        body = source.take(length)
    else:
        body, persistent = source.rest, False
    return Message(version, status, reason, headers, body, persistent)


def _status(line: bytes) -> tuple[bytes, int, bytes]:
    found = _STATUS_LINE.fullmatch(line)
    if not found:
        raise InvalidError("a bad status line")
    version, status, reason = found[1], int(found[2]), found[3]
    usual = version in {b"HTTP/1.0", b"HTTP/1.1"} and 100 <= status < 600 and status != 101
    if not usual or reason is None or not VALUE.fullmatch(reason.strip(b" \t")):
        raise UnspecifiedError
    return version, status, reason


def _values(headers: tuple[Field, ...], name: bytes) -> list[bytes]:
    return [value for other, value in headers if other.lower() == name]


def _framing(version: bytes, headers: tuple[Field, ...]) -> tuple[bool, int | None]:
    """Whether the body is chunked, which overrides a length, and the length."""
    codings, lengths = _values(headers, b"transfer-encoding"), _values(headers, b"content-length")
    if codings and (codings != [b"chunked"] or version == b"HTTP/1.0"):
        raise UnspecifiedError
    if not lengths:
        return bool(codings), None
    listed = [length.strip() for length in b",".join(lengths).split(b",")]
    if not all(map(bytes.isdigit, listed)) or len({length.lstrip(b"0") for length in listed}) > 1:
        raise InvalidError("a bad Content-Length")
    if len(listed) > 1 or len(listed[0]) > _MAX_DIGITS:
        raise UnspecifiedError
    return bool(codings), int(listed[0])


class _Source:
    def __init__(self, data: bytes) -> None:
        self.rest = data

    def take(self, count: int) -> bytes:
        if count > len(self.rest):
            raise InvalidError("it ends early")
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def line(self) -> bytes:
        line, ended, self.rest = self.rest.partition(b"\n")
        if not ended:
            raise InvalidError("it ends early")
        if not line.endswith(b"\r"):
            raise UnspecifiedError  # section 2.2 lets a bare LF end a line
        return line[:-1]

    def fields(self) -> tuple[Field, ...]:
        lines = list(iter(self.line, b""))
        if any(line[0] in b" \t" for line in lines):
            raise UnspecifiedError  # a folded line
        return tuple(map(_field, lines))

    def chunks(self) -> bytes:
        body = b""
        while size := self._chunk_size():
            body += self.take(size)
            if self.take(2) != b"\r\n":
                raise InvalidError("no CRLF after a chunk")
        if any(name.lower() in {b"content-length", b"transfer-encoding"} for name, _ in self.fields()):
            raise UnspecifiedError  # framing has no place in a trailer
        return body

    def _chunk_size(self) -> int:
        found = _CHUNK_LINE.fullmatch(self.line())
        if not found:
            raise InvalidError("a bad chunk size")
        if len(found[1]) > _MAX_DIGITS or not _EXTENSIONS.fullmatch(found[2] or b""):
            raise UnspecifiedError
        return int(found[1], 16)


def _field(line: bytes) -> Field:
    name, colon, value = line.partition(b":")
    value = value.strip(b" \t")
    if not colon or not TOKEN.fullmatch(name) or FORBIDDEN.search(value):
        raise InvalidError("a bad field")
    if not VALUE.fullmatch(value):
        raise UnspecifiedError
    # The name of a coding has no case, and h11 gives it in lower case.
    return name, value.lower() if name.lower() == b"transfer-encoding" else value
