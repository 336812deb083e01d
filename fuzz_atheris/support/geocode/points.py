"""Latitudes and longitudes, in degrees."""

import math

from fuzz_common import Draws

Point = tuple[float, float]

# The grids of an Open Location Code, then finer ones that no code lines up with.
_STEPS_PER_DEGREE = (1, 20, 400, 8000, 40_000, 32_000, 25_000_000, 8_192_000, 1 << 20, 10**12)


def angle(draws: Draws, limit: int) -> float:
    """From `-limit` to `limit`: often on a grid line, a pole or the antimeridian, or one float beside it."""
    steps, nudge = draws.choice(_STEPS_PER_DEGREE), draws.choice((0, 0, 0, 0, 1, -1))
    if draws.boolean():
        value = draws.integer_near(-limit * steps, limit * steps, 90 * steps, 180 * steps) / steps
    else:
        value = draws.integer(-limit * steps, limit * steps) / steps
    return min(limit, max(-limit, math.nextafter(value, value + nudge)))


def legal(draws: Draws) -> Point:
    return angle(draws, 90), angle(draws, 180)


def near_legal(draws: Draws) -> Point:
    """Sometimes past a pole, or a few turns around the globe."""
    return (angle(draws, 200), angle(draws, 1500)) if draws.one_in(4) else legal(draws)


def any_float(draws: Draws) -> float:
    kind = draws.integer(0, 15)
    if kind == 15:
        return draws.choice((math.inf, -math.inf, math.nan))
    exponent = draws.integer(-1074, 1000) if kind > 5 else draws.integer(-20, 8)
    return math.ldexp(draws.integer(-255, 255), exponent)


def beside(draws: Draws, point: Point, reach: float) -> Point:
    """Up to `reach` degrees away in each direction, and often just inside or outside 0.3 or 0.5 of that."""
    north, east = (draws.integer_near(-1000, 1000, 300, -300, 500, -500) * reach / 1000 for _ in point)
    return point[0] + north, point[1] + east
