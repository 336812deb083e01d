"""Running a little of the target, in the sandbox and against the clock."""

import inspect
import os
import resource
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any, NamedTuple, NoReturn

import psutil

from fuzzloom.isolation.sandbox.hook import sandbox
from fuzzloom.isolation.sandbox.rule import Blocked, stack
from fuzzloom.oracles import laws
from fuzzloom.oracles.refusals import is_meant
from fuzzloom.scaffold.planning.checkpoints import Checkpoints

FATAL = "crashes or stalls the interpreter"
SECONDS = 0.25  # of CPU, for one call
_WAIT_FACTOR = 6  # on the wall clock, for one that sleeps
_IMPORT_SECONDS = 10
_BUDGET = 4  # CPU seconds, after which only the trials that cannot be spared are made
_GRACE = 2  # CPU seconds, after which a call in native code ends the process
_MEMORY = 2 << 30
_set_timer = inspect.unwrap(signal.setitimer)  # the sandbox keeps it from targets


class _Stopped(BaseException):
    pass


class Outcome(NamedTuple):
    value: Any = None
    error: BaseException | None = None
    blocked: Blocked | None = None
    hangs: bool = False

    @property
    def returned(self) -> bool:
        return not (self.error or self.blocked or self.hangs)

    @property
    def crashed(self) -> bool:
        return self.error is not None and not is_meant(self.error)

    @property
    def wrong_type(self) -> bool:
        return isinstance(self.error, TypeError) or (isinstance(self.error, AttributeError) and self.crashed)

    @property
    def problem(self) -> str:
        if self.blocked:
            return f"would {self.blocked.action}"
        if self.error:
            return f"raises {type(self.error).__name__}"
        return "does not end" if self.hangs else ""


class Trials:
    def __init__(self, checkpoints: Checkpoints) -> None:
        self.begin, self._clock = checkpoints.begin, checkpoints.cpu_seconds
        self.reached: set[CodeType] = set()  # by the last traced run
        self._deadline = self._clock() + _BUDGET
        self._sleeps = 0  # before the trial
        for number in signal.SIGPROF, signal.SIGALRM:
            signal.signal(number, self._stop)

    def _stop(self, number: int, frame: FrameType | None) -> None:
        """Only the target, and by the wall clock only one that sleeps: it may just be waiting for a core."""
        is_late = number == signal.SIGPROF or _sleeps() > self._sleeps
        if is_late and any(each.f_code is _finished.__code__ for each in stack(frame)):
            raise _Stopped

    @property
    def in_a_hurry(self) -> bool:
        return self._clock() > self._deadline

    def problem_of(self, name: str, code: Callable[[], object]) -> str:
        """For imports, which take longer."""
        if not self.begin(name):
            return FATAL
        began = self._clock()
        outcome = self.run(code, seconds=_IMPORT_SECONDS)
        self._deadline += self._clock() - began
        return outcome.problem

    def run(
        self,
        call: Callable[[], Any],
        *,
        seconds: float = SECONDS,
        traced: bool = False,
        payload: bytes = b"",
    ) -> Outcome:
        """Its result is awaited, and read if it is an iterator."""
        blocked: list[Blocked] = []
        reached = self.reached = set()

        def on_block(what: Blocked) -> NoReturn:
            blocked.append(what)
            raise _Stopped

        def on_call(frame: FrameType, event: str, argument: object) -> None:
            reached.add(frame.f_code)

        seconds, tracer = seconds / 5 if self.in_a_hurry else seconds, sys.gettrace()
        value, error, hangs = None, None, False
        self._sleeps, limits = _sleeps(), resource.getrlimit(resource.RLIMIT_CPU)
        with suppress(ValueError):  # native code puts off the timers' handler, but not this
            resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time() + seconds) + _GRACE, limits[1]))
        sandbox().enter(payload, on_block)
        try:
            try:
                # They repeat, for a target that catches everything.
                _set_timer(signal.ITIMER_PROF, seconds, seconds)
                _set_timer(signal.ITIMER_REAL, seconds * _WAIT_FACTOR, seconds)
                sys.settrace(on_call if traced else tracer)
                value = _finished(call)
            finally:
                sys.settrace(tracer)
                _set_timer(signal.ITIMER_PROF, 0)
                _set_timer(signal.ITIMER_REAL, 0)
        except _Stopped:
            hangs = not blocked
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            error = raised
        finally:
            sandbox().leave()
            resource.setrlimit(resource.RLIMIT_CPU, limits)
        return Outcome(value, None if blocked else error, next(iter(blocked), None), hangs)


def _sleeps() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


def _finished(call: Callable[[], Any]) -> Any:
    value = call()
    if inspect.isawaitable(value) or inspect.isasyncgen(value):
        value = _awaited(value)
    if isinstance(value, Iterator):
        laws.consume(value)
    return value


def _awaited(value: Any) -> Any:
    import asyncio

    async def wait() -> Any:
        if not inspect.isasyncgen(value):
            return await value
        await laws.consume_async(value)
        return value

    return asyncio.run(wait())


def start_trials(checkpoints: Checkpoints) -> Trials:
    """It changes the process for good, so call it under `survive`."""
    sandbox()
    warnings.simplefilter("ignore")
    sys.unraisablehook = lambda _: None
    os._exit = os.abort = sys.exit  # type: ignore[assignment]
    with suppress(ValueError, OSError):  # the limit is lower already
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + _MEMORY,) * 2)
    return Trials(checkpoints)
