"""The counters of a run."""

import hashlib
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from math import inf
from typing import Any

from fuzzloom.harness.harness import MAX_PATTERNS
from fuzzloom.isolation.sharing import floats, integers
from fuzzloom.reports.counting.latency import BUCKETS, add_sorted, percentile
from fuzzloom.reports.counting.tables import Counters, Records

SLOWEST_KEPT = 10
OUTLIERS_KEPT = 20
BUDGET_FACTOR = 10
_AVERAGE_OVER = 64
_RECORD_BYTES = 768
_WORTH_DESCRIBING = 100_000  # nanoseconds: a description costs as much as several cheap runs

# Places in `totals`. RUNNING holds the number of the running pattern plus one, or one of the two below.
ITERATIONS, RUNNING, OUTLIERS, FASTEST, COLLECTIONS, LINES, PROBED, CUT_SHORT, FAILED_RUNS, LOADED = range(10)
# LOADED is 1 once all the starting inputs have run.
IN_MUTATOR, BETWEEN_RUNS = -1, 0


class BaseFuzzerState:
    """Written by the fuzzing process and read by its supervisor. Patterns are numbered in their order."""

    def __init__(self, patterns: Collection[str]) -> None:
        self._patterns = patterns
        self.totals = integers(10)
        self.runs = integers(MAX_PATTERNS)
        self.nanoseconds = integers(MAX_PATTERNS)
        self.lost = integers(MAX_PATTERNS)  # nanoseconds of runs that ended their process
        self.moving_average = floats(MAX_PATTERNS)
        self.refused = integers(MAX_PATTERNS)
        self.checks = integers(MAX_PATTERNS)
        self.unread = integers(MAX_PATTERNS)  # runs that neither read their input nor checked anything
        self.over_budget = integers(MAX_PATTERNS)
        self.held_back = integers(MAX_PATTERNS)
        self.earned = integers(MAX_PATTERNS)
        self.pool_added = integers(MAX_PATTERNS)
        self.pool_evicted = integers(MAX_PATTERNS)
        self.histogram = integers(BUCKETS)
        self.counters = Counters(1024)
        self.share_hits, self.share_totals = Counters(256), Counters(256)
        self.part_refusals, self.part_runs = Counters(256), Counters(256)
        self.finding_counts = Counters(4096)
        self._slowest = Records(SLOWEST_KEPT, _RECORD_BYTES)
        self._outliers = Records(OUTLIERS_KEPT, _RECORD_BYTES)
        self._slowest_from = 0.0
        self._outlier_from = self._notable_from = self._fastest = inf
        self._usual: dict[int, float] = {}
        self._pending: dict[int, list[int]] = defaultdict(list)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_patterns": list(self._patterns)}

    @property
    def iterations(self) -> int:
        return self.totals[ITERATIONS]

    def record(self, pattern: int, elapsed: int, data: bytes) -> None:
        """Take in the nanoseconds of one run. Every run pays for this, so the rest waits for `add_up`."""
        self._pending[pattern].append(elapsed)
        if not self._fastest <= elapsed <= self._notable_from:
            self._note(pattern, elapsed, data)

    def add_up(self) -> None:
        for pattern, times in self._pending.items():
            latest = times[-_AVERAGE_OVER:]
            mean = sum(latest) / len(latest)
            average = self.moving_average[pattern] or times[0]
            self.moving_average[pattern] = average + (mean - average) * len(latest) / _AVERAGE_OVER
            self.nanoseconds[pattern] += sum(times)
            times.sort()
            self.over_budget[pattern] += len(times) - bisect_right(times, BUDGET_FACTOR * average)
            add_sorted(self.histogram, times)
            middle, earlier = times[len(times) // 2] or 1, self._usual.get(pattern, times[0] or 1)
            self._usual[pattern] = earlier * (middle / earlier) ** (
                len(latest) / (len(latest) + _AVERAGE_OVER)
            )
        self._pending.clear()

    def usual_seconds(self, pattern: int) -> float:
        """Of a run lately. A few slow ones do not move it."""
        return self._usual.get(pattern, inf) / 1e9

    def refresh_outlier_limit(self) -> None:
        self._outlier_from = 2 * percentile(self.histogram, 0.99)
        self._notable_from = min(self._slowest_from, self._outlier_from)

    def _note(self, pattern: int, elapsed: int, data: bytes) -> None:
        self._fastest = self.totals[FASTEST] = min(self.totals[FASTEST] or elapsed, elapsed)
        if elapsed > self._outlier_from:
            count = self.totals[OUTLIERS]
            if count < OUTLIERS_KEPT or elapsed > _WORTH_DESCRIBING:
                self._outliers.put(count % OUTLIERS_KEPT, self._describe(pattern, elapsed, data))
            self.totals[OUTLIERS] += 1
        if elapsed > self._slowest_from:
            slowest = [*self._slowest.first(SLOWEST_KEPT), self._describe(pattern, elapsed, data)]
            slowest = sorted(slowest, key=lambda run: -run["ms"])[:SLOWEST_KEPT]
            for slot, run in enumerate(slowest):
                self._slowest.put(slot, run)
            self._slowest_from = slowest[-1]["ms"] * 1e6 if len(slowest) == SLOWEST_KEPT else 0
        self._notable_from = min(self._slowest_from, self._outlier_from)

    def _describe(self, pattern: int, elapsed: int, data: bytes) -> dict[str, Any]:
        return {
            "ms": elapsed / 1e6,
            "pattern": list(self._patterns)[pattern],
            "time": round(time.time(), 3),
            "size": len(data),
            "sha1": hashlib.sha1(data).hexdigest(),
            "start": repr(data[:64]),
        }

    def snapshot(self) -> dict[str, Any]:
        """Plain numbers that add up across workers."""
        columns = ("runs", "nanoseconds", "moving_average", "refused", "checks", "unread", "over_budget")
        columns_of_schedule = ("held_back", "earned", "pool_added", "pool_evicted")
        tables = ("counters", "share_hits", "share_totals", "part_refusals", "part_runs", "finding_counts")
        return {
            "iterations": self.iterations,
            "outlier_count": self.totals[OUTLIERS],
            "fastest": self.totals[FASTEST],
            "collections": self.totals[COLLECTIONS],
            "lines": self.totals[LINES],
            "probed_runs": self.totals[PROBED],
            "cut_short": self.totals[CUT_SHORT],
            "failed_runs": self.totals[FAILED_RUNS],
            "loaded": self.totals[LOADED],
            "patterns": {
                name: {column: getattr(self, column)[index] for column in columns + columns_of_schedule}
                for index, name in enumerate(self._patterns)
            },
            "histogram": {str(bucket): count for bucket, count in enumerate(self.histogram) if count},
            "slowest": self._slowest.first(SLOWEST_KEPT),
            "outliers": self._outliers.first(OUTLIERS_KEPT),
            **{table: getattr(self, table).as_dict() for table in tables},
        }
