"""The findings of a run: one folder for each distinct failure, with the smallest input that showed it."""

import platform
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fuzzloom.blackbox.judging.trial import try_again
from fuzzloom.blackbox.target import Target
from fuzzloom.findings.accepted.baseline import Key, key_of, note_locally, read_baseline
from fuzzloom.findings.accepted.excuses import Excuses, recheck, regression
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.findings.folder import META, REGRESSED, read_finding
from fuzzloom.findings.identity.symptoms import standing_for
from fuzzloom.findings.occurrence import Occurrence, occurrence_of
from fuzzloom.findings.store import settle, store
from fuzzloom.harness.failure import Failure, Signature
from fuzzloom.harness.layout import Layout

# A message that holds fuzzed text in a way that is not recognised would otherwise fill the disk.
MAX_CAUSES = 100
_MAX_SEEDS_NOTED = 20_000
_GRAVEST_FIRST = ("crash", "timeout", "memory", "entropy", "exception")


@dataclass
class _Entry:
    occurrence: Occurrence
    folder: Path
    tries: list[tuple[bytes, ...]]  # the smallest inputs and the first; none if this run did not store it
    count: int = 0
    flaky: bool = False


class Ledger:
    def __init__(self, target: Target, root: Path, layout: Layout) -> None:
        self._target, self._root, self._layout = target, root, layout
        self._excuses = Excuses(known_findings(layout).values(), read_baseline(layout))
        self._entries: dict[Signature, _Entry] = {}
        self._causes: Counter[str] = Counter()
        self._seeds: dict[Key, set[Signature]] = {}  # how each fails
        self.not_stored: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._entries)

    def recheck_accepted(self) -> None:
        """Find out what each accepted finding's input does today, under this run's command."""
        results = []
        for finding in self._excuses.accepted:
            target = replace(self._target, limits=finding.limits(self._target.limits))
            results.append(
                recheck(finding, partial(try_again, target, finding, [*finding.history, finding.input]))
            )
            self._excuses.take(results[-1])
        for result in results:
            # Commands that begin with one program, such as an interpreter, share their folder of findings.
            if result.finding.meta.get("command", {}).get("argv") == list(self._target.argv):
                for occurrence in self._excuses.news_in(result):
                    self._entries.setdefault(occurrence.signature, self._open(occurrence))

    def record_seed(self, failures: list[Failure], data: bytes) -> None:
        self._seeds[key_of(self._target.label, data)] = {failure.signature for failure in failures}

    def record(self, failure: Failure, data: bytes) -> None:
        regressed = self._excuses.used_to_pass(failure.signature, self._target.label, data)
        signature = failure.signature + REGRESSED * regressed
        entry = self._entries.get(signature)
        if entry is None:
            occurrence = occurrence_of(failure, data, ".txt")
            if not self._excuses.covers(occurrence):
                if self._causes[failure.headline] >= MAX_CAUSES:
                    self.not_stored[failure.headline] += 1
                    return
                self._causes[failure.headline] += 1
            entry = self._entries[signature] = self._open(regression(occurrence) if regressed else occurrence)
        entry.count += 1
        if entry.tries and not failure.needs and len(data) < len(entry.tries[0][-1]):
            entry.tries = [(data,), entry.tries[-1]]

    def _open(self, occurrence: Occurrence) -> _Entry:
        if known := self._excuses.known.get(occurrence.signature):
            return _Entry(occurrence, known.folder, [])
        folder = self._root / occurrence.signature
        if (folder / META).exists():
            return _Entry(occurrence, folder, [])
        store(self._root, occurrence, self._origin(), to_check=False)
        return _Entry(occurrence, folder, [(*occurrence.history, occurrence.input)])

    def _origin(self) -> dict[str, Any]:
        target = self._target
        return {
            "fuzzer": target.fuzzer,
            "harness": "",
            "project": str(Path.cwd()),
            "command": target.stored(),
            "versions": {"python": platform.python_version(), "fuzzloom": version("fuzzloom")},
            "limits": {"seconds": target.limits.seconds, "growth_mb": target.limits.growth_mb},
        }

    def verify(self) -> None:
        """Run each finding that this run stored in a fresh runner, and mark it flaky if it does not show."""
        passed = [key for key, failures in self._seeds.items() if not failures][:_MAX_SEEDS_NOTED]
        if self._excuses.accepted:
            note_locally(self._layout, dict.fromkeys(passed, True))
        for entry in self._entries.values():
            if entry.tries:
                finding = read_finding(entry.folder)
                shown = (
                    standing_for(finding, try_again(self._target, finding, each)) for each in entry.tries
                )
                best = next(filter(None, shown), None)
                # `accept` runs no command, so the finding brings the baseline along.
                failed = [key for key, failures in self._seeds.items() if finding.plain_signature in failures]
                seeds = {"passed": " ".join(passed), "failed": " ".join(failed[:_MAX_SEEDS_NOTED])}
                settle(finding, best and replace(best, history=entry.occurrence.history), {}, seeds=seeds)
                entry.flaky = best is None

    def listed(self) -> list[dict[str, Any]]:
        """For the report: new before known, signals and hangs first."""
        rows: list[dict[str, Any]] = [
            {
                "signature": signature,
                "kind": entry.occurrence.kind,
                "pattern": entry.occurrence.pattern,
                "message": entry.occurrence.message,
                "count": entry.count,
                "known": signature in self._excuses.known,
                "flaky": entry.flaky,
                "path": str(entry.folder.absolute()),
            }
            for signature, entry in self._entries.items()
        ]
        return sorted(rows, key=lambda row: (row["known"], _GRAVEST_FIRST.index(row["kind"])))
