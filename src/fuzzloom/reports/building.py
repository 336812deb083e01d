"""Turning a snapshot of a harness's counters into its report."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

from fuzzloom.reports.counting.latency import BUCKETS, percentile
from fuzzloom.reports.counting.merging import Snapshot
from fuzzloom.reports.report import Memory, PatternReport, Report, ReportedFinding, Status

SKEW_FACTOR = 3
# Below this many runs, a share says little.
_ENOUGH_RUNS = 100
# Holding back a slow pattern is routine, until it is left with this much of its runs.
_HELD_BACK_SHARE = 0.1
_LEAK_MB = 10
_LEAK_PACE = 0.75  # of the growth in the second quarter, that a leak keeps in the last


def build_report(snapshot: Snapshot, status: Status, seconds: float) -> Report:
    outline, rows, counts = snapshot["outline"], snapshot["patterns"], snapshot["finding_counts"]
    added, evicted = (sum(row[key] for row in rows.values()) for key in ("pool_added", "pool_evicted"))
    findings = [
        ReportedFinding(**row | {"count": counts.get(key, 1)}) for key, row in snapshot["findings"].items()
    ]
    report = Report(
        fuzzer=outline["fuzzer"],
        status=status,
        iterations=snapshot["iterations"],
        seconds=round(seconds, 3),
        errors=[*snapshot["errors"], *(_skipped_bodies(snapshot) if status != "running" else ())],
        trace=outline["trace"],
        executions_per_second=round(_ratio(snapshot["iterations"], seconds), 1),
        restarts=snapshot["restarts"],
        findings=sorted(findings, key=lambda finding: finding.known),
        patterns=_patterns(outline["weights"], rows, outline["adaptive"]),
        lines_reached=snapshot["lines"] if snapshot["lines"] or outline["counts_all_lines"] else None,
        lean_runs=snapshot["iterations"] - snapshot["probed_runs"],
        untraced=outline["untraced"],
        cut_short=snapshot["cut_short"],
        latency_ms=_latency(snapshot),
        slowest=snapshot["slowest"],
        outliers={
            "count": snapshot["outlier_count"],
            "latest": sorted(snapshot["outliers"], key=lambda run: run["time"]),
        },
        memory=memory_in(snapshot["rss"], snapshot["peak_mb"]),
        pools={"added": added, "evicted": evicted, "churn": _ratio(evicted, added)},
        gc_collections=snapshot["collections"],
        counters=dict(sorted(snapshot["counters"].items())),
        shares=_shares(snapshot["share_hits"], snapshot["share_totals"], "hits"),
        parts=_shares(snapshot["part_refusals"], snapshot["part_runs"], "refused"),
        timeline=snapshot["timeline"],
        entropy=snapshot["entropy"],
    )
    report.warnings = [*snapshot["warnings"], *_warnings(report, outline["warn_above"])]
    if outline["fuzzes"] and report.iterations > 1:
        report.warnings += _untested(snapshot)
    return report


def _skipped_bodies(snapshot: Snapshot) -> Iterator[str]:
    failing = {finding["pattern"] for finding in snapshot["findings"].values()}
    for name, row in snapshot["patterns"].items():
        if row["unread"] == row["runs"] > 0 and name not in failing:
            yield f"the body of pattern {name} never ran: no run read the input. Check its decorators"


def _untested(snapshot: Snapshot) -> list[str]:
    runs, refused = (sum(row[key] for row in snapshot["patterns"].values()) for key in ("runs", "refused"))
    failed = snapshot["failed_runs"]
    if refused + failed < runs:
        return []
    how = "failed or was refused" if refused and failed else "failed" if failed else "was refused"
    return [f"every input {how}, so little was tested: fix what fails, or add a seed that the target takes"]


def _ratio(part: float, whole: float) -> float:
    return round(part / whole, 6) if whole else 0.0


def _patterns(
    weights: Mapping[str, float], counts: Mapping[str, Any], adaptive: bool
) -> dict[str, PatternReport]:
    all_weight = sum(weights.values())
    all_runs = sum(row["runs"] for row in counts.values())
    patterns = {}
    for name, row in counts.items():
        weight = weights[name]
        due = 0 if adaptive else all_runs * weight / all_weight
        patterns[name] = PatternReport(
            weight=weight,
            runs=row["runs"],
            seconds=round(row["nanoseconds"] / 1e9, 6),
            intended_share=_ratio(weight, all_weight),
            share=_ratio(row["runs"], all_runs),
            skewed=due >= _ENOUGH_RUNS and not due / SKEW_FACTOR <= row["runs"] <= due * SKEW_FACTOR,
            moving_average_ms=round(row["moving_average"] / 1e6, 6),
            over_budget=row["over_budget"],
            held_back=bool(row["held_back"]) and row["runs"] < due * 0.99,
            checks=row["checks"],
            refused=row["refused"],
            refused_share=_ratio(row["refused"], row["runs"]),
            corpus_earned=row["earned"],
            pool={"added": row["pool_added"], "evicted": row["pool_evicted"]},
        )
    return patterns


def _latency(snapshot: Snapshot) -> dict[str, float]:
    histogram = [snapshot["histogram"].get(str(bucket), 0) for bucket in range(BUCKETS)]
    least = snapshot["fastest"] / 1e6
    most = max((run["ms"] for run in snapshot["slowest"]), default=least)
    total = sum(row["nanoseconds"] for row in snapshot["patterns"].values()) / 1e6
    middle = {
        name: round(min(most, max(least, percentile(histogram, fraction) / 1e6)), 6)
        for name, fraction in (("median", 0.5), ("p95", 0.95), ("p99", 0.99))
    }
    return {"min": least, "mean": _ratio(total, sum(histogram)), **middle, "max": most}


def memory_in(samples: Sequence[Sequence[float]], peak: float) -> Memory:
    """Each sample is a number of runs, and the RSS after them."""
    rss = [megabytes for _, megabytes in samples]
    size = len(rss) // 4
    means = [round(fmean(rss[-size * n :][:size]), 1) for n in (4, 3, 2, 1)] if size > 1 else []
    growth = round(means[3] - means[1], 1) if means else 0.0
    leaking = size > 3 and growth > _LEAK_MB and _grows_steadily(samples)
    return Memory(round(peak, 1), round(rss[-1], 1) if rss else 0.0, means, growth, leaking)


def _grows_steadily(samples: Sequence[Sequence[float]]) -> bool:
    """A leak costs as much in a late run as in an early one, while a cache misses ever less often.

    The quarters are of runs and not of time, since runs get faster as a cache fills. The first is warm-up.
    """
    ends = [_rss_after(samples, samples[-1][0] * quarter / 4) for quarter in (1, 2, 3, 4)]
    gains = [later - earlier for earlier, later in pairwise(ends)]
    return min(gains) > max(gains) / 4 and gains[-1] >= _LEAK_PACE * gains[0]


def _rss_after(samples: Sequence[Sequence[float]], runs: float) -> float:
    for (before, low), (after, high) in pairwise(samples):
        if before < runs <= after:
            return low + (high - low) * (runs - before) / (after - before)
    return samples[0][1]


def _shares(hits: Mapping[str, int], totals: Mapping[str, int], word: str) -> dict[str, Any]:
    return {
        name: {word: hits.get(name, 0), "total": total, "share": _ratio(hits.get(name, 0), total)}
        for name, total in sorted(totals.items())
    }


def _warnings(report: Report, warn_above: Mapping[str, float]) -> Iterator[str]:
    for name, pattern in report.patterns.items():
        shares = f"{pattern.share:.1%} of the runs, where its weight is {pattern.intended_share:.1%}"
        starving = (pattern.share or 0) < _HELD_BACK_SHARE * (pattern.intended_share or 0)
        if pattern.held_back and starving:
            yield f"pattern {name} was held back, since it starved the others: it has {shares}"
        elif pattern.skewed and not pattern.held_back:
            yield f"weight skew: pattern {name} has {shares}"
        if pattern.runs == pattern.refused and pattern.runs >= _ENOUGH_RUNS / 5:
            yield f"pattern {name} never got past a refusal in {pattern.runs} runs: give it a valid seed"
    for name, limit in warn_above.items():
        share = (report.shares or {}).get(name)
        if share and share["total"] >= _ENOUGH_RUNS and share["share"] > limit:
            yield f"the share of {name} is {share['share']:.0%}, above {limit:.0%}"
    if report.lines_reached == 0 and report.iterations >= _ENOUGH_RUNS and report.trace != "none":
        yield "no line of the packages named in `instrument` ran, so the fuzzer was blind"
    if report.memory and report.memory.leak_suspected:
        yield f"possible memory leak: RSS kept growing, by {report.memory.growth_mb} MB after warm-up"
