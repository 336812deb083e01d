"""Requests, the routes that they take, and what a server must then see (RFC 9110 and RFC 9112)."""

from base64 import b64encode
from dataclasses import dataclass, field, replace
from typing import Any

import httpcore

from fuzz_atheris.support.http import fields, urls
from fuzz_atheris.support.http.fields import Field
from fuzz_atheris.support.http.quirks import Quirk
from fuzz_atheris.support.http.server import EMPTY_ANSWER, PROXY_TLS, Event, Server
from fuzz_atheris.support.http.urls import DEFAULT_PORTS, Url
from fuzz_common import Draws, Quirks
from fuzzloom.values import text

_METHODS = (b"GET", b"POST", b"HEAD", b"PUT", b"OPTIONS", b"DELETE", b"get", b"M-SEARCH")
_TIMEOUTS = {"connect": 1.0, "write": 2.0, "read": 3.0, "pool": 4.0}
_PROXY_FIELDS = (b"Accept", b"X-Shared", b"x-shared", b"Via")


@dataclass
class Call:
    method: bytes
    url: Url
    spelling: str
    headers: list[Field]
    content: bytes | list[bytes] | None  # a list is sent through an iterator
    extensions: dict[str, Any]
    style: int  # which of the accepted types the arguments are given as

    def send(self, pool: httpcore.ConnectionPool) -> int:
        """The status of the answer."""
        as_text, as_mapping, streamed = (self.style >> bit & 1 for bit in range(3))
        headers: Any = [(_given(name, as_text), _given(value, as_text)) for name, value in self.headers]
        if as_mapping and len(dict(headers)) == len(headers):
            headers = dict(headers) or None
        target = (self.spelling, self.spelling.encode(), httpcore.URL(self.spelling))[self.style % 3]
        content = iter(self.content) if isinstance(self.content, list) else self.content
        options: dict[str, Any] = {
            "headers": headers,
            "content": content,
            "extensions": dict(self.extensions),
        }
        if not streamed:
            return pool.request(_given(self.method, as_text), target, **options).status
        with pool.stream(_given(self.method, as_text), target, **options) as response:
            return response.status

    def written(self, target: bytes, defaults: list[Field], quirks: Quirks) -> bytes:
        """Host and the framing are added where the caller left them out."""
        headers, given = list(self.headers), {name.lower() for name, _ in self.headers}
        if b"host" not in given:
            port = None if self.url.port == DEFAULT_PORTS[self.url.scheme] else self.url.port
            headers.append((b"Host", self.url.authority(port, quirks).encode()))
        if self.content is not None and given.isdisjoint((b"content-length", b"transfer-encoding")):
            sized = isinstance(self.content, bytes)
            headers.append((b"Content-Length", b"%d" % len(self.content)) if sized else fields.CHUNKED)
        pieces = self.content if isinstance(self.content, list) else [self.content or b""]
        if any(name.lower() == b"transfer-encoding" for name, _ in headers):
            pieces = [*(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in pieces if piece), b"0\r\n\r\n"]
        return _head(self.method, target, _overridden(defaults, headers)) + b"".join(pieces)


@dataclass
class Route:
    options: dict[str, Any] = field(default_factory=dict)  # of the pool
    failures: tuple[type[Exception], ...] = ()
    proxy: Url | None = None
    credentials: tuple[bytes, bytes] | None = None
    proxy_headers: list[Field] = field(default_factory=list)
    tunnel_status: int = 200

    def tunnels(self, url: Url) -> bool:
        return self.proxy is not None and url.scheme != "http"


def call(draws: Draws) -> Call:
    style, method, url = draws.integer(0, 23), draws.choice(_METHODS), urls.url(draws)
    pieces = [draws.take(draws.integer(0, 17)) for _ in draws.times(0, 3)]
    content = draws.choice((None, b"".join(pieces), pieces))
    headers = fields.some(draws, b"X-Shared", b"accept", b"Proxy-Authorization")
    length = b"%d" % (0 if content is None else sum(map(len, pieces)))
    framing = draws.choice((None, None, None, (b"Content-Length", length), fields.CHUNKED))
    for own in framing, draws.choice((None, None, None, (b"Host", b"other.test"))):
        if own:
            headers.insert(draws.integer(0, len(headers)), (fields.recased(draws, own[0]), own[1]))
    extensions: dict[str, Any] = {}
    if draws.boolean():
        extensions["timeout"] = dict(draws.shuffled(list(_TIMEOUTS.items()))[draws.integer(0, 3) :])
    if draws.one_in(8):
        extensions["sni_hostname"] = "sni.test"
    if draws.one_in(8):
        extensions["target"] = draws.choice((b"*", b"/" + text.word(draws, 4, "a;?#%/.").encode()))
    return Call(method, url, urls.spelled(draws, url), headers, content, extensions, style)


def direct(draws: Draws) -> Route:
    offers = {"retries": draws.integer(0, 4), "local_address": "192.0.2.1", "socket_options": [(6, 1, 1)]}
    options = {name: value for name, value in offers.items() if draws.one_in(4)}
    count = draws.integer(0, 5) if "retries" in options else draws.integer(0, 15) // 15
    errors = httpcore.ConnectError, httpcore.ConnectTimeout
    return Route(options, tuple(draws.choice(errors) for _ in range(count)))


