"""A harness's stored inputs as pytest items."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.display import evidence_lines, shell_path
from fuzzloom.findings.folder import Finding, finding_folders, read_finding
from fuzzloom.findings.known import known_findings
from fuzzloom.findings.replay import Replay, replay
from fuzzloom.findings.sighting import Sighting
from fuzzloom.findings.trial import run_inputs
from fuzzloom.harness.loader import load_harness
from fuzzloom.isolation.limits import Limits
from fuzzloom.terminal import one_line


class StillFails(Exception):
    def __init__(self, sighting: Sighting) -> None:
        super().__init__("\n".join([one_line(sighting.message, 1000), *evidence_lines(sighting.evidence)]))


class HarnessFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.harness = load_harness(self.path)
            layout = self.harness.layout
            self.known = known_findings(layout)
            stored = map(read_finding, finding_folders(layout.output / "findings"))
            new = [finding for finding in stored if finding.signature not in self.known]
        except FuzzloomError as error:
            raise self.CollectError(str(error)) from None
        for kind, folder, files in (
            ("seed", layout.seeds, layout.seed_files),
            ("corpus", layout.committed_corpus, layout.committed_files),
        ):
            for file in files:
                yield InputItem.from_parent(
                    self, name=one_line(f"{kind}/{file.relative_to(folder)}"), file=file
                )
        for finding in new:
            yield FindingItem.from_parent(self, name=f"finding/{finding.signature}", finding=finding)
        for finding in self.known.values():
            item = FindingItem.from_parent(self, name=f"known/{finding.signature}", finding=finding)
            reason = one_line(finding.meta.get("reason", ""))
            item.add_marker(pytest.mark.xfail(reason=reason, raises=StillFails, strict=False))
            item.user_properties.append(("fuzzloom_known", one_line(shell_path(finding.folder), 4096)))
            yield item

    @cached_property
    def replays(self) -> dict[Path, Replay]:
        """All at once, since a finding takes a fresh interpreter with its own hash seed."""
        selected = [
            item for item in self.session.items if isinstance(item, FindingItem) and item.parent is self
        ]
        return {result.path: result for result in replay([item.finding for item in selected], self.path)}


class _Item(pytest.Item):
    parent: HarnessFile

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, StillFails | FuzzloomError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class InputItem(_Item):
    def __init__(self, *, file: Path, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._file = file

    def runtest(self) -> None:
        for sighting in run_inputs(self.parent.harness, [self._file.read_bytes()], Limits()):
            if sighting.signature not in self.parent.known:
                raise StillFails(sighting)


class FindingItem(_Item):
    def __init__(self, *, finding: Finding, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.finding = finding

    def runtest(self) -> None:
        result = self.parent.replays[self.finding.folder]
        if result.sighting:
            raise StillFails(result.sighting)
        if result.outcome == "unknown":
            if self.finding.meta.get("flaky"):
                pytest.skip(result.note)
            raise FuzzloomError(one_line(result.note, 1000))
