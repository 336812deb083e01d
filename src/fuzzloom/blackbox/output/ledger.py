"""The findings of a run: one folder for each distinct failure, with the smallest input that showed it."""

import platform
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fuzzloom.blackbox.judging.trial import try_again
from fuzzloom.blackbox.target import Target
from fuzzloom.findings.folder import META, Finding, read_finding
from fuzzloom.findings.sighting import sighting_of
from fuzzloom.findings.store import settle, store
from fuzzloom.harness.failure import Failure, Signature

# A message that holds fuzzed text in a way that is not recognised would otherwise fill the disk.
MAX_CAUSES = 100
_GRAVEST_FIRST = ("crash", "timeout", "memory", "entropy", "exception")


@dataclass
class _Entry:
    failure: Failure
    folder: Path
    tries: list[tuple[bytes, ...]]  # the smallest inputs and the first; none if this run did not store it
    count: int = 0
    flaky: bool = False


class Ledger:
    def __init__(self, target: Target, root: Path, known: Mapping[Signature, Finding]) -> None:
        self._target, self._root, self._known = target, root, known
        self._entries: dict[Signature, _Entry] = {}
        self._causes: Counter[str] = Counter()
        self.not_stored: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._entries)

    def record(self, failure: Failure, data: bytes) -> None:
        entry = self._entries.get(failure.signature)
        if entry is None:
            if self._causes[failure.headline] >= MAX_CAUSES and failure.signature not in self._known:
                self.not_stored[failure.headline] += 1
                return
            entry = self._entries[failure.signature] = self._open(failure, data)
        entry.count += 1
        if entry.tries and not failure.needs and len(data) < len(entry.tries[0][-1]):
            entry.tries = [(data,), entry.tries[-1]]

    def _open(self, failure: Failure, data: bytes) -> _Entry:
        if known := self._known.get(failure.signature):
            return _Entry(failure, known.folder, [])
        self._causes[failure.headline] += 1
        folder = self._root / failure.signature
        if (folder / META).exists():
            return _Entry(failure, folder, [])
        store(self._root, sighting_of(failure, data, ".txt"), self._origin(), to_check=False)
        return _Entry(failure, folder, [(*failure.needs, data)])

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
        for entry in self._entries.values():
            if entry.tries:
                finding = read_finding(entry.folder)
                shown = (try_again(self._target, finding, inputs)[0] for inputs in entry.tries)
                best = next(filter(None, shown), None)
                settle(finding, best, {})
                entry.flaky = best is None

    def listed(self) -> list[dict[str, Any]]:
        """For the report: new before known, signals and hangs first."""
        rows: list[dict[str, Any]] = [
            {
                "signature": signature,
                "kind": entry.failure.kind,
                "pattern": entry.failure.pattern,
                "message": entry.failure.message,
                "count": entry.count,
                "known": signature in self._known,
                "flaky": entry.flaky,
                "path": str(entry.folder.absolute()),
            }
            for signature, entry in self._entries.items()
        ]
        return sorted(rows, key=lambda row: (row["known"], _GRAVEST_FIRST.index(row["kind"])))
