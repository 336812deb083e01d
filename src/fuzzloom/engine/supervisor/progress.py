"""How a run is getting on: its clock, timeline, warnings and errors."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import asdict

from fuzzloom.engine.context import Context
from fuzzloom.engine.coverage.sampling import Profile
from fuzzloom.reports.counting.merging import Snapshot
from fuzzloom.reports.counting.series import Thinned
from fuzzloom.reports.counting.state import LINES
from fuzzloom.reports.report import ReportedFinding
from fuzzloom.terminal import one_line, say

_POINTS = 128
_SAMPLE_SECONDS = 0.25
_CHECKPOINT_SECONDS = 1


class Progress:
    def __init__(self, context: Context, checkpoint: Callable[[], None]) -> None:
        self._context, self._checkpoint = context, checkpoint
        self._began = self._sampled = self._checkpointed = time.monotonic()
        self._checkpointed_runs = 0
        self._warnings: list[str] = []
        self._timeline: Thinned[dict[str, float]] = Thinned(_POINTS)
        self._entropy: dict[str, Thinned[dict[str, float]]] = defaultdict(lambda: Thinned(_POINTS))
        self._peak_mb = self._rss_mb = 0.0
        self.restarts = 0
        self.profile = Profile()
        self.errors: list[str] = []

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def leave_out(self, seconds: float) -> None:
        """A pause is not the run's."""
        self._began += seconds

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

    def snapshot(self, findings: Collection[ReportedFinding]) -> Snapshot:
        harness, snapshot = self._context.harness, self._context.state.snapshot()
        timeline = [*self._timeline.points, self._now()] if snapshot["iterations"] else []
        return snapshot | {
            "finding_counts": snapshot["finding_counts"]
            | {f.signature: f.count for f in findings if f.count},
            "findings": {finding.signature: asdict(finding) for finding in findings},
            "excused": list(self._context.excuses.known),
            "silent": [str(finding.folder) for finding in self._context.excuses.silent],
            "outline": {
                "fuzzer": harness.name,
                "targets": harness.targets.names,
                "weights": {name: pattern.weight for name, pattern in harness.patterns.items()},
                "adaptive": harness.adaptive,
                "fuzzes": self._context.options.job == "fuzz",
                "warn_above": harness.warn_above,
                "trace": self._context.coverage.mode,
                "untraced": self._context.coverage.untraced,
                "counts_all_lines": not self._context.coverage.has_other_counters,
            },
            "seconds": self.seconds,
            "errors": self.errors,
            "restarts": self.restarts,
            "warnings": self._warnings,
            "timeline": timeline,
            "rss": [(point["iterations"], point["rss_mb"]) for point in timeline],
            "peak_mb": self._peak_mb,
            "entropy": {stream: curve.points for stream, curve in self._entropy.items()},
        }
