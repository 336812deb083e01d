"""H3 cells as their documented bit layout defines them, and geometry on the unit sphere."""

import math
from array import array
from collections.abc import Sequence
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

import h3

from fuzz_atheris.support.geocode.points import Point
from fuzz_common import Draws

MAX_RESOLUTION = 15
BASE_CELLS = 122
PENTAGONS = (4, 14, 24, 38, 49, 58, 63, 72, 83, 97, 107, 117)
EARTH_RADIUS_KM = 6371.007180918475
# In radians, about 20 cm. Near a pole or the centre of a face, asin and acos lose half of a double's digits.
TOLERANCE = 3e-8

Vector = tuple[float, float, float]


class Cell(NamedTuple):
    base: int
    digits: tuple[int, ...]

    @property
    def resolution(self) -> int:
        return len(self.digits)

    @property
    def is_pentagon(self) -> bool:
        return self.base in PENTAGONS and not any(self.digits)

    @property
    def exists(self) -> bool:
        """A pentagon has no child in direction 1."""
        first_turn = next(filter(None, self.digits), 0)
        deleted = self.base in PENTAGONS and first_turn == 1
        return self.base < BASE_CELLS and 7 not in self.digits and not deleted

    @property
    def bits(self) -> int:
        bits = (1 << 7 | self.resolution) << 7 | self.base
        for digit in self.digits + (7,) * (MAX_RESOLUTION - self.resolution):
            bits = bits << 3 | digit
        return bits

    @property
    def name(self) -> str:
        return f"{self.bits:x}"

    def parent(self, resolution: int) -> "Cell":
        return Cell(self.base, self.digits[:resolution])

    def children(self, resolution: int) -> list["Cell"]:
        """In the order of their positions."""
        tails = product(range(7), repeat=resolution - self.resolution)
        return [child for tail in tails if (child := Cell(self.base, self.digits + tail)).exists]


def from_index(index: int) -> Cell | None:
    """The cell, if the number is one."""
    resolution = index >> 52 & 15
    digits = tuple(index >> 3 * (MAX_RESOLUTION - 1 - place) & 7 for place in range(resolution))
    found = Cell(index >> 45 & 127, digits)
    return found if found.bits == index and found.exists else None


def cell(draws: Draws, min_resolution: int = 0) -> Cell:
    """Often a pentagon, or close to one."""
    resolution = draws.integer(min_resolution, MAX_RESOLUTION)
    base = draws.choice(PENTAGONS) if draws.boolean() else draws.integer(0, BASE_CELLS - 1)
    turns = draws.choice((resolution, resolution, min(1, resolution), min(2, resolution)))
    digits = (0,) * (resolution - turns) + tuple(draws.integer(0, 6) for _ in range(turns))
    drawn = Cell(base, digits)
    return drawn if drawn.exists else Cell(base, tuple(2 if digit == 1 else digit for digit in digits))


def damaged_index(draws: Draws) -> int:
    flips = [draws.integer(0, 65) for _ in draws.times(0, 2)]
    index = cell(draws).bits
    for bit in flips:
        index ^= 1 << bit
    return -index if draws.one_in(64) else index


def compacted(cells: set[Cell]) -> set[Cell]:
    """Each complete family replaced by its parent, until none is left."""
    for resolution in range(max((c.resolution for c in cells), default=0), 0, -1):
        for parent in {c.parent(resolution - 1) for c in cells if c.resolution == resolution}:
            if (family := set(parent.children(resolution))) <= cells:
                cells = cells - family | {parent}
    return cells


def arc(first: Point, second: Point) -> float:
    """The great-circle distance in radians."""
    a, b = _vector(first), _vector(second)
    return math.atan2(math.hypot(*_cross(a, b)), _dot(a, b))


def outside_by(point: Point, centre: Point, boundary: Sequence[Point]) -> float:
    """About how many radians the point lies outside a cell: 0 if it is inside."""
    if arc(point, centre) > 1:
        return 1.0
    # Seen from the middle of the sphere, great circles are straight lines.
    (x, y), *corners = _projected([point, *boundary], centre)
    edges = list(zip(corners, corners[1:] + corners[:1], strict=True))
    crossings = sum(
        (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay) for (ax, ay), (bx, by) in edges
    )
    return (
        0.0 if crossings % 2 else min(_to_segment(complex(x, y), complex(*a), complex(*b)) for a, b in edges)
    )


def area(centre: Point, boundary: Sequence[Point]) -> float:
    """In steradians; negative if the boundary runs clockwise."""
    middle, corners = _vector(centre), [_vector(corner) for corner in boundary]
    total = 0.0
    for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
        volume = _dot(middle, _cross(_minus(a, middle), _minus(b, middle)))
        total += 2 * math.atan2(volume, 1 + _dot(middle, a) + _dot(a, b) + _dot(b, middle))
    return total


def _projected(points: Sequence[Point], centre: Point) -> list[tuple[float, float]]:
    up, east = _vector(centre), _vector((0, centre[1] + 90))
    north = _cross(up, east)
    return [(_dot(v, east) / _dot(v, up), _dot(v, north) / _dot(v, up)) for v in map(_vector, points)]


def _to_segment(point: complex, start: complex, end: complex) -> float:
    along = min(1, max(0, ((point - start) / (end - start)).real)) if end != start else 0
    return abs(point - start - along * (end - start))


def _vector(point: Point) -> Vector:
    latitude, longitude = map(math.radians, point)
    return (
        math.cos(latitude) * math.cos(longitude),
        math.cos(latitude) * math.sin(longitude),
        math.sin(latitude),
    )


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


class AsStrings:
    """One of h3's APIs of integers, with indexes turned from and into their names."""

    def __init__(self, api: Any) -> None:
        self._api = api

    def __getattr__(self, name: str) -> Any:
        if name.startswith("H3"):
            return getattr(h3, name)
        return lambda *given, **options: _named(getattr(self._api, name)(*map(_numbered, given), **options))


def _numbered(value: Any) -> Any:
    if isinstance(value, list):
        return array("Q", map(_numbered, value))
    return int(value, 16) if isinstance(value, str) and len(value) >= 15 else value


def _named(value: Any) -> Any:
    if isinstance(value, Integral) and int(value) >> 59 > 0:
        return f"{value:x}"
    if isinstance(value, list) or hasattr(value, "shape"):
        return list(map(_named, value))
    return tuple(map(_named, value)) if isinstance(value, tuple) else value
