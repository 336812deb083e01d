"""Running a finding's inputs in a fresh runner, to see whether it shows."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from fuzzloom.blackbox.judging.failures import failures_of
from fuzzloom.blackbox.judging.noise import result_of
from fuzzloom.blackbox.judging.watch import Watch
from fuzzloom.blackbox.running.outcome import run_one
from fuzzloom.blackbox.running.runners import runner_for
from fuzzloom.blackbox.target import Target
from fuzzloom.entropy.oracle import NONDETERMINISM
from fuzzloom.findings.folder import Finding
from fuzzloom.findings.sighting import Sighting, sighting_of

# A result that is random between two values repeats itself this often once in four billion times.
_REPEATS_FOR_CHANCE = 32


def try_again(
    target: Target, finding: Finding, inputs: Sequence[bytes]
) -> tuple[Sighting | None, Sighting | None]:
    """The finding if it shows, else whatever else the last input shows."""
    kind = finding.meta["kind"]
    watch, other = Watch(target), None
    with closing(runner_for(target)) as runner:
        if kind == "entropy" and NONDETERMINISM in finding.signature:
            run_one(runner, inputs[-1])  # a first run may fill a cache, and say so
            inputs = [*inputs, *[inputs[-1]] * _REPEATS_FOR_CHANCE]
        for data in inputs:
            outcome = run_one(runner, data)
            failures = failures_of(target, data, outcome)
            failures.sort(key=lambda failure: (failure.signature != finding.signature, failure.kind != kind))
            other = sighting_of(failures[0], data, ".txt") if failures else None
            if kind == "entropy":
                alarm = watch.observe(data, outcome, result_of(outcome, target.ignore))
                if alarm and alarm.signature == finding.signature:
                    return sighting_of(alarm, data, ".txt"), None
                if outcome.limit:
                    break
    # As for a harness, any crash stands for a crash, and hangs and blow-ups for each other.
    kinds = {kind, other.kind} if other else set()
    if other and (
        other.signature == finding.signature or kinds == {"crash"} or kinds <= {"timeout", "memory"}
    ):
        return replace(other, signature=finding.signature), None
    return None, other
