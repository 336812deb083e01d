"""The findings of a black-box run, and which of its seeds passed."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fuzzloom.blackbox.executor import CommandExecutor
from fuzzloom.findings.accepted.baseline import Key, key_of, note_locally
from fuzzloom.findings.accepted.recheck import Rechecker
from fuzzloom.findings.checking.triage import triage
from fuzzloom.findings.folder import REGRESSED
from fuzzloom.findings.recorder import Recorder, Screen
from fuzzloom.findings.store import amend
from fuzzloom.harness.failure import Failure, Signature
from fuzzloom.harness.layout import Layout
from fuzzloom.reports.report import ReportedFinding

_MAX_SEEDS_NOTED = 20_000
_GRAVEST_FIRST = ("crash", "timeout", "memory", "entropy", "exception")


class Findings:
    def __init__(self, executor: CommandExecutor, root: Path, layout: Layout) -> None:
        self._executor, self._target, self._layout = executor, executor.target, layout
        self._rechecker = Rechecker(executor, layout, self._target.limits)
        self._excuses = self._rechecker.excuses
        self._screen, self._recorder = Screen(self._excuses, ".txt"), Recorder(executor, root, self._excuses)
        self._seeds: dict[Key, set[Signature]] = {}  # how each fails
        self.not_stored: Counter[str] = Counter()

    def recheck_accepted(self) -> None:
        for result in self._rechecker.run_all():
            # Commands that begin with one program, such as an interpreter, share their folder of findings.
            if result.finding.meta.get("command", {}).get("argv") == list(self._target.argv):
                for occurrence in self._excuses.news_in(result):
                    self._recorder.record(occurrence, self._target.limits)

    def record(self, failures: Sequence[Failure], data: bytes, is_seed: bool = False) -> None:
        if is_seed:
            self._seeds[key_of(self._target.label, data)] = {failure.signature for failure in failures}
        for failure in failures:
            regressed = self._excuses.used_to_pass(failure.signature, self._target.label, data)
            signature, occurrence = self._screen.sift(failure, regressed, lambda count: (data,))
            if occurrence:
                self._recorder.record(occurrence, self._target.limits)
            if signature:
                self._recorder.count(signature)
            else:
                self.not_stored[self._screen.limit_met(failure)] += 1

    def conclude(self) -> None:
        passed = [key for key, failures in self._seeds.items() if not failures][:_MAX_SEEDS_NOTED]
        if self._excuses.accepted:
            note_locally(self._layout, dict.fromkeys(passed, True))
        new = [Path(finding.path) for finding in self.listed() if not finding.known]
        triage(self._executor, new, self._target.limits)
        # `accept` runs no command, so each finding brings the baseline along.
        for folder in new:
            failed = [key for key, seen in self._seeds.items() if folder.name.removesuffix(REGRESSED) in seen]
            amend(folder, seeds={"passed": " ".join(passed), "failed": " ".join(failed[:_MAX_SEEDS_NOTED])})

    def listed(self) -> list[ReportedFinding]:
        """New before known, signals and hangs first."""
        return sorted(self._recorder.findings.values(), key=lambda f: (f.known, _GRAVEST_FIRST.index(f.kind)))
