"""Running inputs in a child of a process that has run none, to see whether a finding shows."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from fuzzloom.entropy.oracle import NONDETERMINISM
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import Finding
from fuzzloom.findings.identity.fatal import fatal_failure
from fuzzloom.findings.identity.symptoms import standing_for
from fuzzloom.findings.occurrence import Occurrence, occurrence_of
from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import Failure, Kind, PatternName, Signature
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.recording import Draw, DrawLog, RecordingCase, summary_of
from fuzzloom.harness.strays import Strays
from fuzzloom.harness.verdict import Verdict
from fuzzloom.isolation.limits import Limits, run_limited

# A result that is random between two values repeats itself this often once in four billion times.
REPEATS_FOR_CHANCE = 32


@dataclass
class Trial:
    """What one input showed."""

    occurrences: list[Occurrence] = field(default_factory=list)
    draws: dict[PatternName, list[Draw]] = field(default_factory=dict)


class _Runner(Verdict):
    """Runs inputs in the child. Unless it is `quick`, it records draws and waits for stray exceptions."""

    def __init__(self, harness: Harness, log: DrawLog, limits: Limits, quick: bool) -> None:
        super().__init__(harness.blame)
        self._harness, self._log, self._limits, self._quick = harness, log, limits, quick
        self._strays = Strays(harness.module)
        gc.freeze()

    def run(self, data: bytes, last: bool) -> Trial:
        self._data, self._trial = data, Trial()
        patterns, payload = self._harness.route(data)
        for pattern in patterns:
            self._log.begin(list(self._harness.patterns).index(pattern.name))
            plain = (payload, pattern.name, self)
            case = Case(*plain) if self._quick or not last else RecordingCase(*plain, self._log)
            pattern.run(case)
            if last and not self._quick:
                self._strays.flush(self._limits.seconds)
            case.absorb_strays(self._strays)
            self._trial.draws[pattern.name] = self._log.draws
        for number, failure in enumerate(self.failures if not self._quick else ()):
            final = occurrence_of(failure, data, self._harness.suffix).evidence
            self._trial.occurrences[number] = replace(self._trial.occurrences[number], final_evidence=final)
        self.failures.clear()
        return self._trial

    def failed(self, failure: Failure) -> bool:
        if all(failure.signature != earlier.signature for earlier in self._trial.occurrences):
            self.failures.append(failure)
            occurrence = occurrence_of(failure, self._data, self._harness.suffix)
            self._trial.occurrences.append(occurrence if self._quick else _with_draws(occurrence, self._log))
        return False


def _with_draws(occurrence: Occurrence, log: DrawLog) -> Occurrence:
    return replace(occurrence, draws=summary_of(log.draws))


def _steps(
    harness: Harness, inputs: Sequence[bytes], log: DrawLog, limits: Limits, quick: bool
) -> Iterator[Trial | FuzzloomError]:
    runner = _Runner(harness, log, limits, quick)
    try:
        for number, data in enumerate(inputs, 1):
            yield runner.run(data, last=number == len(inputs))
    except FuzzloomError as error:
        yield error


def _in_one_child(harness: Harness, inputs: Sequence[bytes], limits: Limits, quick: bool) -> list[Trial]:
    """One trial for each input, up to the one that ends the process."""
    log = DrawLog()
    trials, death = run_limited(
        partial(_steps, harness, inputs, log, limits, quick), limits, harness.relaunch
    )
    if trials and isinstance(trials[-1], FuzzloomError):
        raise trials[-1]
    if death:
        del trials[len(inputs) - 1 :]
        failure = fatal_failure(harness.targets, death, list(harness.patterns)[log.pattern])
        occurrence = occurrence_of(failure, inputs[len(trials)], harness.suffix)
        trials.append(Trial([occurrence if quick else _with_draws(occurrence, log)]))
    return trials


def run_each(harness: Harness, inputs: Sequence[bytes], limits: Limits) -> list[list[Occurrence]]:
    """The failures of each input. They share a process, for speed, until one of them ends it."""
    seen: list[list[Occurrence]] = []
    while len(seen) < len(inputs):
        seen += [
            trial.occurrences for trial in _in_one_child(harness, inputs[len(seen) :], limits, quick=True)
        ]
    return seen


def run_inputs(
    harness: Harness, inputs: Sequence[bytes], limits: Limits, repeats: int = 1, quick: bool = False
) -> Trial:
    """The failures of the last input, and whatever ended the process."""
    *history, last = inputs
    trials = _in_one_child(harness, [*history, *[last] * repeats], limits, quick)
    distinct: dict[Signature, Occurrence] = {}
    for trial in trials[min(len(history), len(trials) - 1) :]:
        for occurrence in trial.occurrences:
            distinct.setdefault(occurrence.signature, replace(occurrence, input=last, history=tuple(history)))
    return Trial(list(distinct.values()), trials[-1].draws)


@dataclass(frozen=True)
class Reproducer:
    """The finding that a trial looks for: by its signature, or as it was stored."""

    harness: Harness
    signature: Signature
    kind: Kind
    limits: Limits
    stored: Finding | None = None

    def run(self, inputs: Sequence[bytes], quick: bool = False) -> Trial:
        by_chance = self.kind == "entropy" and NONDETERMINISM in self.signature
        return run_inputs(self.harness, inputs, self.limits, REPEATS_FOR_CHANCE if by_chance else 1, quick)

    def among(self, occurrences: Sequence[Occurrence]) -> Occurrence | None:
        if self.stored:
            return standing_for(self.stored, occurrences)
        return next(
            (occurrence for occurrence in occurrences if occurrence.signature == self.signature), None
        )

    def shown_by(self, inputs: Sequence[bytes]) -> Occurrence | None:
        return self.among(self.run(inputs).occurrences)


def reproducer_of(harness: Harness, finding: Finding, most: Limits) -> Reproducer:
    if finding.meta["fuzzer"] != harness.name:
        raise FuzzloomError(f"{harness.path} is the fuzzer {harness.name}, not {finding.meta['fuzzer']}")
    return Reproducer(harness, finding.plain_signature, finding.kind, finding.limits(most), finding)
