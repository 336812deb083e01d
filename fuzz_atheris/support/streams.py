"""Streams of (input, output) pairs, and their entropies counted the slow and obvious way."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import inf, log2
from typing import NamedTuple

from fuzz_common import Draws
from fuzzloom.entropy import Scorer

Step = tuple[Hashable, Hashable]

TOLERANCE = 1e-9
# Falsy ones, equal ones of different types (1, True, 1.0), and unequal ones that hash alike (-1, -2).
_SYMBOLS = (0, 1, "", b"", None, -1, -2, (), True, 1.0, "a", b"a", (0, 1), (1, 0), *range(2, 20))


class Figures(NamedTuple):
    steps: int
    distinct_inputs: int
    distinct_outputs: int
    input_entropy: float
    output_entropy: float
    output_given_input: float
    input_given_output: float

    def differs_from(self, other: "Figures") -> str | None:
        """The name of the first figure that differs."""
        rows = zip(self._fields, self, other, strict=True)
        return next((name for name, mine, theirs in rows if not abs(mine - theirs) <= TOLERANCE), None)


def steps(draws: Draws, most: int = 40, *, at_least: int = 0) -> list[Step]:
    inputs, outputs = (_SYMBOLS[: draws.integer(1, len(_SYMBOLS))] for _ in range(2))
    return [(draws.choice(inputs), draws.choice(outputs)) for _ in draws.times(at_least, most)]


def window(draws: Draws) -> int | None:
    return draws.integer(0, 24) or None


def held(stream: Sequence[Step], size: int | None) -> Sequence[Step]:
    return stream[-size:] if size else stream


def scored(stream: Iterable[Step], size: int | None = None, **options: int) -> Scorer:
    scorer = Scorer(size, **options)
    for given, result in stream:
        scorer.add(given, result)
    return scorer


def figures(scorer: Scorer) -> Figures:
    return Figures(len(scorer), *(getattr(scorer, name) for name in Figures._fields[1:]))


def recount(stream: Sequence[Step]) -> Figures:
    """Straight from the definitions: the conditional entropies are not taken as differences."""
    size, pairs = len(stream), Counter(stream)
    inputs, outputs = Counter(given for given, _ in stream), Counter(result for _, result in stream)
    return Figures(
        size,
        len(inputs),
        len(outputs),
        sum(count * log2(size / count) / size for count in inputs.values()),
        sum(count * log2(size / count) / size for count in outputs.values()),
        sum(count * log2(inputs[given] / count) / size for (given, _), count in pairs.items()),
        sum(count * log2(outputs[result] / count) / size for (_, result), count in pairs.items()),
    )


def drift(first: Counter[Hashable], second: Counter[Hashable]) -> tuple[float, float, float]:
    """Jensen-Shannon, Kullback-Leibler and chi-squared, as textbooks write them."""
    both = first + second
    p, q = ({symbol: counts[symbol] / counts.total() for symbol in both} for counts in (first, second))
    mean = {symbol: (p[symbol] + q[symbol]) / 2 for symbol in both}
    cells = [(row[s], both[s] * row.total() / both.total()) for row in (first, second) for s in both]
    chi = sum((seen - expected) ** 2 / expected for seen, expected in cells)
    return (_divergence(p, mean) + _divergence(q, mean)) / 2, _divergence(p, q), chi


def _divergence(p: dict[Hashable, float], q: dict[Hashable, float]) -> float:
    return sum(share * log2(share / q[symbol]) if q[symbol] else inf for symbol, share in p.items() if share)
