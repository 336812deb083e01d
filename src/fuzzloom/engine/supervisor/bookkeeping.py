"""What a run has found, over all its workers: new findings, accepted ones, and inputs that pass."""

from collections.abc import Callable

from fuzzloom.engine.context import Context
from fuzzloom.engine.supervisor.recognition import Recogniser
from fuzzloom.findings.accepted.baseline import Key, key_of, note_locally
from fuzzloom.findings.accepted.recheck import Rechecker
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.recorder import Recorder
from fuzzloom.harness.failure import SLOW_KINDS
from fuzzloom.harness.layout import FROZEN
from fuzzloom.isolation.limits import Limits
from fuzzloom.terminal import one_line, say


class Findings:
    def __init__(self, context: Context, rechecker: Rechecker, checkpoint: Callable[[], None]) -> None:
        harness = context.harness
        self._context, self._checkpoint, self.rechecker = context, checkpoint, rechecker
        self.recorder = Recorder(
            HarnessExecutor(harness), harness.layout.output / "findings", context.excuses
        )
        self.recogniser = Recogniser(context)
        self._baseline: dict[Key, bool] = {}  # of committed inputs that had no record
        self._first_fatal_inputs: set[int] = set()  # hashes; only these keep libFuzzer's artifact
        self.stop_the_run = False

    def record(self, occurrence: Occurrence, first_rss: float = 0) -> None:
        most = self._context.options.limits
        limits = Limits(most.seconds, most.growth_mb and max(1, most.growth_mb - first_rss))
        if self.recorder.record(occurrence, limits):
            say(f"fuzzloom: new finding {occurrence.signature}: {one_line(occurrence.message)}")
            self._checkpoint()
        if self._context.stops_run(occurrence.signature):
            self.stop_the_run = True
        elif occurrence.kind in SLOW_KINDS:
            self.recogniser.recorded.add(occurrence.signature)

    def record_fatal(self, occurrence: Occurrence, first_rss: float, counted: bool) -> bool:
        """The worker could not report this one itself. Its input is not run again. True if it is news."""
        context, data = self._context, occurrence.input
        known = occurrence.signature in context.excuses.known
        if known and hash(data) in context.command.committed:
            self.note_input(key_of(occurrence.pattern, data), passed=False)
        if first := not known and occurrence.signature not in self.recorder.findings:
            self._first_fatal_inputs.add(hash(data))
        news = first or context.stops_run(occurrence.signature)
        if not news and hash(data) not in self._first_fatal_inputs:
            context.command.remove_artifact(occurrence.kind, data)
        if not counted:
            self.record(occurrence, first_rss)
            self.recorder.count(occurrence.signature)
        context.fatal_inputs.add(hash(data))
        return news

    def follow_rechecks(self, wait: float = 0) -> bool:
        """Take in what the accepted findings' own inputs do today. True while some are still running."""
        context, busy = self._context, self.rechecker.poll(wait)
        for result in self.rechecker.finished():
            if result.finding.kind in SLOW_KINDS:
                excused = (name for name, each in context.excuses.known.items() if each is result.finding)
                self.recogniser.recorded.update(name for name in excused if not context.stops_run(name))
            # Other jobs are about the inputs that they are given. ClusterFuzz wants a crash from libFuzzer.
            if context.options.job == "fuzz" and not FROZEN:
                for occurrence in context.excuses.news_in(result):
                    self.record(occurrence)
        return busy

    def finish_rechecks(self, should_stop: Callable[[], bool]) -> bool:
        """False if the run was stopped first."""
        self.rechecker.start_slow_ones()
        while self.follow_rechecks(0.02):
            if should_stop():
                return False
        return True

    def note_input(self, key: Key, passed: bool) -> None:
        self._baseline[key] = passed

    def save_baseline(self) -> None:
        if self._baseline:
            note_locally(self._context.harness.layout, self._baseline)
            self._baseline = {}
