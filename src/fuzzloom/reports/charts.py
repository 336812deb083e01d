"""Line charts as SVG, for the page and for the plot of a black-box run."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from math import ceil, floor, log1p, log10

from fuzzloom.terminal import one_line

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 18, 28, 36  # the margins
# The dashes keep both lines in sight where they coincide.
_STROKES = ('stroke="#3273dc"', 'stroke="#d9730d" stroke-dasharray="6 3"')


def line_chart(
    title: str,
    points: Sequence[Mapping[str, float]],
    x: str,
    ys: Sequence[str],
    *,
    logarithmic: bool = False,
    size: tuple[int, int] = (330, 170),
    style: str = "",
) -> str:
    """The values named `ys` against the one named `x`. Text takes the colour of its surroundings."""
    width, height = size
    end = max((point[x] for point in points), default=0)
    across = (
        [10**n for n in range(ceil(log10(max(end, 10))) + 1)] if logarithmic else _ticks(end, width // 80)
    )
    up = _ticks(max((point[y] for point in points for y in ys), default=0), height // 50)
    scale = log1p if logarithmic else float

    def left(value: float) -> float:
        return _LEFT + (width - _LEFT - _RIGHT) * scale(value) / scale(across[-1])

    def top(value: float) -> float:
        return height - _BOTTOM - (height - _BOTTOM - _TOP) * value / up[-1]

    def shapes() -> Iterator[str]:
        yield _text(4, 15, one_line(title, width // 7), "start", 'font-weight="bold"')
        for tick in up:
            yield f'<path d="M{_LEFT} {top(tick):.1f}H{width - _RIGHT}" stroke="#8884"/>'
            yield _text(_LEFT - 6, top(tick) + 4, _short(tick), "end")
        yield from (_text(left(tick), height - _BOTTOM + 14, _short(tick)) for tick in across)
        yield _text(width - _RIGHT, height - 6, x, "end")
        for place, (y, stroke) in enumerate(zip(ys, _STROKES, strict=False)):
            line = " ".join(f"{left(point[x]):.1f},{top(point[y]):.1f}" for point in points)
            yield f'<polyline points="{line}" fill="none" stroke-width="1.8" {stroke}/>'
            if len(ys) > 1:
                yield f'<path d="M{_LEFT + 75 * place} {height - 10}h18" stroke-width="1.8" {stroke}/>'
                yield _text(_LEFT + 75 * place + 22, height - 6, y, "start")

    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" fill="currentColor" font-family="sans-serif" font-size="11"'
        f' style="{style}">'
    )
    return "\n".join([opening, *shapes(), "</svg>\n"])


def _ticks(highest: float, most: int) -> list[float]:
    """Round numbers from zero to `highest` or just past it."""
    rough = highest / most or 1
    step = next(size for n in (1, 2, 5, 10) if (size := n * 10 ** floor(log10(rough))) >= rough)
    return [step * n for n in range(max(1, ceil(highest / step)) + 1)]


def _short(number: float) -> str:
    for limit, unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= limit:
            return f"{number / limit:.3g}{unit}"
    return f"{number:.3g}"


def _text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'
