"""What the engine makes of `case.observe`: reruns, rare results, and the entropy curve."""

from collections.abc import Callable

from fuzzloom.engine.messages import EntropyPoint
from fuzzloom.entropy.oracle import Oracle
from fuzzloom.entropy.scorer import Scorer
from fuzzloom.entropy.values import Value
from fuzzloom.harness.case import Case
from fuzzloom.harness.observer import Observer

WINDOW = 1024
MAX_RARE_RESULTS = 128  # for each stream
# A new result is rare only where results repeat: at most one in this many of the window is distinct.
_REPEATS = 8


class _Stream:
    def __init__(self) -> None:
        self.scorer = Scorer(WINDOW)
        self.rewarded: set[int] = set()
        self.next_point = 1


class Feedback(Observer):
    def __init__(self, reward: Callable[[], None] | None, send: Callable[[object], None]) -> None:
        super().__init__()
        self._reward, self._send = reward, send
        self.reruns: list[bytes] = []  # payloads of the running pattern that the oracle wants to see again
        self._streams: dict[str, _Stream] = {}

    def seen(self, case: Case, stream: str, oracle: Oracle[bytes], given: Value, result: Value) -> None:
        if oracle.rerun is not None:
            self.reruns.append(oracle.rerun)
            oracle.rerun = None
        watched = self._streams.get(stream) or self._streams.setdefault(stream, _Stream())
        scorer, symbol = watched.scorer, hash(result.key)
        scorer.add(hash(given.key), symbol)
        if (
            self._reward
            and symbol not in watched.rewarded
            and len(watched.rewarded) < MAX_RARE_RESULTS
            and scorer.distinct_outputs * _REPEATS <= len(scorer)
        ):
            watched.rewarded.add(symbol)
            self._reward()
        if oracle.observations >= watched.next_point:
            watched.next_point = oracle.observations + 1 + oracle.observations // 8
            point = {
                "observations": oracle.observations,
                "input": round(scorer.input_entropy, 4),
                "output": round(scorer.output_entropy, 4),
                "output_given_input": round(scorer.output_given_input, 4),
                "input_given_output": round(scorer.input_given_output, 4),
                "distinct_outputs": scorer.distinct_outputs,
            }
            self._send(EntropyPoint(stream, point))
