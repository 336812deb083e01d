"""What the mutator keeps for one pattern."""

from collections import deque
from random import Random
from typing import Any

from fuzzloom.engine.options import Options
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.pattern import MutatorFunction, Pattern
from fuzzloom.harness.tags import tag_for
from fuzzloom.reports.counting.state import BETWEEN_RUNS, IN_MUTATOR, RUNNING, BaseFuzzerState

_FIRST_LENGTH = 64
_USUAL_ROOM = 4096
_FIRST_PUMP = 512
# As libFuzzer's -len_control=100: short inputs run faster, and may grow a byte for each 100 barren runs.
_RUNS_PER_BYTE = 100


class Pool:
    def __init__(
        self,
        index: int,
        pattern: Pattern,
        mutators: list[MutatorFunction],
        options: Options,
        state: BaseFuzzerState,
    ) -> None:
        self.index, self.mutators, self._state = index, mutators, state
        self.name, self.raw = pattern.name, pattern.raw
        self.tag = tag_for(pattern.name)
        self.inputs: deque[bytes] = deque(maxlen=options.seed_corpus_size)
        self.unprobed: deque[bytes] = deque(maxlen=options.seed_corpus_size)  # those that reached a new edge
        # Parents that libFuzzer chose on another pattern's turn. They keep all that earned coverage in reach.
        self.offered: deque[bytes] = deque(maxlen=4)
        self.reruns: deque[bytes] = deque(maxlen=8)
        self.slots: dict[object, Any] = {}
        self.length = float(_FIRST_LENGTH)
        self.next_pump = _FIRST_PUMP
        self._usual_room = options.number("max_len") or _USUAL_ROOM
        self.room = self.most_room = 1  # for most mutations, and for those that aim at a long input
        self._appetite = _FIRST_LENGTH

    def fit(self, max_size: int) -> None:
        self.most_room = max(1, max_size - len(self.tag))
        self.room = min(self.most_room, max([self._usual_room, *map(len, self.inputs)]))

    def add(self, payload: bytes, has_new_edge: bool) -> None:
        self._state.pool_added[self.index] += 1
        self._state.pool_evicted[self.index] += len(self.inputs) == self.inputs.maxlen
        if has_new_edge or not self.inputs:
            self.unprobed.append(payload)
        self.inputs.append(payload)

    def run_again(self, payload: bytes) -> None:
        self.reruns.append(payload)

    def usual_appetite(self, latest: int | None) -> int:
        """How many bytes the pattern's draws have lately asked for."""
        if latest is not None:
            self._appetite = min(4096, max(latest, self._appetite * 15 // 16))
        return self._appetite

    def mutate_by_harness(self, payload: bytes, rng: Random) -> bytes:
        function = rng.choice(self.mutators)
        name = getattr(function, "__name__", repr(function))
        self._state.totals[RUNNING] = IN_MUTATOR
        try:
            result: object = function(payload, rng)
        except BaseException as error:
            raise FuzzloomError(f"the mutator {name} raised {type(error).__name__}: {error}") from error
        self._state.totals[RUNNING] = BETWEEN_RUNS
        if not isinstance(result, bytes | bytearray):
            raise FuzzloomError(f"the mutator {name} must return bytes, not {type(result).__name__}")
        return bytes(result)

    def grow(self, barren_runs: int) -> None:
        self.length += barren_runs / _RUNS_PER_BYTE

    def parent(self, rng: Random) -> bytes | None:
        # The pool also holds seeds that earned no coverage, which libFuzzer never offers.
        if self.offered and (rng.random() < 0.75 or not self.inputs):
            return self.offered.pop()
        # The newer an input, the less its neighbours have been tried.
        return self.inputs[int(len(self.inputs) * rng.random() ** 0.5)] if self.inputs else None
