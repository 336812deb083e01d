"""Accepted findings: they are counted, and stop nothing."""

from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import Finding, finding_folders, read_finding
from fuzzloom.findings.store import copy_without_pending
from fuzzloom.harness.failure import Signature
from fuzzloom.harness.project import Layout


def known_findings(layout: Layout) -> dict[Signature, Finding]:
    findings = (read_finding(folder) for root in layout.known for folder in finding_folders(root))
    return {finding.signature: finding for finding in findings}


def accept(finding: Finding, known: Path, reason: str) -> Path:
    """Copy the finding into a fuzzer's folder of known ones."""
    if not reason.strip():
        raise FuzzloomError("a known finding needs a reason: name the spec or the doc that the target breaks")
    folder = known / finding.signature
    # Known findings are committed, so they hold no path of this machine.
    meta = {key: value for key, value in finding.meta.items() if key != "project"}
    copy_without_pending(finding, folder, meta | {"reason": reason.strip()})
    return folder
