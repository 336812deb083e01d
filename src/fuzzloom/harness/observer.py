"""What `case.observe` does: one entropy oracle for each pattern, part and name."""

from fuzzloom.entropy.oracle import INFORMATION_LOSS, Oracle
from fuzzloom.entropy.values import Value
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import Failure
from fuzzloom.harness.tags import tag_for

MAX_STREAMS = 256


class Observer:
    """Lives as long as the process that runs the inputs."""

    def __init__(self) -> None:
        self._oracles: dict[str, Oracle[bytes]] = {}

    def observe(self, case: Case, name: str, given: object, result: object, lossless: bool) -> None:
        stream = "/".join(filter(None, (case.pattern, case.part_name, name)))
        oracle = self._oracles.get(stream)
        if oracle is None:
            if len(self._oracles) == MAX_STREAMS:
                raise FuzzloomError(f"case.observe() has met over {MAX_STREAMS} names: use fixed ones")
            oracle = self._oracles[stream] = Oracle()
        frozen_given, frozen_result = Value(given), Value(result)
        alarm = oracle.observe(frozen_given, frozen_result, case._bytes, lossless)
        self.seen(case, stream, oracle, frozen_given, frozen_result)
        if alarm is None:
            return
        if alarm.name == INFORMATION_LOSS:
            evidence = {"result": result, "earlier_given": alarm.earlier.given.thaw(), "given": given}
        else:
            evidence = {"given": given, "earlier_result": alarm.earlier.result.thaw(), "result": result}
        needs = (tag_for(case.pattern) + alarm.earlier.witness,)
        cause = f"{case.pattern}/{name}" if name else case.pattern
        case.fail(Failure("entropy", alarm.name, cause, evidence=evidence, needs=needs))

    def seen(self, case: Case, stream: str, oracle: Oracle[bytes], given: Value, result: Value) -> None:
        """The engine steers by what is observed; a replay has no use for it."""
