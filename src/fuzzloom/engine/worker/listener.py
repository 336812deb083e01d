"""The Listener of a worker: it counts, and sends the supervisor each finding that is news."""

import threading
from collections.abc import Callable
from functools import partial

from fuzzloom.engine.context import Context
from fuzzloom.engine.history import History
from fuzzloom.engine.messages import Caution, Passed
from fuzzloom.engine.worker.feedback import Feedback
from fuzzloom.findings.accepted.baseline import key_of
from fuzzloom.findings.recorder import Screen
from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import Failure
from fuzzloom.isolation.child import Outbox
from fuzzloom.reports.counting.state import FAILED_RUNS


class WorkerListener:
    def __init__(
        self, context: Context, history: History, outbox: Outbox, is_starting_input: Callable[[], bool]
    ) -> None:
        self._context, self._state, self._history, self._outbox = context, context.state, history, outbox
        self._screen = Screen(context.excuses, context.harness.suffix)
        self._is_starting_input = is_starting_input
        self._warned: set[str] = set()
        self.sending = threading.Lock()
        self.stopper: Failure | None = None
        self._failed_run = 0, ""
        rewards = context.options.rare_results and context.options.job == "fuzz"
        self.feedback = Feedback(context.coverage.mark if rewards else None, self.send)

    def send(self, message: object) -> None:
        with self.sending:
            self._outbox.send(message)

    def warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.send(Caution(text))

    def failed(self, failure: Failure) -> bool:
        context, iteration = self._context, self._state.iterations
        if self._failed_run != (iteration, failure.pattern):
            self._failed_run = iteration, failure.pattern
            self._state.totals[FAILED_RUNS] += 1
        latest = partial(self._history.up_to, iteration)
        regressed = self._is_starting_input() and context.excuses.used_to_pass(
            failure.signature, failure.pattern, latest(1)[0]
        )
        signature, occurrence = self._screen.sift(failure, regressed, latest)
        if signature is None:
            self.warn(f"{self._screen.limit_met(failure)}: keep fuzzed values out of invariants and causes")
            self._state.counters.add("findings not stored")
            return False
        if occurrence:
            self.send(occurrence)
        self._state.finding_counts.add(signature)
        if context.stops_run(signature):
            self.stopper = self.stopper or failure
        return self.stopper is not None

    def after_committed_input(self, pattern: str, data: bytes) -> None:
        """Tell the supervisor of an input that the baseline lacks."""
        excuses = self._context.excuses
        passed = self._failed_run != (self._state.iterations, pattern)
        if passed and excuses.accepted and (key := key_of(pattern, data)) not in excuses.baseline:
            self.send(Passed(key))

    def suggest(self, payload: bytes) -> None:
        """Have the running pattern try this input soon."""
        self.feedback.reruns.append(payload)

    def keep(self) -> None:
        if self._context.options.job == "fuzz":
            self._context.coverage.mark()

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
        self.feedback.observe(case, name, given, result, lossless)
