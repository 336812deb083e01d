"""The life of one worker, seen from its parent."""

import hashlib
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from fuzzloom.engine.context import Context
from fuzzloom.engine.coverage.sampling import Sample
from fuzzloom.engine.history import History
from fuzzloom.engine.messages import Caution, EntropyPoint, Leaving, OverMemory, Passed, Ready
from fuzzloom.engine.supervisor.bookkeeping import Findings
from fuzzloom.engine.supervisor.progress import Progress
from fuzzloom.engine.worker.runner import fuzz
from fuzzloom.errors import EXIT_FINDING, FuzzloomError
from fuzzloom.files import write_atomically
from fuzzloom.findings.checking.checker import dies_again
from fuzzloom.findings.identity.fatal import LEAK, WAITING, fatal_failure
from fuzzloom.findings.identity.symbols import symbolized
from fuzzloom.findings.occurrence import Occurrence, occurrence_of
from fuzzloom.harness.failure import SLOW_KINDS
from fuzzloom.isolation.child import Child
from fuzzloom.isolation.exits import hand_over_exit
from fuzzloom.isolation.limits import Exit, PythonWatchdog
from fuzzloom.isolation.signals import STOP_SIGNALS
from fuzzloom.isolation.stacks import EXITED, SAMPLE_SIGNAL, StackWatch
from fuzzloom.reports.counting.state import BETWEEN_RUNS, CUT_SHORT, FAILED_RUNS, IN_MUTATOR, RUNNING
from fuzzloom.reports.report import Status
from fuzzloom.terminal import printable

EXIT_HANG, EXIT_MEMORY, EXIT_TERMINATED = 70, 71, 72

_POLL_SECONDS = 0.02
_POLL_SECONDS_AFTER_HANG = 0.004
_SAMPLES_TO_RECOGNISE = 3
_CUT_SECONDS = 0.25  # native code, or an `except BaseException`, does not give way to a cut
_ANSWER_SECONDS = 1
_GRACE_SECONDS = 3
_EXIT_HANDLER_SECONDS = 30
_RESTART_SECONDS = 0.2
_RECENT_TRIED = 32


@dataclass(frozen=True)
class RunStatus:
    status: Status
    code: int
    restart: bool = False


RESTART, STOPPED = RunStatus("completed", 0, restart=True), RunStatus("stopped", EXIT_TERMINATED)


