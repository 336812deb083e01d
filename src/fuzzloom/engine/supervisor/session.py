"""One run of a harness, from its banner to its report, over as many fuzzing processes as it takes."""

import os
import shutil
import signal
import tempfile
import time
from contextlib import closing
from functools import reduce
from pathlib import Path

import atheris

from fuzzloom.engine.command import Command
from fuzzloom.engine.context import Context
from fuzzloom.engine.coverage.coverage import Coverage
from fuzzloom.engine.coverage.stuck import add_coverage
from fuzzloom.engine.options import Options
from fuzzloom.engine.supervisor.bookkeeping import Findings
from fuzzloom.engine.supervisor.coordination import Coordinator, Participant
from fuzzloom.engine.supervisor.progress import Progress
from fuzzloom.engine.supervisor.supervisor import EXIT_TERMINATED, STOPPED, RunStatus, Supervisor
from fuzzloom.errors import EXIT_ERROR, EXIT_FINDING, FuzzloomError
from fuzzloom.files import ensure_writable
from fuzzloom.findings.accepted.recheck import Rechecker
from fuzzloom.findings.checking.checker import Checker, mark_flaky
from fuzzloom.findings.display import next_steps
from fuzzloom.findings.execution.executor import run_last
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.trust import remember
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import FROZEN, started_in
from fuzzloom.isolation import sanitizer
from fuzzloom.isolation.signals import noting_signals
from fuzzloom.reports.building import build_report
from fuzzloom.reports.console import announce, banner
from fuzzloom.reports.counting.merging import Snapshot, merge, new_folders
from fuzzloom.reports.counting.state import LOADED, BaseFuzzerState
from fuzzloom.reports.report import Report, Status, check_is_report
from fuzzloom.reports.writer import ReportWriter
from fuzzloom.terminal import say

_CHECK_SECONDS = 30
_OPENING_SECONDS = 5  # shallow bugs fall in less, so accepted hangs do not compete with them for a core
_SECONDS_BETWEEN_CHECKS = 30
_CHECK_SECONDS_WHEN_STOPPED = 3


def fuzz(harness: Harness, state: BaseFuzzerState, options: Options) -> int:
    """Run as the command line says, and return the exit code."""
    if options.number("help"):
        atheris.Setup([harness.filename, "-help=1"], lambda data: None)
        atheris.Fuzz()
    if sanitizer.strongest(options.sanitizer, sanitizer.wanted()) != sanitizer.loaded():
        raise FuzzloomError(
            "the sanitizer is not loaded, since this process could not restart with it: run the harness as"
            " `python FILE`, with no -E or -I, or build it with the sanitizer"
        )
    if options.coordinator and not options.coordinator.is_dir():
        return EXIT_TERMINATED
    ensure_writable(harness.layout.output)
    if not options.coordinator:
        check_is_report(options.report or harness.layout.output / "report.json")
    if not FROZEN:
        remember(harness.path)
    if options.job == "lead":
        os.chdir(started_in())  # for libFuzzer's logs. Its workers import the harness anew
    # Not a TemporaryDirectory: a child that leaves through `exit` would remove it.
    scratch = Path(tempfile.mkdtemp(prefix="fuzzloom-"))
    try:
        command = Command(harness, options, scratch)
        coverage = Coverage(harness, options, state)
        with closing(Rechecker(HarnessExecutor(harness), harness.layout, options.limits)) as rechecker:
            context = Context(harness, options, state, command, coverage, rechecker.excuses)
            return Session(context, rechecker, scratch).run()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


