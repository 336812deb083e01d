"""httpcore's mock backend, made to keep a log. Every pool is given it, so none can reach a socket."""

import ssl
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import httpcore

Event = tuple[Any, ...]

# They are only told apart: no handshake takes place. httpcore's default would load every root certificate.
ORIGIN_TLS, PROXY_TLS = (ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) for _ in range(2))
_TLS_NAMES = {ORIGIN_TLS: "origin", PROXY_TLS: "proxy"}

EMPTY_ANSWER = b"HTTP/1.1 204 No Content\r\n\r\n"


class Server(httpcore.MockBackend):
    def __init__(self, pieces: Iterable[bytes] = ()) -> None:
        super().__init__([])
        self.pieces = deque(pieces)  # what the next reads return, on any stream
        self.greeting = b""  # what the first read of a new stream returns: a proxy's answer to CONNECT
        self.failures: deque[type[Exception]] = deque()  # of the next attempts to connect
        self.deaf_to: bytes | None = None  # a write that starts like this fails
        self.log: list[Event] = []
        self.streams: list[Stream] = []
        self.last_written: Stream | None = None
        self.new_stream: Callable[[Server], Stream] = Stream

    def pool(self, kind: str = "ConnectionPool", **options: Any) -> httpcore.ConnectionPool:
        made: type[httpcore.ConnectionPool] = getattr(httpcore, kind)
        return made(ssl_context=ORIGIN_TLS, network_backend=self, **options)

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Any = None,
    ) -> "Stream":
        return self._accept(("connect", host, port, timeout, local_address, socket_options))

    def connect_unix_socket(
        self, path: str, timeout: float | None = None, socket_options: Any = None
    ) -> "Stream":
        return self._accept(("connect", path, timeout, socket_options))

    def sleep(self, seconds: float) -> None:
        self.log.append(("sleep", seconds))

    def _accept(self, event: Event) -> "Stream":
        self.log.append(event)
        if self.failures:
            raise self.failures.popleft()
        self.streams.append(self.new_stream(self))
        return self.streams[-1]


class Stream(httpcore.MockStream):
    """In the log, reads or writes that follow each other with one timeout are one event."""

    def __init__(self, server: Server) -> None:
        super().__init__([])
        self._server, self._greeting = server, server.greeting
        self.open = True
        self.hung_up = False

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        log, pieces = self._server.log, self._server.pieces
        if not self.open:
            raise httpcore.ReadError("the stream is closed")
        if log[-1] != ("read", timeout):
            log.append(("read", timeout))
        piece = self._greeting or (pieces.popleft() if pieces else b"")
        self._greeting = b""
        self.hung_up |= not piece
        if len(piece) > max_bytes:
            pieces.appendleft(piece[max_bytes:])
        return piece[:max_bytes]

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        server = self._server
        server.last_written = self
        if not self.open or (server.deaf_to and buffer.startswith(server.deaf_to)):
            raise httpcore.WriteError("the server has stopped reading")
        if buffer:
            earlier = server.log.pop()[2] if server.log[-1][:2] == ("write", timeout) else b""
            server.log.append(("write", timeout, earlier + buffer))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> "Stream":
        self._server.log.append(("tls", _TLS_NAMES.get(ssl_context), server_hostname, timeout))
        return self

    def get_extra_info(self, info: str) -> Any:
        return self.hung_up if info == "is_readable" else super().get_extra_info(info)

    def close(self) -> None:
        self.open = False
