"""The one way to run inputs and learn how they ended, for a harness and for a command."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self

from fuzzloom.entropy.oracle import NONDETERMINISM
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import Finding
from fuzzloom.findings.identity.symptoms import standing_for
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.harness.failure import PatternName, Signature
from fuzzloom.harness.recording.fingerprints import Draw
from fuzzloom.isolation.limits import Limits

# A result that is random between two values repeats itself this often once in four billion times.
_REPEATS_FOR_CHANCE = 32


@dataclass
class Result:
    """What one input showed."""

    occurrences: list[Occurrence] = field(default_factory=list)
    draws: dict[PatternName, list[Draw]] = field(default_factory=dict)  # of each pattern that ran
    drawn: dict[PatternName, str] = field(default_factory=dict)  # the same, as Python


class Executor(Protocol):
    @property
    def fuzzer(self) -> str: ...

    def run(self, inputs: Sequence[bytes], limits: Limits, quick: bool = False) -> list[Result]:
        """A result for each input, from a fresh start, up to the one that ends the process.

        A `quick` run records no draws, and does not wait for exceptions that come late.
        """

    def is_text(self, data: bytes) -> bool:
        """Whether the target reads the input as it is, and not as draws."""

    def origin(self, limits: Limits) -> dict[str, Any]:
        """The part of meta.json that tells how to run a finding again."""


def run_each(executor: Executor, inputs: Sequence[bytes], limits: Limits) -> list[list[Occurrence]]:
    """The failures of each input. They share a process, for speed, until one of them ends it."""
    seen: list[list[Occurrence]] = []
    while len(seen) < len(inputs):
        seen += [result.occurrences for result in executor.run(inputs[len(seen) :], limits, quick=True)]
    return seen


def run_last(
    executor: Executor, inputs: Sequence[bytes], limits: Limits, repeats: int = 1, quick: bool = False
) -> Result:
    """The failures of the last input after the others, and whatever ended the process."""
    *history, last = inputs
    results = executor.run([*history, *[last] * repeats], limits, quick)
    distinct: dict[Signature, Occurrence] = {}
    for result in results[min(len(history), len(results) - 1) :]:
        for each in result.occurrences:
            distinct.setdefault(each.signature, replace(each, input=last, history=tuple(history)))
    return Result(list(distinct.values()), results[-1].draws, results[-1].drawn)


@dataclass(frozen=True)
class Reproducer:
    """Tries inputs for one stored finding."""

    executor: Executor
    finding: Finding
    limits: Limits

    @classmethod
    def of(cls, executor: Executor, finding: Finding, most: Limits) -> Self:
        if finding.meta["fuzzer"] != executor.fuzzer:
            raise FuzzloomError(f"it belongs to the fuzzer {finding.meta['fuzzer']}, not {executor.fuzzer}")
        return cls(executor, finding, finding.limits(most))

    @property
    def repeats(self) -> int:
        by_chance = self.finding.kind == "entropy" and NONDETERMINISM in self.finding.signature
        return _REPEATS_FOR_CHANCE if by_chance else 1

    def run(self, inputs: Sequence[bytes] = (), quick: bool = False) -> Result:
        """By default, the finding's own."""
        inputs = inputs or [*self.finding.history, self.finding.input]
        return run_last(self.executor, inputs, self.limits, self.repeats, quick)

    def shown_by(self, inputs: Sequence[bytes]) -> Occurrence | None:
        return standing_for(self.finding, self.run(inputs).occurrences)
