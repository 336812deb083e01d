"""How far apart two windows are. Each is given as the count of each symbol."""

from collections.abc import Hashable, Mapping
from math import fsum, inf, log2
from typing import TypeVar

from fuzzloom.errors import FuzzloomError

Symbol = TypeVar("Symbol", bound=Hashable)


def kullback_leibler(first: Mapping[Symbol, int], second: Mapping[Symbol, int]) -> float:
    """D(first || second) in bits. Infinite if `first` holds a symbol that `second` lacks."""
    rows, n, m = _table(first, second)
    return max(0.0, fsum(a / n * log2(a * m / (b * n)) if b else inf for a, b in rows if a))


def jensen_shannon(first: Mapping[Symbol, int], second: Mapping[Symbol, int]) -> float:
    """The divergence in bits: 0 for the same shares, 1 for no symbol in common. Its root is a distance."""
    rows, n, m = _table(first, second)
    shares = [(a * m, b * n) for a, b in rows]  # over the common denominator n * m
    terms = (own / (n * m) * log2(2 * own / sum(both)) for both in shares for own in both if own)
    return min(1.0, max(0.0, fsum(terms) / 2))


def chi_squared(first: Mapping[Symbol, int], second: Mapping[Symbol, int]) -> float:
    """Pearson's statistic for both windows having one source, with no continuity correction."""
    rows, n, m = _table(first, second)
    return fsum((a * m - b * n) ** 2 / (n * m * (a + b)) for a, b in rows)


def _table(
    first: Mapping[Symbol, int], second: Mapping[Symbol, int]
) -> tuple[list[tuple[int, int]], int, int]:
    """Both counts of each symbol that occurs, and the size of each window."""
    for counts in first, second:
        if min(counts.values(), default=0) < 0:
            raise FuzzloomError(f"drift needs counts of zero or more, not {min(counts.values())}")
        if not any(counts.values()):
            raise FuzzloomError("drift needs at least one step in each window, and one is empty")
    rows = [(first.get(symbol, 0), second.get(symbol, 0)) for symbol in first.keys() | second.keys()]
    return [row for row in rows if any(row)], sum(first.values()), sum(second.values())
