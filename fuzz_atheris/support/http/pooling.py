"""Sessions on one connection pool, played on httpcore and on a model."""

from contextlib import ExitStack
from dataclasses import dataclass
from math import inf
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import httpcore

from fuzz_atheris.support.http.quirks import Quirk
from fuzz_atheris.support.http.server import Event, Server
from fuzz_common import Draws, Quirks

# Each spelling of a URL, and the origin that it has. The origins differ in one part each.
_ORIGINS = {
    "http://a.test/": 0,
    "HTTP://A.test:80/other": 0,
    "http://b.test/": 1,
    "http://a.test:443/": 2,
    "https://a.test/": 3,
}
_ANSWERS = {
    "kept alive": b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n%02d",
    "closed": b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\n%02d",
    "old": b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n%02d",
    "early": b"HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\n%02d",  # the request cannot be written
    "garbled": b"%02d\r\n\r\n",
    "cut short": b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n%02d",
    "unreachable": b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n%02d",  # if it takes a new connection
}
_ACTIONS = ("request", "request", "request", "hold", "hold", "finish", "finish", "abandon", "wait", "hang up")


class Step(NamedTuple):
    action: str
    url: str
    answer: str
    number: int  # the seconds to wait, or which response or connection is meant


class Session(NamedTuple):
    max_connections: int | None
    max_keepalive_connections: int | None
    keepalive_expiry: int | None
    proxied: bool
    steps: list[Step]


def session(draws: Draws) -> Session:
    limits = draws.choice((2, 1, 3, None)), draws.choice((None, None, 1, 2, 0)), draws.choice((None, 2, 0))
    proxied, answers = draws.one_in(4), ("kept alive",) * 8 + tuple(_ANSWERS)
    steps = [
        Step(
            draws.choice(_ACTIONS), draws.choice(tuple(_ORIGINS)), draws.choice(answers), draws.integer(0, 3)
        )
        for _ in draws.times(1, 10)
    ]
    return Session(*limits, proxied, steps)


class _Player:
    def __init__(self, script: Session) -> None:
        self.server, self.now, self._proxied = Server(), 0, script.proxied
        self.pool = self.server.pool(
            max_connections=script.max_connections,
            max_keepalive_connections=script.max_keepalive_connections,
            keepalive_expiry=script.keepalive_expiry,
            proxy=httpcore.Proxy("http://proxy.test") if script.proxied else None,
        )
        self.held: list[tuple[ExitStack, httpcore.Response]] = []

    def take(self, count: int, step: Step) -> object:
        server = self.server
        server.pieces.clear()
        if step.action in {"request", "hold"}:
            return self._request(count, step)
        if step.action == "wait":
            self.now += step.number
        elif step.action == "hang up":
            if step.number < len(server.streams):
                server.streams[step.number].hung_up = True
        elif self.held:
            stack, response = self.held.pop(step.number % len(self.held))
            with stack:
                return int(response.read()) if step.action == "finish" else None
        return None

    def _request(self, count: int, step: Step) -> object:
        server, stack = self.server, ExitStack()
        server.pieces.append(_ANSWERS[step.answer] % count)
        server.failures.clear()
        server.failures.extend([httpcore.ConnectError] * (step.answer == "unreachable"))
        server.deaf_to = b"GET" if step.answer == "early" else None
        server.greeting = b"HTTP/1.1 200 OK\r\n\r\n" if self._proxied and "https" in step.url else b""
        extensions, body = {"timeout": {"pool": 0}}, None
        if step.action == "hold":
            response = stack.enter_context(self.pool.stream("GET", step.url, extensions=extensions))
            self.held.append((stack, response))
        else:
            body = int(self.pool.request("GET", step.url, extensions=extensions).content)
        return [stream is server.last_written for stream in server.streams].index(True), body


