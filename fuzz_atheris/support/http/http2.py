"""Sessions with an HTTP/2 server in memory. It is h2's, which refuses a client that breaks the protocol."""

from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import httpcore
from h2 import config, connection, events, exceptions, settings

from fuzz_atheris.support.http.fields import Field
from fuzz_atheris.support.http.server import Server, Stream
from fuzz_common import Draws
from fuzzloom.values import text

_FATES = ("whole",) * 6 + ("reset", "gone away", "disconnected", "a bad frame", "a bad status")
_BAD_FRAME = bytes(9)  # DATA on stream 0
_ERRORS = httpcore.ProtocolError, exceptions.ProtocolError, ValueError


class Turn(NamedTuple):
    path: bytes
    headers: list[Field]  # of the request, and of the answer
    upload: bytes | None
    status: int
    pieces: list[bytes]
    extras: bool  # an interim answer, a ping, padding and trailers
    fate: str
    after_head: bool  # where the fate strikes

    @property
    def request(self) -> tuple[list[Field], bytes]:
        start = {b":method": b"PUT", b":authority": b"a.test", b":scheme": b"https", b":path": self.path}
        length = [] if self.upload is None else [(b"content-length", b"%d" % len(self.upload))]
        return [*start.items(), *self.headers, *length], self.upload or b""

    @property
    def outcome(self) -> object:
        answer = self.status, self.headers, b"".join(self.pieces)
        return answer if self.fate == "whole" else "RemoteProtocolError"


class Session(NamedTuple):
    negotiated: bool  # by ALPN, or else known beforehand
    window: int
    read_size: int
    held: bool  # whether all the answers are open at once, and read last to first
    turns: list[Turn]


def session(draws: Draws) -> Session:
    def word(prefix: bytes, length: int) -> bytes:
        return prefix + text.word(draws, length).encode()

    def turn(fate: str) -> Turn:
        headers, upload = [(word(b"x-", 2), word(b"", 4)) for _ in draws.times(0, 2)], None
        if draws.boolean():
            upload = draws.take(draws.integer(0, 9)) * draws.choice((1, 1, 1, window // 8))
        pieces = [draws.take(draws.integer(0, 5)) for _ in draws.times(0, 3)]
        path, status = word(b"/", 3), draws.integer(200, 599)
        return Turn(path, headers, upload, status, pieces, draws.one_in(4), fate, draws.boolean())

    fate, window = draws.choice(_FATES), draws.choice((65535, 3, 16, 16385))
    turns = [*(turn("whole") for _ in draws.times(0, 2)), turn(fate)]
    # An upload that is under way when the window shrinks would outrun h2's server, so a first one must fit.
    turns[0] = turns[0]._replace(upload=turns[0].upload and turns[0].upload[:window])
    held = fate in ("whole", "reset") and draws.boolean()
    return Session(draws.boolean(), window, draws.choice((65536, 65536, 9, 40)), held, turns)


class _Peer(Stream):
    def __init__(self, script: Session, seen: list[Any], server: Server) -> None:
        super().__init__(server)
        self._script, self._seen, self._http2, self._unread = script, seen, script.negotiated, b""
        self._h2 = connection.H2Connection(config.H2Configuration(client_side=False))
        self._h2.initiate_connection()
        self._h2.update_settings({settings.SettingCodes.INITIAL_WINDOW_SIZE: script.window})
        self._ended = False

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        size = min(max_bytes, self._script.read_size)
        piece, self._unread = self._unread[:size], self._unread[size:]
        return piece

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for event in () if self._ended else self._h2.receive_data(buffer):
            if isinstance(event, events.RequestReceived):
                self._seen.append((list(event.headers), b""))
            elif isinstance(event, events.DataReceived):
                self._seen[-1] = self._seen[-1][0], self._seen[-1][1] + event.data
                self._h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
            elif isinstance(event, events.StreamEnded):
                self._answer(event.stream_id, self._script.turns[len(self._seen) - 1])
        self._unread += self._h2.data_to_send()

    def _answer(self, stream: int, turn: Turn) -> None:
        h2, status = self._h2, b"2x0" if turn.fate == "a bad status" else b"%d" % turn.status
        if turn.extras:
            h2.send_headers(stream, [(b":status", b"103")])
            h2.ping(bytes(8))
        if (complete := turn.fate in ("whole", "a bad status")) or turn.after_head:
            h2.send_headers(stream, [(b":status", status), *turn.headers])
            for piece in turn.pieces:
                h2.send_data(stream, piece, pad_length=3 if turn.extras else None)
        if complete and turn.extras:
            h2.send_headers(stream, [(b"x-last", b"1")], end_stream=True)
        elif complete:
            h2.end_stream(stream)
        elif turn.fate == "reset":
            h2.reset_stream(stream, 2)
        elif turn.fate == "gone away":
            h2.close_connection(2)
        self._ended = turn.fate not in ("whole", "reset")
        self._unread += h2.data_to_send() + _BAD_FRAME * (turn.fate == "a bad frame")


def _outcome(step: Any) -> Any:
    try:
        return step()
    except _ERRORS as error:
        return "h2's own exception" if isinstance(error, exceptions.H2Error) else type(error).__name__


def _finish(got: Any) -> object:
    return got if isinstance(got, str) else _outcome(lambda: (got.status, got.headers, got.read()))


def play(script: Session) -> tuple[list[Any], list[object]]:
    """The requests that the server saw, and how each ended for the caller."""
    server, seen, got = Server(), list[Any](), []
    server.new_stream = partial(_Peer, script, seen)
    pool = server.pool(http1=script.negotiated, http2=True, keepalive_expiry=3600)
    with pool, ExitStack() as stack:
        for turn in script.turns:
            headers = [(name.upper(), value) for name, value in turn.headers]
            opening = pool.stream("PUT", b"https://a.test" + turn.path, headers=headers, content=turn.upload)
            opened = _outcome(partial(stack.enter_context, opening))
            got.append(opened if script.held else _finish(opened))
        got = [_finish(each) for each in got[::-1]][::-1] if script.held else got
    return seen + ["another connection"] * (len(server.streams) - 1), got
