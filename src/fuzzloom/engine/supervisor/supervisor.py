"""The life of one fuzzing process, seen from its parent."""

import hashlib
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fuzzloom.engine.context import Context
from fuzzloom.engine.history import History
from fuzzloom.engine.supervisor.monitor import Monitor
from fuzzloom.engine.supervisor.progress import Ledger
from fuzzloom.engine.worker.runner import fuzz
from fuzzloom.errors import EXIT_FINDING, FuzzloomError
from fuzzloom.files import write_atomically
from fuzzloom.findings.accepted.baseline import key_of
from fuzzloom.findings.accepted.known import SLOW_KINDS
from fuzzloom.findings.checking.checker import dies_again
from fuzzloom.findings.identity.fatal import WAITING, fatal_failure
from fuzzloom.findings.occurrence import Occurrence, occurrence_of
from fuzzloom.isolation.child import Child
from fuzzloom.isolation.limits import Exit, crash_cause
from fuzzloom.isolation.signals import STOP_SIGNALS
from fuzzloom.isolation.stacks import SAMPLE_SIGNAL, StackWatch
from fuzzloom.reports.counting.state import BETWEEN_RUNS, CUT_SHORT, FAILED_RUNS, IN_MUTATOR, RUNNING
from fuzzloom.reports.report import Status

EXIT_HANG, EXIT_MEMORY, EXIT_TERMINATED = 70, 71, 72

_POLL_SECONDS = 0.02
_POLL_SECONDS_AFTER_HANG = 0.004
_CUT_SECONDS = 0.25  # native code, or an `except BaseException`, does not give way to a cut
_GRACE_SECONDS = 3
_RECENT_TRIED = 32


@dataclass(frozen=True)
class Ending:
    status: Status
    code: int
    restart: bool = False


