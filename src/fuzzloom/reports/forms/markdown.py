"""A summary in Markdown, for a CI job's page. Fuzzed text stays text."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from fuzzloom.reports.forms.results import FuzzerResult, ListedFinding, counted, headline, ranked
from fuzzloom.terminal import one_line

T = TypeVar("T")

# GitHub drops a job summary of over 1 MiB. There are three parts.
_BYTES_OF_A_PART = 320 << 10
_FINDINGS_SHOWN, _NOTES_SHOWN = 30, 50
_CHARACTERS_OF_A_FINDING = 20_000


def render_markdown(results: list[FuzzerResult]) -> str:
    noted = [result for result in results if result.errors or result.warnings or result.passing]
    lines = [
        f"# fuzzloom: {headline(results)}\n",
        "| fuzzer | status | seconds | runs | coverage | new | open | known | fixed |",
        "|---|---|--:|--:|--:|--:|--:|--:|--:|",
        *_part(results, _row, "fuzzer"),
        *_part(ranked(results, "new", "open"), _finding, "finding", _FINDINGS_SHOWN),
        *_part(sorted(noted, key=lambda result: not result.errors), _notes, "fuzzer"),
    ]
    return "\n".join(lines) + "\n"


def _part(
    items: Sequence[T], render: Callable[[T], str], noun: str, most: int | None = None
) -> Iterator[str]:
    room = _BYTES_OF_A_PART
    for number, text in enumerate(map(render, items)):
        room -= len(text.encode()) + 1
        if room < 0 or number == most:
            yield f"\nThe HTML page has {counted(len(items) - number, f'more {noun}')}."
            return
        yield text


def _row(result: FuzzerResult) -> str:
    share = result.run.share if result.run else None
    counts = result.count("new"), result.count("open"), result.count("known"), len(result.passing)
    cells = [_cell(result.name), result.status, f"{result.seconds:,.0f}", f"{result.iterations:,}"]
    return f"| {' | '.join([*cells, '' if share is None else f'{share:.1%}', *map(str, counts)])} |"


def _finding(finding: ListedFinding) -> str:
    marks = ["flaky"] * finding.flaky
    if finding.state == "open":
        marks.append(f"open since {finding.first_seen.time[:10]}" if finding.first_seen else "still open")
    title = f"{finding.fuzzer}: {finding.signature}" + "".join(f", {mark}" for mark in marks)
    text = finding.as_text
    if len(text) > _CHARACTERS_OF_A_FINDING:  # the commands are at its end
        half = _CHARACTERS_OF_A_FINDING // 2
        text = f"{text[:half]}\n...\n{text[-half:]}"
    return f"\n## {_cell(title, 400)}\n\n" + _block(f"{one_line(finding.message, 1000)}\n\n{text}")


def _notes(result: FuzzerResult) -> str:
    kinds = {"error": result.errors, "warning": result.warnings, "fixed": result.passing}
    notes = [f"{word}: {one_line(text, 500)}" for word, texts in kinds.items() for text in texts]
    if len(notes) > _NOTES_SHOWN:
        notes[_NOTES_SHOWN:] = [f"... and {len(notes) - _NOTES_SHOWN} more"]
    return f"\n## {_cell(result.name)}\n\n" + _block("\n".join(notes))


def _cell(text: str, width: int = 200) -> str:
    return re.sub(r"[^\w ,-]", lambda found: f"&#{ord(found[0])};", one_line(text, width))


def _block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}diff\n{text}\n{fence}"
