"""The worker: libFuzzer, and what happens to each of its inputs."""

import ctypes
import gc
import signal
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from os import _exit  # before it is replaced, to tell a target's exits from ours
from time import perf_counter_ns
from types import FrameType, FunctionType
from typing import NoReturn

import atheris

from fuzzloom.engine.context import Context
from fuzzloom.engine.history import History
from fuzzloom.engine.messages import OverMemory, Ready
from fuzzloom.engine.mutation.mutator import Mutator, keeping_tag
from fuzzloom.engine.mutation.result import RunResult
from fuzzloom.engine.pause import Mutate
from fuzzloom.engine.worker.listener import WorkerListener
from fuzzloom.errors import EXIT_ERROR, FuzzloomError
from fuzzloom.harness.case import Abandoned, Case
from fuzzloom.harness.failure import Failure
from fuzzloom.harness.pattern import Pattern
from fuzzloom.harness.strays import Strays
from fuzzloom.isolation.child import Outbox
from fuzzloom.isolation.exits import is_measured, on_c_exit
from fuzzloom.isolation.limits import peak_rss_mb
from fuzzloom.isolation.signals import obey_signals
from fuzzloom.isolation.stacks import StackWatch
from fuzzloom.reports.counting.state import (
    BETWEEN_RUNS,
    COLLECTIONS,
    CUT_SHORT,
    FAILED_RUNS,
    ITERATIONS,
    LOADED,
    PROBED,
    RUNNING,
)
from fuzzloom.terminal import one_line

ROUND = 256
_SLOW_NANOSECONDS = 2_000_000
_GC_SHARE = 0.01
_NANOSECONDS_BETWEEN_REVIEWS = 20_000_000
_SHARE_OF_TIMEOUT_WITH_PROBES = 0.25


class NewFinding(Exception):
    """Handed to Atheris, so that libFuzzer writes its artifact and ends as it does for any crash."""


class _CutShort(Abandoned):
    """The supervisor has recognised a hang or a blow-up that is already recorded."""


class _TooSlowWithProbes(Abandoned):
    """Probes might push this run past the time limit. It is run again without them."""


def fuzz(context: Context, history: History, stacks: StackWatch, argv: Sequence[str], outbox: Outbox) -> None:
    vars(context.harness)["state"] = context.state  # a relaunched harness has made one of its own
    Runner(context, history, stacks, outbox).fuzz(argv)


