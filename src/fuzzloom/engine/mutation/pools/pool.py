"""What the mutator keeps for one pattern."""

from collections import deque
from collections.abc import Iterator
from functools import wraps
from random import Random

from fuzzloom.engine.mutation.pools.budget import Budget
from fuzzloom.engine.mutation.pools.parents import Parents
from fuzzloom.engine.options import Options
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.pattern import MutatorFunction, Pattern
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
        harness: Harness,
        options: Options,
        state: BaseFuzzerState,
    ) -> None:
        self.index, self._state = index, state
        self.mutators = [
            function for function, names in harness.mutators if not names or pattern.name in names
        ]
        self.mutators += self._as_libfuzzer_calls(harness)
        self.name, self.raw = pattern.name, pattern.raw
        self.tag = harness.tag(pattern.name)
        self.parents = Parents(size := options.seed_corpus_size)
        # Inputs that reached a new edge wait in one, and then in the other.
        self.untrimmed: deque[tuple[bytes, list[int]]] = deque(maxlen=size)
        self.unprobed: deque[bytes] = deque(maxlen=size)
        self.reruns: deque[bytes] = deque(maxlen=64)
        self.drawn = not pattern.raw  # whether its latest run read only a known number of bytes
        # Whether it draws values of types. None until its spans have been seen.
        self.typed: bool | None = False if pattern.raw and harness.tagged else None
        self.budget = Budget()
        self.length = float(_FIRST_LENGTH)
        self.next_pump = _FIRST_PUMP
        self._usual_room = options.number("max_len") or _USUAL_ROOM
        self.room = self.most_room = 1  # for most mutations, and for those that aim at a long input
        self._appetite = _FIRST_LENGTH

    def _as_libfuzzer_calls(self, harness: Harness) -> Iterator[MutatorFunction]:
        if mutate := harness.custom_mutator:
            yield wraps(mutate)(lambda payload, rng: mutate(payload, self.room, rng.getrandbits(32)))
        if cross := harness.custom_crossover:
            yield wraps(cross)(
                lambda payload, rng: cross(
                    payload, rng.choice(self.parents.inputs or [payload]), self.room, rng.getrandbits(32)
                )
            )

    @property
    def reads_text(self) -> bool:
        """Else its bytes are the choices of a generator that a person wrote."""
        return bool(self.raw or self.typed or not self.drawn)

    def fit(self, max_size: int) -> None:
        self.most_room = max(1, max_size - len(self.tag))
        self.room = min(self.most_room, max([self._usual_room, *map(len, self.parents.inputs)]))

    def add(self, payload: bytes, new_edges: list[int]) -> None:
        inputs = self.parents.inputs
        self._state.pool_added[self.index] += 1
        self._state.pool_evicted[self.index] += len(inputs) == inputs.maxlen
        if new_edges or not inputs:
            self.untrimmed.append((payload, new_edges))
        self.parents.add(payload)

    def favour(self, payload: bytes) -> None:
        self.unprobed.append(payload)
        self.parents.favour(payload)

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
