"""Adding up the snapshots of parallel workers."""

import operator
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from fuzzloom.reports.counting.state import OUTLIERS_KEPT, SLOWEST_KEPT

Snapshot: TypeAlias = dict[str, Any]
Rule: TypeAlias = Callable[[Any, Any], Any]


def new_folders(snapshot: Snapshot) -> list[Path]:
    return [Path(finding["path"]) for finding in snapshot["findings"].values() if not finding["known"]]


def _by_key(default: Rule, rules: Mapping[str, Rule] = {}) -> Rule:
    def combine(first: Snapshot, second: Snapshot) -> Snapshot:
        both = {key: rules.get(key, default)(first[key], second[key]) for key in first if key in second}
        return first | second | both

    return combine


def _add(first: Any, second: Any) -> Any:
    return _by_key(operator.add)(first, second) if isinstance(first, dict) else first + second


def _longer(first: list[Any], second: list[Any]) -> list[Any]:
    return max(first, second, key=len)


def _furthest(first: list[Any], second: list[Any]) -> list[Any]:
    return max(first, second, key=lambda points: [(end["lines"], end["seconds"]) for end in points[-1:]])


merge: Callable[[Snapshot, Snapshot], Snapshot] = _by_key(
    _add,
    {
        "patterns": _by_key(_by_key(operator.add, {"moving_average": max})),
        "slowest": lambda a, b: sorted(a + b, key=lambda run: -run["ms"])[:SLOWEST_KEPT],
        "outliers": lambda a, b: sorted(a + b, key=lambda run: run["time"])[-OUTLIERS_KEPT:],
        **dict.fromkeys(("warnings", "errors", "excused", "silent"), lambda a, b: list(dict.fromkeys(a + b))),
        "outline": lambda a, b: b,
        "findings": lambda a, b: b | a,
        "fastest": lambda a, b: min(a, b) or a or b,
        "lines": max,
        "peak_mb": max,
        "rss": _longer,
        "timeline": _furthest,
        "profile": _by_key(
            operator.add,
            {
                "began": min,
                "labels": operator.or_,
                "counts": _by_key(_add),
                "operands": _by_key(_by_key(_longer)),
            },
        ),
        "entropy": _by_key(_longer),
    },
)
