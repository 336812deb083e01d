"""URLs by the grammar of RFC 3986. Hosts are the names and addresses that are reserved for examples."""

import string
from typing import NamedTuple
from urllib.parse import urlsplit

from fuzz_atheris.support.http.quirks import Quirk
from fuzz_atheris.support.http.server import Event
from fuzz_common import Draws, Quirks
from fuzzloom.values import text

DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}

_UNRESERVED = "ab0Z9-._~"
_SUB_DELIMITERS = "!$&'()*+,;="
_PATH = (*_UNRESERVED, *_SUB_DELIMITERS, ":", "@", "%2F", "%3f", "%00", "%C3%A9", "/", "/", "/..")


class Url(NamedTuple):
    scheme: str
    host: str  # in lower case, and without brackets
    port: int | None
    path: str
    query: str | None

    def target(self, quirks: Quirks) -> str:
        folders, slash, last = self.path.rpartition("/")
        if ";" in last and quirks.bug(Quirk.PARAMETERS):
            last = last.partition(";")[0]
        no_query = self.query is None or (not self.query and quirks.bug(Quirk.EMPTY_QUERY))
        return (folders + slash + last or "/") + ("" if no_query else f"?{self.query}")

    def authority(self, port: int | None, quirks: Quirks) -> str:
        host = f"[{self.host}]" if ":" in self.host and not quirks.bug(Quirk.BRACKETS) else self.host
        return host if port is None else f"{host}:{port}"

    def absolute(self, quirks: Quirks) -> str:
        return f"{self.scheme}://{self.authority(self.port, quirks)}{self.target(quirks)}"

    def origin_port(self, quirks: Quirks) -> int:
        if self.port is None or (self.port == 0 and quirks.bug(Quirk.PORT_ZERO)):
            return DEFAULT_PORTS[self.scheme]
        return self.port

    def described(self, quirks: Quirks) -> list[Event]:
        """What `httpcore.URL` must say of it. Only a URL that can be requested has an origin."""
        parts: list[Event] = [
            ("scheme", self.scheme.encode()),
            ("host", self.host.encode()),
            ("port", self.port),
            ("target", self.target(quirks).encode()),
        ]
        if self.scheme in DEFAULT_PORTS:
            parts.append(("origin", self.scheme.encode(), self.host.encode(), self.origin_port(quirks)))
            parts.append(("bytes", self.absolute(quirks).encode()))
        return parts


def url(draws: Draws) -> Url:
    scheme = draws.choice(tuple(DEFAULT_PORTS))
    port = draws.choice((None, None, 80, 443, 8080, draws.integer_near(0, 65535, 80, 443)))
    path = "/" + _characters(draws) if draws.integer(0, 3) else ""
    query = _characters(draws, "?") if draws.one_in(3) else None
    return Url(scheme, _host(draws), port, path, query)


def spelled(draws: Draws, parts: Url) -> str:
    """One of the ways to write it: case, user information, leading zeros and a fragment change nothing."""
    style = draws.integer(0, 255) & draws.integer(0, 255)
    user = text.word(draws, 4, _UNRESERVED + _SUB_DELIMITERS + ":") + "@" if style & 1 else ""
    host = f"[{parts.host}]" if ":" in parts.host else parts.host
    port = ":" * bool(style & 2) if parts.port is None else f":{'00' * bool(style & 2)}{parts.port}"
    front = f"{parts.scheme}://{user}{host}{port}"
    query = "" if parts.query is None else f"?{parts.query}"
    fragment = "#" + _characters(draws, "?") if style & 4 else ""
    return (front.upper() if style & 8 else front) + parts.path + query + fragment


def split(source: str) -> Url:
    """As `urlsplit` reads any text. Raises ValueError where that does."""
    parts = urlsplit(source)
    query = parts.query if "?" in source.partition("#")[0] else None
    return Url(parts.scheme, parts.hostname or "", parts.port, parts.path, query)


def _host(draws: Draws) -> str:
    kind = draws.integer(0, 15)
    if kind == 15:
        return f"2001:db8::{draws.integer(0, 0xFFFF):x}"
    if kind == 14:
        return f"192.0.2.{draws.integer(0, 255)}"
    return text.word(draws, 4, string.ascii_lowercase + "09-_") + draws.choice(
        (".test", ".example", ".test.")
    )


def _characters(draws: Draws, *more: str) -> str:
    return "".join([draws.choice(_PATH + more) for _ in draws.times(0, 6)])
