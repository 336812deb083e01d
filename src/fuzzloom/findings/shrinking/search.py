"""Shrinking a finding's input and its history. Whatever is kept has shown the finding in a fresh process."""

import time
from dataclasses import replace

from fuzzloom.findings.execution.executor import Reproducer
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.shrinking.example import PLAINEST
from fuzzloom.findings.shrinking.sequences import delete_runs
from fuzzloom.findings.shrinking.trials import OutOfTime, simplest_input
from fuzzloom.harness.tags import split_tag

# Each try at a hang lasts for its whole time limit, so the search takes a short one.
_HANG_SECONDS = 0.3


class _Search:
    def __init__(self, reproducer: Reproducer, occurrence: Occurrence, seconds: float) -> None:
        if occurrence.kind == "timeout":
            reproducer = replace(reproducer, limits=replace(reproducer.limits, seconds=_HANG_SECONDS))
        self._reproducer, self._occurrence = reproducer, occurrence
        # Only an exception that comes late, from a thread or a finaliser, is worth waiting for in each try.
        self._may_be_late = occurrence.kind == "exception"
        self._quick = not self._may_be_late or self._shows((*occurrence.history, occurrence.input), True)
        self._deadline = time.monotonic() + seconds
        self._failed: set[int] = set()
        self.inputs = (*occurrence.history, occurrence.input)

    def _shows(self, inputs: tuple[bytes, ...], quick: bool) -> bool:
        return any(
            seen.signature == self._occurrence.signature
            for seen in self._reproducer.run(inputs, quick).occurrences
        )

    def keeps(self, inputs: tuple[bytes, ...]) -> bool:
        if inputs == self.inputs or hash(inputs) in self._failed:
            return False
        if time.monotonic() > self._deadline:
            raise OutOfTime
        if self._shows(inputs, self._quick):
            self.inputs = inputs
            return True
        self._failed.add(hash(inputs))
        return False

    def drop_history(self) -> None:
        if len(self.inputs) > 1 and self._may_be_late:  # and so be an earlier input's alone
            delete_runs(self.inputs, lambda inputs: bool(inputs) and self.keeps(inputs))
        delete_runs(self.inputs[:-1], lambda history: self.keeps((*history, self.inputs[-1])))

    def simplify_values(self) -> bool:
        """Of the last input. False if its bytes may shrink further, with a fresh process for each try."""
        executor, (*history, data) = self._reproducer.executor, self.inputs
        if not isinstance(executor, HarnessExecutor) or self._occurrence.kind == "entropy":
            return False

        def shows(data: bytes) -> bool:
            return self._shows((*history, data), self._quick)

        occurrence = replace(self._occurrence, input=data, history=tuple(history))
        best, is_undisturbed = simplest_input(
            executor, occurrence, self._reproducer.limits, self._deadline, not self._quick, shows
        )
        if best != data and not shows(best):
            return False
        self.inputs = (*history, best)
        return is_undisturbed and not history

    def simplify(self, index: int) -> None:
        """Inputs that are equal change together: nondeterminism takes the same one twice."""
        data = self.inputs[index]
        payload = split_tag(data)[1]
        tag = data[: len(data) - len(payload)]

        def keeps(payload: bytes) -> bool:
            old = self.inputs[index]
            return self.keeps(tuple(tag + payload if each == old else each for each in self.inputs))

        delete_runs(payload, keeps)
        is_text = self._reproducer.executor.is_text(data)
        for place in range(len(self.inputs[index]) - len(tag)):
            payload = self.inputs[index][len(tag) :]
            for simpler in (
                PLAINEST if is_text else [n for n in (0, 1, payload[place] // 2) if n < payload[place]]
            ):
                if keeps(payload[:place] + bytes([simpler]) + payload[place + 1 :]):
                    break


def shrink(
    reproducer: Reproducer, occurrence: Occurrence, seconds: float, *, history_only: bool = False
) -> Occurrence:
    search = _Search(reproducer, occurrence, seconds)
    start = search.inputs
    try:
        before = None
        while before != search.inputs:
            before = search.inputs
            search.drop_history()
            if not history_only and search.simplify_values():
                break
            for index in () if history_only else reversed(range(len(search.inputs))):
                search.simplify(index)
    except OutOfTime:
        pass
    return (search.inputs != start and reproducer.shown_by(search.inputs)) or occurrence
