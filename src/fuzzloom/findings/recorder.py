"""From a run's failures to folders and the report's list, for a harness and for a command."""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.excuses import Excuses, regression
from fuzzloom.findings.execution.executor import Executor
from fuzzloom.findings.folder import REGRESSED, read_finding
from fuzzloom.findings.occurrence import Occurrence, occurrence_of
from fuzzloom.findings.store import store
from fuzzloom.harness.failure import Failure, Signature
from fuzzloom.isolation.limits import Limits
from fuzzloom.reports.provenance import Sighting, commit_of, now
from fuzzloom.reports.report import ReportedFinding

# A cause that holds fuzzed text would otherwise fill the disk with folders.
MAX_CAUSES = 100
MAX_FINDINGS = 1000


class Screen:
    """Runs where the failures arise, and lets through only those that the recorder has a use for."""

    def __init__(self, excuses: Excuses, suffix: str) -> None:
        self.excuses, self._suffix = excuses, suffix
        self._smallest: dict[Signature, int] = {}
        self._causes: Counter[str] = Counter()

    def sift(
        self, failure: Failure, regressed: bool, latest: Callable[[int], tuple[bytes, ...]]
    ) -> tuple[Signature | None, Occurrence | None]:
        """What it counts as, unless there are too many; and itself, if it is the first or the smallest yet.

        `latest(n)` gives the last n inputs, its own among them; for 0, all that are kept.
        """
        signature = failure.signature + REGRESSED if regressed else failure.signature
        smallest = self._smallest.get(signature)
        if signature in self.excuses.known:
            self._smallest[signature] = 0
            return signature, occurrence_of(
                replace(failure, evidence={}), b"", ""
            ) if smallest is None else None
        if smallest is None:
            if self._causes[failure.claim] >= MAX_CAUSES or self._causes.total() >= MAX_FINDINGS:
                return None, None
            self._causes[failure.claim] += 1
        *recent, data = latest(0 if smallest is None else 1)
        if smallest is not None and len(data) >= smallest:
            return signature, None
        self._smallest[signature] = len(data)
        occurrence = occurrence_of(failure, data, self._suffix, tuple(recent))
        self.excuses.covers(occurrence)  # a flaky finding is recognised only when it shows
        return signature, regression(occurrence) if regressed else occurrence

    def limit_met(self, failure: Failure) -> str:
        if self._causes[failure.claim] >= MAX_CAUSES:
            return f"{failure.claim!r} has over {MAX_CAUSES} causes, and no more are stored"
        return f"there are over {MAX_FINDINGS} findings, and no more are stored"


class Recorder:
    def __init__(self, executor: Executor, root: Path, excuses: Excuses) -> None:
        self._executor, self._root, self._excuses = executor, root, excuses
        self._smallest: dict[Signature, int] = {}
        self.findings: dict[Signature, ReportedFinding] = {}

    def record(self, occurrence: Occurrence, limits: Limits) -> bool:
        """Store a finding, or offer its folder a smaller input. True for the first of a new one."""
        signature, first = occurrence.signature, occurrence.signature not in self.findings
        if known := self._excuses.covers(occurrence):
            folder = self._excuses.known[signature].folder
        elif first or len(occurrence.input) < self._smallest[signature]:
            self._smallest[signature] = len(occurrence.input)
            folder = self._store(occurrence, limits)
        if first:
            self.findings[signature] = ReportedFinding(
                signature, occurrence.kind, occurrence.pattern, occurrence.message, known, str(folder)
            )
            with suppress(FuzzloomError):  # whoever reads the folder next says what is wrong with it
                if not known and (seen := read_finding(folder).first_seen):
                    self.findings[signature].first_seen = seen.time
        return first and not known

    def count(self, signature: Signature) -> None:
        self.findings[signature].count += 1

    def _store(self, occurrence: Occurrence, limits: Limits) -> Path:
        origin = self._executor.origin(limits)
        seen = Sighting(now(), commit_of(Path(origin["project"])), origin["versions"])
        try:
            return store(self._root, occurrence, origin | {"first_seen": asdict(seen)}).absolute()
        except OSError as error:
            raise FuzzloomError(
                f"cannot store the finding {occurrence.signature} in {self._root}: {error.strerror}."
                f" Its input, in Base64: {b64encode(occurrence.input).decode()}"
            ) from None
