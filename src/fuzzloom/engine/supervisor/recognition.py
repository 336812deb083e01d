"""Recognising a run that has fallen into a recorded hang or blow-up, and deciding when to cut it short."""

from collections.abc import Callable

from fuzzloom.engine.context import Context
from fuzzloom.findings.accepted.baseline import key_of
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.harness.failure import Signature
from fuzzloom.isolation.limits import Exit, Watchdog

# A run is a suspect after this many times the pattern's usual cost, so that slow patterns are spared.
_TIMES_USUAL = 20
_SUSPECT_GROWTH = 1 / 16  # of the memory limit
_FIRST_SECONDS = 0.01
_SHARE_OF_TIME = 0.1


class Recogniser:
    """A suspect may only be slow. So every second one gets twice as long, every fourth four times, and so on.

    That takes a tenth of the time at most. Once one has ended by itself, all get twice its time.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self.recorded: set[Signature] = set()
        self._usual: dict[int, float] = {}
        self._suspects = 0
        self._spent = self._least = self._seconds = 0.0
        self._allowance: float | None = None  # of the running input, once it is a suspect

    def next_input(self, was_cut: bool) -> None:
        if self._allowance is not None and not was_cut:
            self._least = max(self._least, 2 * self._seconds)
        self._allowance = None

    def due(
        self, watchdog: Watchdog, pattern: int, elapsed: float, describe: Callable[[Exit], Occurrence]
    ) -> Occurrence | None:
        """The running input's finding, if it should be cut short now. `elapsed` is the whole run's time."""
        # The least that the average has been, since the hangs themselves raise it.
        average = self._context.state.moving_average[pattern] / 1e9
        usual = self._usual[pattern] = min(self._usual.get(pattern) or average, average)
        exits = [watchdog.hang()] if watchdog.seconds > _TIMES_USUAL * usual else []
        if watchdog.growth_mb > self._context.options.limits.growth_mb * _SUSPECT_GROWTH > 0:
            exits.append(Exit("memory", watchdog.hang().stacks))
        suspect = next((each for each in map(describe, exits) if each.signature in self.recorded), None)
        if suspect is None:
            return None
        if self._allowance is None:
            self._allowance = self._allow(suspect, elapsed)
        self._seconds = watchdog.seconds if self._allowance < float("inf") else 0
        return suspect if watchdog.seconds >= self._allowance else None

    def _allow(self, suspect: Occurrence, elapsed: float) -> float:
        context = self._context
        passed = context.excuses.baseline.get(key_of(suspect.pattern, suspect.input))
        given = context.options.job == "files" or hash(suspect.input) in context.command.committed
        # A seed runs to its end or to the limit, unless it is on record as failing.
        if suspect.signature in context.excuses.known and (passed or (given and passed is None)):
            return float("inf")
        if suspect.kind == "memory":
            return 0
        self._suspects += 1
        wanted = _FIRST_SECONDS * (self._suspects & -self._suspects)
        granted = max(0, min(wanted, _SHARE_OF_TIME * elapsed - self._spent))
        self._spent += max(0, granted - _FIRST_SECONDS)
        return max(self._least, granted)
