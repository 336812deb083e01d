"""One run of a harness, from its banner to its report, over as many fuzzing processes as it takes."""

import os
import shutil
import signal
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import reduce
from pathlib import Path

import atheris

from fuzzloom.engine.command import Command
from fuzzloom.engine.context import ASKED_TO_REST, REST_POLL_SECONDS, RESTING, Context
from fuzzloom.engine.coverage.tracer import Tracer
from fuzzloom.engine.options import Options
from fuzzloom.engine.supervisor.coordination import Leader, Worker
from fuzzloom.engine.supervisor.progress import Ledger
from fuzzloom.engine.supervisor.supervisor import EXIT_TERMINATED, Ending, Supervisor
from fuzzloom.errors import EXIT_ERROR, EXIT_FINDING, FuzzloomError
from fuzzloom.files import ensure_writable, refuse_foreign, write_json
from fuzzloom.findings.accepted.known import Rechecker
from fuzzloom.findings.checking.checker import Checker, mark_flaky, new_folders
from fuzzloom.findings.display import next_steps
from fuzzloom.findings.execution.harness_executor import run_inputs
from fuzzloom.findings.trust import remember
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import FROZEN, started_in
from fuzzloom.isolation.signals import noting_signals
from fuzzloom.reports.console import banner, closing_lines, summary_json
from fuzzloom.reports.counting.merging import Snapshot, merge
from fuzzloom.reports.counting.state import LOADED, BaseFuzzerState
from fuzzloom.reports.report import REPORT_MARK, Status, build_report, errors_in
from fuzzloom.terminal import say

_CHECK_SECONDS = 30
_CHECK_SECONDS_WHEN_STOPPED = 3


def fuzz(harness: Harness, state: BaseFuzzerState, options: Options) -> int:
    """Run as the command line says, and return the exit code."""
    if options.number("help"):
        atheris.Setup([harness.filename, "-help=1"], lambda data: None)
        atheris.Fuzz()
    if options.crew and not options.crew.is_dir():
        return EXIT_TERMINATED
    ensure_writable(harness.layout.output)
    if not options.crew:
        refuse_foreign(options.report or harness.layout.output / "report.json", REPORT_MARK)
    if not FROZEN:
        remember(harness.path)
    if options.job == "lead":
        os.chdir(started_in())  # for libFuzzer's logs. Its workers import the harness anew
    # Not a TemporaryDirectory: a child that leaves through `exit` would remove it.
    scratch = Path(tempfile.mkdtemp(prefix="fuzzloom-"))
    try:
        command = Command(harness, options, scratch)
        tracer = Tracer(harness, options, state, command.inputs)
        with closing(Rechecker(harness, options.limits)) as rechecker:
            context = Context(harness, options, state, command, tracer, rechecker.excuses)
            return Session(context, rechecker, scratch).run()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


