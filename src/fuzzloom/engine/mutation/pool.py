"""What the mutator keeps for one pattern."""

from collections import deque
from random import Random

from fuzzloom.harness.pattern import MutatorFunction, Pattern
from fuzzloom.harness.tags import tag_for
from fuzzloom.reports.counting.state import BaseFuzzerState

_FIRST_LENGTH = 64
# As libFuzzer's -len_control=100: short inputs run faster, and may grow a byte for each 100 barren runs.
_RUNS_PER_BYTE = 100


class Pool:
    def __init__(
        self, index: int, pattern: Pattern, mutators: list[MutatorFunction], size: int, state: BaseFuzzerState
    ) -> None:
        self.index, self.mutators, self._state = index, mutators, state
        self.raw = pattern.raw
        self.tag = tag_for(pattern.name)
        self.inputs: deque[bytes] = deque(maxlen=size)
        # Parents that libFuzzer chose on another pattern's turn. They keep all that earned coverage in reach.
        self.offered: deque[bytes] = deque(maxlen=4)
        self.reruns: deque[bytes] = deque(maxlen=8)
        self.length = float(_FIRST_LENGTH)
        self.appetite = _FIRST_LENGTH

    def add(self, payload: bytes) -> None:
        self._state.pool_added[self.index] += 1
        self._state.pool_evicted[self.index] += len(self.inputs) == self.inputs.maxlen
        self.inputs.append(payload)
        self.length = max(self.length, len(payload))

    def grow(self, barren_runs: int) -> None:
        self.length += barren_runs / _RUNS_PER_BYTE

    def parent(self, rng: Random) -> bytes | None:
        # The pool also holds seeds that earned no coverage, which libFuzzer never offers.
        if self.offered and (rng.random() < 0.75 or not self.inputs):
            return self.offered.pop()
        # The newer an input, the less its neighbours have been tried.
        return self.inputs[int(len(self.inputs) * rng.random() ** 0.5)] if self.inputs else None
