"""One run of a harness, from its banner to its report, over as many fuzzing processes as it takes."""

import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from functools import reduce
from pathlib import Path

import atheris

from fuzzloom.engine.checking import Checker, mark_flaky, new_folders
from fuzzloom.engine.command import Command
from fuzzloom.engine.context import ASKED_TO_REST, REST_POLL_SECONDS, RESTING, Context
from fuzzloom.engine.crew import Leader, Worker
from fuzzloom.engine.ledger import Ledger
from fuzzloom.engine.options import Options
from fuzzloom.engine.supervisor import EXIT_TERMINATED, Ending, Supervisor
from fuzzloom.engine.tracing import Tracer
from fuzzloom.errors import EXIT_ERROR, EXIT_FINDING, FuzzloomError
from fuzzloom.files import ensure_writable, write_json
from fuzzloom.findings.display import next_steps
from fuzzloom.findings.known import known_findings
from fuzzloom.findings.trial import run_inputs
from fuzzloom.harness.harness import Harness
from fuzzloom.isolation.limits import Limits
from fuzzloom.metrics.console import banner, closing_lines, summary_json
from fuzzloom.metrics.merging import Snapshot, merge
from fuzzloom.metrics.report import Status, build_report
from fuzzloom.metrics.state import BaseFuzzerState
from fuzzloom.terminal import say

_STOP_CODES = {signal.SIGINT: 130, signal.SIGTERM: EXIT_TERMINATED, signal.SIGHUP: 129}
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
    # Not a TemporaryDirectory: a child that leaves through `exit` would remove it.
    scratch = Path(tempfile.mkdtemp(prefix="fuzzloom-"))
    try:
        known = known_findings(harness.layout)
        command = Command(harness, options, scratch)
        tracer = Tracer(harness, options, state, command.inputs)
        context = Context(harness, options, state, command, tracer, known)
        return Session(context, scratch).run()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


class Session:
    def __init__(self, context: Context, scratch: Path) -> None:
        self._context, self._harness, self._options = context, context.harness, context.options
        self._crew = context.options.crew or scratch
        self._worker = Worker(self._crew) if context.options.crew else None
        self._leader = Leader(scratch) if context.options.job == "lead" and not self._worker else None
        self._ledger = Ledger(context, self._checkpoint)
        self._checker = Checker(self._harness, self._ledger.warn)
        self._report_file = self._options.report or self._harness.layout.output / "report.json"
        self._signals: list[signal.Signals] = []

    def run(self) -> int:
        for number in _STOP_CODES:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, lambda number, frame: self._signals.append(signal.Signals(number)))
        say(banner(self._harness, self._options.flags, self._context.tracer.mode, len(self._context.known)))
        self._checkpoint()
        try:
            ending = self._supervise()
        except FuzzloomError as error:
            ending = Ending("stopped", EXIT_ERROR)
            self._ledger.errors.append(str(error))
        if self._worker:
            self._worker.hand_in(self._ledger.snapshot(), last=True)
            return ending.code
        return self._conclude(ending)

    def _supervise(self) -> Ending:
        context, ledger = self._context, self._ledger
        worker_options = self._worker_options() if self._options.job == "lead" else []
        while not self._should_stop():
            ending = Supervisor(context, ledger, self._should_stop, self._take_turns).run(
                context.command.argv(worker_options)
            )
            if not ending.restart:
                return ending
            if not context.command.spend(context.state.iterations, ledger.seconds, ledger.restarts + 1):
                return ending
            ledger.restarts += 1
            context.tracer.prepare_restart()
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
        elif not rest[0]:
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
            limits = Limits(options.number("timeout"), options.number("rss_limit_mb"))
            seen = run_inputs(self._harness, [options.paths[0].read_bytes()], limits)
            seen.sort(key=lambda sighting: sighting.signature in self._context.known)
            # Any hang or crash will do for libFuzzer; other failures must keep their signature.
            passed += [f"--goal={s.signature}" for s in seen[:1] if s.kind in ("invariant", "exception")]
        return passed

    def _snapshot(self) -> Snapshot:
        return reduce(merge, self._leader.snapshots() if self._leader else [], self._ledger.snapshot())

    def _checkpoint(self) -> None:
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

        status, code = self._verdict(ending, bool(folders), bool(snapshot["errors"]))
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
            code = _STOP_CODES[self._signals[0]] if self._signals else ending.code
            return "stopped", EXIT_FINDING if found and options.keep_going else code
        # These jobs expect failing inputs, and libFuzzer's exit code says whether they did their work.
        upkeep = any(map(options.number, ("merge", "set_cover_merge", "minimize_crash", "cleanse_crash")))
        if ending.status == "completed" and found and not upkeep:
            code = ending.code if ending.code > 1 else options.number("error_exitcode", EXIT_FINDING)
            return "finding", code
        return ending.status, ending.code