class Session:
    def __init__(self, context: Context, rechecker: Rechecker, scratch: Path) -> None:
        self._context, self._harness, self._options = context, context.harness, context.options
        self._shared_folder = context.options.coordinator or scratch
        self._participant = Participant(self._shared_folder) if context.options.coordinator else None
        leads = context.options.job == "lead" and not self._participant
        self._coordinator = Coordinator(scratch) if leads else None
        self._findings = Findings(context, rechecker, self._checkpoint)
        self._progress = Progress(context, self._checkpoint)
        self._checker = Checker(self._harness.path, self._options.limits, self._progress.warn)
        self._next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        self._report_file = self._options.report or self._harness.layout.output / "report.json"
        self._writer = ReportWriter(self._harness.layout.project)
        self._signals: list[int] = []
        # Each of -fork's many processes would run the accepted hangs again. They wait until a run is slow.
        self._thorough = self._options.job == "fuzz" and "seed_inputs" not in self._options.flags

    def run(self) -> int:
        with noting_signals(self._signals), closing(self._checker):
            say(self._banner())
            for caution in self._harness.cautions:
                self._progress.warn(caution)
            self._checkpoint()
            try:
                ending = self._supervise()
            except FuzzloomError as error:
                ending = RunStatus("stopped", EXIT_ERROR)
                self._progress.errors.append(str(error))
            if not self._participant:
                return self._conclude(ending)
            self._findings.save_baseline()
            self._participant.hand_in(self._snapshot(last=True), last=True)
            return ending.code

    def _banner(self) -> str:
        harness, flags = self._harness, self._options.flags
        untraced, runtime = self._context.coverage.untraced, sanitizer.loaded()
        rows = {
            "targets": ", ".join(harness.targets.names) or "none",
            "patterns": ", ".join(f"{name} {pattern.weight:g}" for name, pattern in harness.patterns.items()),
            "tracing": self._context.coverage.mode + (runtime and f", with the {runtime} sanitizer"),
            **({"untraced": ", ".join(untraced)} if untraced else {}),
            "limits": f"{flags['timeout']} s an input, {flags['rss_limit_mb']} MB",
            "known": f"{len(self._context.excuses.accepted)} accepted findings",
            "output": str(harness.layout.output),
        }
        return banner(harness.name, rows)

    def _supervise(self) -> RunStatus:
        findings, options = self._findings, self._options
        findings.rechecker.run_quick_ones()
        if self._thorough:
            findings.rechecker.start_slow_ones(after=0 if options.managed else _OPENING_SECONDS)
        findings.follow_rechecks()
        ending = RunStatus("finding", EXIT_FINDING) if findings.stop_the_run else self._fuzz()
        return STOPPED if ending.status == "completed" and not self._finish_rechecks() else ending

    def _finish_rechecks(self) -> bool:
        return not self._thorough or self._findings.finish_rechecks(self._should_stop)

    def _fuzz(self) -> RunStatus:
        context, progress = self._context, self._progress
        worker_options = self._worker_options() if self._options.job == "lead" else []
        while not self._should_stop():
            supervisor = Supervisor(context, self._findings, progress, self._should_stop)
            ending = supervisor.run(
                context.command.argv(worker_options), self._take_turns, self._finish_rechecks
            )
            loaded = bool(context.state.totals[LOADED])
            spent = context.state.iterations, progress.seconds, progress.restarts + 1
            if not (ending.restart and context.command.spend(*spent, loaded)):
                return ending
            progress.restarts += 1
            self._take_turns(no_worker=loaded)  # a worker that dies this often never gets as far as a pause
        return STOPPED

    def _should_stop(self) -> bool:
        return bool(self._signals) or (self._participant is not None and self._participant.dismissed)

    def _take_turns(self, no_worker: bool = False) -> None:
        if (participant := self._participant) and self._options.managed:

            def wanted() -> bool:
                return participant.asked_to_pause and not (
                    self._should_stop() or self._findings.follow_rechecks()
                )

            def on_pause() -> None:
                self._checkpoint()
                participant.confirm_pause()

            self._progress.leave_out(self._context.pause.follow(wanted, on_pause, no_worker))

    def _worker_options(self) -> list[str]:
        options = self._options
        # -fork compares the features of different processes, which would number rare results differently.
        forking = options.number("fork") > 0
        passed = [
            f"--coordinator={self._shared_folder}",
            f"--trace={options.trace}",
            f"--checkpoint-interval={options.checkpoint_interval}",
            f"--seed-corpus-size={options.seed_corpus_size}",
            "--rare-results" if options.rare_results and not forking else "--no-rare-results",
            *(["--keep-going"] if options.keep_going else []),
        ]
        shrinking = options.number("minimize_crash") or options.number("cleanse_crash")
        if shrinking and options.paths[0].is_file():
            seen = run_last(
                HarnessExecutor(self._harness), [options.paths[0].read_bytes()], options.limits
            ).occurrences
            seen.sort(key=lambda occurrence: occurrence.signature in self._context.excuses.known)
            # Any hang or crash will do for libFuzzer; other failures must keep their signature.
            passed += [f"--goal={s.signature}" for s in seen[:1] if s.kind in ("invariant", "exception")]
        return passed

    def _save(self, report: Report) -> None:
        history = self._harness.layout.output if self._options.fuzzes and not FROZEN else None
        self._writer.save(report, self._report_file, self._harness.targets.names, history)

    def _snapshot(self, last: bool = False) -> Snapshot:
        own = self._progress.snapshot(self._findings.recorder.findings.values())
        if last and self._options.fuzzes and not FROZEN:  # too large for each checkpoint
            own["profile"] = self._progress.profile.snapshot(self._harness.targets)
        return reduce(merge, self._coordinator.snapshots() if self._coordinator else [], own)

    def _checkpoint(self) -> None:
        self._findings.save_baseline()
        snapshot = self._snapshot()
        try:
            if self._participant:
                self._participant.hand_in(snapshot, last=False)
                return
            self._save(build_report(snapshot, "running", self._progress.seconds))
        except OSError as error:
            self._progress.warn(f"cannot write a checkpoint: {error.strerror}")
        if time.monotonic() >= self._next_check and not self._participant:
            self._next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
            self._checker.start(new_folders(snapshot))

    def _conclude(self, ending: RunStatus) -> int:
        if self._coordinator:
            self._coordinator.dismiss()
            self._coordinator.wait()
        seconds = self._progress.seconds
        self._checkpoint()
        self._check_the_rest()
        report = build_report(snapshot := self._snapshot(last=True), ending.status, seconds)
        add_coverage(report, snapshot)
        report.status, code = self._verdict(ending, report)
        mark_flaky(report)
        try:
            self._save(report)
        except OSError as failure:
            report.errors.append(f"cannot write {self._report_file}: {failure.strerror}")
            code = code or EXIT_ERROR
        harness = (
            Path(self._harness.name) if FROZEN else self._harness.path
        )  # a built one's file is about to go
        announce(report, lambda folder: next_steps(folder, harness))
        return code

    def _check_the_rest(self) -> None:
        """After the check that may be running. One more signal ends the wait."""
        signals, patience = len(self._signals), _CHECK_SECONDS + 3 * self._options.limits.seconds
        deadline = time.monotonic() + (_CHECK_SECONDS_WHEN_STOPPED if signals else patience)
        for folders in [], new_folders(self._snapshot()):
            self._checker.start(folders)
            while self._checker.busy and len(self._signals) == signals and time.monotonic() < deadline:
                time.sleep(0.01)
        self._checker.close()

    def _verdict(self, ending: RunStatus, report: Report) -> tuple[Status, int]:
        options, found = self._options, bool(report.new_findings)
        if report.errors:
            return "stopped", EXIT_ERROR
        if ending.status == "stopped":
            stop = self._signals[0] if self._signals else None
            code = ending.code if stop in (None, signal.SIGTERM) else 128 + self._signals[0]
            return "stopped", EXIT_FINDING if found and options.keep_going else code
        # These jobs expect failing inputs, and libFuzzer's exit code says whether they did their work.
        upkeep = any(map(options.number, ("merge", "set_cover_merge", "minimize_crash", "cleanse_crash")))
        if ending.status == "completed" and found and not upkeep:
            code = ending.code if ending.code > 1 else options.number("error_exitcode", EXIT_FINDING)
            return "finding", code
        return ending.status, ending.code
