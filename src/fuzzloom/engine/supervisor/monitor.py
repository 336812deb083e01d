"""Watching the run that is in flight, from outside, for a hang or a blow-up."""

import time
from collections.abc import Container

from fuzzloom.engine.context import Context
from fuzzloom.findings.identity.fatal import fatal_failure
from fuzzloom.harness.failure import Signature
from fuzzloom.isolation.child import Child
from fuzzloom.isolation.limits import Exit
from fuzzloom.isolation.stacks import StackWatch
from fuzzloom.reports.counting.state import ITERATIONS, RUNNING

# A longer gap between two looks is a suspended machine or Ctrl-Z, not the target's time.
_LONGEST_GAP = 0.5
_SAMPLES_TO_RECOGNISE = 3
# A recorded hang is cut short after this many times the pattern's usual cost, so slow runs are spared.
_TIMES_USUAL = 20
_SUSPECT_GROWTH = 1 / 16  # of the memory limit


class Monitor:
    def __init__(self, context: Context, child: Child, stacks: StackWatch) -> None:
        self._context, self._child, self._stacks = context, child, stacks
        self._timeout = context.options.number("timeout")
        self._rss_limit = context.options.number("rss_limit_mb")
        self._looked = time.monotonic()
        self._usual: dict[int, float] = {}
        self.iteration = self.running = 0
        self.seconds = 0.0
        self.rss = self.first_rss = self._rss_before = child.rss_mb()
        self.over_memory: Exit | None = None

    def note_start(self) -> None:
        """A relaunched child has only now got through its imports."""
        self.rss = self.first_rss = self._rss_before = self._child.rss_mb() or self.rss

    def look(self) -> None:
        now, totals = time.monotonic(), self._context.state.totals
        gap, self._looked = min(_LONGEST_GAP, now - self._looked), now
        iteration, running = totals[ITERATIONS], totals[RUNNING]
        rss_before, self.rss = self.rss, self._child.rss_mb() or self.rss
        if running and (iteration, running) == (self.iteration, self.running):
            self.seconds += gap
            if running > 0 and not self.over_memory:
                self._stacks.sample(self._child)
        else:
            if self.seconds:
                self._stacks.restart()
            self.iteration, self.running, self.seconds, self._rss_before = iteration, running, 0.0, rss_before
        if 0 < self._rss_limit < self.rss:
            self.note_over_memory()

    def note_over_memory(self) -> None:
        self._stacks.read()
        room = self._rss_limit - self.first_rss
        gradual = self._rss_before - self.first_rss > room / 2
        self.over_memory = self.over_memory or Exit("memory", self._stacks.stacks(), gradual=gradual)

    @property
    def overdue(self) -> bool:
        return 0 < self._timeout <= self.seconds

    def hang(self) -> Exit:
        return Exit("timeout", self._stacks.stacks())

    def recognised(self, recorded: Container[Signature]) -> Exit | None:
        """The recorded hang or blow-up that this run has fallen into, if any."""
        if self.running <= 0 or self._stacks.samples < _SAMPLES_TO_RECOGNISE:
            return None
        # The least that the average has been, since the hangs themselves raise it.
        average = self._context.state.moving_average[self.running - 1] / 1e9
        usual = self._usual[self.running] = min(self._usual.get(self.running) or average, average)
        suspects = [self.hang()] if self.seconds > _TIMES_USUAL * usual else []
        if self.rss - self._rss_before > self._rss_limit * _SUSPECT_GROWTH > 0:
            suspects.append(Exit("memory", self._stacks.stacks()))
        targets = self._context.harness.targets
        return next(
            (death for death in suspects if fatal_failure(targets, death, "").signature in recorded), None
        )
