"""Line charts as SVG, for the page and for the plot of a black-box run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from html import escape
from math import ceil, floor, log1p, log10
from typing import Literal, NamedTuple

from fuzzloom.terminal import one_line

_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 26, 30, 38  # the margins
# The dashes keep both lines in sight where they coincide.
_STROKES = ('stroke="#3b82f6"', 'stroke="#d9730d" stroke-dasharray="6 3"')
_DAY = 86400
_MOST_DOTS = 30
_SPARK_WIDTH, _SPARK_HEIGHT = 96, 22


class _Axis(NamedTuple):
    ticks: list[float]
    text: Callable[[float], str]
    scale: Callable[[float], float] = float

    def fraction(self, value: float) -> float:
        low, high = self.scale(self.ticks[0]), self.scale(self.ticks[-1])
        return (self.scale(value) - low) / (high - low)


def line_chart(
    title: str,
    points: Sequence[Mapping[str, float]],
    x: str,
    ys: Sequence[str],
    *,
    unit: str,
    across: Literal["linear", "logarithmic", "dates"] = "linear",
    size: tuple[int, int] = (340, 180),
    style: str = "",
) -> str:
    """The values named `ys`, in `unit`, against the one named `x`. Dates are in seconds since 1970.

    Text takes the colour of its surroundings.
    """
    width, height = size
    xs, values = [point[x] for point in points] or [0], [point[y] for point in points for y in ys] or [0]
    if across == "logarithmic":
        horizontal = _Axis([10**n for n in range(ceil(log10(max(*xs, 10))) + 1)], _short, log1p)
    else:
        horizontal = (
            _dates(min(xs), max(xs)) if across == "dates" else _Axis(_ticks(0, max(xs), width // 80), _short)
        )
    # A trend over dates moves by little, which an axis from zero would hide.
    vertical = _Axis(_ticks(min(values) if across == "dates" else 0, max(values), height // 50), _short)

    def left(value: float) -> float:
        return _LEFT + (width - _LEFT - _RIGHT) * horizontal.fraction(value)

    def top(value: float) -> float:
        return height - _BOTTOM - (height - _BOTTOM - _TOP) * vertical.fraction(value)

    def shapes() -> Iterator[str]:
        yield _text(6, 16, one_line(title, width // 7), "start", 'font-weight="bold"')
        for tick in vertical.ticks:
            yield f'<path d="M{_LEFT} {top(tick):.1f}H{width - _RIGHT}" stroke="#8884"/>'
            yield _text(_LEFT - 6, top(tick) + 4, vertical.text(tick), "end")
        yield from (
            _text(left(tick), height - _BOTTOM + 14, horizontal.text(tick)) for tick in horizontal.ticks
        )
        yield _text(width - _RIGHT, height - 6, x + ", log scale" * (across == "logarithmic"), "end")
        yield _text((_BOTTOM - _TOP - height) / 2, 14, unit, more='transform="rotate(-90)"')
        for place, (y, stroke) in enumerate(zip(ys, _STROKES, strict=False)):
            line = [f"{left(point[x]):.1f},{top(point[y]):.1f}" for point in points]
            yield f'<polyline points="{" ".join(line)}" fill="none" stroke-width="1.8" {stroke}/>'
            if across == "dates" and len(line) <= _MOST_DOTS:
                yield f'<path d="M{"h0M".join(line)}h0" stroke-width="5" stroke-linecap="round" {stroke}/>'
            if len(ys) > 1:
                yield f'<path d="M{6 + 70 * place} {height - 10}h18" stroke-width="1.8" {stroke}/>'
                yield _text(28 + 70 * place, height - 6, y, "start")

    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" fill="currentColor" font-family="sans-serif" font-size="11"'
        f' style="{style}">'
    )
    return "\n".join([opening, *shapes(), "</svg>\n"])


def sparkline(values: Sequence[float]) -> str:
    """The shape of two or more values, for a cell of a table."""
    low, high = min(values), max(values)
    middle, span, step = (low + high) / 2, high - low or 1, (_SPARK_WIDTH - 4) / (len(values) - 1)
    line = " ".join(
        f"{2 + n * step:.1f},{_SPARK_HEIGHT / 2 - (value - middle) / span * (_SPARK_HEIGHT - 4):.1f}"
        for n, value in enumerate(values)
    )
    return (
        f'<svg width="{_SPARK_WIDTH}" height="{_SPARK_HEIGHT}" aria-hidden="true">'
        f'<polyline points="{line}" fill="none" stroke-width="1.5" {_STROKES[0]}/></svg>'
    )


def _ticks(lowest: float, highest: float, most: int) -> list[float]:
    """Round numbers from `lowest` to `highest`, or just past them."""
    rough = max(highest - lowest, highest / 100) / most or 1
    step = next(size for n in (1, 2, 5, 10) if (size := n * 10 ** floor(log10(rough))) >= rough)
    first = floor(lowest / step)
    return [step * n for n in range(first, max(first + 1, ceil(highest / step)) + 1)]


def _dates(first: float, last: float) -> _Axis:
    span = max(last - first, 1)
    form = "%H:%M" if span < _DAY else "%d %b" if span < 300 * _DAY else "%Y-%m"
    return _Axis(
        [first + span * n / 3 for n in range(4)], lambda t: datetime.fromtimestamp(t, UTC).strftime(form)
    )


def _short(number: float) -> str:
    for limit, unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= limit:
            return f"{number / limit:.4g}{unit}"
    return f"{number:.4g}"


def _text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'
