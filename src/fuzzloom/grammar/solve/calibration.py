"""Finding by trial what makes a count such as len(str(<a>).split()) grow, and how fast."""

from collections.abc import Callable, Iterator
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from fuzzloom.grammar.compile.graph import Graph
from fuzzloom.grammar.compile.sizes import BITS, Measure
from fuzzloom.grammar.generate.builder import Builder
from fuzzloom.grammar.streams import seeded
from fuzzloom.grammar.syntax.ir import Repeat, Rule, walk
from fuzzloom.grammar.tree.node import Node

_TRIALS = 4
_MAX_CANDIDATES = 6


class LinearFit(NamedTuple):
    """The count is about `reading` at `size` by this measure, and grows by `slope` with each unit."""

    error: float
    measure: Measure
    size: int
    reading: float
    slope: float
    step: int  # between the sizes that can be had

    def size_for(self, count: float) -> int:
        return self.size + round((count - self.reading) / self.slope / self.step) * self.step


def calibrate(rule: Rule, count: Callable[[Node], int], graph: Graph, builder: Builder) -> LinearFit | None:
    fits = []
    for measure in _candidates(rule, graph):
        sized, stream = builder.sized(rule, measure), seeded(0)
        lo, hi, step = sized.sizes
        sizes = [min(hi, lo + steps * step) for steps in (3, 15)]
        sizes[0] = lo if sizes[0] == sizes[1] else sizes[0]
        try:
            few, many = ([count(sized.make(size, stream)) for _ in range(_TRIALS)] for size in sizes)
            slope = (fmean(many) - fmean(few)) / (sizes[1] - sizes[0])
        except Exception:  # this measure cannot vary, be met, or be counted
            continue
        if slope > 0:
            spread = max(many) - min(many) + max(few) - min(few)
            fits.append(
                LinearFit(spread / (fmean(many) - fmean(few)), measure, sizes[0], fmean(few), slope, step)
            )
            if not spread:
                break
    return min(fits, key=lambda fit: fit.error, default=None)


def _candidates(rule: Rule, graph: Graph) -> Iterator[Measure]:
    rules = graph.below([rule])[::-1]
    repeats = (part for each in rules for part in walk(each.body) if isinstance(part, Repeat))
    varying = (Measure("turns", repeat) for repeat in repeats if repeat.lo != repeat.hi)
    yield from islice(varying, _MAX_CANDIDATES)
    kept = dict.fromkeys(ref.rule.name for each in rules for ref in each.refs() if ref.keep)
    yield from islice((Measure("nodes", name) for name in kept), _MAX_CANDIDATES)
    yield BITS
