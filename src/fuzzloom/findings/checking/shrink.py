"""Making a finding smaller while it keeps its signature."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from fuzzloom.findings.execution.executor import Reproducer
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.harness.tags import split_tag

T = TypeVar("T")

# Each try at a hang lasts for its whole time limit, so the search takes a short one.
_HANG_SECONDS = 0.3


class _OutOfTime(Exception):
    pass


class _Search:
    def __init__(self, reproducer: Reproducer, occurrence: Occurrence, seconds: float) -> None:
        if occurrence.kind == "timeout":
            reproducer = replace(reproducer, limits=replace(reproducer.limits, seconds=_HANG_SECONDS))
        self._reproducer, self._signature = reproducer, occurrence.signature
        # Only an exception that comes late, from a thread or a finaliser, is worth waiting for in each try.
        self._may_be_late = occurrence.kind == "exception"
        self._quick = not self._may_be_late or self._shows((*occurrence.history, occurrence.input), True)
        self._deadline = time.monotonic() + seconds
        self._failed: set[int] = set()
        self.inputs = (*occurrence.history, occurrence.input)

    def _shows(self, inputs: tuple[bytes, ...], quick: bool) -> bool:
        return any(
            seen.signature == self._signature for seen in self._reproducer.run(inputs, quick).occurrences
        )

    def keeps(self, inputs: tuple[bytes, ...]) -> bool:
        if inputs == self.inputs or hash(inputs) in self._failed:
            return False
        if time.monotonic() > self._deadline:
            raise _OutOfTime
        if self._shows(inputs, self._quick):
            self.inputs = inputs
            return True
        self._failed.add(hash(inputs))
        return False

    def drop_history(self) -> None:
        if len(self.inputs) > 1 and self._may_be_late:  # and so be an earlier input's alone
            _delete_runs(self.inputs, lambda inputs: bool(inputs) and self.keeps(tuple(inputs)))
        _delete_runs(self.inputs[:-1], lambda history: self.keeps((*history, self.inputs[-1])))

    def simplify(self, index: int) -> None:
        """Inputs that are equal change together: nondeterminism takes the same one twice."""
        data = self.inputs[index]
        payload = split_tag(data)[1]
        tag = data[: len(data) - len(payload)]

        def keeps(payload: Sequence[int]) -> bool:
            old = self.inputs[index]
            return self.keeps(tuple(tag + bytes(payload) if each == old else each for each in self.inputs))

        _delete_runs(payload, keeps)
        is_text = self._reproducer.executor.is_text(data)
        for place in range(len(self.inputs[index]) - len(tag)):
            payload = self.inputs[index][len(tag) :]
            for simpler in (
                b"a" if is_text else [n for n in (0, 1, payload[place] // 2) if n < payload[place]]
            ):
                if keeps(payload[:place] + bytes([simpler]) + payload[place + 1 :]):
                    break


def _delete_runs(items: Sequence[T], keeps: Callable[[Sequence[T]], bool]) -> None:
    """Take out ever shorter runs of items, from the end, while `keeps` holds of the rest."""
    left = list(items)
    size = len(left)
    while size:
        end = len(left)
        while end > 0:
            start = max(0, end - size)
            if keeps(shorter := left[:start] + left[end:]):
                left, end = shorter, start
            else:
                # Short runs are tried at every offset: a token or a draw can start anywhere.
                end = start if size > 3 else end - 1
        size = size // 2 if size > 6 else min(3, size - 1)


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
            for index in () if history_only else reversed(range(len(search.inputs))):
                search.simplify(index)
    except _OutOfTime:
        pass
    return (search.inputs != start and reproducer.shown_by(search.inputs)) or occurrence
