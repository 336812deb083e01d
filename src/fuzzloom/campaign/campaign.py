"""Running many fuzzers on a few cores, until the time is up."""

import math
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import psutil

from fuzzloom.campaign.fuzzer import CampaignFuzzer
from fuzzloom.campaign.process import FuzzerProcess
from fuzzloom.campaign.schedule import turn_seconds, weight
from fuzzloom.campaign.settings import Settings
from fuzzloom.reports.report import Report
from fuzzloom.reports.table import Progress

_POLL_SECONDS = 0.05
_PROGRESS_SECONDS = 2
# Past the end, a fuzzer gets this long to finish its turn: enough to tell a hang under the default limit.
_GRACE_SECONDS = 15
# A fuzzer that takes longer over its imports, or over a turn past the end, no longer keeps others waiting.
_OCCUPY_SECONDS = 4
# With less time than this for each, checking findings between turns would take much of it.
_SHARE_FOR_EARLY_CHECKS = 15
_SHARE_FOR_LAST_CHECKS = 0.1
_SHRINK_SECONDS = 2, 20
_CHECK_SECONDS, _CHECK_SECONDS_WHEN_STOPPED = 20, 5
# Below this much free memory, a fuzzer is stopped after its turn and started again for the next.
_MEMORY_TO_PAUSE = 1 << 30
_FILES_OF_A_PROCESS, _OTHER_FILES = 6, 256  # descriptors that the campaign holds open


def run_campaign(
    harnesses: list[Path], settings: Settings, progress: Progress, signals: list[int]
) -> list[Report]:
    """The final reports. The first of `signals` to arrive stops the campaign, and a second hurries it."""
    with (
        tempfile.TemporaryDirectory(prefix="fuzzloom-") as scratch,
        closing(_Campaign(harnesses, settings, Path(scratch), progress, signals)) as campaign,
    ):
        return campaign.run()


