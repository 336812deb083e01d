"""From a run's profile: how much of the target it reached, and the conditions that hold back the rest."""

import builtins
import io
import re
import time
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from textwrap import dedent
from typing import TypeAlias

from fuzzloom.harness.target.source import source_lines
from fuzzloom.reports.counting.merging import Snapshot
from fuzzloom.reports.report import Operands, Report, StuckCondition
from fuzzloom.tracing.outline import Branch, Lines, outline_of

CONDITIONS_KEPT = 20
_OFTEN = 4  # sampled runs, each of which stands for dozens of others
_SOURCE_LINES, _SOURCE_WIDTH = 6, 200
_OPERANDS_KEPT = 6
_FUNCTIONS_FOLLOWED = 200
_TESTS = re.compile(r"(^|/)(tests?|testing)/")
_CALL = re.compile(r"(self\.|cls\.|\.)?\b(\w+)\(")
_ASSIGNMENT = re.compile(r"\s*(\w+)(: [^=]+)? = ")
# By what stands before the name: calls that are seldom of the target's own function of that name.
_NOT_THE_TARGETS = {
    "": set(dir(builtins)),
    ".": {
        name for kind in (str, bytes, list, dict, set, io.BytesIO, re.Pattern, re.Match) for name in dir(kind)
    },
}


class _File:
    def __init__(self, path: str, profile: Snapshot) -> None:
        self.label: str = profile["labels"][path]
        self.source = source_lines(path)
        self.outline = outline_of("".join(self.source))
        self.counts: dict[int, int] = {int(n): count for n, count in profile["counts"].get(path, {}).items()}
        self.operands = profile["operands"].get(path, {})
        self.reached = [line for line in self.outline.statements if line in self.counts]
        # Its lines may have moved since they were counted.
        self.was_edited = (
            not Path(path).is_file() or profile["began"] < Path(path).stat().st_mtime <= time.time()
        )

    def unreached(self, lines: Lines) -> int:
        """How many statements lie there; 0 if any of them has run."""
        return 0 if _within(self.reached, lines) else _within(self.outline.statements, lines)

    def text(self, lines: Lines) -> list[str]:
        return self.source[lines[0] - 1 : lines[1]] if lines[0] else []


_Region: TypeAlias = tuple[_File, Lines]


def _within(ordered: list[int], lines: Lines) -> int:
    return max(0, bisect_right(ordered, lines[1]) - bisect_left(ordered, lines[0]))


class _Calls:
    """A guess at the call graph. A name is followed if one function has it, in its file or else in all."""

    def __init__(self, files: Iterable[_File]) -> None:
        self._named: dict[tuple[_File | None, str], list[_Region]] = defaultdict(list)
        for file in files:
            for function in file.outline.functions:
                name = function.name.removesuffix(".__init__").rpartition(".")[2]
                for scope in file, None:
                    self._named[scope, name].append((file, function.lines))
        self._callees = cache(self._unreached_callees)

    def _unreached_callees(self, file: _File, lines: Lines) -> list[_Region]:
        calls = dict.fromkeys(_CALL.findall("".join(file.text(lines))))
        names = (name for owner, name in calls if name not in _NOT_THE_TARGETS.get(owner, ()))
        found = (self._named.get((file, name)) or self._named.get((None, name), []) for name in names)
        return [each[0] for each in found if len(each) == 1 and _File.unreached(*each[0])]

    def lines_behind(self, regions: list[_Region]) -> int:
        """The statements there, and in the functions that they lead to and that never ran."""
        queue, seen = list(regions), set(regions)
        for region in queue:
            for callee in self._callees(*region) if len(queue) < _FUNCTIONS_FOLLOWED else ():
                defined_there = callee[0] is region[0] and region[1][0] <= callee[1][0] <= region[1][1]
                if callee not in seen and not defined_there:
                    seen.add(callee)
                    queue.append(callee)
        return sum(file.unreached(lines) for file, lines in queue)


@dataclass(frozen=True)
class _Untaken:
    file: _File
    branch: Branch
    runs: int
    lines_behind: int


def add_coverage(report: Report, snapshot: Snapshot) -> None:
    """Fill in the report's `lines_total` and `stuck`, if the run has handed in a profile."""
    if not (profile := snapshot.get("profile")) or not profile["counts"]:
        return
    files = [
        _File(path, profile)
        for path, label in profile["labels"].items()
        if label and (path in profile["counts"] or not _TESTS.search(label))
    ]
    report.lines_reached = sum(len(file.counts) for file in files)
    report.lines_total = sum(max(len(file.outline.statements), len(file.counts)) for file in files)
    report.sampled_runs = profile["runs"]
    untaken = sorted(_untaken(files), key=lambda each: (-each.lines_behind, -each.runs))
    report.stuck = list(map(_described, untaken[:CONDITIONS_KEPT]))


def _untaken(files: list[_File]) -> Iterator[_Untaken]:
    calls = _Calls(files)
    for file in files:
        for branch in file.outline.branches if file.counts and not file.was_edited else ():
            if (runs := file.counts.get(branch.statement, 0)) >= _OFTEN and file.unreached(branch.body):
                regions = [(file, lines) for lines in (branch.body, branch.after) if file.unreached(lines)]
                yield _Untaken(file, branch, runs, calls.lines_behind(regions))


def _described(untaken: _Untaken) -> StuckCondition:
    file, branch = untaken.file, untaken.branch
    first, last = branch.condition
    if branch.outcome != "matched":
        first = branch.statement
    # In `found = regex.match(text)` and `if found:`, the operands are on the line above.
    assigned = _ASSIGNMENT.match(file.source[first - 2]) if str(first - 1) in file.operands else None
    if assigned and assigned[1] in re.findall(r"\w+", "".join(file.text(branch.condition))):
        first -= 1
    lines = dict.fromkeys([*range(branch.condition[0], last + 1), branch.statement, first])
    operands = [Operands(*each) for line in lines for each in file.operands.get(str(line), ())]
    around = (
        each.name for each in reversed(file.outline.functions) if each.lines[0] <= last <= each.lines[1]
    )
    source = dedent("".join(file.text((first, last))[:_SOURCE_LINES])).splitlines()
    return StuckCondition(
        file=file.label,
        line=branch.condition[0],
        function=next(around, ""),
        source="\n".join(line[:_SOURCE_WIDTH] for line in source),
        never=branch.outcome,
        runs=untaken.runs,
        lines_behind=untaken.lines_behind,
        operands=operands[:_OPERANDS_KEPT],
    )