class Supervisor:
    def __init__(
        self, context: Context, findings: Findings, progress: Progress, should_stop: Callable[[], bool]
    ) -> None:
        self._context, self._findings, self._progress, self._should_stop = (
            context,
            findings,
            progress,
            should_stop,
        )
        self._first_iteration = context.state.iterations + 1
        self._history = History(self._first_iteration, context.command.oversized.longest)
        self._stacks = StackWatch()
        self._iteration = self._running = 0  # as they were at the last look
        self._fatal: Occurrence | None = None  # once it is clear how the worker is going to end
        self._cut_at = 0, 0.0  # the iteration, and how long it had run
        self._terminate_at = self._kill_at = float("inf")
        self._stopping = self._leaving = self._cut_a_blow_up = False
        self._died_of_news = self._quiet = False  # of a death that is no news, nothing is printed
        self._codes = {
            "timeout": context.options.number("timeout_exitcode", EXIT_HANG),
            "memory": EXIT_MEMORY,
            "crash": context.options.number("error_exitcode", EXIT_FINDING),
        }

    def run(
        self, argv: Sequence[str], between_looks: Callable[[], None], at_the_end: Callable[[], object]
    ) -> RunStatus:
        """`at_the_end` of a run that is complete comes before the exit handlers."""
        context, stacks, recogniser = self._context, self._stacks, self._findings.recogniser
        context.state.totals[RUNNING] = BETWEEN_RUNS
        work = partial(fuzz, context, self._history, stacks, argv)
        with closing(stacks), closing(Child(work, context.harness.relaunch)) as child:
            self._child, self._watchdog = child, PythonWatchdog(context.options.limits, child, stacks, 0)
            try:
                while child.exit_code is None:
                    messages = child.poll(_POLL_SECONDS_AFTER_HANG if recogniser.recorded else _POLL_SECONDS)
                    context.output.pass_on()
                    for message in messages:
                        self._receive(message, at_the_end)
                    if child.exit_code is None:
                        self._look()
                        self._progress.tick(self._watchdog.rss)
                        between_looks()
                stacks.read()
                recogniser.next_input(was_cut=True)
                status = self._status(child.exit_code)
                self._quiet |= status.restart and not self._died_of_news
                return status
            finally:
                context.output.finish(None if self._quiet else printable(symbolized(stacks.report)))

    def _receive(self, message: object, at_the_end: Callable[[], object]) -> None:
        match message:
            case Occurrence():
                self._findings.record(message, self._watchdog.first_rss)
                if self._findings.stop_the_run and not self._stopping:  # libFuzzer ends, with its artifact
                    self._stopping, self._kill_at = True, time.monotonic() + _GRACE_SECONDS
            case Passed(key):
                self._findings.note_input(key, passed=True)
            case Ready():
                self._watchdog = PythonWatchdog(self._context.options.limits, self._child, self._stacks, 0)
            case Leaving():
                self._let_leave(at_the_end)
            case OverMemory() if not self._fatal:
                self._end_as(self._watchdog.out_of_memory(), self._context.state.iterations)
            case EntropyPoint(stream, point):
                self._progress.add_entropy_point(stream, point)
            case Sample():
                self._progress.profile.add(message)
            case Caution(text):
                self._progress.warn(text)
            case FuzzloomError():
                raise message

    def _let_leave(self, at_the_end: Callable[[], object]) -> None:
        if self._stopping:
            self._kill_at = time.monotonic() + _EXIT_HANDLER_SECONDS
        elif not self._fatal:
            at_the_end()
        self._leaving, self._terminate_at = True, float("inf")
        hand_over_exit(to_fork=not self._context.harness.relaunch)
        self._context.departure.allow()

    def _stop(self, now: float) -> None:
        """A worker answers from its first run on, unless it is stuck in native code."""
        answers = self._context.state.iterations >= self._first_iteration
        self._stopping = True
        self._terminate_at = now + (_EXIT_HANDLER_SECONDS if self._leaving else _ANSWER_SECONDS * answers)
        self._kill_at = self._terminate_at + _GRACE_SECONDS
        self._context.departure.ask()

    def _look(self) -> None:
        state, watchdog, now = self._context.state, self._watchdog, time.monotonic()
        place = state.iterations, state.totals[RUNNING]
        if moved := place != (self._iteration, self._running) or not self._running:
            self._findings.recogniser.next_input(was_cut=self._cut_at[0] == self._iteration)
            self._iteration, self._running = place
            watchdog.begin()
        passed = watchdog.look()
        self._findings.follow_rechecks()
        if not (self._stopping or self._fatal) and (self._should_stop() or self._findings.stop_the_run):
            self._stop(now)
        if now >= self._kill_at:
            self._child.signal(signal.SIGKILL)
        elif now >= self._terminate_at:
            self._terminate_at = float("inf")
            self._child.signal(signal.SIGTERM)
        elif self._terminate_at < float("inf"):
            self._child.signal(SAMPLE_SIGNAL)
        elif self._stopping or self._fatal or self._leaving:
            return
        elif passed and self._running == IN_MUTATOR:
            raise FuzzloomError(
                f"a mutator of the harness {'hangs' if passed.kind == 'timeout' else 'ran out of memory'}"
            )
        elif passed:
            self._end_as(passed, self._iteration)
        elif self._running > 0 and not moved:
            self._watch_slow_run()

    def _end_as(self, passed: Exit, iteration: int) -> None:
        self._fatal = self._describe(passed, iteration, with_recent=True)
        # A run that ends here is left to libFuzzer for a while, which writes the artifact.
        if (named := self._named(self._fatal)) and self._context.stops_run(named.signature):
            self._kill_at = (
                time.monotonic() + _GRACE_SECONDS + self._watchdog.seconds * (passed.kind == "timeout")
            )
        else:
            self._kill_at = 0

    def _named(self, occurrence: Occurrence) -> Occurrence | None:
        """Whether a hang is known is clear only once the accepted ones have had their time."""
        if occurrence.kind in SLOW_KINDS and not self._findings.finish_rechecks(self._should_stop):
            return None
        return self._context.excuses.as_news(occurrence) or occurrence

    def _watch_slow_run(self) -> None:
        watchdog, recogniser = self._watchdog, self._findings.recogniser
        watchdog.sample()
        if watchdog.seconds > _POLL_SECONDS:
            self._findings.rechecker.start_slow_ones()
        if recogniser.recorded and self._stacks.samples >= _SAMPLES_TO_RECOGNISE:
            describe = partial(self._describe, iteration=self._iteration)
            if due := recogniser.due(watchdog, self._running - 1, self._progress.seconds, describe):
                self._cut_short(due)

    def _cut_short(self, occurrence: Occurrence) -> None:
        # An exception would leave a deadlock's locks held and its threads stuck.
        blocked = WAITING in occurrence.cause or self._child.sleeps()
        if self._cut_at[0] != self._iteration:
            self._cut_at = self._iteration, self._watchdog.seconds
            if occurrence.signature not in self._findings.recorder.findings:
                self._findings.record(occurrence)
            self._findings.recorder.count(occurrence.signature)
            self._cut_a_blow_up |= occurrence.kind == "memory"
            if not blocked:
                self._context.cut[0] = self._iteration
                self._child.signal(SAMPLE_SIGNAL)
        if blocked or self._watchdog.seconds - self._cut_at[1] > _CUT_SECONDS:
            self._fatal = occurrence
            self._child.signal(signal.SIGKILL)
            self._context.state.totals[CUT_SHORT] += 1

    def _describe(self, ended: Exit, iteration: int, with_recent: bool = False) -> Occurrence:
        harness, running = self._context.harness, self._context.state.totals[RUNNING]
        inputs = self._history.up_to(iteration, 0 if with_recent else 1)
        if not inputs:
            raise FuzzloomError("the harness needs more memory than -rss_limit_mb before its first input")
        pattern = list(harness.patterns)[running - 1] if running > 0 else harness.route(inputs[-1])[0][0].name
        return occurrence_of(
            fatal_failure(harness.targets, ended, pattern), inputs[-1], harness.suffix, inputs[:-1]
        )

    def _status(self, code: int) -> RunStatus:
        """What the worker's exit code means for the run."""
        context, watchdog, last_words = self._context, self._watchdog, self._stacks.fatal_error
        running = context.state.totals[RUNNING]
        if self._findings.stop_the_run:
            return RunStatus("finding", self._codes["crash"])
        if self._fatal:
            # What is left of a blow-up is no leak.
            return RESTART if self._fatal.claim == LEAK and self._cut_a_blow_up else self._after(self._fatal)
        if self._stopping:
            return STOPPED
        if self._leaving and last_words == EXITED:  # an exit handler did
            return RunStatus("completed", code)
        if self._stacks.died_of_sampling:
            return RESTART
        if not last_words and (status := self._from_outside(code)):
            return STOPPED if self._should_stop() else self._unless_by_target(status)
        if context.options.job == "lead" or (code == 0 and running == BETWEEN_RUNS and not last_words):
            return RunStatus("completed", code)
        if running == IN_MUTATOR:
            raise FuzzloomError("a mutator of the harness crashed the process")
        if last_words:
            ended = watchdog.crash()
        elif code == EXIT_MEMORY and (running or context.options.limits.growth_mb < 2 * watchdog.rss):
            ended = watchdog.out_of_memory()
        elif running == BETWEEN_RUNS:
            raise FuzzloomError(
                f"libFuzzer ended with code {code} while no input was running: see its output above"
            )
        else:
            ended = watchdog.hang() if code == self._codes["timeout"] else watchdog.crash()
        return self._after(self._describe(ended, context.state.iterations, with_recent=True))

    def _from_outside(self, code: int) -> RunStatus | None:
        """What this code stands for, if it may have had nothing to do with the input."""
        if code == EXIT_TERMINATED or -code in STOP_SIGNALS:
            return STOPPED
        if code == -signal.SIGKILL:
            return RunStatus("killed", 128 + signal.SIGKILL)
        early = self._watchdog.seconds < self._context.options.limits.seconds / 2
        asleep = code == self._codes["timeout"] != 0 and early and self._context.options.job != "lead"
        return RESTART if asleep else None  # the machine was suspended

    def _unless_by_target(self, status: RunStatus) -> RunStatus:
        """A target can send any signal and exit with any code. Running its input again tells."""
        context = self._context
        if inputs := self._history.up_to(context.state.iterations):
            if seen := dies_again(context.harness, inputs[-_RECENT_TRIED:], context.options.limits):
                return self._after(replace(seen, history=(), recent=inputs[:-1]))
            file = context.harness.layout.output / f"interrupted-{hashlib.sha1(inputs[-1]).hexdigest()}"
            write_atomically(file, inputs[-1])
            self._progress.warn(f"the fuzzing process was ended from outside; its last input is in {file}")
        return status

    def _after(self, fatal: Occurrence) -> RunStatus:
        context, named = self._context, self._named(fatal)
        if named is None:
            return STOPPED
        context.state.totals[FAILED_RUNS] += 1
        lost = int((self._watchdog.seconds + _RESTART_SECONDS) * 1e9)
        context.state.lost[list(context.harness.patterns).index(named.pattern)] += lost
        counted = self._cut_at[0] == context.state.iterations
        self._died_of_news = self._findings.record_fatal(named, self._watchdog.first_rss, counted)
        self._quiet = not self._died_of_news
        if context.stops_run(named.signature) or context.options.job in ("merge", "minimize"):
            return RunStatus("finding", self._codes[named.kind])
        return RESTART
