"""Whose turn it is: a smooth weighted round-robin that holds back a pattern which starves the others."""

from collections.abc import Sequence

from fuzzloom.reports.counting.state import BUDGET_FACTOR, BaseFuzzerState

# A pattern may get this many runs ahead, if that lets it take the parent that libFuzzer chose.
_SLACK = 10
_SLOW_NANOSECONDS = 1_000_000
_EVIDENCE_NANOSECONDS = 250_000_000


class Schedule:
    """Each run moves a pattern's clock on by the inverse of its weight, and the earliest clock is next."""

    def __init__(self, weights: Sequence[float], state: BaseFuzzerState) -> None:
        self._weights, self._state = weights, state
        self._steps = [1 / weight for weight in weights]
        self._clocks = [0.0] * len(weights)
        self._longest = [0] * len(weights)

    def start(self) -> None:
        """Count the runs that the corpus, and any earlier process, has given each pattern."""
        clocks = [self._state.runs[index] / weight for index, weight in enumerate(self._weights)]
        self._clocks = [max(clocks) if self._state.held_back[i] else clock for i, clock in enumerate(clocks)]

    def next(self, last: int, runs: int, offered: int | None) -> int:
        """The pattern to follow a burst of `runs` runs of `last`."""
        clocks = self._clocks
        clocks[last] += runs * self._steps[last]
        earliest = min(clocks)
        if offered is not None and (clocks[offered] - earliest) * self._weights[offered] <= _SLACK:
            return offered
        return clocks.index(earliest)

    def note_slow_run(self, pattern: int, elapsed: int) -> None:
        self._longest[pattern] = max(self._longest[pattern], elapsed)

    def review(self) -> None:
        """Patterns far slower than the typical one get half of the time at most, between them."""
        state, weights = self._state, self._weights
        # The longest run is left out: it is often the first, which loads the target's data.
        spent = [state.nanoseconds[index] - longest for index, longest in enumerate(self._longest)]
        costs = {index: total / state.runs[index] for index, total in enumerate(spent) if state.runs[index]}
        left, typical = sum(weights[index] for index in costs) / 2, 0.0
        for index in sorted(costs, key=costs.__getitem__):
            if left > 0:
                typical = costs[index]
            left -= weights[index]
        limit = max(BUDGET_FACTOR * typical, _SLOW_NANOSECONDS)
        slow = {
            index for index, cost in costs.items() if cost > limit and spent[index] > _EVIDENCE_NANOSECONDS
        }
        wanted = sum(weights[index] * costs[index] for index in slow)
        others = sum(weights[index] * cost for index, cost in costs.items() if index not in slow)
        penalty = wanted / others if 0 < others < wanted else 1
        earliest = min(self._clocks)
        for index, weight in enumerate(weights):
            was_held = self._steps[index] > 1 / weight
            self._steps[index] = (penalty if index in slow else 1) / weight
            if index in slow and penalty > 1:
                state.held_back[index] = 1
            elif was_held:  # its last, long step would keep it waiting
                self._clocks[index] = min(self._clocks[index], earliest + _SLACK / weight)
