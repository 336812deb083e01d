"""The supervisor's account of a run: its findings, and the report."""

import time
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fuzzloom.engine.context import Context
from fuzzloom.engine.supervisor.patience import Patience
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.baseline import Key, note_locally
from fuzzloom.findings.accepted.known import SLOW_KINDS, Rechecker
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.store import origin_of, store
from fuzzloom.harness.failure import Signature
from fuzzloom.harness.layout import FROZEN
from fuzzloom.isolation.limits import Limits
from fuzzloom.reports.counting.merging import Snapshot
from fuzzloom.reports.counting.series import Thinned
from fuzzloom.reports.counting.state import LINES
from fuzzloom.terminal import one_line, say

_POINTS = 128
_SAMPLE_SECONDS = 0.25
_CHECKPOINT_SECONDS = 1


class Ledger:
    def __init__(self, context: Context, rechecker: Rechecker, checkpoint: Callable[[], None]) -> None:
        self._context, self._checkpoint, self.rechecker = context, checkpoint, rechecker
        self._known = context.excuses.known
        self._began = self._sampled = self._checkpointed = time.monotonic()
        self._checkpointed_runs = 0
        self._findings: dict[Signature, dict[str, Any]] = {}
        self._fatal_counts: Counter[Signature] = Counter()
        self._warnings: list[str] = []
        self._timeline: Thinned[dict[str, float]] = Thinned(_POINTS)
        self._entropy: dict[str, Thinned[dict[str, float]]] = defaultdict(lambda: Thinned(_POINTS))
        self._peak_mb = self._rss_mb = 0.0
        self.restarts = 0
        self.errors: list[str] = []
        self.hangs: set[Signature] = set()  # and blow-ups: those that need not be waited for again
        self.patience = Patience()
        self.baseline: dict[Key, bool] = {}  # of committed inputs that had no record
        self.stopped_by_news = False

    def follow_rechecks(self, wait: float = 0) -> bool:
        """Take in what the accepted findings' own inputs do today. True while some are still running."""
        context, busy = self._context, self.rechecker.poll(wait)
        results = self.rechecker.finished()
        for result in results:
            self.hangs |= {
                signature
                for signature, finding in self._known.items()
                if finding is result.finding
                and finding.kind in SLOW_KINDS
                and not context.stops_run(signature)
            }
        # Other jobs are about the inputs that they are given. ClusterFuzz wants a crash from libFuzzer.
        if context.options.job == "fuzz" and not FROZEN:
            for occurrence in (each for result in results for each in context.excuses.news_in(result)):
                self.record(occurrence, 0)
                self.stopped_by_news |= context.stops_run(occurrence.signature)
        return busy

    def save_baseline(self) -> None:
        if self.baseline:
            note_locally(self._context.harness.layout, self.baseline)
            self.baseline = {}

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def leave_out(self, seconds: float) -> None:
        """Time spent resting is not the run's."""
        self._began += seconds

    def record(self, occurrence: Occurrence, first_rss: float) -> None:
        """Store a finding, or offer its folder a smaller input."""
        context, signature = self._context, occurrence.signature
        if context.excuses.covers(occurrence):
            context.smallest[signature] = 0
            self._list(occurrence, self._known[signature].folder)
        elif len(occurrence.input) < context.smallest.get(signature, float("inf")):
            context.smallest[signature] = len(occurrence.input)
            folder = self._store(occurrence, first_rss)
            if signature not in self._findings:
                say(f"fuzzloom: new finding {signature}: {one_line(occurrence.message)}")
                self._list(occurrence, folder)
                self._checkpoint()
            if occurrence.kind in SLOW_KINDS and not context.stops_run(signature):
                self.hangs.add(signature)

    def _store(self, occurrence: Occurrence, first_rss: float) -> Path:
        harness, options = self._context.harness, self._context.options
        most = options.limits
        limits = Limits(most.seconds, most.growth_mb and max(1, most.growth_mb - first_rss))
        root = harness.layout.output / "findings"
        try:
            return store(root, occurrence, origin_of(harness, limits))
        except OSError as error:
            raise FuzzloomError(
                f"cannot store the finding {occurrence.signature} in {root}: {error.strerror}."
                f" Its input, in Base64: {b64encode(occurrence.input).decode()}"
            ) from None

    def _list(self, occurrence: Occurrence, folder: Path) -> None:
        entry = {"kind": occurrence.kind, "pattern": occurrence.pattern, "message": occurrence.message}
        known = occurrence.signature in self._known
        self._findings.setdefault(occurrence.signature, entry | {"known": known, "path": str(folder)})

    def count(self, occurrence: Occurrence) -> None:
        """One more of a finding that the fuzzing process could not count itself."""
        self._fatal_counts[occurrence.signature] += 1
        if known := self._known.get(occurrence.signature):
            self._list(occurrence, known.folder)

    def warn(self, text: str) -> None:
        if text not in self._warnings:
            self._warnings.append(text)
            say(f"fuzzloom: warning: {one_line(text, 500)}")

    def add_entropy_point(self, stream: str, point: dict[str, float]) -> None:
        self._entropy[stream].add(point)

    def tick(self, rss_mb: float) -> None:
        now, state, options = time.monotonic(), self._context.state, self._context.options
        self._peak_mb, self._rss_mb = max(self._peak_mb, rss_mb), rss_mb
        if now - self._sampled >= _SAMPLE_SECONDS:
            self._sampled = now
            self._timeline.add(self._now())
        due = (
            options.job == "lead" or state.iterations - self._checkpointed_runs >= options.checkpoint_interval
        )
        if due and now - self._checkpointed >= _CHECKPOINT_SECONDS:
            self._checkpointed, self._checkpointed_runs = now, state.iterations
            self._checkpoint()

    def _now(self) -> dict[str, float]:
        state = self._context.state
        return {
            "seconds": round(self.seconds, 2),
            "iterations": state.iterations,
            "lines": state.totals[LINES],
            "corpus_earned": sum(state.earned),
            "rss_mb": round(self._rss_mb, 1),
        }

    def snapshot(self) -> Snapshot:
        harness, snapshot = self._context.harness, self._context.state.snapshot()
        timeline = [*self._timeline.points, self._now()] if snapshot["iterations"] else []
        return snapshot | {
            "finding_counts": snapshot["finding_counts"] | dict(self._fatal_counts),
            "findings": self._findings,
            "excused": list(self._known),
            "silent": [str(finding.folder) for finding in self._context.excuses.silent],
            "outline": {
                "fuzzer": harness.name,
                "weights": {name: pattern.weight for name, pattern in harness.patterns.items()},
                "wrapped": [name for name, pattern in harness.patterns.items() if pattern.is_wrapped],
                "fuzzes": self._context.options.job == "fuzz",
                "warn_above": harness.warn_above,
                "trace": self._context.tracer.mode,
            },
            "seconds": self.seconds,
            "errors": self.errors,
            "restarts": self.restarts,
            "warnings": self._warnings,
            "timeline": timeline,
            "rss": [point["rss_mb"] for point in timeline],
            "peak_mb": self._peak_mb,
            "entropy": {stream: curve.points for stream, curve in self._entropy.items()},
        }
