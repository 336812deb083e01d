"""A harness's stored inputs as pytest items."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pytest

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.excuses import Excuses
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.findings.accepted.recheck import Rechecker
from fuzzloom.findings.checking.replay import Replay, replay
from fuzzloom.findings.display import occurrence_lines, shell_path
from fuzzloom.findings.execution.executor import run_last
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.folder import Finding, finding_folders, read_finding
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import Layout
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.terminal import one_line

Item = TypeVar("Item", bound=pytest.Item)
_SELECTED = pytest.StashKey[dict[object, list[pytest.Item]]]()  # the session's items, by their file


class StillFails(Exception):
    """An accepted finding fails as it did."""


class IsNews(Exception):
    def __init__(self, occurrence: Occurrence) -> None:
        super().__init__("\n".join([one_line(occurrence.message, 1000), *occurrence_lines(occurrence)]))


@dataclass
class _Run:
    excuses: Excuses
    news: dict[Path, list[Occurrence]]  # by input file, or by the folder of an accepted finding


def _layout_of(harness: Harness) -> Iterator[Layout]:
    yield harness.layout


def _run(harness: Harness, files: Sequence[Path]) -> Iterator[_Run]:
    executor = HarnessExecutor(harness)
    rechecker = Rechecker(executor, harness.layout, Limits())
    excuses = rechecker.excuses
    news = {result.finding.folder: excuses.news_in(result) for result in rechecker.run_all()}
    for file in files:
        seen = run_last(executor, [file.read_bytes()], Limits()).occurrences
        news[file] = list(filter(None, map(excuses.as_news, seen)))
    yield _Run(excuses, news)


class HarnessFile(pytest.File):
    """The harness is imported in other processes only, so that it cannot disturb the project's own tests."""

    def collect(self) -> Iterator[pytest.Item]:
        # With pytest's `pythonpath`, and whatever a conftest.py has added.
        self._interpreter = replace(Interpreter.strict(), search_path=tuple(sys.path))
        try:
            (layout,) = InterpreterTask(self.path, self._interpreter, _layout_of)
            known = known_findings(layout)
            stored = map(read_finding, finding_folders(layout.output / "findings"))
            pinned = {(finding.signature, finding.input) for finding in known.values()}
            new = [finding for finding in stored if (finding.signature, finding.input) not in pinned]
            inputs = [
                ("seed", layout.seeds, layout.seed_files),
                ("corpus", layout.committed_corpus, layout.committed_files),
            ]
        except FuzzloomError as error:
            # An error of collection would keep every other test from running.
            yield BrokenItem.from_parent(self, name="harness", error=error)
            return
        for kind, folder, files in inputs:
            for file in files:
                yield InputItem.from_parent(
                    self, name=one_line(f"{kind}/{file.relative_to(folder)}"), file=file
                )
        for finding in new:
            yield FindingItem.from_parent(self, name=f"finding/{finding.signature}", finding=finding)
        for finding in known.values():
            item = KnownItem.from_parent(self, name=f"known/{finding.signature}", finding=finding)
            reason = one_line(finding.meta.get("reason", ""))
            item.add_marker(pytest.mark.xfail(reason=reason, raises=StillFails, strict=False))
            item.user_properties.append(("fuzzloom_known", one_line(shell_path(finding.folder), 4096)))
            yield item

    def _selected(self, kind: type[Item]) -> list[Item]:
        if not (by_file := self.session.stash.setdefault(_SELECTED, {})):
            for item in self.session.items:
                by_file.setdefault(item.parent, []).append(item)
        return [item for item in by_file[self] if type(item) is kind]

    @cached_property
    def _outcome(self) -> _Run | FuzzloomError:
        try:
            (run,) = InterpreterTask(
                self.path, self._interpreter, _run, [item.file for item in self._selected(InputItem)]
            )
        except FuzzloomError as error:
            return error
        return run

    @property
    def run(self) -> _Run:
        """All at once, since it takes a fresh interpreter."""
        if isinstance(self._outcome, FuzzloomError):
            raise self._outcome
        return self._outcome

    @cached_property
    def replays(self) -> dict[Path, Replay]:
        findings = [item.finding for item in self._selected(FindingItem)] + list(self.run.excuses.silent)
        results = replay(findings, self.path, Limits(), self._interpreter.search_path)
        return {result.path: result for result in results}


class _Item(pytest.Item):
    parent: HarnessFile

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        # Pytest would take 70 ms to write a traceback of itself, even for an expected failure.
        if isinstance(excinfo.value, IsNews | FuzzloomError | StillFails | pytest.xfail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class BrokenItem(_Item):
    def __init__(self, *, error: FuzzloomError, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._error = error

    def runtest(self) -> None:
        raise self._error


class InputItem(_Item):
    def __init__(self, *, file: Path, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.file = file

    def runtest(self) -> None:
        for occurrence in self.parent.run.news[self.file]:
            raise IsNews(occurrence)


class FindingItem(_Item):
    def __init__(self, *, finding: Finding, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.finding = finding

    def runtest(self) -> None:
        result = self.parent.replays[self.finding.folder]
        if result.occurrence:
            regressed = self.finding.signature != self.finding.plain_signature
            if regressed or not self.parent.run.excuses.covers(result.occurrence):
                raise IsNews(result.occurrence)
            pytest.xfail("it fails as an accepted finding does")
        if result.outcome == "unknown":
            if self.finding.meta.get("flaky"):
                pytest.skip(result.note)
            raise FuzzloomError(one_line(result.note, 1000))


class KnownItem(FindingItem):
    def runtest(self) -> None:
        run = self.parent.run
        for occurrence in run.news[self.finding.folder]:
            raise IsNews(occurrence)
        if self.finding not in run.excuses.silent:
            raise StillFails
        result = self.parent.replays[self.finding.folder]
        if result.occurrence:  # with its own hash seed and flags
            raise StillFails
        if result.outcome == "unknown":
            pytest.skip(result.note)
