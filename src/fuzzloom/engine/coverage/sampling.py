"""Which lines have run, how often, and with which operands.

A worker can die at any moment, so its `Sampler` sends what it learns to the supervisor's `Profile`.
Ordinary runs pay nothing: the counts come from some of the runs that have probes.
"""

import re
import reprlib
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from fuzzloom.harness.target.packages import Targets
from fuzzloom.reports.counting.merging import Snapshot
from fuzzloom.tracing.records import Record, Test
from fuzzloom.tracing.sites import Site
from fuzzloom.tracing.snapshots import Members, Pairs
from fuzzloom.tracing.tracer import Tracer

Place: TypeAlias = tuple[str, int]  # a file and a line
SitePlace: TypeAlias = tuple[str, int, int]  # and the site's number in that file
Comparison: TypeAlias = tuple[str, str, str]  # a value, how it was tested, and against what

# A batch is a quarter of the samples so far, which is what a worker's death can lose. A cell holds up to 255.
_LARGEST_BATCH = 255
_ALL_SAMPLED, _STRIDE = 2048, 8  # after so many probed runs, one in 8 is sampled
_EXAMPLES = 3
_HIT = re.compile(rb"[^\0]")
_ONCE = bytes([0, *[1] * 255])
_WORDS = {
    Test.EQUAL: "compared with",
    Test.LESS: "compared with",
    Test.GREATER: "compared with",
    Test.MEMBER: "looked up in",
    Test.CONTAINS: "searched for",
    Test.PREFIX: "tested for the prefix",
    Test.SUFFIX: "tested for the suffix",
    Test.REGEX: "matched against",
    Test.FORMAT: "parsed as",
    Test.SIZE: "must have the size",
    Test.TYPE: "tested for its type",
}
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 60
_brief.maxlevel = 2


@dataclass(frozen=True)
class Sample:
    """What a worker has learned since its last message."""

    reached: list[Place] = field(default_factory=list)
    runs: int = 0
    counts: dict[Place, int] = field(default_factory=dict)  # at least so many of the runs got there
    latest: dict[SitePlace, Comparison] = field(default_factory=dict)
    closest: dict[SitePlace, Comparison] = field(default_factory=dict)


class Sampler:
    def __init__(self, tracer: Tracer, targets: Targets) -> None:
        self._tracer, self._label = tracer, targets.label
        self.send: Callable[[Sample], None] = lambda sample: None
        self._probed = self._sent = self._waiting = 0
        self._sum = 0  # a byte for each counter
        self._latest: dict[Site, Record] = {}
        self._closest: dict[Site, Record] = {}

    def note_edges(self, cells: Iterable[int]) -> None:
        if reached := [place for cell in cells for place in self._places(cell)]:
            self.send(Sample(reached))

    def note_probed_run(self, closest: Iterable[tuple[Site, Record]]) -> None:
        """`closest` are the conditions that this run came closer to turning than any before it."""
        self._closest.update(closest)
        self._probed += 1
        if self._probed > _ALL_SAMPLED and self._probed % _STRIDE:
            return
        tracer = self._tracer
        self._sum += int.from_bytes(tracer.counters[: tracer.size].translate(_ONCE), "little")
        self._latest.update((site, site.records[-1]) for site in tracer.operands.sites if site.records)
        self._waiting += 1
        if self._waiting >= min(self._sent // 4, _LARGEST_BATCH):
            self._send_batch()

    def _send_batch(self) -> None:
        counts: dict[Place, int] = {}
        for hit in _HIT.finditer(self._sum.to_bytes(self._tracer.size, "little")):
            for place in self._places(hit.start()):
                counts[place] = max(counts.get(place, 0), hit[0][0])
        latest, closest = (
            {site.place: _described(record) for site, record in each.items() if self._label(site.place[0])}
            for each in (self._latest, self._closest)
        )
        self.send(Sample([], self._waiting, counts, latest, closest))
        self._sent += self._waiting
        self._sum = self._waiting = 0
        self._latest, self._closest = {}, {}

    def _places(self, cell: int) -> list[Place]:
        module = self._tracer.module_of(cell)
        if module is None or not self._label(module.file):
            return []
        return [(module.file, line) for line in module.lines[cell - module.base]]


def _described(record: Record) -> Comparison:
    test, first, second = record
    return _shown(first), _WORDS[test], "" if test is Test.TYPE else _shown(second)


def _shown(value: Any) -> str:
    if type(value) is Members:
        more = len(value.items) - _brief.maxtuple
        return _brief.repr(value.items) + (f" and {more:,} more" if more > 0 else "")
    if type(value) is Pairs:
        return "{" + ", ".join(f"{_brief.repr(key)}: {_brief.repr(item)}" for key, item in value[:4]) + "}"
    return _brief.repr(value.pattern if type(value) is re.Pattern else value)


class Profile:
    """All the samples of a run, over however many workers."""

    def __init__(self) -> None:
        self._began, self._runs = time.time(), 0
        self._counts: dict[str, Counter[int]] = defaultdict(Counter)  # a line that is listed has run
        self._latest: dict[SitePlace, list[Comparison]] = {}
        self._closest: dict[SitePlace, Comparison] = {}

    def add(self, sample: Sample) -> None:
        self._runs += sample.runs
        for (file, line), count in (dict.fromkeys(sample.reached, 0) | sample.counts).items():
            self._counts[file][line] += count
        for site, comparison in sample.latest.items():
            self._latest[site] = list(dict.fromkeys([comparison, *self._latest.get(site, ())]))[:_EXAMPLES]
        self._closest |= sample.closest

    def snapshot(self, targets: Targets) -> Snapshot:
        """Plain data, by file and then by line, that adds up across processes."""
        operands: dict[str, dict[str, list[Comparison]]] = defaultdict(dict)
        for site in sorted(self._latest):
            closest = [self._closest[site]] if site in self._closest else []
            examples = list(dict.fromkeys(closest + self._latest[site]))[:_EXAMPLES]
            operands[site[0]].setdefault(str(site[1]), []).extend(examples)
        return {
            "began": self._began,
            "runs": self._runs,
            "labels": {file: targets.label(file) for file in (*map(str, targets.files), *self._counts)},
            "counts": {
                file: {str(line): count for line, count in lines.items()}
                for file, lines in self._counts.items()
            },
            "operands": operands,
        }
