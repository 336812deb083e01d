"""Running a finding's inputs in a fresh runner, to see whether it shows."""

from collections.abc import Sequence
from contextlib import closing

from fuzzloom.blackbox.judging.failures import failures_of
from fuzzloom.blackbox.judging.noise import result_of
from fuzzloom.blackbox.judging.watch import Watch
from fuzzloom.blackbox.running.outcome import run_one
from fuzzloom.blackbox.running.runners import runner_for
from fuzzloom.blackbox.target import Target
from fuzzloom.entropy.oracle import NONDETERMINISM
from fuzzloom.findings.execution.harness_executor import REPEATS_FOR_CHANCE
from fuzzloom.findings.folder import Finding
from fuzzloom.findings.occurrence import Occurrence, occurrence_of


def try_again(target: Target, finding: Finding, inputs: Sequence[bytes]) -> list[Occurrence]:
    """The failures of the last input, or the finding's own alarm."""
    watch, failures = Watch(target), []
    with closing(runner_for(target)) as runner:
        if finding.kind == "entropy" and NONDETERMINISM in finding.signature:
            run_one(runner, inputs[-1])  # a first run may fill a cache, and say so
            inputs = [*inputs, *[inputs[-1]] * REPEATS_FOR_CHANCE]
        for data in inputs:
            outcome = run_one(runner, data)
            failures = failures_of(target, data, outcome)
            if finding.kind == "entropy":
                alarm = watch.observe(data, outcome, result_of(outcome, target.ignore))
                if alarm and alarm.signature == finding.signature:
                    return [occurrence_of(alarm, data, ".txt")]
                if outcome.limit:
                    break
    return [occurrence_of(failure, data, ".txt") for failure in failures]
