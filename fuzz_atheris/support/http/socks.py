"""Requests through a SOCKS 5 proxy, and the bytes that it must see."""

from ipaddress import ip_address
from typing import NamedTuple

import httpcore

from fuzz_atheris.support.http.quirks import Quirk
from fuzz_atheris.support.http.server import EMPTY_ANSWER, Event, Server
from fuzz_common import Draws, Quirks

_HOSTS = {"origin.test": b"\3\x0borigin.test", "192.0.2.7": b"\1" + ip_address("192.0.2.7").packed}
_TIMEOUT = 5


class Route(NamedTuple):
    scheme: str
    host: str
    port: int
    credentials: tuple[bytes, bytes] | None
    refusal: int  # the step of the handshake at which the proxy says no
    own_class: bool

    def handshake(self) -> list[tuple[bytes, bytes, bytes]]:
        """What the client says, and the proxy's yes and no."""
        method, bound = b"\2" if self.credentials else b"\0", b"\0\1" + bytes(6)
        steps = [(b"\5\1" + method, b"\5" + method, b"\5\xff")]
        if self.credentials:
            said = b"".join(bytes([len(each)]) + each for each in self.credentials)
            steps.append((b"\1" + said, b"\1\0", b"\1\1"))
        request = b"\5\1\0" + _HOSTS[self.host] + self.port.to_bytes(2)
        return [*steps, (request, b"\5\0" + bound, b"\5\5" + bound)]


def route(draws: Draws) -> Route:
    scheme, host = draws.choice(("http", "https", "ws", "wss")), draws.choice(tuple(_HOSTS))
    port = draws.integer(444, 0xFFFF)
    credentials = (b"u" + draws.take(2), b"p" + draws.take(2)) if draws.boolean() else None
    return Route(scheme, host, port, credentials, draws.choice((9, 9, 9, 0, 1, 2)), draws.boolean())


def exchange(route: Route) -> list[Event]:
    replies = [no if step == route.refusal else yes for step, (_, yes, no) in enumerate(route.handshake())]
    server, address = Server([*replies, EMPTY_ANSWER]), "socks5://proxy.test"
    if route.own_class:
        pool = server.pool("SOCKSProxy", proxy_url=address, proxy_auth=route.credentials)
    else:
        pool = server.pool(proxy=httpcore.Proxy(address, route.credentials))
    limits = {"timeout": dict.fromkeys(("connect", "read", "write"), _TIMEOUT)}
    url = f"{route.scheme}://{route.host}:{route.port}/"
    with pool:
        try:
            ending = pool.request("GET", url, extensions=limits).status
        except httpcore.ProxyError:
            ending = 0
    return [*server.log, ("end", ending), ("left open", server.streams[0].open)]


def expected(route: Route, quirks: Quirks) -> list[Event]:
    events: list[Event] = [("connect", "proxy.test", 1080, _TIMEOUT, None, None)]
    timeout = None if quirks.bug(Quirk.SOCKS_TIMEOUT) else _TIMEOUT
    for step, (said, _, _) in enumerate(route.handshake()):
        events += [("write", timeout, said), ("read", timeout)]
        if step == route.refusal:
            return [*events, ("end", 0), ("left open", quirks.bug(Quirk.SOCKS_OPEN))]
    if route.scheme == "https" or (route.scheme == "wss" and not quirks.bug(Quirk.SOCKS_PLAIN)):
        events.append(("tls", "origin", route.host, _TIMEOUT))
    request = f"GET / HTTP/1.1\r\nHost: {route.host}:{route.port}\r\n\r\n".encode()
    return [*events, ("write", _TIMEOUT, request), ("read", _TIMEOUT), ("end", 204), ("left open", False)]
