"""The Python executors. Each takes an input and returns what a program would print."""

import re
import time
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from fuzzloom.blackbox.names import library

_OLC = "openlocationcode.openlocationcode"
_EMPTY_RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"


class Function(NamedTuple):
    call: Callable[[bytes], str]  # refuses an input with ValueError
    module: str = ""  # the library under test


def _text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise ValueError("the input is not UTF-8") from None


def _fields(data: bytes, least: int, most: int) -> list[str]:
    fields = re.split(r"[\s,]+", _text(data))
    if not least <= len(fields) <= most:
        raise ValueError(f"too {'few' if len(fields) < least else 'many'} numbers")
    return fields


def triangle(data: bytes) -> str:
    """Prints its time as well, as Fuzz3's triangle does."""
    began = time.perf_counter_ns()
    a, b, c = map(int, _fields(data, 3, 3))
    if not a >= b >= c:
        kind = 0
    elif a == b or b == c:
        kind = 5 if a == c else 4
    else:
        excess = a * a - b * b - c * c
        kind = 1 if excess == 0 else 2 if excess > 0 else 3
    return f"{kind} in {time.perf_counter_ns() - began} ns"


def olc_encode(data: bytes) -> str:
    latitude, longitude, *length = _fields(data, 2, 3)
    return str(library(_OLC).encode(float(latitude), float(longitude), *map(int, length)))


def olc_decode(data: bytes) -> str:
    area = library(_OLC).decode(_text(data))
    return f"{area.latitudeLo},{area.longitudeLo},{area.latitudeHi},{area.longitudeHi}"


def h3_encode(data: bytes) -> str:
    latitude, longitude, resolution, *_ = *_fields(data, 2, 3), "9"
    return str(library("h3").latlng_to_cell(float(latitude), float(longitude), int(resolution)))


def h3_decode(data: bytes) -> str:
    return "{},{}".format(*library("h3").cell_to_latlng(_text(data)))


def httpcore_request(data: bytes) -> str:
    """The first line is the URL. The rest is what the mock server answers: there is never a socket."""
    httpcore = library("httpcore")
    line, _, answer = data.partition(b"\n")
    backend = httpcore.MockBackend([answer if answer.strip() else _EMPTY_RESPONSE])
    try:
        url = httpcore.URL(_text(line).encode())
        with httpcore.ConnectionPool(ssl_context=_tls_context(), network_backend=backend) as pool:
            response = pool.request("GET", url)
    except (httpcore.UnsupportedProtocol, httpcore.ProtocolError, httpcore.NetworkError) as error:
        raise ValueError(f"{type(error).__name__}: {error}") from None
    return f"{url!r} {response.status} {response.headers} {response.content!r}"


@cache
def _tls_context() -> Any:
    """httpcore's own would load every certificate for each request."""
    import ssl

    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


FUNCTIONS = {
    "triangle": Function(triangle),
    "httpcore": Function(httpcore_request, "httpcore"),
    "olc_encode": Function(olc_encode, _OLC),
    "olc_decode": Function(olc_decode, _OLC),
    "h3_encode": Function(h3_encode, "h3"),
    "h3_decode": Function(h3_decode, "h3"),
}
