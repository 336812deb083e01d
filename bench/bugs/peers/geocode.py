import math

from openlocationcode import openlocationcode as olc

from bench.bugs.peers.arguments import DEGREES, FLOAT, choice, document
from bench.bugs.peers.entries import Entry
from fuzz_atheris import fuzz_geocode
from fuzz_atheris.support.geocode.pluscodes import LENGTHS
from fuzz_common import Case


def check_point(case: Case, latitude: float, longitude: float, length: int) -> None:
    if math.isfinite(latitude) and math.isfinite(longitude):
        fuzz_geocode.check_encoding(case, (latitude, longitude), length)


def encode(latitude: float, longitude: float, length: int) -> None:
    olc.decode(olc.encode(latitude, longitude, length))


def point_entries() -> list[Entry]:
    return [
        Entry([each, each, choice(LENGTHS)], check_point, [encode], (ValueError,))
        for each in (DEGREES, FLOAT)
    ]


ENTRIES = [
    *point_entries(),
    Entry(
        [document("geocode/full", "geocode/longest", "geocode/padded", "geocode/short")],
        lambda case, code: fuzz_geocode.check_validity(case, code.removesuffix("\n")),
        [olc.decode, lambda code: olc.recoverNearest(code, 0, 0)],
        (ValueError,),
    ),
]