class Runner:
    def __init__(self, context: Context, history: History, stacks: StackWatch, outbox: Outbox) -> None:
        self._context, self._history, self._stacks = context, history, stacks
        self._state, self._totals = context.state, context.state.totals
        self._patterns = list(context.harness.patterns.values())
        self._wrapped = [pattern.is_wrapped for pattern in self._patterns]
        self._result = RunResult()
        # A stray exception may be an earlier input's, and says nothing about the running one.
        self._absorbing_strays = False
        self._listener = WorkerListener(
            context, history, outbox, lambda: self._loading and not self._absorbing_strays
        )
        self._mutator = Mutator(context, self._result, self._listener.warn, self._abort)
        self._reruns = self._listener.feedback.reruns
        self._loading = True  # until the mutator makes the inputs
        self._index_of = {tag: pool.index for tag, pool in self._mutator.by_tag.items()}
        self._first = self._totals[ITERATIONS] + 1
        self._next_collection = 0.0
        self._watched = False
        self._coverage = context.coverage
        self._coverage.sampler.send = self._listener.send
        self._next_review = self._began = 0
        self._strays = Strays(context.harness.module)
        self._unrun = context.command.committed - context.fatal_inputs

    def fuzz(self, argv: Sequence[str]) -> None:
        obey_signals()
        # At the end of its budget libFuzzer leaves through C's `exit`, and Python's handlers do not run.
        on_c_exit(self._on_exit)
        self._coverage.start()
        gc.freeze()
        self._listener.send(Ready())
        options = self._context.options
        mutate: Mutate = keeping_tag if options.job == "minimize" else self._mutator.mutate
        mutate = self._context.pause.before(mutate) if options.managed else mutate
        atheris.Setup([*argv, *self._context.output.divert()], self._test_one, custom_mutator=mutate)
        try:
            atheris.Fuzz()
        except SystemExit as ending:
            self._flush_strays()
            if self._listener.stopper:
                self._context.departure.leave(self._listener.send)
                ctypes.PyDLL(None).exit(1)  # libFuzzer writes its artifact from an exit handler of C
            _exit(ending.code if isinstance(ending.code, int) else 0)

    def _test_one(self, data: bytes) -> None:
        totals = self._totals
        try:
            if self._loading:
                if self._mutator.started:
                    self._end_loading()
                elif not self._admit(data := self._context.command.oversized.whole(data)):
                    return
            totals[ITERATIONS] = iteration = self._history.push(data)
            head, newline, payload = data.partition(b"\n")
            index = self._index_of.get(head)
            if index is not None and newline:
                self._run(index, payload, data)
            elif self._index_of:
                self._run_untagged(data)
            else:
                self._run(0, data, data)
            if not iteration % ROUND:
                self._end_round()
        except BaseException as error:
            self._abort(error)
        if self._listener.stopper:
            self._catch_up()
            _crash_with(self._listener.stopper)

    def _run_untagged(self, data: bytes) -> None:
        patterns, payload = self._context.harness.route(data)
        for pattern in patterns:
            if not self._listener.stopper:
                self._run(self._patterns.index(pattern), payload, data)

    def _run(self, index: int, payload: bytes, data: bytes) -> None:
        state, totals, pattern, result = self._state, self._totals, self._patterns[index], self._result
        case = Case(payload, pattern.name, self._listener)
        state.runs[index] += 1
        if watched := result.watched:
            self._watch(case)
        totals[RUNNING] = index + 1
        began = perf_counter_ns()
        try:
            pattern.run(case)
            if self._strays:
                self._absorb_strays(case)
        except _CutShort:
            totals[CUT_SHORT] += 1
            totals[FAILED_RUNS] += 1
            self._mutator.avoid(data)
        except _TooSlowWithProbes:
            result.abandoned = True
        except Abandoned:
            pass
        result.ended = ended = perf_counter_ns()
        elapsed = ended - began
        if not watched:
            state.record(index, elapsed, data)
        elif result.pumped:
            self._coverage.tracer.forget_counts()  # or the corpus would fill with long inputs
        if elapsed > _SLOW_NANOSECONDS:
            self._after_slow_run(index, elapsed)
        totals[RUNNING] = BETWEEN_RUNS
        result.appetite, result.boundaries = case.appetite, case.boundaries
        if case.checks:
            state.checks[index] += case.checks
        elif result.appetite == 0 and self._wrapped[index]:
            state.unread[index] += 1
        if case.refused:
            state.refused[index] += 1
        while self._reruns:
            self._mutator.pools[index].run_again(self._reruns.pop(0))
        if self._loading:
            self._after_loading(index, payload[: case.appetite], data)

    def _watch(self, case: Case) -> None:
        result = self._result
        self._totals[PROBED] += result.probing
        self._began = perf_counter_ns()
        if not result.pumped:
            result.spans = case.record_spans()

    def _catch_up(self) -> None:
        """Before the process ends: what is only done now and then."""
        self._state.add_up()
        self._coverage.note_hits()

    def _absorb_strays(self, case: Case) -> None:
        self._absorbing_strays = True
        with suppress(Abandoned):
            case.absorb_strays(self._strays)
        self._absorbing_strays = False

    def _end_loading(self) -> None:
        self._loading, self._totals[LOADED] = False, 1

    def _admit(self, data: bytes) -> bool:
        """Whether to run an input that did not come from the mutator."""
        if not self._watched:
            # Not earlier: libFuzzer sets no handler for a signal that has one, and its own must run too.
            self._watched = True
            self._context.output.restore()
            self._stacks.answer(self._cut_if_asked)
            self._coverage.show_counters()
        options = self._context.options
        restarted = self._first > 1 and options.job == "fuzz" and self._totals[LOADED] and not is_measured()
        over_budget = restarted and 0 < options.number("runs") <= self._totals[ITERATIONS]
        return not over_budget and hash(data) not in self._context.fatal_inputs

    def _after_loading(self, index: int, payload: bytes, data: bytes) -> None:
        whole = self._mutator.add_loaded(index, payload, data)
        if hash(data) in self._context.command.committed:
            self._unrun.discard(hash(data))
            self._totals[LOADED] |= not self._unrun
            if whole:
                self._listener.after_committed_input(self._patterns[index].name, data)
        self._coverage.follow_imports()

    def _on_exit(self) -> None:
        self._flush_strays()
        if self._totals[RUNNING] == BETWEEN_RUNS:  # else the target has exited, and a restart may follow
            self._context.departure.leave(self._listener.send)

    def _flush_strays(self) -> None:
        """What the last inputs have left behind is put down to the very last."""
        self._catch_up()
        if self._watched and self._totals[RUNNING] == BETWEEN_RUNS and not self._listener.stopper:
            try:
                self._strays.flush(self._context.options.limits.seconds)
                for data in self._history.up_to(self._totals[ITERATIONS], 1):
                    self._absorb_strays(
                        Case(data, self._context.harness.route(data)[0][-1].name, self._listener)
                    )
            except BaseException as error:
                self._abort(error)

    def _cut_if_asked(self, stack: list[FrameType]) -> None:
        if self._context.departure.asked and not self._listener.sending.locked():
            self._context.departure.leave(self._listener.send)
            signal.raise_signal(signal.SIGTERM)
        asked = self._context.cut[0] == self._totals[ITERATIONS]
        in_pattern = any(frame.f_code is Pattern.run.__code__ for frame in stack)
        if in_pattern and not self._listener.sending.locked():
            if asked:
                self._context.cut[0] = 0
                raise _CutShort
            patience = self._context.options.limits.seconds * _SHARE_OF_TIMEOUT_WITH_PROBES
            if self._result.probing and 0 < patience * 1e9 < perf_counter_ns() - self._began:
                raise _TooSlowWithProbes

    def _after_slow_run(self, index: int, elapsed: int) -> None:
        self._stacks.release_frames()
        if 0 < self._context.options.number("rss_limit_mb") < peak_rss_mb():
            # libFuzzer looks once a second, and would blame whichever input was running then.
            self._listener.send(OverMemory())
            time.sleep(3600)
        self._state.add_up()
        self._mutator.note_slow_run(index, elapsed)
        if elapsed > 10 * _SLOW_NANOSECONDS:
            self._mutator.schedule.review()

    def _end_round(self) -> None:
        self._coverage.follow_imports()
        self._coverage.retire_counters()
        self._state.add_up()
        if self._result.ended >= self._next_review:
            self._next_review = self._result.ended + _NANOSECONDS_BETWEEN_REVIEWS
            self._mutator.review()
            self._state.refresh_outlier_limit()
        began = time.monotonic()
        if began >= self._next_collection:
            gc.collect()
            self._totals[COLLECTIONS] += 1
            self._next_collection = began + (time.monotonic() - began) / _GC_SHARE

    def _abort(self, error: BaseException) -> NoReturn:
        """An error of the kit or of a mutator must not reach Atheris, which would call it a crash."""
        text = str(error)
        if not isinstance(error, FuzzloomError):
            text = "this is a fault in fuzzloom, not in the target:\n" + "".join(
                traceback.format_exception(error)
            )
        self._listener.send(FuzzloomError(text))
        _exit(EXIT_ERROR)


def _crash_with(failure: Failure) -> None:
    """ClusterFuzz tells crashes apart by their innermost frames, so one is named after the signature."""

    def crash(error: Exception) -> None:
        raise error

    code = crash.__code__.replace(co_name=failure.signature.replace("-", "_"))
    FunctionType(code, {})(NewFinding(one_line(failure.message)))
