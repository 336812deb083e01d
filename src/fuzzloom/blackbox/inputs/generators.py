"""Generators make seeds from nothing."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice
from random import Random

from fuzzloom.blackbox.names import library, look_up

_OLC_DIGITS = "23456789CFGHJMPQRVWX"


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


def generate(names: Sequence[str], count: int, random: Random) -> list[bytes]:
    """`count` seeds, from the named generators in turn."""
    generators = [look_up("generator", name, GENERATORS) for name in names]
    return [generator(random).encode() for generator in islice(cycle(generators), count)]
