"""The results as Markdown tables and a plot."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from bench.bugs.manifest import GROUPS, Bug
from bench.bugs.trial import OURS, Result

_COLOURS = ("#0072b2", "#777777", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
_WIDTH, _HEIGHT, _LEFT, _TOP = 340, 220, 50, 40
_PANEL = _LEFT + _WIDTH
_EARLIEST = 0.2


@dataclass(frozen=True)
class Table:
    results: Mapping[tuple[str, str, int], Result]
    bugs: Sequence[Bug]
    contenders: Sequence[str]
    seeds: Sequence[int]
    limit: float

    def times(self, bug: Bug, contender: str, limit: float | None = None) -> list[float]:
        """For each seed. A miss is infinitely late."""
        results = [self.results[bug.name, contender, seed] for seed in self.seeds]
        return [r.seconds if r.finding and r.seconds <= (limit or self.limit) else math.inf for r in results]

    def time(self, bug: Bug, contender: str) -> float:
        return median(self.times(bug, contender))

    def groups(self) -> dict[str, list[Bug]]:
        groups = {group: [bug for bug in self.bugs if bug.group == group] for group in GROUPS}
        return {group: bugs for group, bugs in groups.items() if bugs}


def markdown(table: Table) -> str:
    def shown(seconds: float) -> str:
        return f"{seconds:.1f}" if seconds < math.inf else f"over {table.limit:g}"

    def cell(bug: Bug, contender: str) -> str:
        found = sum(map(math.isfinite, table.times(bug, contender)))
        return shown(table.time(bug, contender)) + f" ({found})" * (0 < found < len(table.seeds))

    totals = []
    for group, bugs in (table.groups() | {"all": table.bugs}).items():
        times = [[table.time(bug, contender) for bug in bugs] for contender in table.contenders]
        totals.append([f"Found, of {len(bugs)} {group}", *(str(sum(map(math.isfinite, t))) for t in times)])
        totals.append([f"Median CPU seconds, {group}", *(shown(median(t)) for t in times)])
    parts = [_rows(["", *table.contenders], totals)]
    for group, bugs in table.groups().items():
        rows = [[bug.name, *(cell(bug, contender) for contender in table.contenders)] for bug in bugs]
        parts.append(_rows([f"{group.title()} bug", *table.contenders], rows))
    for contender in filter(OURS.__contains__, table.contenders):
        every = [seconds for bug in table.bugs for seconds in table.times(bug, contender, math.inf)]
        found = list(filter(math.isfinite, every))
        parts.append(
            f"{contender} found the bug in {len(found)} of {len(every)} trials,"
            f" the last after {max(found, default=0):.1f} s.\n"
        )
    return "\n".join(parts)


def _rows(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    ruler = ["---", *["--:"] * (len(head) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ruler, *rows))


def plot(table: Table) -> str:
    """Bugs found by each moment, as the mean over the seeds."""
    shapes = [
        f'<g transform="translate({_LEFT + place * _PANEL} {_TOP})">{_panel(table, group, bugs)}</g>'
        for place, (group, bugs) in enumerate(table.groups().items())
    ]
    shapes += [
        f'<text x="{_LEFT + 120 * place}" y="{_TOP + _HEIGHT + 60}" fill="{colour}">&#9632; {name}</text>'
        for place, (name, colour) in enumerate(zip(table.contenders, _COLOURS, strict=False))
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * _PANEL + 20} {_TOP + _HEIGHT + 75}"'
        ' font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def _panel(table: Table, group: str, bugs: Sequence[Bug]) -> str:
    def x(seconds: float) -> str:
        return f"{_WIDTH * math.log(max(seconds / _EARLIEST, 1), table.limit / _EARLIEST):.1f}"

    def y(found: float) -> str:
        return f"{_HEIGHT * (1 - found / len(bugs)):.1f}"

    shapes = [f'<text y="-14" font-weight="bold">{group.title()} bugs found, of {len(bugs)}</text>']
    for found in range(0, len(bugs) + 1, 1 + len(bugs) // 6):
        shapes.append(f'<path d="M0 {y(found)}H{_WIDTH}" stroke="#ddd"/>')
        shapes.append(f'<text x="-8" y="{y(found)}" dy="4" text-anchor="end">{found}</text>')
    for tick in (tick for tick in (0.2, 0.5, 1, 2, 5, 10, 20, 50) if tick <= table.limit):
        shapes.append(f'<text x="{x(tick)}" y="{_HEIGHT + 18}" text-anchor="middle">{tick}</text>')
    shapes.append(f'<text x="{_WIDTH / 2}" y="{_HEIGHT + 36}" text-anchor="middle">CPU seconds</text>')
    for contender, colour in zip(table.contenders, _COLOURS, strict=False):
        times = sorted(filter(math.isfinite, (time for bug in bugs for time in table.times(bug, contender))))
        steps = "".join(f"H{x(time)}V{y(count / len(table.seeds))}" for count, time in enumerate(times, 1))
        shapes.append(
            f'<path d="M0 {_HEIGHT}{steps}H{_WIDTH}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
    return "\n".join(shapes)
