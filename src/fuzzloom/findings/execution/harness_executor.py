"""Running a harness's inputs in a child of a process that has run none."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.execution.executor import Result
from fuzzloom.findings.identity.fatal import fatal_failure
from fuzzloom.findings.occurrence import Occurrence, occurrence_of
from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import Failure
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.recording.fingerprints import summary_of
from fuzzloom.harness.recording.recorder import RecordingCase
from fuzzloom.harness.recording.transcript import Log, Transcript
from fuzzloom.harness.strays import Strays
from fuzzloom.harness.verdict import Verdict
from fuzzloom.isolation.interpreter import Interpreter, hash_seed
from fuzzloom.isolation.limits import Limits
from fuzzloom.isolation.sanitizer import loaded, sanitizers_by_library
from fuzzloom.isolation.steps import run_limited
from fuzzloom.reports.provenance import versions_of


class HarnessExecutor:
    def __init__(self, harness: Harness) -> None:
        self.harness = harness
        self.relaunch = harness.relaunch  # now, since a fork of this process cannot see the threads

    @property
    def fuzzer(self) -> str:
        return self.harness.name

    def run(self, inputs: Sequence[bytes], limits: Limits, quick: bool = False) -> list[Result]:
        return self.transcribe(inputs, limits, quick)[0]

    def transcribe(
        self, inputs: Sequence[bytes], limits: Limits, quick: bool = False
    ) -> tuple[list[Result], Transcript]:
        """What `run` gives, and all that the last pattern to run has drawn."""
        harness, log = self.harness, Log()
        results, ended = run_limited(
            partial(_steps, harness, inputs, log, limits, quick), limits, self.relaunch
        )
        if results and isinstance(results[-1], FuzzloomError):
            raise results[-1]
        transcript = log.read()
        if ended:
            del results[len(inputs) - 1 :]
            failure = fatal_failure(harness.targets, ended, list(harness.patterns)[log.pattern])
            failure.evidence = {**transcript.notes, **failure.evidence}
            occurrence = occurrence_of(failure, inputs[len(results)], harness.suffix)
            results.append(Result([occurrence if quick else _with_draws(occurrence, transcript)]))
        return results, transcript

    def is_text(self, data: bytes) -> bool:
        return any(pattern.raw for pattern in self.harness.route(data)[0])

    def origin(self, limits: Limits) -> dict[str, Any]:
        return {
            "fuzzer": self.fuzzer,
            "harness": self.harness.layout.portable_harness,
            "project": str(self.harness.layout.project),
            "versions": versions_of(self.harness.targets.names),
            **({} if hash_seed() is None else {"hash_seed": hash_seed()}),
            "python_flags": list(Interpreter.current().flags),
            **(_sanitizers() if loaded() else {}),
            "limits": {"seconds": limits.seconds, "growth_mb": round(limits.growth_mb)},
        }


def _sanitizers() -> dict[str, object]:
    sanitized = {library: names for library, names in sanitizers_by_library().items() if names}
    return {"sanitizer": loaded(), "sanitized": sanitized}


class _Runner(Verdict):
    """Runs inputs in the child, and keeps each distinct failure as plain data."""

    def __init__(self, harness: Harness, log: Log, limits: Limits, quick: bool) -> None:
        super().__init__(harness.blame)
        self._harness, self._log, self._limits, self._quick = harness, log, limits, quick
        self._strays = Strays(harness.module)
        gc.freeze()

    def run(self, data: bytes, last: bool) -> Result:
        self._data, self._result = data, Result()
        patterns, payload = self._harness.route(data)
        for pattern in patterns:
            self._log.begin(list(self._harness.patterns).index(pattern.name))
            recorded = last and not self._quick
            case = (
                RecordingCase(payload, pattern, self, self._log)
                if recorded
                else Case(payload, pattern.name, self)
            )
            pattern.run(case)
            if recorded:
                self._strays.flush(self._limits.seconds)
            case.absorb_strays(self._strays)
            transcript = self._log.read()
            self._result.draws[pattern.name] = transcript.draws
            self._result.drawn[pattern.name] = "".join(transcript.lines())
        for number, failure in enumerate(self.failures if not self._quick else ()):
            final = occurrence_of(failure, data, self._harness.suffix).evidence
            self._result.occurrences[number] = replace(self._result.occurrences[number], final_evidence=final)
        self.failures.clear()
        return self._result

    def failed(self, failure: Failure) -> bool:
        seen = {(earlier.signature, earlier.pattern) for earlier in self._result.occurrences}
        if (failure.signature, failure.pattern) not in seen:
            self.failures.append(failure)
            occurrence = occurrence_of(failure, self._data, self._harness.suffix)
            self._result.occurrences.append(
                occurrence if self._quick else _with_draws(occurrence, self._log.read())
            )
        return False


def _with_draws(occurrence: Occurrence, transcript: Transcript) -> Occurrence:
    return replace(occurrence, draws=summary_of(transcript.draws), drawn="".join(transcript.lines()))


def _steps(
    harness: Harness, inputs: Sequence[bytes], log: Log, limits: Limits, quick: bool
) -> Iterator[Result | FuzzloomError]:
    runner = _Runner(harness, log, limits, quick)
    try:
        for number, data in enumerate(inputs, 1):
            yield runner.run(data, last=number == len(inputs))
    except FuzzloomError as error:
        yield error
