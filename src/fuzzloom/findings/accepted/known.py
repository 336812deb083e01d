"""Accepted findings: where they are kept, and accepting one more."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import reduce
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.baseline import commit_baseline, key_of, read_baseline
from fuzzloom.findings.accepted.bugs import Labels, bug_for
from fuzzloom.findings.execution.executor import run_each
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.folder import META, Finding, finding_folders, read_finding
from fuzzloom.findings.identity.symptoms import is_same_bug
from fuzzloom.findings.store import copy_without_pending
from fuzzloom.harness.failure import FATAL_KINDS, Signature
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import Layout
from fuzzloom.isolation.limits import Limits

_KEY = re.compile(r"\b[0-9a-f]{12}\b")
# Known findings are committed, so they hold no path of this machine. Labels are this project's own.
_NOT_COPIED = {"project", "fixed", "seeds", *(field.name for field in fields(Labels))}
# An input that takes longer than this is left out of the baseline.
_BASELINE_LIMITS = Limits(seconds=2)


def known_findings(layout: Layout) -> dict[Signature, Finding]:
    findings = (read_finding(folder) for root in layout.known for folder in finding_folders(root))
    return {finding.signature: finding for finding in findings}


def labels_for(finding: Finding, layout: Layout, given: Labels) -> dict[str, str]:
    """What its meta.json will say once it is accepted. Bad values are refused here, before any is written."""
    folders = (root / finding.signature for root in reversed(layout.known))
    earlier = next((read_finding(folder) for folder in folders if (folder / META).is_file()), None)
    inherited = {}
    if given.symptom_of is not None:
        bug = bug_for(finding, given.symptom_of, layout)
        given, inherited = replace(given, symptom_of=bug.name), {"reason": bug.meta.get("reason", "")}
    labels = inherited | given.over(earlier)
    if not labels.get("reason"):
        raise FuzzloomError(
            "a known finding needs a reason: name the spec or the doc that the target breaks, with --reason"
        )
    return labels


def accept(finding: Finding, layout: Layout, labels: Mapping[str, str]) -> Path:
    """Copy the finding into a fuzzer's folder of known ones."""
    folder = layout.known[-1] / finding.signature
    meta = {key: value for key, value in finding.meta.items() if key not in _NOT_COPIED or key in labels}
    copy_without_pending(finding, folder, meta | dict(labels))
    if seeds := finding.meta.get("seeds"):
        noted = {key: side == "passed" for side in ("passed", "failed") for key in _KEY.findall(seeds[side])}
        commit_baseline(layout, read_baseline(layout) | noted)
    return folder


def update_baseline(harness: Harness, just_accepted: Sequence[Finding]) -> Iterator[None]:
    """Run the seeds and the corpus. One that used to pass may fail only as a finding just accepted does."""
    layout = harness.layout
    before, after = read_baseline(layout), {}
    inputs = list(dict.fromkeys(file.read_bytes() for file in layout.seed_files + layout.committed_files))
    # An input has not passed if it is over the limits that made an accepted finding of a hang or a blow-up.
    limits = reduce(
        lambda most, finding: finding.limits(most), known_findings(layout).values(), _BASELINE_LIMITS
    )
    for data, seen in zip(inputs, run_each(HarnessExecutor(harness), inputs, limits), strict=True):
        for pattern in harness.route(data)[0]:
            key = key_of(pattern.name, data)
            own = [each for each in seen if each.pattern == pattern.name or each.kind in FATAL_KINDS]
            if not own or any(is_same_bug(finding, each) for finding in just_accepted for each in own):
                after[key] = not own
            elif key in before or all(each.kind != "timeout" for each in own):
                after[key] = before.get(key, False)
    commit_baseline(layout, after)
    yield
