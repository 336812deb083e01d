"""Running accepted findings at the start of a run, to learn what they excuse today."""

import time
from dataclasses import replace
from functools import partial

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.baseline import read_baseline
from fuzzloom.findings.accepted.excuses import Excuses, Recheck
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.findings.execution.executor import Executor, Reproducer, run_each
from fuzzloom.findings.folder import Finding
from fuzzloom.findings.identity.symptoms import changed_parts, is_same_bug, symptom_of
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.harness.failure import SLOW_KINDS, Signature
from fuzzloom.harness.layout import Layout
from fuzzloom.isolation.child import Child, Outbox
from fuzzloom.isolation.limits import Limits

_SLOW_AT_ONCE = 4
_TRIES = 3  # a race need not show at the first


class Rechecker:
    """Fills `excuses`. A hang takes its whole time limit to show, so those can run in the background."""

    def __init__(self, executor: Executor, layout: Layout, limits: Limits) -> None:
        self._executor, self._limits = executor, limits
        accepted = list(known_findings(layout).values())
        self.excuses = Excuses(accepted, read_baseline(layout) if accepted else {})
        self._slow = [finding for finding in accepted if finding.kind in SLOW_KINDS]
        self._running: list[Child] = []
        self._unjudged: list[Recheck] = []
        self._start_at = float("inf")

    def run_all(self) -> list[Recheck]:
        self.run_quick_ones()
        while self._slow:
            self._take(self._recheck(self._slow.pop()))
        return self.finished()

    def run_quick_ones(self) -> None:
        quick = [finding for finding in self.excuses.accepted if finding.kind not in SLOW_KINDS]
        alone = [finding for finding in quick if not finding.history]
        seen = run_each(self._executor, [finding.input for finding in alone], self._limits)
        by_folder = {finding.folder: each for finding, each in zip(alone, seen, strict=True)}
        for finding in quick:
            self._take(self._recheck(finding, by_folder.get(finding.folder)))

    def _recheck(self, finding: Finding, seen: list[Occurrence] | None = None) -> Recheck:
        """`seen` is the result of a quick run, if there was one."""
        earlier: dict[Signature, dict[str, bytes]] = {}
        limits = finding.limits(self._limits)
        for _ in range(_TRIES):
            if seen is None:
                reproducer = Reproducer.of(self._executor, finding, self._limits)
                seen = replace(reproducer, limits=limits).run().occurrences
            same = []
            for each in (each for each in seen if is_same_bug(finding, each)):
                before, now = earlier.get(each.signature, {}), symptom_of(each)
                # A part of the symptom that differs from run to run says nothing.
                if changed_parts(finding, each) <= {name for name in before if now.get(name) != before[name]}:
                    same.append(each)
                earlier[each.signature] = now
            result = Recheck(finding, same, [each for each in seen if each not in same])
            hung = any(each.kind == "timeout" for each in seen)
            if same or (hung and limits.seconds >= self._limits.seconds):
                break
            if hung:  # On a busy machine, its own short limit can end before it gets to its loop.
                limits = Limits(self._limits.seconds, limits.growth_mb)
            seen = None
        return result

    def _take(self, result: Recheck) -> None:
        self.excuses.take(result)
        self._unjudged.append(result)

    def start_slow_ones(self, after: float = 0) -> None:
        self._start_at = min(self._start_at, time.monotonic() + after)

    def poll(self, wait: float = 0) -> bool:
        """Whether slow ones are still running."""
        for child in self._running:
            for result in child.poll(wait):
                if isinstance(result, FuzzloomError):
                    raise result
                self._take(result)
        self._running = [child for child in self._running if child.exit_code is None]
        while self._slow and len(self._running) < _SLOW_AT_ONCE and time.monotonic() >= self._start_at:
            self._running.append(Child(partial(self._send, self._slow.pop())))
        return bool(self._running)

    def _send(self, finding: Finding, outbox: Outbox) -> None:
        try:
            outbox.send(self._recheck(finding))
        except FuzzloomError as error:
            outbox.send(error)

    def finished(self) -> list[Recheck]:
        """The results since the last call. One that holds a hang waits, since that may be a known one."""
        ready: list[Recheck] = []
        results, self._unjudged = self._unjudged, []
        for result in results:
            doubtful = (self._running or self._slow) and any(
                each.kind in SLOW_KINDS for each in result.others
            )
            (self._unjudged if doubtful else ready).append(result)
        return ready

    def close(self) -> None:
        for child in self._running:
            child.close()
