"""Finding by trial what makes a count such as len(str(<a>).split()) grow, and how fast."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from fuzzloom.grammar.compile.accessors import Count
from fuzzloom.grammar.compile.formulas import atoms
from fuzzloom.grammar.compile.graph import Graph
from fuzzloom.grammar.compile.inversion import Inverse
from fuzzloom.grammar.compile.plan import Plan
from fuzzloom.grammar.compile.sizes import BITS, Measure
from fuzzloom.grammar.errors import Runaway
from fuzzloom.grammar.generate.builder import Builder
from fuzzloom.grammar.streams import seeded
from fuzzloom.grammar.syntax.ir import Repeat, Rule
from fuzzloom.grammar.tree.node import Node

_TRIALS = 4
_MAX_CANDIDATES = 6


@dataclass(slots=True)
class LinearFit:
    """The count is about `reading` at `size` by this measure, and grows by `slope` with each unit."""

    error: float
    measure: Measure
    size: int
    reading: float
    slope: float
    step: int  # between the possible sizes

    def size_for(self, count: float) -> int:
        return self.size + round((count - self.reading) / self.slope / self.step) * self.step


Fits = dict[tuple[Inverse, Rule], LinearFit | None]


def calibrate(plan: Plan, builder: Builder) -> Iterator[tuple[tuple[Inverse, Rule], LinearFit | None]]:
    """A fit for each count in the plan's clauses, and each rule that it counts in."""
    clauses = [clause for own in plan.constraints.values() for clause in own.clauses]
    for atom in (atom for clause in clauses for atom in atoms(clause.formula)):
        for inverse in (each for each in atom.inverses if isinstance(each.accessor, Count)):
            for rule in plan.graph.named(atom.selectors[inverse.slot].symbol):
                yield (inverse, rule), _best_fit(rule, inverse, len(atom.names), plan.graph, builder)


def _best_fit(rule: Rule, inverse: Inverse, arity: int, graph: Graph, builder: Builder) -> LinearFit | None:
    def count(node: Node) -> int:
        return int(inverse.current(*[node] * arity))

    fits = []
    for measure in _candidates(rule, graph):
        sized, stream = builder.sized(rule, measure), seeded(0)
        lo, hi, step = sized.sizes
        sizes = [min(hi, lo + steps * step) for steps in (3, 15)]
        sizes[0] = lo if sizes[0] == sizes[1] else sizes[0]
        try:
            few, many = ([count(sized.make(size, stream)) for _ in range(_TRIALS)] for size in sizes)
            growth = fmean(many) - fmean(few)
            slope = growth / (sizes[1] - sizes[0])
        except (Exception, Runaway):  # the size is fixed, generation failed, or the count raised
            continue
        if slope > 0:
            spread = max(many) - min(many) + max(few) - min(few)
            fits.append(LinearFit(spread / growth, measure, sizes[0], fmean(few), slope, step))
            if not spread:
                break
    return min(fits, key=lambda fit: fit.error, default=None)


def _candidates(rule: Rule, graph: Graph) -> Iterator[Measure]:
    rules = graph.below([rule])[::-1]
    repeats = (repeat for each in rules for repeat in each.find(Repeat))
    varying = (Measure("iterations", repeat) for repeat in repeats if repeat.lo != repeat.hi)
    yield from islice(varying, _MAX_CANDIDATES)
    kept = dict.fromkeys(ref.rule.name for each in rules for ref in each.refs() if ref.keep)
    yield from islice((Measure("nodes", name) for name in kept), _MAX_CANDIDATES)
    yield BITS