class Session:
    def __init__(self, context: Context, rechecker: Rechecker, scratch: Path) -> None:
        self._context, self._harness, self._options = context, context.harness, context.options
        self._crew = context.options.crew or scratch
        self._worker = Worker(self._crew) if context.options.crew else None
        self._leader = Leader(scratch) if context.options.job == "lead" and not self._worker else None
        self._ledger = Ledger(context, rechecker, self._checkpoint)
        self._checker = Checker(self._harness, self._options.limits, self._ledger.warn)
        self._report_file = self._options.report or self._harness.layout.output / "report.json"
        self._signals: list[int] = []

    def run(self) -> int:
        with noting_signals(self._signals):
            return self._run()

    def _run(self) -> int:
        accepted = len(self._context.excuses.accepted)
        say(banner(self._harness, self._options.flags, self._context.tracer.mode, accepted))
        self._checkpoint()
        try:
            ending = self._supervise()
        except FuzzloomError as error:
            ending = Ending("stopped", EXIT_ERROR)
            self._ledger.errors.append(str(error))
        self._ledger.save_baseline()
        if self._worker:
            self._worker.hand_in(self._ledger.snapshot(), last=True)
            return ending.code
        return self._conclude(ending)

    def _supervise(self) -> Ending:
        ledger, options = self._ledger, self._options
        ledger.rechecker.run_quick_ones()
        # Each of -fork's many workers would spend the time again. They wait until a run is slow.
        thorough = options.job == "fuzz" and "seed_inputs" not in options.flags
        if thorough:
            ledger.rechecker.start_slow_ones()
        ledger.follow_rechecks()
        ending = Ending("completed", 0) if ledger.stopped_by_news else self._fuzz()
        while thorough and ending.status == "completed" and ledger.follow_rechecks(0.02):
            if self._should_stop():
                return Ending("stopped", EXIT_TERMINATED)
        return Ending("finding", EXIT_FINDING) if ledger.stopped_by_news else ending

    def _fuzz(self) -> Ending:
        context, ledger = self._context, self._ledger
        worker_options = self._worker_options() if self._options.job == "lead" else []
        while not self._should_stop():
            ending = Supervisor(context, ledger, self._should_stop, self._take_turns).run(
                context.command.argv(worker_options)
            )
            loaded = bool(context.state.totals[LOADED])
            spent = context.state.iterations, ledger.seconds, ledger.restarts + 1
            if not (ending.restart and context.command.spend(*spent, loaded)):
                return ending
            ledger.restarts += 1
            context.tracer.prepare_restart()
            if loaded and context.rest[0]:  # a process that dies this often never gets to rest by itself
                context.rest[0] = RESTING
                self._take_turns()
        return Ending("stopped", EXIT_TERMINATED)

    def _should_stop(self) -> bool:
        return bool(self._signals) or (self._worker is not None and self._worker.dismissed)

    def _take_turns(self) -> None:
        """In a campaign, a fuzzer rests while others have the cores, and so starts only once."""
        rest, worker = self._context.rest, self._worker
        if not (worker and self._options.managed and worker.asked_to_rest):
            rest[0] = 0
        elif rest[0] == RESTING:
            began = time.monotonic()
            self._checkpoint()
            worker.confirm_rest()
            while worker.asked_to_rest and not self._should_stop():
                time.sleep(REST_POLL_SECONDS)
            rest[0] = 0
            self._ledger.leave_out(time.monotonic() - began)
        elif not rest[0] and not self._ledger.follow_rechecks():
            rest[0] = ASKED_TO_REST

    def _worker_options(self) -> list[str]:
        options = self._options
        # -fork compares the features of different processes, and only full tracing numbers them alike.
        forking = options.number("fork") > 0
        passed = [
            f"--crew={self._crew}",
            f"--trace={'full' if forking else options.trace}",
            f"--checkpoint-interval={options.checkpoint_interval}",
            f"--seed-corpus-size={options.seed_corpus_size}",
            "--rare-results" if options.rare_results and not forking else "--no-rare-results",
            *(["--keep-going"] if options.keep_going else []),
        ]
        if (options.number("minimize_crash") or options.number("cleanse_crash")) and options.paths[
            0
        ].is_file():
            seen = run_inputs(self._harness, [options.paths[0].read_bytes()], options.limits).occurrences
            seen.sort(key=lambda occurrence: occurrence.signature in self._context.excuses.known)
            # Any hang or crash will do for libFuzzer; other failures must keep their signature.
            passed += [f"--goal={s.signature}" for s in seen[:1] if s.kind in ("invariant", "exception")]
        return passed

    def _snapshot(self) -> Snapshot:
        return reduce(merge, self._leader.snapshots() if self._leader else [], self._ledger.snapshot())

    def _checkpoint(self) -> None:
        self._ledger.save_baseline()
        try:
            if self._worker:
                self._worker.hand_in(self._ledger.snapshot(), last=False)
            else:
                report = build_report(snapshot := self._snapshot(), "running", self._ledger.seconds)
                write_json(self._report_file, report)
                self._checker.keep_up(new_folders(snapshot))
        except OSError as error:
            self._ledger.warn(f"cannot write a checkpoint: {error.strerror}")

    def _conclude(self, ending: Ending) -> int:
        if self._leader:
            self._leader.dismiss()
            self._leader.wait()
        seconds, signals = self._ledger.seconds, len(self._signals)
        self._checkpoint()
        folders = new_folders(snapshot := self._snapshot())
        patience = _CHECK_SECONDS + 3 * self._options.number("timeout")
        deadline = time.monotonic() + (_CHECK_SECONDS_WHEN_STOPPED if signals else patience)
        self._checker.finish(folders, lambda: len(self._signals) > signals or time.monotonic() > deadline)

        status, code = self._verdict(ending, bool(folders), bool(errors_in(snapshot)))
        report = build_report(self._snapshot(), status, seconds)
        mark_flaky(report["findings"])
        try:
            write_json(self._report_file, report)
        except OSError as failure:
            report["errors"].append(f"cannot write {self._report_file}: {failure.strerror}")
            code = code or EXIT_ERROR
        with suppress(OSError):  # the terminal may be what has gone
            sys.stderr.write(summary_json(report))
            say("\n".join(closing_lines(report, lambda folder: next_steps(folder, self._harness.path))))
        return code

    def _verdict(self, ending: Ending, found: bool, failed: bool) -> tuple[Status, int]:
        options = self._options
        if failed:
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
