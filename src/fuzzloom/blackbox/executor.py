"""Running inputs through a command or a Python executor, from a fresh start."""

import platform
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fuzzloom.blackbox.judging.entropy import EntropyJudge
from fuzzloom.blackbox.judging.failures import failures_of
from fuzzloom.blackbox.judging.noise import result_of
from fuzzloom.blackbox.outcome import run_one
from fuzzloom.blackbox.running.runners import runner_for
from fuzzloom.blackbox.target import Target
from fuzzloom.findings.execution.executor import Result
from fuzzloom.findings.occurrence import occurrence_of
from fuzzloom.isolation.limits import Limits


@dataclass(frozen=True)
class CommandExecutor:
    target: Target
    signals: Sequence[int] = ()  # one of these stops it

    @property
    def fuzzer(self) -> str:
        return self.target.fuzzer

    def run(self, inputs: Sequence[bytes], limits: Limits, quick: bool = False) -> list[Result]:
        target, results = replace(self.target, limits=limits), []
        judge = EntropyJudge(target)
        with closing(runner_for(target)) as runner:
            if len(set(inputs)) < len(inputs):  # a first run may fill a cache, and say so
                run_one(runner, inputs[-1], self.signals)
            for data in inputs:
                outcome = run_one(runner, data, self.signals)
                alarm = judge.observe(data, outcome, result_of(outcome, target.ignore))
                failures = [*failures_of(target, data, outcome), *filter(None, [alarm])]
                results.append(
                    Result([occurrence_of(each, data, ".txt") for each in failures], {target.name: []})
                )
                if outcome.limit:
                    break
        return results

    def is_text(self, data: bytes) -> bool:
        return True

    def origin(self, limits: Limits) -> dict[str, Any]:
        return {
            "fuzzer": self.fuzzer,
            "harness": "",
            "project": str(Path.cwd()),
            "command": self.target.stored(),
            "versions": {"python": platform.python_version(), "fuzzloom": version("fuzzloom")},
            "limits": {"seconds": limits.seconds, "growth_mb": limits.growth_mb},
        }
