"""The fuzzing loop: keep every slot busy, and learn from each outcome."""

import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from fuzzloom.blackbox.inputs.schedule import EntropyWindow, Parent, Queue
from fuzzloom.blackbox.judging.entropy import EntropyJudge
from fuzzloom.blackbox.judging.failures import COULD_NOT_START, as_text, ending_of, failures_of
from fuzzloom.blackbox.judging.noise import result_of
from fuzzloom.blackbox.outcome import Outcome, Runner
from fuzzloom.blackbox.output.findings import Findings
from fuzzloom.blackbox.output.journal import Journal
from fuzzloom.blackbox.running.runners import poll_all
from fuzzloom.blackbox.settings import Settings
from fuzzloom.isolation.signals import stop_if_asked

SEED, RERUN = "seed", "rerun"
# A result that is random is always new, so new results are run again, in up to one step of this many.
_RERUN_SHARE = 8


class _Job(NamedTuple):
    data: bytes
    sources: Sequence[str]  # SEED, RERUN, or the mutators that made it
    parent: Parent | None = None
    mutated: bool = False


class _Slot:
    def __init__(self, runner: Runner, judge: EntropyJudge) -> None:
        self.runner, self.judge = runner, judge
        self.job: _Job | None = None
        self.began = 0.0
        self.reruns: deque[bytes] = deque()
        self.warm = False


class Loop:
    def __init__(
        self, settings: Settings, runners: Sequence[Runner], journal: Journal, findings: Findings
    ) -> None:
        self._settings, self._journal, self._findings = settings, journal, findings
        self._slots = [_Slot(runner, EntropyJudge(settings.target)) for runner in runners]
        self._random = Random(settings.random_seed)
        self._queue = Queue(settings.seeds, settings.window)
        self._unrun_seeds = deque(self._queue.parents)
        self._started = 0
        self.window = EntropyWindow(settings.window, settings.epsilon, sliding=settings.sliding)
        self.began = time.monotonic()
        self.iterations = self.passed = self.refused = 0
        self.sources: Counter[str] = Counter()
        self.endings: Counter[str] = Counter()
        self.start_error = ""

    def run(self, signals: Sequence[int]) -> Iterator[None]:
        """Yields after each step, and many times a second during a long one."""
        while True:
            stop_if_asked(signals)
            for slot in self._slots:
                if slot.job is None and (job := self._next_job(slot)):
                    slot.job, slot.began = job, time.monotonic()
                    slot.runner.start(job.data)
            busy = [slot for slot in self._slots if slot.job]
            if not busy:
                return
            for slot, outcome in zip(busy, poll_all([slot.runner for slot in busy]), strict=True):
                if outcome and (job := slot.job):
                    slot.job = None
                    self._learn(slot, job, outcome)
            yield

    def _next_job(self, slot: _Slot) -> _Job | None:
        if time.monotonic() - self.began >= self._settings.seconds:
            return None
        if slot.reruns:
            return _Job(slot.reruns.popleft(), [RERUN])
        if self._unrun_seeds:
            seed = self._unrun_seeds.popleft()
            return _Job(seed.data, [SEED], seed)
        if self._started >= self._settings.iterations:
            return None
        self._started += 1
        parent = self._queue.pick(self._random)
        data, mutators = self._settings.mutators.mutate(parent.data, self._random)
        return _Job(data, mutators or ["unchanged"], parent, mutated=True)

    def _learn(self, slot: _Slot, job: _Job, outcome: Outcome) -> None:
        target, data, seconds = self._settings.target, job.data, time.monotonic() - slot.began
        result, ending = result_of(outcome, target.ignore), ending_of(outcome)
        rating, new = self.window.add(data, result)
        failures = failures_of(target, data, outcome)
        self._findings.record(failures, data, is_seed=SEED in job.sources)
        if not failures:
            self.passed += not outcome.code
            self.refused += bool(outcome.code)
            if new and job.parent:
                self._journal.keep(data)
        # A refusal that is new may be a step towards an input that passes; any other leads nowhere.
        if failures or (outcome.code and not new):
            rating = "failed"
        if job.parent:
            self._queue.learn(job.parent, data, rating)
        if self._settings.oracle:
            self._consult_oracle(slot, job, outcome, result, new)
        self.iterations += job.mutated
        self.sources.update(job.sources)
        self.endings[ending] += 1
        if ending in COULD_NOT_START and not self.start_error:
            self.start_error = as_text(outcome.stderr).strip()
        self._journal.step(("+".join(job.sources), ending, rating), seconds, self.window, data, result)

    def _consult_oracle(self, slot: _Slot, job: _Job, outcome: Outcome, result: bytes, new: bool) -> None:
        # A first run may fill a cache, and say so.
        if slot.warm and (alarm := slot.judge.observe(job.data, outcome, result)):
            self._findings.record([alarm], job.data)
        affordable = self.sources[RERUN] < _RERUN_SHARE + self._journal.steps / _RERUN_SHARE
        if (wanted := slot.judge.take_rerun()) is not None:
            slot.reruns.append(wanted)
        elif job.parent and not outcome.limit and (not slot.warm or (new and affordable)):
            slot.reruns.append(job.data)
        slot.warm = True
