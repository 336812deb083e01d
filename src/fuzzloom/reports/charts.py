"""Points of a series as the coordinates of a small SVG line chart."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 240, 90


@dataclass(frozen=True)
class Chart:
    title: str
    lines: dict[str, str]  # the `points` of a polyline, by its label
    top: str
    end: str


def short(number: float) -> str:
    for limit, unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= limit:
            return f"{number / limit:.3g}{unit}"
    return f"{number:.3g}"


def chart(
    title: str, points: Sequence[Mapping[str, float]], x: str, ys: Sequence[str], logarithmic: bool = False
) -> Chart | None:
    """None where there is nothing to draw."""
    top = max((point[y] for point in points for y in ys), default=0)
    if len(points) < 2 or not top:
        return None
    scale = math.log1p if logarithmic else float
    end = max(point[x] for point in points)
    lines = {
        y: " ".join(
            f"{scale(point[x]) / (scale(end) or 1) * WIDTH:.1f},{HEIGHT - point[y] / top * HEIGHT:.1f}"
            for point in points
        )
        for y in ys
    }
    return Chart(title, lines, short(top), f"{short(end)} {x}{', log scale' if logarithmic else ''}")