class Supervisor:
    def __init__(
        self,
        context: Context,
        ledger: Ledger,
        should_stop: Callable[[], bool],
        take_turns: Callable[[], None],
    ) -> None:
        self._take_turns = take_turns
        self._context, self._ledger, self._should_stop = context, ledger, should_stop
        options = context.options
        self._first = context.state.iterations + 1
        self._history = History(self._first, context.command.oversized.longest)
        self._stacks = StackWatch()
        self._death: Exit | None = None  # once it is clear how the process is going to end
        self._cut_at = 0, 0.0
        self._suspect = (
            0,
            0.0,
            0.0,
        )  # a run in a recorded loop: its number, its time so far, and its allowance
        self._kill_at = float("inf")
        self._stopping = self._found = self._cut_a_blow_up = False
        self._codes = {
            "timeout": options.number("timeout_exitcode", EXIT_HANG),
            "memory": EXIT_MEMORY,
            "crash": options.number("error_exitcode", EXIT_FINDING),
        }

    def run(self, argv: Sequence[str]) -> Ending:
        context, history, stacks = self._context, self._history, self._stacks
        context.state.totals[RUNNING] = BETWEEN_RUNS
        work = partial(fuzz, context, history, stacks, argv)
        with closing(stacks), closing(Child(work, context.harness.relaunch)) as child:
            monitor = self._monitor = Monitor(context, child, stacks)
            while child.exit_code is None:
                for topic, content in child.poll(
                    _POLL_SECONDS_AFTER_HANG if self._ledger.hangs else _POLL_SECONDS
                ):
                    self._receive(topic, content)
                if child.exit_code is None:
                    monitor.look()
                    self._ledger.follow_rechecks()
                    self._intervene(child)
                    self._ledger.tick(monitor.rss)
                    self._take_turns()
            stacks.read()
            return self._ending(child.exit_code)

    def _receive(self, topic: str, content: Any) -> None:
        if topic == "finding":
            self._ledger.record(content, self._monitor.first_rss)
            self._found |= self._context.stops_run(content.signature)
        elif topic == "passed":
            self._ledger.baseline[content] = True
        elif topic == "ready":
            self._monitor.note_start()
        elif topic == "over_memory":
            self._monitor.note_over_memory()
        elif topic == "entropy":
            self._ledger.add_entropy_point(*content)
        elif topic == "warning":
            self._ledger.warn(content)
        else:
            raise FuzzloomError(content)

    def _intervene(self, child: Child) -> None:
        monitor, now = self._monitor, time.monotonic()
        if now >= self._kill_at:
            child.signal(signal.SIGKILL)
        elif self._stopping or self._death:
            return
        elif self._should_stop() or self._ledger.stopped_by_news:
            self._stopping, self._kill_at = True, now + _GRACE_SECONDS
            child.signal(signal.SIGTERM)
        elif monitor.running == IN_MUTATOR and (monitor.overdue or monitor.over_memory):
            raise FuzzloomError(
                f"a mutator of the harness {'hangs' if monitor.overdue else 'ran out of memory'}"
            )
        elif death := monitor.over_memory or (monitor.hang() if monitor.overdue else None):
            self._death, self._doomed = death, self._occurrence(death, monitor.iteration)
            news = self._as_news(self._doomed)
            # A run that ends here is left to libFuzzer for a while, which writes the artifact.
            stops = self._context.stops_run((news or self._doomed).signature)
            self._kill_at = now + (
                _GRACE_SECONDS + monitor.seconds * (death.kind == "timeout") if stops else 0
            )
        else:
            self._watch_for_recorded(child)

    def _as_news(self, occurrence: Occurrence) -> Occurrence | None:
        """Whether a hang is known is clear only once the accepted ones have had their time."""
        if occurrence.kind in SLOW_KINDS:
            self._ledger.rechecker.start_slow_ones()
            while self._ledger.follow_rechecks(_POLL_SECONDS):
                if self._should_stop():
                    self._stopping = True
                    return None
        return self._context.excuses.as_news(occurrence)

    def _watch_for_recorded(self, child: Child) -> None:
        monitor, ledger = self._monitor, self._ledger
        suspect, seconds, allowance = self._suspect
        if suspect not in (0, monitor.iteration):
            if self._cut_at[0] != suspect:
                ledger.patience.note_ending(seconds)
            self._suspect = 0, 0.0, 0.0
        if monitor.seconds > _POLL_SECONDS:
            ledger.rechecker.start_slow_ones()
        if ledger.hangs and (death := monitor.recognised(ledger.hangs)):
            if suspect != monitor.iteration:
                allowance = self._allowance(death)
            self._suspect = monitor.iteration, monitor.seconds, allowance
            if monitor.seconds >= allowance:
                self._cut_short(child, death)

    def _allowance(self, death: Exit) -> float:
        context = self._context
        occurrence = self._occurrence(death, self._monitor.iteration, with_recent=False)
        passed = context.excuses.baseline.get(key_of(occurrence.pattern, occurrence.input))
        given = context.options.job == "files" or hash(occurrence.input) in context.command.committed
        # A seed runs to its end or to the limit, unless it is on record as failing.
        if occurrence.signature in context.excuses.known and (passed or (given and passed is None)):
            return float("inf")
        return self._ledger.patience.next_suspect(self._ledger.seconds) if death.kind == "timeout" else 0

    def _cut_short(self, child: Child, death: Exit) -> None:
        monitor = self._monitor
        occurrence = self._occurrence(death, monitor.iteration, with_recent=False)
        # An exception would leave a deadlock's locks held and its threads stuck.
        blocked = WAITING in occurrence.cause or child.sleeps()
        if self._cut_at[0] != monitor.iteration:
            self._cut_at = monitor.iteration, monitor.seconds
            self._ledger.count(occurrence)
            self._cut_a_blow_up |= death.kind == "memory"
            if not blocked:
                self._context.cut[0] = monitor.iteration
                child.signal(SAMPLE_SIGNAL)
                return
        if blocked or monitor.seconds - self._cut_at[1] > _CUT_SECONDS:
            self._death, self._doomed, self._kill_at = death, occurrence, 0
            child.signal(signal.SIGKILL)
            self._context.state.totals[CUT_SHORT] += 1

    def _occurrence(self, death: Exit, iteration: int, with_recent: bool = True) -> Occurrence:
        harness, running = self._context.harness, self._context.state.totals[RUNNING]
        inputs = self._history.up_to(iteration) if with_recent else self._history.up_to(iteration, 1)
        if not inputs:
            raise FuzzloomError("the harness needs more memory than -rss_limit_mb before its first input")
        pattern = list(harness.patterns)[running - 1] if running > 0 else harness.route(inputs[-1])[0][0].name
        return occurrence_of(
            fatal_failure(harness.targets, death, pattern), inputs[-1], harness.suffix, inputs[:-1]
        )

    def _ending(self, code: int) -> Ending:
        context, monitor, stacks = self._context, self._monitor, self._stacks
        iteration, running = context.state.iterations, context.state.totals[RUNNING]
        if self._found or self._ledger.stopped_by_news:
            return Ending("finding", self._codes["crash"])
        if monitor.over_memory and monitor.over_memory.gradual and self._cut_a_blow_up:
            return Ending("completed", 0, restart=True)  # what is left of a blow-up is no leak
        if self._death:
            return self._after_death(self._doomed)
        if self._stopping or (code and self._should_stop()):
            return Ending("stopped", EXIT_TERMINATED)
        if stacks.died_of_sampling:
            return Ending("completed", 0, restart=True)
        if not stacks.fatal_error and (ending := self._from_outside(code)):
            return self._unless_by_target(ending)
        if context.options.job == "lead" or (
            code == 0 and running == BETWEEN_RUNS and not stacks.fatal_error
        ):
            return Ending("completed", code)
        if running == IN_MUTATOR:
            raise FuzzloomError("a mutator of the harness crashed the process")
        if stacks.fatal_error:
            return self._after_death(
                self._occurrence(Exit("crash", stacks.stacks(), stacks.fatal_error), iteration)
            )
        if code == EXIT_MEMORY and 0 < context.options.number("rss_limit_mb") < 2 * monitor.rss:
            monitor.note_over_memory()
            assert monitor.over_memory
            return self._after_death(self._occurrence(monitor.over_memory, iteration))
        if running == BETWEEN_RUNS:
            raise FuzzloomError(
                f"libFuzzer ended with code {code} while no input was running: see its output above"
            )
        death = {self._codes["timeout"]: monitor.hang(), EXIT_MEMORY: Exit("memory", stacks.stacks())}.get(
            code
        )
        return self._after_death(
            self._occurrence(death or Exit("crash", [], crash_cause("", code)), iteration)
        )

    def _from_outside(self, code: int) -> Ending | None:
        """The ending that this code stands for, if it may have had nothing to do with the input."""
        if code == EXIT_TERMINATED or -code in STOP_SIGNALS:
            return Ending("stopped", EXIT_TERMINATED)
        if code == -signal.SIGKILL:
            return Ending("killed", 128 + signal.SIGKILL)
        early = self._monitor.seconds < self._context.options.number("timeout") / 2
        if code == self._codes["timeout"] != 0 and early and self._context.options.job != "lead":
            return Ending("completed", 0, restart=True)  # the machine was asleep
        return None

    def _unless_by_target(self, ending: Ending) -> Ending:
        """A target can send any signal and exit with any code. Running its input again tells."""
        context = self._context
        inputs = self._history.up_to(context.state.iterations)
        if not inputs:
            return ending
        if seen := dies_again(context.harness, inputs[-_RECENT_TRIED:], context.options.limits):
            return self._after_death(replace(seen, history=(), recent=inputs[:-1]))
        file = context.harness.layout.output / f"interrupted-{hashlib.sha1(inputs[-1]).hexdigest()}"
        write_atomically(file, inputs[-1])
        self._ledger.warn(f"the fuzzing process was ended from outside; its last input is in {file}")
        return ending

    def _after_death(self, occurrence: Occurrence) -> Ending:
        context, news = self._context, self._as_news(occurrence)
        if news is None and occurrence.signature not in context.excuses.known:  # stopped before it was clear
            return Ending("stopped", EXIT_TERMINATED)
        if news is None and hash(occurrence.input) in context.command.committed:
            self._ledger.baseline[key_of(occurrence.pattern, occurrence.input)] = False
        occurrence = news or occurrence
        context.state.totals[FAILED_RUNS] += 1
        stops = context.stops_run(occurrence.signature)
        repeat = occurrence.signature in context.smallest or news is None
        if not repeat:
            context.first_fatal_inputs.add(hash(occurrence.input))
        elif not stops and hash(occurrence.input) not in context.first_fatal_inputs:
            context.command.remove_artifact(occurrence.kind, occurrence.input)
        if self._cut_at[0] != context.state.iterations:
            self._ledger.record(occurrence, self._monitor.first_rss)
            self._ledger.count(occurrence)
        context.fatal_inputs.add(hash(occurrence.input))
        if stops or context.options.job in ("merge", "minimize"):
            return Ending("finding", self._codes[occurrence.kind])
        return Ending("completed", 0, restart=True)