def play(script: Session) -> list[Event]:
    """After each step: its result, the open streams, and the pool's own count of its connections."""
    player = _Player(script)
    pool, streams, events = player.pool, player.server.streams, list[Event]()
    clock = SimpleNamespace(monotonic=lambda: player.now)
    with patch("httpcore._sync.http11.time", clock), patch("httpcore._async.http11.time", clock), pool:
        for count, step in enumerate(script.steps):
            try:
                result = player.take(count, step)
            except (httpcore.PoolTimeout, httpcore.ConnectError, httpcore.RemoteProtocolError) as error:
                result = type(error).__name__
            idle = sum(connection.is_idle() for connection in pool.connections)
            still_open = [number for number, stream in enumerate(streams) if stream.open]
            events.append((step.action, result, still_open, len(pool.connections), idle, repr(pool)))
    events.append(("close", sum(stream.open for stream in streams), pool.connections))
    for stack, _ in player.held:
        stack.close()
    return events


@dataclass
class _Link:
    number: int
    origin: int
    state: str = "busy"
    expires: float = inf
    hung_up: bool = False


class _Model:
    """Where there is a choice, the oldest connection is the one to be reused or closed."""

    def __init__(self, script: Session, quirks: Quirks) -> None:
        self._script, self._quirks = script, quirks
        self._now = self._made = 0
        self.links: list[_Link] = []
        self._held: list[tuple[_Link, int, str]] = []

    def take(self, count: int, step: Step) -> object:
        if step.action in {"request", "hold"}:
            return self._request(count, step)
        if step.action == "wait":
            self._now += step.number
        elif step.action == "hang up":
            for link in self.links:
                link.hung_up |= link.number == step.number
        elif self._held:
            link, body, answer = self._held.pop(step.number % len(self._held))
            self._release(link, answer if step.action == "finish" else "abandoned")
            if step.action == "finish":
                return "RemoteProtocolError" if answer == "cut short" else body
        return None

    def idle(self) -> list[_Link]:
        return [link for link in self.links if link.state == "idle"]

    def _request(self, count: int, step: Step) -> object:
        self._tidy()
        link = next((link for link in self.idle() if link.origin == _ORIGINS[step.url]), None)
        if link is None:
            if len(self.links) == self._script.max_connections:
                if not self.idle():
                    return "PoolTimeout"
                self.links.remove(self.idle()[0])
            self.links.append(link := _Link(self._made, _ORIGINS[step.url]))
            if step.answer == "unreachable":
                self._release(link, "refused")
                return "ConnectError"
            self._made += 1
        link.state = "busy"
        if step.action == "hold" and step.answer != "garbled":
            self._held.append((link, count, step.answer))
            return link.number, None
        self._release(link, step.answer)
        return "RemoteProtocolError" if step.answer in {"garbled", "cut short"} else (link.number, count)

    def _release(self, link: _Link, answer: str) -> None:
        expiry = self._script.keepalive_expiry
        link.state = "idle" if answer in {"kept alive", "unreachable"} else "closed"
        link.expires = inf if expiry is None else self._now + expiry
        self._tidy()

    def _tidy(self) -> None:
        for link in list(self.links):
            stale = link.hung_up or self._now > link.expires
            if link.state == "closed" or (link.state == "idle" and (stale or self._too_many_idle())):
                self.links.remove(link)

    def _too_many_idle(self) -> bool:
        limit = self._script.max_keepalive_connections
        if limit is None or len(self.links) <= limit:
            return False
        return len(self.idle()) > limit or self._quirks.bug(Quirk.BUSY_AS_IDLE)


def expected(script: Session, quirks: Quirks) -> list[Event]:
    model, events = _Model(script, quirks), list[Event]()
    for count, step in enumerate(script.steps):
        result = model.take(count, step)
        held, idle = len(model.links), len(model.idle())
        busy = held - idle
        shown = (
            f"<ConnectionPool [Requests: {busy} active, 0 queued | Connections: {busy} active, {idle} idle]>"
        )
        events.append((step.action, result, [link.number for link in model.links], held, idle, shown))
    return [*events, ("close", 0, [])]
