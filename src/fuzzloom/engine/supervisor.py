"""The life of one fuzzing process, seen from its parent."""

import signal
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from fuzzloom.engine.context import Context
from fuzzloom.engine.flight import Flight
from fuzzloom.engine.history import History
from fuzzloom.engine.ledger import Ledger
from fuzzloom.engine.runner import Runner
from fuzzloom.errors import EXIT_FINDING, FuzzloomError
from fuzzloom.findings.sighting import Sighting, fatal_failure, sighting_of
from fuzzloom.isolation.child import Child
from fuzzloom.isolation.limits import Death, crash_cause
from fuzzloom.isolation.stacks import SAMPLE_SIGNAL, StackWatch
from fuzzloom.metrics.report import Status
from fuzzloom.metrics.state import BETWEEN_RUNS, IN_MUTATOR, RUNNING

EXIT_HANG, EXIT_MEMORY, EXIT_TERMINATED = 70, 71, 72

_POLL_SECONDS = 0.02
_POLL_SECONDS_AFTER_HANG = 0.004
_CUT_SECONDS = 0.25  # native code, or an `except BaseException`, does not give way to a cut
_GRACE_SECONDS = 3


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
        files = [path.stat().st_size for path in options.paths if path.is_file()]
        self._first = context.state.iterations + 1
        self._history = History(self._first, max([options.number("max_len"), *files]))
        self._stacks = StackWatch()
        self._death: Death | None = None  # once it is clear how the process is going to end
        self._cut_at = 0, 0.0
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
        with (
            closing(stacks),
            closing(Child(lambda out: Runner(context, history, stacks, out).fuzz(argv))) as child,
        ):
            flight = self._flight = Flight(context, child, stacks)
            while child.exit_code is None:
                for topic, content in child.poll(
                    _POLL_SECONDS_AFTER_HANG if self._ledger.hangs else _POLL_SECONDS
                ):
                    self._receive(topic, content)
                if child.exit_code is None:
                    flight.look()
                    self._intervene(child)
                    self._ledger.tick(flight.rss)
                    self._take_turns()
            stacks.read()
            return self._ending(child.exit_code)

    def _receive(self, topic: str, content: Any) -> None:
        if topic == "finding":
            self._ledger.record(content, self._flight.first_rss)
            self._found |= self._context.stops_run(content.signature)
        elif topic == "over_memory":
            self._flight.note_over_memory()
        elif topic == "entropy":
            self._ledger.add_entropy_point(*content)
        elif topic == "warning":
            self._ledger.warn(content)
        else:
            raise FuzzloomError(content)

    def _intervene(self, child: Child) -> None:
        flight, now = self._flight, time.monotonic()
        if now >= self._kill_at:
            child.signal(signal.SIGKILL)
        elif self._stopping or self._death:
            return
        elif self._should_stop():
            self._stopping, self._kill_at = True, now + _GRACE_SECONDS
            child.signal(signal.SIGTERM)
        elif flight.running == IN_MUTATOR and (flight.overdue or flight.over_memory):
            raise FuzzloomError(
                f"a mutator of the harness {'hangs' if flight.overdue else 'ran out of memory'}"
            )
        elif death := flight.over_memory or (flight.hang() if flight.overdue else None):
            self._death = death
            # A run that ends here is left to libFuzzer for a while, which writes the artifact.
            stops = self._context.stops_run(fatal_failure(self._context.harness, death, "").signature)
            self._kill_at = now + (
                _GRACE_SECONDS + flight.seconds * (death.kind == "timeout") if stops else 0
            )
            self._doomed = self._sighting(death, flight.iteration)
        elif self._ledger.hangs and (death := flight.recognised(self._ledger.hangs)):
            self._cut_short(child, death)

    def _cut_short(self, child: Child, death: Death) -> None:
        flight = self._flight
        if self._cut_at[0] != flight.iteration:
            self._cut_at = flight.iteration, flight.seconds
            self._ledger.count(self._sighting(death, flight.iteration, with_recent=False))
            self._cut_a_blow_up |= death.kind == "memory"
            self._context.cut[0] = flight.iteration
            child.signal(SAMPLE_SIGNAL)
        elif flight.seconds - self._cut_at[1] > _CUT_SECONDS:
            self._death, self._kill_at = death, 0
            self._doomed = self._sighting(death, flight.iteration, with_recent=False)

    def _sighting(self, death: Death, iteration: int, with_recent: bool = True) -> Sighting:
        harness, running = self._context.harness, self._context.state.totals[RUNNING]
        inputs = self._history.up_to(iteration) if with_recent else self._history.up_to(iteration, 1)
        if not inputs:
            raise FuzzloomError("the harness needs more memory than -rss_limit_mb before its first input")
        pattern = list(harness.patterns)[running - 1] if running > 0 else harness.route(inputs[-1])[0][0].name
        return sighting_of(fatal_failure(harness, death, pattern), inputs[-1], harness.suffix, inputs[:-1])

    def _ending(self, code: int) -> Ending:
        context, flight, stacks = self._context, self._flight, self._stacks
        iteration, running = context.state.iterations, context.state.totals[RUNNING]
        if self._found:
            return Ending("finding", self._codes["crash"])
        if flight.over_memory and flight.over_memory.gradual and self._cut_a_blow_up:
            return Ending("completed", 0, restart=True)  # what is left of a blow-up is no leak
        if self._death:
            return self._after_death(self._doomed)
        if self._stopping or code in (EXIT_TERMINATED, -signal.SIGTERM):
            return Ending("stopped", EXIT_TERMINATED)
        if stacks.died_of_sampling:
            return Ending("completed", 0, restart=True)
        if code == -signal.SIGKILL:
            return Ending("killed", 128 + signal.SIGKILL)
        if context.options.job == "lead" or (code == 0 and running == BETWEEN_RUNS):
            return Ending("completed", code)
        if running == IN_MUTATOR:
            raise FuzzloomError("a mutator of the harness crashed the process")
        if code == EXIT_MEMORY and 0 < context.options.number("rss_limit_mb") < 2 * flight.rss:
            flight.note_over_memory()
            assert flight.over_memory
            return self._after_death(self._sighting(flight.over_memory, iteration))
        if running == BETWEEN_RUNS and not stacks.fatal_error:
            raise FuzzloomError(
                f"libFuzzer ended with code {code} while no input was running: see its output above"
            )
        if code == self._codes["timeout"] and not stacks.fatal_error:
            if flight.seconds < context.options.number("timeout") / 2:  # the machine was asleep
                return Ending("completed", 0, restart=True)
            return self._after_death(self._sighting(flight.hang(), iteration))
        if code == EXIT_MEMORY and not stacks.fatal_error:
            return self._after_death(self._sighting(Death("memory", stacks.stack()), iteration))
        death = Death(
            "crash", stacks.stack() if stacks.fatal_error else [], crash_cause(stacks.fatal_error, code)
        )
        return self._after_death(self._sighting(death, iteration))

    def _after_death(self, sighting: Sighting) -> Ending:
        context = self._context
        stops = context.stops_run(sighting.signature)
        repeat = sighting.signature in context.smallest or sighting.signature in context.known
        if not repeat:
            context.first_fatal_inputs.add(hash(sighting.input))
        elif not stops and hash(sighting.input) not in context.first_fatal_inputs:
            context.command.remove_artifact(sighting.kind, sighting.input)
        if self._cut_at[0] != context.state.iterations:
            self._ledger.record(sighting, self._flight.first_rss)
            self._ledger.count(sighting)
        context.fatal_inputs.add(hash(sighting.input))
        if stops or context.options.job in ("merge", "minimize"):
            return Ending("finding", self._codes[sighting.kind])
        return Ending("completed", 0, restart=True)
