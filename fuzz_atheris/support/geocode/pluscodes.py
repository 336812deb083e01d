"""Open Location Codes as the specification defines them, in exact arithmetic."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from fuzz_atheris.support.geocode.points import Point
from fuzz_common import Draws
from fuzzloom.values import text

ALPHABET = "23456789CFGHJMPQRVWX"
LENGTHS = (10, 11, 8, 2, 4, 6, 12, 13, 14, 15)
MAX_DIGITS = 15
# Far above the error of a double near 180, and far below the smallest cell (4e-8 degrees).
TOLERANCE = 1e-11

# The finest cells in a degree, and the rows and columns that each digit splits a cell into.
_NORTH, _EAST = 25_000_000, 8_192_000
_SPLITS = ((20, 1), (1, 20)) * 5 + ((5, 4),) * 5

_VALID = re.compile(
    r"(?:DD){1,4}\+|(?:DD){0,4}\+D{2,}|(?:DD000000|D{4}0000|D{6}00)\+".replace("D", f"[{ALPHABET}]"),
    re.IGNORECASE | re.ASCII,
)
_PADDED_INSIDE = re.compile(rf"(?=.{{9}}\Z)[{ALPHABET}]+(?:00)+[{ALPHABET}]+\+", re.IGNORECASE | re.ASCII)


class Area(NamedTuple):
    south: float
    west: float
    north: float
    east: float
    length: int

    @property
    def centre(self) -> Point:
        return (self.south + self.north) / 2, (self.west + self.east) / 2

    def contains(self, point: Point) -> bool:
        """With the latitude clipped and the longitude wrapped, as when encoding."""
        latitude, longitude = min(90, max(-90, point[0])), math.fmod(point[1], 360)
        return self.south - TOLERANCE <= latitude <= self.north + TOLERANCE and any(
            self.west - TOLERANCE <= longitude + turn <= self.east + TOLERANCE for turn in (0, 360, -360)
        )


def kind(code: str) -> str:
    """One of "invalid", "short", "full" and "off the map"."""
    if not _VALID.fullmatch(code):
        return "invalid"
    if code.index("+") < 8:
        return "short"
    return "full" if _on_map(code) else "off the map"


def is_length(length: int) -> bool:
    return length >= 10 or length in {2, 4, 6, 8}


def decode(code: str) -> Area:
    digits = code.upper().replace("+", "").rstrip("0")[:MAX_DIGITS]
    south, west, height, width = -90 * _NORTH, -180 * _EAST, 400 * _NORTH, 400 * _EAST
    for digit, (rows, columns) in zip(digits, _SPLITS, strict=False):
        row, column = divmod(ALPHABET.index(digit), columns)
        height, width = height // rows, width // columns
        south, west = south + row * height, west + column * width
    return Area(south / _NORTH, west / _EAST, (south + height) / _NORTH, (west + width) / _EAST, len(digits))


def encodings(point: Point, length: int) -> set[str]:
    """The point's code. Within rounding error of an edge, but not on it, either side will do."""
    rows, columns = _rows(point[0]), _columns(point[1])
    return {_code(row, column, length) for row in rows for column in columns}


