"""The entropy oracle over the runs of one runner.

Runners are not compared with each other: each has a file name, and perhaps a state, of its own.
"""

from collections import deque

from fuzzloom.blackbox.judging.failures import as_text
from fuzzloom.blackbox.outcome import Outcome
from fuzzloom.blackbox.target import Target
from fuzzloom.entropy.oracle import COLLAPSE, INFORMATION_LOSS, REMEMBERED, Oracle
from fuzzloom.entropy.values import Value
from fuzzloom.harness.failure import Failure


class EntropyJudge:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._results: Oracle[tuple[int, bytes, bytes]] = Oracle()  # witness: step, input, result
        self._outputs: Oracle[bytes] = Oracle()
        self._recent: deque[bytes] = deque(maxlen=REMEMBERED)

    def take_rerun(self) -> bytes | None:
        """An input that the oracle wants to see again."""
        witness, self._results.rerun = self._results.rerun, None
        return witness[1] if witness else None

    def observe(self, data: bytes, outcome: Outcome, result: bytes) -> Failure | None:
        # Where output is cut depends on the noise before it, and where a run is cut on the machine.
        if outcome.limit or outcome.capped or outcome.code < 0:
            return None
        given = Value(data)
        failure = self._contradiction(given, data, result) or self._loss(given, data, outcome)
        self._recent.append(data)
        return failure

    def _contradiction(self, given: Value, data: bytes, result: bytes) -> Failure | None:
        step = self._results.observations
        alarm = self._results.observe(given, Value(result), (step, data, result))
        if alarm is None:
            return None
        then, _, earlier = alarm.earlier.witness
        since = list(self._recent)[max(0, len(self._recent) - (step - then - 1)) :]
        needs = (data, *since) if alarm.name == COLLAPSE else (data,)
        return self._failure(alarm.name, needs, earlier_result=as_text(earlier), result=as_text(result))

    def _loss(self, given: Value, data: bytes, outcome: Outcome) -> Failure | None:
        """Judged on the output as it is: what looks like noise may be the very information."""
        if not self._target.lossless or outcome.code:
            return None
        alarm = self._outputs.observe(given, Value(outcome.stdout), data, lossless=True)
        if alarm is None or alarm.name != INFORMATION_LOSS:
            return None
        twin = alarm.earlier.witness
        return self._failure(
            alarm.name, (twin,), result=as_text(outcome.stdout), earlier_given=twin, given=data
        )

    def _failure(self, alarm: str, needs: tuple[bytes, ...], **evidence: object) -> Failure:
        name = self._target.name
        return Failure("entropy", alarm, part=name, pattern=name, evidence=evidence, needs=needs)
