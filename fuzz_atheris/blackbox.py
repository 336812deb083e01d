"""Fuzz3's example executors and generators, which `fuzzloom blackbox` finds through an entry point.

An executor takes an input and returns what a program would print. A generator makes a seed from nothing.
"""

import re
import time
from collections.abc import Callable
from functools import cache
from random import Random
from typing import Any

from fuzzloom.blackbox.names import library
from fuzzloom.blackbox.plugins import Function

_OLC_DIGITS = "23456789CFGHJMPQRVWX"
_OLC = "openlocationcode.openlocationcode"
_EMPTY_RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"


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


def _degrees(random: Random, limit: int) -> float:
    """Now and then an edge of the map."""
    if random.randrange(8) == 0:
        return random.choice((-limit, 0, limit))
    return round(random.uniform(-limit, limit), random.randrange(8))


def _legal_point(random: Random) -> str:
    return f"{_degrees(random, 90)},{_degrees(random, 180)}"


def _illegal_point(random: Random) -> str:
    def beyond(limit: int) -> float:
        return round(random.choice((-1, 1)) * (limit + 10 ** random.uniform(-3, 3)), 4)

    latitude, longitude = random.choice(
        [(beyond(90), _degrees(random, 180)), (_degrees(random, 90), beyond(180)), (beyond(90), beyond(180))]
    )
    return f"{latitude},{longitude}"


def _plus_code(random: Random) -> str:
    """A full code. Its first two digits cannot pass 90 and 180 degrees."""
    length = random.choice((2, 4, 6, 8, 10, 11, 12, 15))
    first = random.choice(_OLC_DIGITS[:9]) + random.choice(_OLC_DIGITS[:18])
    digits = first + "".join(random.choices(_OLC_DIGITS, k=length - 2))
    return f"{digits[:8]:0<8}+{digits[8:]}"


def _h3_cell(random: Random) -> str:
    return str(
        library("h3").latlng_to_cell(_degrees(random, 90), _degrees(random, 180), random.randrange(16))
    )


GENERATORS: dict[str, Callable[[Random], str]] = {
    "olc_encoder_generator_legal": _legal_point,
    "olc_encoder_generator_illegal": _illegal_point,
    "olc_decoder_generator": _plus_code,
    "olc_decode_generator": _plus_code,
    "h3_encode_generator": lambda random: f"{_legal_point(random)},{random.randrange(16)}",
    "h3_decode_generator": _h3_cell,
}