def recoveries(short: str, reference: Point) -> set[str]:
    """The full codes that end in `short` and are nearest to the reference. A near tie gives several."""
    missing = 8 - short.index("+")
    period = 20.0 ** (2 - missing // 2)
    latitude, longitude = min(90, max(-90, reference[0])), (reference[1] + 180) % 360 - 180
    first = decode(ALPHABET[0] * missing + short)
    norths = [y for y in _repeats(first.centre[0], period, latitude) if -90 < y < 90]
    easts = _repeats(first.centre[1], period, longitude)
    nearest = [(y, x) for y in _nearest(norths, latitude) for x in _nearest(easts, longitude)]
    return {code for centre in nearest for code in encodings(centre, first.length)}


def shortenings(code: str, reference: Point) -> set[str]:
    """The code less 8, 6 or 4 digits, if the reference is within 0.3 of the cell that those digits name."""
    latitude, longitude = min(90, max(-90, reference[0])), reference[1]
    (north, east), code = decode(code).centre, code.upper()
    # Across the antimeridian a code need not be shortened, but may be.
    eastings = abs(east - ((longitude + 180) % 360 - 180)), abs((east - longitude + 180) % 360 - 180)
    distances = [max(abs(north - latitude), x) + error for x in eastings for error in (-TOLERANCE, TOLERANCE)]
    cuts = {next((n for n in (8, 6, 4) if far < 0.3 * 20.0 ** (2 - n // 2)), 0) for far in distances}
    if abs((longitude + 180) % 360) < TOLERANCE or (longitude + 180) % 360 > 360 - TOLERANCE:
        cuts.add(0)
    return {code[cut:] for cut in cuts}


def full_code(draws: Draws, lengths: tuple[int, ...] = LENGTHS) -> str:
    length, case = draws.choice(lengths), draws.choice((str.upper, str.lower))
    row, column = (draws.integer_near(0, cells - 1) for cells in (180 * _NORTH, 360 * _EAST))
    if draws.boolean():
        row, column = draws.integer(0, 180 * _NORTH - 1), draws.integer(0, 360 * _EAST - 1)
    extra = text.word(draws, 3, ALPHABET) if length == MAX_DIGITS and draws.boolean() else ""
    return case(_code(row, column, length) + extra)


def damaged_code(draws: Draws) -> str:
    """A full or short code with a few characters put in, changed or taken out."""
    edits = [(draws.integer(0, 11), draws.integer(0, 2), _piece(draws)) for _ in draws.times(0, 2)]
    cut = draws.choice((0, 0, 0, 2, 4, 6, 8))
    code = full_code(draws)[cut:]
    for place, removed, new in edits:
        code = code[:place] + new + code[place + removed :]
    return code


def blame_validity(code: str, valid_short_full: tuple[bool, bool, bool]) -> str:
    """The known bug takes digits after the zeros for valid, and then judges the first two as usual."""
    if _PADDED_INSIDE.fullmatch(code) and valid_short_full == (True, False, _on_map(code)):
        return "digits follow the padding"
    return kind(code)


def overshoots(point: Point, length: int) -> dict[str, str]:
    """The codes off the map that the known bugs give, where a sum of floats rounds up to the far edge."""
    longitude = math.remainder(point[1], 360)
    north = point[0] < 90 and round((point[0] + 90) * _NORTH, 6) == 180 * _NORTH
    east = longitude < 180 and round((longitude + 180) * _EAST, 6) == 360 * _EAST
    if not north and not east:
        return {}
    rows = {180 * _NORTH} if north else _rows(point[0])
    columns = {360 * _EAST} if east else _columns(point[1])
    bug = "just short of the north pole" if north else "just short of the antimeridian"
    return {_code(row, column, length): bug for row in rows for column in columns}


def blame_recovery(short: str, reference: Point, got: object) -> str:
    """The known bugs put the start of the reference's code in front, and then refuse the result."""
    for code, bug in overshoots(reference, 10).items():
        whole = code[: 8 - short.index("+")] + short.upper()
        if repr(got) == repr(ValueError(f"Passed Open Location Code is not a valid full code - {whole}")):
            return bug
    return "a refusal" if isinstance(got, Exception) else "a wrong code"


def _on_map(code: str) -> bool:
    return code[0].upper() not in ALPHABET[9:] and code[1].upper() not in ALPHABET[18:]


def _rows(latitude: float) -> set[int]:
    return {min(180 * _NORTH - 1, max(0, row + 90 * _NORTH)) for row in _cells(latitude, _NORTH)}


def _columns(longitude: float) -> set[int]:
    return {(column + 180 * _EAST) % (360 * _EAST) for column in _cells(longitude, _EAST)}


def _piece(draws: Draws) -> str:
    style = draws.integer(0, 7)
    return ("", "0", "00", "+")[style] if style < 4 else text.character(draws, ALPHABET + "0+")


def _cells(degrees: float, per_degree: int) -> set[int]:
    numerator, denominator = degrees.as_integer_ratio()
    cell, part = divmod(numerator * per_degree, denominator)
    share, margin = float(Fraction(part, denominator)), TOLERANCE * per_degree
    return {cell, cell - (part > 0 and share < margin), cell + (share > 1 - margin)}


def _code(row: int, column: int, length: int) -> str:
    height, width, digits = 400 * _NORTH, 400 * _EAST, ""
    for rows, columns in _SPLITS[:length]:
        height, width = height // rows, width // columns
        digits += ALPHABET[row // height % rows * columns + column // width % columns]
    return digits[:8].ljust(8, "0") + "+" + digits[8:]


def _repeats(first: float, period: float, near: float) -> list[float]:
    middle = round((near - first) / period)
    return [first + step * period for step in (middle - 1, middle, middle + 1)]


def _nearest(values: list[float], target: float) -> list[float]:
    least = min(abs(value - target) for value in values)
    return [value for value in values if abs(value - target) <= least + TOLERANCE]