def _allow_open_files(count: int) -> None:
    """The usual limit of 1,024 would end a campaign of some 250 fuzzers."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < count:
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (count if hard == resource.RLIM_INFINITY else min(count, hard), hard)
        )


class _Campaign:
    def __init__(
        self, harnesses: list[Path], settings: Settings, scratch: Path, progress: Progress, signals: list[int]
    ) -> None:
        self._settings, self._progress, self._signals = settings, progress, signals
        copies = math.ceil(settings.jobs / len(harnesses))  # so that no core is idle
        self._share = settings.time * min(1, settings.jobs / len(harnesses) / copies)
        _allow_open_files(_OTHER_FILES + _FILES_OF_A_PROCESS * copies * len(harnesses))
        arguments = ["--keep-going", "--checkpoint-interval=1", "-verbosity=0"]
        self._fuzzers = [
            CampaignFuzzer(
                path,
                [
                    FuzzerProcess(path, scratch / f"{n}-{c}", arguments + settings.flags)
                    for c in range(copies)
                ],
                settings.limits,
            )
            for n, path in enumerate(harnesses)
        ]
        self._processes = [fuzzer.processes[c] for c in range(copies) for fuzzer in self._fuzzers]
        self._shrink_seconds = max(_SHRINK_SECONDS[0], min(_SHRINK_SECONDS[1], self._share / 20))
        self._deadline = time.monotonic() + settings.time
        self._shown = 0.0
        self._reports: dict[CampaignFuzzer, Report] = {}

    @property
    def interrupts(self) -> int:
        return len(self._signals)

    def run(self) -> list[Report]:
        self._show()
        self._fuzz()
        for process in self._processes:
            process.ask_to_stop()
        while self.interrupts < 2 and [process for process in self._processes if process.alive]:
            time.sleep(_POLL_SECONDS)
        for process in self._processes:
            process.kill()
            process.read()
            process.check_exit()
        self._check_remaining_findings()
        reports = [fuzzer.report("stopped" if self.interrupts else "completed") for fuzzer in self._fuzzers]
        names = Counter(report.fuzzer for report in reports)
        for report in reports:
            if names[report.fuzzer] > 1:
                report.status = "stopped"
                report.errors.append("two harnesses have this name, and so share their folders: rename one")
        for fuzzer, report in zip(self._fuzzers, reports, strict=True):
            fuzzer.save(report)
        return reports

    def _fuzz(self) -> None:
        turn = turn_seconds(self._share)
        first = {fuzzer.processes[0] for fuzzer in self._fuzzers}
        while not self.interrupts:
            for process in self._active:
                if process.turn_is_over:
                    self._end_turn(process)
            runnable = [process for process in self._processes if not (process.finished or process.error)]
            now = time.monotonic()
            overtime = now >= self._deadline
            # However short the time, each fuzzer gets its first turn.
            due = [each for each in runnable if not overtime or (each in first and not each.turns)]
            waiting = [process for process in due if process.turn_began is None]
            if not (waiting or self._active):
                return
            occupied = sum(self._occupies_core(process, now) for process in self._active)
            free = self._settings.jobs - occupied - sum(fuzzer.checker.busy for fuzzer in self._fuzzers)
            for process in sorted(waiting, key=lambda process: process.virtual_time)[: max(0, free)]:
                process.begin_turn()
            for process in self._active:
                began = process.turn_began or 0
                if now > max(self._deadline, began) + _GRACE_SECONDS:
                    process.stop_overdue()
                elif overtime or now - began >= turn:
                    process.ask_to_pause()
            self._show()
            time.sleep(_POLL_SECONDS)

    def _occupies_core(self, process: FuzzerProcess, now: float) -> bool:
        began = process.turn_began or 0
        return now < began + _OCCUPY_SECONDS or (
            now < self._deadline + _OCCUPY_SECONDS and process.has_started
        )

    @property
    def _active(self) -> list[FuzzerProcess]:
        return [process for process in self._processes if process.turn_began is not None]

    def _end_turn(self, process: FuzzerProcess) -> None:
        seconds = time.monotonic() - (process.turn_began or 0)
        process.turn_began = None
        process.turns += 1
        process.read()
        process.check_exit()
        added = sum(row["earned"] for snapshot in process.snapshots for row in snapshot["patterns"].values())
        process.corpus_rate, process.corpus_added = (added - process.corpus_added) / seconds, added
        process.virtual_time += seconds / weight(
            process.corpus_rate, max(other.corpus_rate for other in self._processes)
        )
        if (
            psutil.virtual_memory().available < _MEMORY_TO_PAUSE
            and len(self._processes) > self._settings.jobs
        ):
            process.ask_to_stop()
            while process.alive:
                time.sleep(_POLL_SECONDS)
        fuzzer = next(fuzzer for fuzzer in self._fuzzers if process in fuzzer.processes)
        self._reports.pop(fuzzer, None)
        # A short campaign fuzzes first, and checks afterwards.
        if self._share >= _SHARE_FOR_EARLY_CHECKS and time.monotonic() < self._deadline:
            fuzzer.start_check(self._shrink_seconds)

    def _check_remaining_findings(self) -> None:
        interrupts = self.interrupts
        patience = max(_CHECK_SECONDS, self._settings.time * _SHARE_FOR_LAST_CHECKS)
        deadline = time.monotonic() + (_CHECK_SECONDS_WHEN_STOPPED if interrupts else patience)
        left = list(self._fuzzers)
        while self.interrupts == interrupts < 2 and time.monotonic() < deadline:
            busy = [fuzzer for fuzzer in self._fuzzers if fuzzer.checker.busy]
            ready = [fuzzer for fuzzer in left if fuzzer not in busy]
            if ready and len(busy) < self._settings.jobs:
                left.remove(ready[0])
                ready[0].start_check(0 if interrupts else self._shrink_seconds, last=True)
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
        for fuzzer in self._fuzzers:
            active = _read(process for process in fuzzer.processes if process.turn_began is not None)
            if active or fuzzer not in self._reports:
                report = self._reports[fuzzer] = fuzzer.report("running")
                fuzzer.save(report)
                fuzzing |= {report.fuzzer} if active else set()
        self._progress(
            [self._reports[fuzzer] for fuzzer in self._fuzzers], fuzzing, max(0, self._deadline - now)
        )

    def close(self) -> None:
        for process in self._processes:
            process.close()
        for fuzzer in self._fuzzers:
            fuzzer.checker.close()


def _read(processes: Iterable[FuzzerProcess]) -> bool:
    processes = list(processes)
    for process in processes:
        process.read()
    return bool(processes)
