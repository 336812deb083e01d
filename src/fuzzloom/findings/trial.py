"""Running inputs in a fork of a process that has run none, to see whether a finding shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fuzzloom.entropy.oracle import NONDETERMINISM
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import Finding
from fuzzloom.findings.sighting import Sighting, fatal_failure, sighting_of
from fuzzloom.harness.failure import Kind, Signature
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.verdict import Verdict
from fuzzloom.isolation.limits import Limits, run_limited

# A result that is random between two values repeats itself this often once in four billion times.
_REPEATS_FOR_CHANCE = 32


def run_inputs(harness: Harness, inputs: Sequence[bytes], limits: Limits, repeats: int = 1) -> list[Sighting]:
    """The failures of the last input, and whatever ended the process."""
    *history, last = inputs

    def steps() -> Iterator[Any]:
        verdict = Verdict(harness.blame)
        try:
            for data in history:
                harness.run(data, verdict).failures.clear()
                yield []
            for _ in range(repeats):
                failures = harness.run(last, verdict).failures
                yield [sighting_of(failure, last, harness.suffix) for failure in failures]
                failures.clear()
        except FuzzloomError as error:
            yield error

    results, death = run_limited(steps, limits)
    if results and isinstance(results[-1], FuzzloomError):
        raise results[-1]
    sightings = [sighting for step in results for sighting in step]
    if death:
        failure = fatal_failure(harness, death, harness.route(last)[0][0].name)
        sightings.append(sighting_of(failure, last, harness.suffix))
    distinct = {sighting.signature: sighting for sighting in reversed(sightings)}
    return [replace(sighting, history=tuple(history)) for sighting in reversed(distinct.values())]


@dataclass(frozen=True)
class Quarry:
    """The finding that a trial looks for."""

    harness: Harness
    signature: Signature
    kind: Kind
    limits: Limits

    def run(self, inputs: Sequence[bytes]) -> list[Sighting]:
        by_chance = self.kind == "entropy" and NONDETERMINISM in self.signature
        return run_inputs(self.harness, inputs, self.limits, _REPEATS_FOR_CHANCE if by_chance else 1)

    def among(self, sightings: Sequence[Sighting]) -> Sighting | None:
        """Any crash stands for a crash. So do hangs and blow-ups for each other: which limit a runaway
        loop meets first, and in which frame, depends on the machine."""
        for sighting in sightings:
            kinds = {sighting.kind, self.kind}
            if sighting.signature == self.signature or kinds == {"crash"} or kinds <= {"timeout", "memory"}:
                return replace(sighting, signature=self.signature)
        return None

    def shown_by(self, inputs: Sequence[bytes]) -> Sighting | None:
        return self.among(self.run(inputs))


def quarry_of(harness: Harness, finding: Finding) -> Quarry:
    if finding.meta["fuzzer"] != harness.name:
        raise FuzzloomError(f"{harness.path} is the fuzzer {harness.name}, not {finding.meta['fuzzer']}")
    return Quarry(harness, finding.signature, finding.meta["kind"], finding.limits)