def proxied(draws: Draws) -> Route:
    route = direct(draws) if draws.one_in(8) else Route()
    route.proxy = Url(draws.choice(("http", "https")), "proxy.test", draws.choice((None, 3128)), "", None)
    if draws.boolean():
        route.credentials = draws.take(draws.integer(0, 6)), draws.take(draws.integer(0, 6))
    route.proxy_headers = [(draws.choice(_PROXY_FIELDS), fields.value(draws)) for _ in draws.times(0, 2)]
    route.tunnel_status = draws.choice((200, 200, 200, draws.integer_near(200, 599, 299, 300)))
    return route


def exchange(sent: Call, route: Route, *escapes: type[Exception]) -> list[Event]:
    """What the server sees, then how the call ends."""
    server, options = Server([EMPTY_ANSWER]), dict(route.options)
    server.failures.extend(route.failures)
    if route.tunnels(sent.url):
        server.greeting = b"HTTP/1.1 %d Tunnel\r\n\r\n" % route.tunnel_status
    if route.proxy:
        address = route.proxy.absolute(Quirks())
        options["proxy"] = httpcore.Proxy(address, route.credentials, route.proxy_headers, PROXY_TLS)
    ending: object
    with server.pool(**options) as pool:
        try:
            ending = sent.send(pool)
        except (httpcore.ConnectError, httpcore.ConnectTimeout, httpcore.LocalProtocolError) as error:
            ending = type(error).__name__
        except httpcore.ProxyError as error:
            ending = f"ProxyError: {error}"
        except escapes as error:
            ending = f"escapes: {error}"
    return [*server.log, ("end", ending), ("left open", sum(stream.open for stream in server.streams))]


def expected(sent: Call, route: Route, quirks: Quirks) -> list[Event]:
    events, failure = _connecting(sent, route, quirks)
    events += [("end", failure)] if failure else _talking(sent, route, quirks)
    return [*events, ("left open", 0)]


def escaping(sent: Call, declared: int, quirks: Quirks) -> list[Event]:
    """The known bug on a body that is not of the declared length: h11's error, and no byte too many."""
    assert isinstance(sent.content, bytes)
    short = len(sent.content) < declared
    events = expected(sent if short else replace(sent, content=b""), Route(), quirks)
    ending = f"escapes: Too {'little' if short else 'much'} data for declared Content-Length"
    return [*events[:-3], ("end", ending), events[-1]]


def _connecting(sent: Call, route: Route, quirks: Quirks) -> tuple[list[Event], str | None]:
    peer, timeout = route.proxy or sent.url, sent.extensions.get("timeout", {}).get("connect")
    options = {} if route.proxy and route.options and quirks.bug(Quirk.PROXY_OPTIONS) else route.options
    if "uds" in options:
        attempt: Event = ("connect", options["uds"], timeout, options.get("socket_options"))
    else:
        local = options.get("local_address"), options.get("socket_options")
        attempt = ("connect", peer.host, peer.origin_port(quirks), timeout, *local)
    events = [attempt]
    for count, failure in enumerate(route.failures):
        if count == options.get("retries", 0):
            return events, failure.__name__
        events += [("sleep", count and 2**count / 4), attempt]
    if peer.scheme in {"https", "wss"}:
        name = sent.extensions.get("sni_hostname")
        if not name or (route.proxy and not quirks.bug(Quirk.PROXY_SNI)):
            name = peer.host
        events.append(("tls", "proxy" if route.proxy else "origin", name, timeout))
    return events, None


def _talking(sent: Call, route: Route, quirks: Quirks) -> list[Event]:
    url, timeouts, override = sent.url, sent.extensions.get("timeout", {}), sent.extensions.get("target")
    target, for_proxy = override or url.target(quirks).encode(), list(route.proxy_headers)
    if route.credentials:
        for_proxy.insert(0, (b"Proxy-Authorization", b"Basic " + b64encode(b":".join(route.credentials))))
    events: list[Event] = []
    if route.tunnels(url):
        authority = url.authority(url.origin_port(quirks), quirks).encode()
        headers = _overridden([(b"Host", authority), (b"Accept", b"*/*")], for_proxy)
        misplaced = override and quirks.bug(Quirk.CONNECT_TARGET)
        opening = _head(b"CONNECT", target if misplaced else authority, headers)
        events += [("write", timeouts.get("write"), opening), ("read", timeouts.get("read"))]
        if route.tunnel_status > 299:
            return [*events, ("end", f"ProxyError: {route.tunnel_status} Tunnel")]
        if url.scheme != "ws" or quirks.bug(Quirk.PLAIN_TUNNEL):
            name = sent.extensions.get("sni_hostname")
            name = name if name and not quirks.bug(Quirk.PROXY_SNI) else url.host
            events.append(("tls", "origin", name, timeouts.get("connect")))
        for_proxy = []  # the origin must not see the proxy's credentials
    elif route.proxy and not override:
        target = url.absolute(quirks).encode()
    written = sent.written(target, for_proxy, quirks)
    return [*events, ("write", timeouts.get("write"), written), ("read", timeouts.get("read")), ("end", 204)]


def _overridden(defaults: list[Field], headers: list[Field]) -> list[Field]:
    given = {name.lower() for name, _ in headers}
    return [(name, value) for name, value in defaults if name.lower() not in given] + headers


def _head(method: bytes, target: bytes, headers: list[Field]) -> bytes:
    host_first = sorted(headers, key=lambda header: header[0].lower() != b"host")
    return b"%b %b HTTP/1.1\r\n%b\r\n" % (
        method,
        target,
        b"".join(b"%b: %b\r\n" % pair for pair in host_first),
    )


def _given(value: bytes, as_text: int) -> bytes | str:
    return value.decode() if as_text and value.isascii() else value
