"""A finding's folder, made ready for the page, JUnit and the summary."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.bugs import accepted_findings, lineage
from fuzzloom.findings.display import commands_for, drawn_lines, evidence_blocks
from fuzzloom.findings.folder import Finding
from fuzzloom.reports.forms.results import Acceptance, Evidence, ListedFinding, State
from fuzzloom.terminal import printable

# Values are copied as Python, so they are cut later than other evidence.
_LINES_OF_VALUES, _WIDTH_OF_VALUES = 60, 2000


class Lister:
    def __init__(self) -> None:
        self._accepted_under = cache(lambda root: accepted_findings([root]))

    def listed(self, finding: Finding, state: State) -> ListedFinding:
        meta, cause = finding.meta, finding.meta.get("identity", {}).get("cause", "")
        commands = [printable(command) for command in commands_for(finding.folder)]
        return ListedFinding(
            fuzzer=meta["fuzzer"],
            signature=finding.signature,
            state=state,
            kind=finding.kind,
            pattern=meta["pattern"],
            message=meta["message"],
            cause=cause if f" ({cause})" in meta["message"] else "",
            flaky=bool(meta.get("flaky")),
            verified=bool(meta.get("verified")),
            size=len(finding.input),
            first_seen=finding.first_seen,
            versions=meta.get("versions", {}),
            acceptance=self._acceptance(finding) if "reason" in meta else None,
            evidence=_evidence(finding),
            commands=commands if state in ("new", "open") else commands[:1],
        )

    def _acceptance(self, finding: Finding) -> Acceptance:
        own = bug = finding.meta
        if "symptom_of" in own:
            with suppress(FuzzloomError):  # `fuzzloom accept` says what is wrong there
                bug = lineage(finding, self._accepted_under(_known_root(finding.folder)))[-1].meta
        told = own if "upstream" in own or "upstream_state" in own else bug
        upstream = told.get("upstream", ""), told.get("upstream_state", "")
        return Acceptance(own["reason"], bug.get("verdict", ""), *upstream, own.get("symptom_of", ""))


def _known_root(folder: Path) -> Path:
    return folder.absolute().parent.parent


def _evidence(finding: Finding) -> list[Evidence]:
    try:
        values = [
            line.removeprefix("    ") for line in drawn_lines(finding, _LINES_OF_VALUES, _WIDTH_OF_VALUES)
        ]
        return [Evidence("values", values), *evidence_blocks(finding.evidence)]
    except FuzzloomError as error:
        return [Evidence("error", [printable(str(error))])]
