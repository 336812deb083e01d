"""The Listener of a fuzzing process: it counts, and sends the supervisor each finding that is news."""

import threading
from collections import Counter
from dataclasses import replace

from fuzzloom.engine.context import Context
from fuzzloom.engine.history import History
from fuzzloom.engine.mutation.mutator import Mutator
from fuzzloom.engine.worker.feedback import Steering
from fuzzloom.findings.accepted.baseline import key_of
from fuzzloom.findings.accepted.excuses import regression
from fuzzloom.findings.folder import REGRESSED
from fuzzloom.findings.occurrence import occurrence_of
from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import Failure
from fuzzloom.isolation.child import Outbox
from fuzzloom.reports.counting.state import FAILED_RUNS

# A cause that holds fuzzed text would otherwise fill the disk with folders.
MAX_CAUSES = 100
MAX_FINDINGS = 1000


class WorkerListener:
    def __init__(self, context: Context, history: History, mutator: Mutator, outbox: Outbox) -> None:
        self._context, self._state, self._history, self._outbox = context, context.state, history, outbox
        self._causes: Counter[tuple[str, str]] = Counter()
        self._warned: set[str] = set()
        self.sending = threading.Lock()
        self.stopper: Failure | None = None
        self.starting = b""  # the input, while it is one that the run starts from
        self._failed_run = 0, ""
        pools = dict(zip(context.harness.patterns, mutator.pools, strict=True))
        rewards = context.options.rare_results and context.options.job == "fuzz"
        self._steering = Steering(pools, context.tracer.novelty if rewards else None, self.send)

    def send(self, message: object) -> None:
        with self.sending:
            self._outbox.send(message)

    def warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.send(("warning", text))

    def failed(self, failure: Failure) -> bool:
        context, signature, iteration = self._context, failure.signature, self._state.iterations
        if self._failed_run != (iteration, failure.pattern):
            self._failed_run = iteration, failure.pattern
            self._state.totals[FAILED_RUNS] += 1
        if self.starting and context.excuses.used_to_pass(signature, failure.pattern, self.starting):
            signature += REGRESSED
        smallest = context.smallest.get(signature)
        if signature in context.excuses.known:
            if smallest is None:
                context.smallest[signature] = 0
                self.send(("finding", occurrence_of(replace(failure, evidence={}), b"", "")))
        elif smallest is None and self._is_one_too_many(failure):
            return False
        else:
            (data,) = self._history.up_to(iteration, 1)
            if smallest is None or len(data) < smallest:
                recent = self._history.up_to(iteration)[:-1] if smallest is None else ()
                occurrence = occurrence_of(failure, data, context.harness.suffix, recent)
                occurrence = occurrence if signature == failure.signature else regression(occurrence)
                context.excuses.covers(occurrence)  # a flaky finding is recognised only when it shows
                self.send(("finding", occurrence))
                context.smallest[signature] = len(data)
        self._state.finding_counts.add(signature)
        if context.stops_run(signature):
            self.stopper = self.stopper or failure
        return self.stopper is not None

    def after_committed_input(self, pattern: str, data: bytes) -> None:
        """Tell the supervisor of an input that the baseline lacks."""
        excuses = self._context.excuses
        passed = self._failed_run != (self._state.iterations, pattern)
        if passed and excuses.accepted and (key := key_of(pattern, data)) not in excuses.baseline:
            self.send(("passed", key))

    def _is_one_too_many(self, failure: Failure) -> bool:
        claim = failure.part, failure.headline
        if self._causes[claim] >= MAX_CAUSES:
            self.warn(
                f"{failure.headline!r} has over {MAX_CAUSES} causes, and no more are stored:"
                " keep fuzzed values out of `cause`"
            )
        elif self._causes.total() >= MAX_FINDINGS:
            self.warn(
                f"there are over {MAX_FINDINGS} findings, and no more are stored:"
                " keep fuzzed values out of invariants"
            )
        else:
            self._causes[claim] += 1
            return False
        self._state.counters.add("findings not stored")
        return True

    def raised(self, error: BaseException) -> list[Failure]:
        return self._context.harness.blame(error)

    def count(self, name: str, amount: int) -> None:
        self._state.counters.add(name, amount)

    def share(self, name: str, hit: bool) -> None:
        self._state.share_totals.add(name)
        if hit:
            self._state.share_hits.add(name)

    def part_ended(self, name: str, refused: bool) -> None:
        self._state.part_runs.add(name)
        if refused:
            self._state.part_refusals.add(name)

    def observed(self, case: Case, name: str, given: object, result: object, lossless: bool) -> None:
        self._steering.observe(case, name, given, result, lossless)
