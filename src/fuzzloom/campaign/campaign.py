"""Running many fuzzers on a few cores, until the time is up."""

import math
import signal
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import psutil

from fuzzloom.campaign.member import Member
from fuzzloom.campaign.settings import Settings
from fuzzloom.campaign.sharing import turn_seconds, weight
from fuzzloom.campaign.standing import Standing
from fuzzloom.files import ensure_writable
from fuzzloom.harness.project import output_root
from fuzzloom.metrics.report import Report

Progress = Callable[[list[Report], set[str], float], None]  # the reports, who is fuzzing, seconds left

_POLL_SECONDS = 0.05
_PROGRESS_SECONDS = 2
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# With less time than this for each, instrumenting at start-up would take much of it.
_SHARE_FOR_FULL_TRACING = 15
_SHARE_FOR_KNOWN_CHECK = 3
_SHARE_FOR_LAST_CHECKS = 0.1
_SHRINK_SECONDS = 2, 20
_CHECK_SECONDS, _CHECK_SECONDS_WHEN_STOPPED = 60, 5
# Below this much free memory, a fuzzer is stopped after its turn and started again for the next.
_MEMORY_TO_REST = 1 << 30


def run_campaign(harnesses: list[Path], settings: Settings, progress: Progress) -> tuple[list[Report], bool]:
    """The final reports, and whether the campaign was interrupted."""
    ensure_writable(output_root())
    with tempfile.TemporaryDirectory(prefix="fuzzloom-") as scratch:
        campaign = _Campaign(harnesses, settings, Path(scratch), progress)
        handlers = {number: signal.signal(number, campaign.interrupt) for number in _STOP_SIGNALS}
        try:
            return campaign.run(), campaign.interrupts > 0
        finally:
            campaign.close()
            for number, handler in handlers.items():
                signal.signal(number, handler)


class _Campaign:
    def __init__(self, harnesses: list[Path], settings: Settings, scratch: Path, progress: Progress) -> None:
        self._settings, self._progress = settings, progress
        copies = math.ceil(settings.jobs / len(harnesses))  # so that no core is idle
        self._share = settings.time * min(1, settings.jobs / len(harnesses) / copies)
        arguments = ["--keep-going", "--checkpoint-interval=1", "-verbosity=0"]
        if self._share < _SHARE_FOR_FULL_TRACING and len(harnesses) > 2 * settings.jobs:
            arguments.append("--trace=lean")
        self._standings = [
            Standing(
                path, [Member(path, scratch / f"{n}-{c}", arguments + settings.flags) for c in range(copies)]
            )
            for n, path in enumerate(harnesses)
        ]
        self._members = [standing.members[c] for c in range(copies) for standing in self._standings]
        self._shrink_seconds = max(_SHRINK_SECONDS[0], min(_SHRINK_SECONDS[1], self._share / 20))
        self._deadline = time.monotonic() + settings.time
        self._shown = 0.0
        self._reports: dict[Standing, Report] = {}
        self.interrupts = 0

    def interrupt(self, number: int, frame: object) -> None:
        self.interrupts += 1

    def run(self) -> list[Report]:
        self._fuzz()
        for member in self._members:
            member.dismiss()
        while self.interrupts < 2 and [member for member in self._members if member.alive]:
            time.sleep(_POLL_SECONDS)
        for member in self._members:
            member.read()
            member.note_ending()
        self._check_the_rest()
        reports = [
            standing.report("stopped" if self.interrupts else "completed") for standing in self._standings
        ]
        for report in reports:
            if [other["fuzzer"] for other in reports].count(report["fuzzer"]) > 1:
                report["errors"].append(
                    "two harnesses have this name, and so share their folders: rename one"
                )
        for standing, report in zip(self._standings, reports, strict=True):
            standing.save(report)
        return reports

    def _fuzz(self) -> None:
        turn = turn_seconds(self._share)
        while not self.interrupts:
            for member in self._active:
                if member.turn_is_over:
                    self._end_turn(member)
            able = [member for member in self._members if not (member.finished or member.error)]
            overtime = time.monotonic() >= self._deadline
            # However short the time, each fuzzer gets its first turn.
            unserved = [member for standing in self._standings if not (member := standing.members[0]).turns]
            if not able or (overtime and not [member for member in unserved if member in able]):
                return
            waiting = [m for m in able if m.turn_began is None and (m in unserved or not overtime)]
            free = self._settings.jobs - len(self._active) - sum(s.checking for s in self._standings)
            for member in sorted(waiting, key=lambda member: member.clock)[: max(0, free)]:
                member.begin_turn()
            for member in self._active:
                if overtime or time.monotonic() - (member.turn_began or 0) >= turn:
                    member.ask_to_rest()
            self._show()
            time.sleep(_POLL_SECONDS)

    @property
    def _active(self) -> list[Member]:
        return [member for member in self._members if member.turn_began is not None]

    def _end_turn(self, member: Member) -> None:
        seconds = time.monotonic() - (member.turn_began or 0)
        member.turn_began = None
        member.turns += 1
        member.read()
        member.note_ending()
        earned = sum(row["earned"] for snapshot in member.snapshots for row in snapshot["patterns"].values())
        member.gain, member.earned = (earned - member.earned) / seconds, earned
        member.clock += seconds / weight(member.gain, max(other.gain for other in self._members))
        if psutil.virtual_memory().available < _MEMORY_TO_REST and len(self._members) > self._settings.jobs:
            member.dismiss()
            while member.alive:
                time.sleep(_POLL_SECONDS)
        standing = next(standing for standing in self._standings if member in standing.members)
        self._reports.pop(standing, None)
        # A short campaign fuzzes first, and checks afterwards.
        if self._share >= _SHARE_FOR_FULL_TRACING:
            standing.start_check(self._shrink_seconds)

    def _check_the_rest(self) -> None:
        interrupts = self.interrupts
        patience = max(_CHECK_SECONDS, self._settings.time * _SHARE_FOR_LAST_CHECKS)
        deadline = time.monotonic() + (_CHECK_SECONDS_WHEN_STOPPED if interrupts else patience)
        known = not interrupts and self._share >= _SHARE_FOR_KNOWN_CHECK
        left = list(self._standings)
        while self.interrupts == interrupts < 2 and time.monotonic() < deadline:
            busy = [standing for standing in self._standings if standing.checking]
            ready = [standing for standing in left if standing not in busy]
            if ready and len(busy) < self._settings.jobs:
                left.remove(ready[0])
                ready[0].start_check(0 if interrupts else self._shrink_seconds, last=True, known=known)
            elif busy:
                time.sleep(_POLL_SECONDS)
            else:
                return

    def _show(self) -> None:
        now = time.monotonic()
        if now - self._shown < _PROGRESS_SECONDS:
            return
        self._shown = now
        fuzzing = set()
        for standing in self._standings:
            active = _read(member for member in standing.members if member.turn_began is not None)
            if active or standing not in self._reports:
                report = self._reports[standing] = standing.report("running")
                if report["iterations"]:
                    standing.save(report)
                fuzzing |= {report["fuzzer"]} if active else set()
        self._progress([self._reports[s] for s in self._standings], fuzzing, max(0, self._deadline - now))

    def close(self) -> None:
        for member in self._members:
            member.close()
        for standing in self._standings:
            if standing.check:
                standing.check.close()


def _read(members: Iterable[Member]) -> bool:
    members = list(members)
    for member in members:
        member.read()
    return bool(members)
