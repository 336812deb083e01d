"""Responses in all the forms that RFC 9112 allows, and how httpcore reads them from a mock."""

from itertools import pairwise

import httpcore

from fuzz_atheris.support.http import fields
from fuzz_atheris.support.http.fields import Field
from fuzz_atheris.support.http.reference import Message
from fuzz_atheris.support.http.server import Server
from fuzz_common import Draws

URL = "http://origin.test/"

_EDGE_SIZES = (17, 99, 100, 255, 256, 257, 1000, 4095, 4096, 65535, 65536)
_DAMAGE = (b"", b"\r\n", b"-", b"+", b"0x", b"_", b"0", b"9", b"f", b"Content-Length: 1\r\n", b"1" * 21)


def head(draws: Draws, status: int, headers: list[Field], version: bytes = b"1.1") -> bytes:
    before, after = draws.choice((b" ", b"", b"\t ")), draws.choice((b"", b"", b" \t"))
    lines = [b"%b:%b%b%b\r\n" % (name, before, value, after) for name, value in headers]
    start = b"HTTP/%b %d %b" % (version, status, fields.value(draws))
    # Servers that give no reason often leave out the space before it too.
    return b"%b\r\n%b\r\n" % (start if before else start.rstrip(), b"".join(lines))


def _piece(draws: Draws) -> bytes:
    """A few bytes; at times as many as make its size one digit longer, or fill a read."""
    piece = draws.take(draws.integer(1, 17)) or b"."
    return piece.ljust(_EDGE_SIZES[piece[0] % len(_EDGE_SIZES)], b".") if len(piece) == 17 else piece


def response(draws: Draws, method: str) -> bytes:
    framing = draws.choice(("length", "chunked", "until closed", "length", "chunked", "both"))
    status = draws.choice((200, 200, 204, 304, draws.integer_near(200, 599, 204, 299, 304)))
    version = b"1.0" if framing in {"length", "until closed"} and draws.one_in(4) else b"1.1"
    interim = [draws.choice((100, 102, 103, 199)) for _ in range(draws.choice((0, 0, 0, 1, 2)))]
    pieces = draws.many(0, 3, _piece)
    headers, body = fields.some(draws, b"Set-Cookie"), b"".join(pieces)
    if draws.one_in(4):
        headers.append((b"Connection", draws.choice((b"close", b"keep-alive", b"x, Close", b"closed"))))
    if framing in {"length", "both"}:
        headers.append((b"Content-Length", draws.choice((b"%d", b"%03d")) % len(body)))
    if framing in {"chunked", "both"}:
        headers.append((b"Transfer-Encoding", fields.recased(draws, b"chunked")))
        size = draws.choice((b"%x", b"%X", b"%04x", b"%x;a", b'%x;a="b c"')) + b"\r\n"
        body = b"".join(size % len(piece) + piece + b"\r\n" for piece in pieces)
        body += size % 0 + draws.choice((b"", b"Trailing: 1\r\n")) + b"\r\n"
    headers = [(fields.recased(draws, name), value) for name, value in draws.shuffled(headers)]
    heads = [
        *(head(draws, code, fields.some(draws)) for code in interim),
        head(draws, status, headers, version),
    ]
    return b"".join(heads) + (b"" if method == "HEAD" or status in {204, 304} else body)


def damaged(draws: Draws, method: str) -> bytes:
    """Cut short, or with a few bytes put in, changed or taken out."""
    where, removed = draws.integer(0, 0xFFFF), draws.choice((0, 1, 0, 1, 2, None))
    new = draws.choice(_DAMAGE) if draws.boolean() else bytes([draws.choice(fields.SYNTAX)])
    data = response(draws, method)
    at = -where % len(data)
    return data[:at] if removed is None else data[:at] + new + data[at + removed :]


def fragments(data: bytes, cuts: list[int]) -> list[bytes]:
    places = sorted({0, len(data), *(-cut % (len(data) + 1) for cut in cuts)})
    return [data[start:end] for start, end in pairwise(places)]


def receive(method: str, pieces: list[bytes], *, streamed: bool = False) -> Message | None:
    """None if httpcore refuses the response."""
    server = Server(pieces)
    with server.pool() as pool:
        try:
            if streamed:
                with pool.stream(method, URL) as got:
                    body = b"".join(got.iter_stream())
            else:
                got = pool.request(method, URL)
                body = got.content
        except httpcore.RemoteProtocolError:
            return None
        version, reason = got.extensions["http_version"], got.extensions["reason_phrase"]
        return Message(version, got.status, reason, tuple(got.headers), body, server.streams[0].open)
