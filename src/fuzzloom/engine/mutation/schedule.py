"""Whose turn it is: a smooth weighted round-robin over runs, or for an adaptive fuzzer over time."""

from collections.abc import Sequence
from heapq import heapify, heapreplace
from time import thread_time_ns

from fuzzloom.reports.counting.state import BUDGET_FACTOR, BaseFuzzerState

# A pattern may get this many runs ahead, if that lets it take the parent that libFuzzer chose.
_SLACK = 10
_SLOW_NANOSECONDS = 1_000_000
_EVIDENCE_NANOSECONDS = 250_000_000
# A pattern that has just reached a new edge gets this many times the time of one that has long found none.
_MOST_BOOST = 12
_HALF_LIFE_NANOSECONDS = 50_000_000  # of its own time


class Schedule:
    """Each run moves a pattern's clock on by the inverse of its weight, and the earliest clock is next.

    A pattern that starves the others is held back.
    """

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

    def note_new_edges(self, pattern: int) -> None:
        """Weights are kept wherever the coverage is."""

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


class AdaptiveSchedule(Schedule):
    """The clocks count time, and run slower for a pattern that still reaches new code."""

    def start(self) -> None:
        """A pattern that hung an earlier process waits until the others have had as much time."""
        state = self._state
        spent = [(state.nanoseconds[i] + state.lost[i]) / weight for i, weight in enumerate(self._weights)]
        self._queue = [(clock, index) for index, clock in enumerate(spent)]
        heapify(self._queue)
        self._boosts = [0.0] * len(spent)
        self._since = thread_time_ns()

    def next(self, last: int, runs: int, offered: int | None) -> int:
        clock, last = self._queue[0]
        began, self._since = self._since, thread_time_ns()
        elapsed = max(self._since - began, self._longest[last])  # a run may sleep
        if self._state.runs[last] <= runs:  # its first turn, which loads the target's data
            elapsed = min(elapsed, _SLOW_NANOSECONDS)
        boost, self._longest[last] = self._boosts[last], 0
        self._boosts[last] *= 0.5 ** (elapsed / _HALF_LIFE_NANOSECONDS)
        heapreplace(self._queue, (clock + (runs and elapsed) / (self._weights[last] * (1 + boost)), last))
        return self._queue[0][1]

    def note_new_edges(self, pattern: int) -> None:
        self._boosts[pattern] = _MOST_BOOST - 1

    def review(self) -> None:
        """No pattern can starve the others of time."""
