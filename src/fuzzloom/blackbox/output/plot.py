"""The entropy of inputs and outputs over a run, as SVG."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from math import ceil, floor, log10

from fuzzloom.terminal import one_line

_WIDTH, _HEIGHT = 800, 420
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 765, 70, 365
# The dashes keep both lines in sight where they coincide.
_LINES = {"input": 'stroke="#0072b2"', "output": 'stroke="#d55e00" stroke-dasharray="6 3"'}


def _ticks(highest: float) -> range:
    """Round numbers from zero to `highest` or just past it."""
    rough = max(highest / 8, 1)
    step = next(size for n in (1, 2, 5, 10) if (size := n * 10 ** floor(log10(rough))) >= rough)
    return range(0, max(1, ceil(highest / step)) * step + 1, step)


def _text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def _shapes(title: str, points: Sequence[Mapping[str, float]]) -> Iterator[str]:
    steps = _ticks(max((point["observations"] for point in points), default=0))
    bits = _ticks(max((point[name] for point in points for name in _LINES), default=0))

    def x(step: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * step / steps[-1]

    def y(entropy: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * entropy / bits[-1]

    yield f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="white"/>'
    yield _text(_LEFT, 26, f"Entropy: {one_line(title, 70)}", "start", 'font-size="15"')
    for tick in bits:
        yield f'<path d="M{_LEFT} {y(tick):.1f}H{_RIGHT}" stroke="#dddddd"/>'
        yield _text(_LEFT - 8, y(tick) + 4, str(tick), "end")
    yield from (_text(x(tick), _BOTTOM + 18, f"{tick:,}") for tick in steps)
    yield _text((_LEFT + _RIGHT) / 2, _BOTTOM + 42, "steps")
    yield _text(22, (_TOP + _BOTTOM) / 2, "bits")
    for place, (name, stroke) in enumerate(_LINES.items()):
        line = " ".join(f"{x(point['observations']):.1f},{y(point[name]):.1f}" for point in points)
        left = _LEFT + 110 * place
        yield f'<polyline points="{line}" fill="none" stroke-width="2" {stroke}/>'
        yield f'<path d="M{left} 48h24" stroke-width="2" {stroke}/>'
        yield _text(left + 30, 52, name, "start")


def plot(title: str, points: Sequence[Mapping[str, float]]) -> bytes:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}"'
        f' viewBox="0 0 {_WIDTH} {_HEIGHT}" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *_shapes(title, points), "</svg>\n"]).encode()
