"""Accepted findings: where they are kept, running them again, and accepting one more."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.baseline import commit_baseline, key_of, read_baseline
from fuzzloom.findings.accepted.excuses import Excuses, Recheck, recheck
from fuzzloom.findings.execution.harness_executor import reproducer_of, run_each
from fuzzloom.findings.folder import Finding, finding_folders, read_finding
from fuzzloom.findings.identity.symptoms import is_same_bug
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.store import copy_without_pending
from fuzzloom.harness.failure import FATAL_KINDS, Signature
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import Layout
from fuzzloom.isolation.child import Child, Outbox
from fuzzloom.isolation.limits import Limits

SLOW_KINDS = ("timeout", "memory")
_SLOW_AT_ONCE = 4
_KEY = re.compile(r"\b[0-9a-f]{12}\b")
# An input that takes longer than this is left out of the baseline.
_BASELINE_LIMITS = Limits(seconds=2)


def known_findings(layout: Layout) -> dict[Signature, Finding]:
    findings = (read_finding(folder) for root in layout.known for folder in finding_folders(root))
    return {finding.signature: finding for finding in findings}


class Rechecker:
    """Runs a harness's accepted findings, and fills `excuses`.

    A hang takes its whole time limit to show, so those are run in the background.
    """

    def __init__(self, harness: Harness, limits: Limits) -> None:
        self._harness, self._limits = harness, limits
        accepted = list(known_findings(harness.layout).values())
        self.excuses = Excuses(accepted, read_baseline(harness.layout) if accepted else {})
        self._slow = [finding for finding in accepted if finding.kind in SLOW_KINDS]
        self._running: list[Child] = []
        self._unjudged: list[Recheck] = []
        self._started = False

    def run_quick_ones(self) -> None:
        quick = [finding for finding in self.excuses.accepted if finding.kind not in SLOW_KINDS]
        alone = [finding for finding in quick if not finding.history]
        seen = run_each(self._harness, [finding.input for finding in alone], self._limits)
        by_folder = {finding.folder: each for finding, each in zip(alone, seen, strict=True)}
        for finding in quick:
            self._take(recheck(finding, partial(self._run, finding), by_folder.get(finding.folder)))

    def _run(self, finding: Finding) -> list[Occurrence]:
        reproducer = reproducer_of(self._harness, finding, self._limits)
        return reproducer.run([*finding.history, finding.input]).occurrences

    def _take(self, result: Recheck) -> None:
        self.excuses.take(result)
        self._unjudged.append(result)

    def start_slow_ones(self) -> None:
        self._started = True

    def poll(self, wait: float = 0) -> bool:
        """Whether slow ones are still running."""
        for child in self._running:
            for result in child.poll(wait):
                if isinstance(result, FuzzloomError):
                    raise result
                self._take(result)
        self._running = [child for child in self._running if child.exit_code is None]
        while self._started and self._slow and len(self._running) < _SLOW_AT_ONCE:
            self._running.append(Child(partial(self._send, self._slow.pop())))
        return bool(self._running)

    def _send(self, finding: Finding, outbox: Outbox) -> None:
        try:
            outbox.send(recheck(finding, partial(self._run, finding)))
        except FuzzloomError as error:
            outbox.send(error)

    def finished(self) -> list[Recheck]:
        """The results since the last call. One that holds a hang waits, since that may be a known one."""
        waits = bool(self._running or self._slow)
        ready: list[Recheck] = []
        later: list[Recheck] = []
        for result in self._unjudged:
            doubtful = waits and any(occurrence.kind in SLOW_KINDS for occurrence in result.others)
            (later if doubtful else ready).append(result)
        self._unjudged = later
        return ready

    def close(self) -> None:
        for child in self._running:
            child.close()


def accept(finding: Finding, layout: Layout, reason: str) -> Path:
    """Copy the finding into a fuzzer's folder of known ones."""
    if not reason.strip():
        raise FuzzloomError("a known finding needs a reason: name the spec or the doc that the target breaks")
    folder = layout.known[-1] / finding.signature
    # Known findings are committed, so they hold no path of this machine.
    meta = {key: value for key, value in finding.meta.items() if key not in ("project", "fixed", "seeds")}
    copy_without_pending(finding, folder, meta | {"reason": reason.strip()})
    if seeds := finding.meta.get("seeds"):
        noted = {key: side == "passed" for side in ("passed", "failed") for key in _KEY.findall(seeds[side])}
        commit_baseline(layout, read_baseline(layout) | noted)
    return folder


def update_baseline(harness: Harness, just_accepted: Sequence[Finding]) -> Iterator[None]:
    """Run the seeds and the corpus. One that used to pass may fail only as a finding just accepted does."""
    layout = harness.layout
    before, after = read_baseline(layout), {}
    inputs = list(dict.fromkeys(file.read_bytes() for file in layout.seed_files + layout.committed_files))
    for data, seen in zip(inputs, run_each(harness, inputs, _BASELINE_LIMITS), strict=True):
        for pattern in harness.route(data)[0]:
            key = key_of(pattern.name, data)
            own = [each for each in seen if each.pattern == pattern.name or each.kind in FATAL_KINDS]
            if not own or any(is_same_bug(finding, each) for finding in just_accepted for each in own):
                after[key] = not own
            elif key in before or all(each.kind != "timeout" for each in own):
                after[key] = before.get(key, False)
    commit_baseline(layout, after)
    yield
