"""A finding as a person wants to read it: its values as Python, and two versions of one thing as a diff."""

import difflib
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import Finding, read_finding
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.trust import harness_for
from fuzzloom.harness.layout import started_in
from fuzzloom.reports.forms.results import Evidence
from fuzzloom.terminal import one_line, printable

_MAX_LINES = 40
_LINES_ON_CONSOLE = 16
_MAX_WIDTH = 300
_MAX_DIFFED_LINES = 1000  # difflib is quadratic at worst
_BEFORE = ("s1", "expected", "want", "wanted", "before", "first", "earlier_result", "earlier_given")
_AFTER = ("s2", "actual", "got", "found", "after", "second", "result", "given")


def evidence_lines(evidence: Mapping[str, bytes]) -> Iterator[str]:
    """Printable lines. Only those of a diff start with +, - or @; quoted text is indented."""
    return (line for block in evidence_blocks(evidence) for line in block.as_text)


def evidence_blocks(evidence: Mapping[str, bytes]) -> Iterator[Evidence]:
    pair = _pair_to_compare(evidence)
    for name, content in evidence.items():
        if name not in pair:
            # A traceback ends with its point.
            yield Evidence(name, list(_capped(_lines(content), keep_end=name.startswith("traceback"))))
    if pair:
        before, after = (_lines(evidence[name]) for name in pair)
        same = next((n for n, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), 0)
        window = slice(
            start := max(0, same - 3) if same > _MAX_DIFFED_LINES / 2 else 0, start + _MAX_DIFFED_LINES
        )
        diff = difflib.unified_diff(before[window], after[window], pair[0], pair[1], lineterm="")
        yield Evidence("diff", list(_capped(list(diff))), is_diff=True)


def drawn_lines(subject: Finding | Occurrence, most: int, width: int) -> list[str]:
    """The values and steps, or else the input. A longer list keeps its start and its end."""
    lines = subject.drawn.splitlines() or [f"input = {subject.input[:width]!r}"]
    if len(lines) > most:
        lines[most // 2 : -most // 2] = [f"# ... {len(lines) - most} more lines"]
    if count := len(subject.history):
        lines.insert(0, f"# after {count} earlier input{'s' * (count > 1)}, in history/")
    return [f"    {one_line(line, width)}" for line in lines]


def occurrence_lines(subject: Finding | Occurrence, most: int = 1000, width: int = 100_000) -> list[str]:
    return ["drawn:", *drawn_lines(subject, most, width), *evidence_lines(subject.evidence)]


def _pair_to_compare(evidence: Mapping[str, bytes]) -> tuple[str, ...]:
    """Two pieces with telling names, else the last two if they are alike."""
    names = {Path(name).stem: name for name in evidence}
    before = next((names[stem] for stem in _BEFORE if stem in names), None)
    after = next((names[stem] for stem in _AFTER if stem in names), None)
    if before and before.startswith("earlier_"):
        after = names.get(Path(before).stem.removeprefix("earlier_"))
    if before and after:
        return (before, after) if evidence[before] != evidence[after] else ()
    last = tuple(evidence)[-2:]
    if len(last) == 2 and evidence[last[0]] != evidence[last[1]]:
        alike = difflib.SequenceMatcher(
            None, evidence[last[0]][:2000], evidence[last[1]][:2000]
        ).quick_ratio()
        return last if alike > 0.6 else ()
    return ()


def _lines(content: bytes) -> list[str]:
    """Trailing spaces and a missing last newline are shown, since they are often the whole difference."""
    text = content.decode("utf-8", "backslashreplace")
    lines = [line if line.isprintable() else printable(line) for line in text.split("\n")]
    lines = [line.rstrip(" ") + "\\x20" * (len(line) - len(line.rstrip(" "))) for line in lines]
    if lines[-1] and len(lines) > 1:
        return [*lines, "\\ no newline at the end"]
    return lines[:-1] if len(lines) > 1 else lines


def _capped(lines: list[str], keep_end: bool = False) -> Iterator[str]:
    left_out = [f"... {len(lines) - _MAX_LINES} more lines"] if len(lines) > _MAX_LINES else []
    for line in [*left_out, *lines[-_MAX_LINES:]] if keep_end else [*lines[:_MAX_LINES], *left_out]:
        yield line if len(line) <= _MAX_WIDTH else line[:_MAX_WIDTH] + "..."


def shell_path(path: Path) -> str:
    """The path as a user would type it from here."""
    path, here = started_in() / path, started_in()
    text = str(path.relative_to(here) if path.is_relative_to(here) else path)
    return shlex.quote(re.sub(r"^-", "./-", text))


def commands_for(folder: Path, harness: Path | None = None) -> list[str]:
    """`harness` is one that the user has just run. It is named where replay would not trust it by itself."""
    path, is_command = shell_path(folder), False
    try:
        is_command = "command" in (finding := read_finding(folder)).meta
        if harness:
            harness_for(finding)
    except FuzzloomError:
        path += f" --harness {shell_path(harness)}" if harness else ""
    commands = [
        f"replay {path}",
        f"minimize {path}",
        f"export {path} -o test_bug.py",
        f"accept {path} --reason '...'",
    ]
    return [
        f"fuzzloom {command}" for command in commands if not (is_command and command.startswith("export"))
    ]


def brief_values(folder: Path) -> list[str]:
    """For the console."""
    try:
        return [line[2:] for line in drawn_lines(read_finding(folder), _LINES_ON_CONSOLE, _MAX_WIDTH)]
    except FuzzloomError:
        return []


def next_steps(folder: Path, harness: Path | None = None) -> list[str]:
    """What a run prints below a new finding: its values, and the commands that take it further."""
    return [*brief_values(folder), *commands_for(folder, harness)]
