"""Real threads that run one at a time, in an order that bytes choose, under a clock that we move.

The same bytes give the same interleaving on any machine, and a deadlock is a state: nobody can run, and no
timeout is due. The threads are then unwound, so none is left.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fuzzloom.values.draws import Draws

_MAX_TURNS = 20_000
# A byte from here up lets time pass although a thread could run, as on a loaded machine.
_LAG = 240


class _Unwind(BaseException):
    """Ends a thread of a run that cannot finish."""


@dataclass(slots=True, eq=False)
class _Task:
    gate: threading.Lock = field(default_factory=threading.Lock)
    ready: bool = True
    until: float | None = None


class Scheduler:
    """Runs functions once. It also stands in for the `time` module."""

    def __init__(self, order: bytes) -> None:
        self.now = 1000.0
        self.stuck: Literal["deadlock", "livelock"] | None = None
        self.switches = 0
        self.may_switch = True
        self.on_idle: Callable[[], None] = lambda: None
        self.on_wait: Callable[[float | None], None] = lambda until: None
        self.current = _Task()
        self._order = Draws(order)
        self._tasks: list[_Task] = []
        self._turns = 0

    def monotonic(self) -> float:
        return self.now

    def time(self) -> float:
        return self.now + 2**30

    def run(self, functions: Sequence[Callable[[], None]]) -> None:
        """Returns when all threads have ended, and raises the first exception of any."""
        errors: list[BaseException] = []

        def work(task: _Task, function: Callable[[], None]) -> None:
            task.gate.acquire()
            try:
                function()
            except _Unwind:
                pass
            except BaseException as error:
                errors.append(error)
            self._tasks.remove(task)
            if self._tasks:
                self._hand_to(self._pick())

        threads = []
        for function in functions:
            task = _Task()
            task.gate.acquire()
            self._tasks.append(task)
            threads.append(threading.Thread(target=work, args=(task, function), daemon=True))
            threads[-1].start()
        self._hand_to(self._pick())
        for thread in threads:
            thread.join()
        if errors:
            raise errors[0]

    def offer_turn(self) -> None:
        """Let another thread run here, if the bytes say so."""
        if self.may_switch or self.stuck:
            self._switch()

    def block(self, until: float | None = None) -> None:
        """Stop the calling thread until it is made ready, or the clock reaches `until`."""
        self.current.ready, self.current.until = False, until
        self._switch()

    def _switch(self) -> None:
        me = self.current
        if not self.stuck and (chosen := self._pick()) is not me:
            self._hand_to(chosen)
            me.gate.acquire()
        if self.stuck:
            raise _Unwind

    def _hand_to(self, task: _Task) -> None:
        self.switches += 1
        self.current = task
        task.gate.release()

    def _pick(self) -> _Task:
        self._turns += 1
        if self._turns > _MAX_TURNS:
            self.stuck = self.stuck or "livelock"
        byte = self._order.integer(0, 255)
        if byte >= _LAG:
            self._advance_clock()
        while not self.stuck:
            if ready := [task for task in self._tasks if task.ready]:
                here = ready.index(self.current) if self.current in ready else 0
                return ready[(here + byte) % len(ready)]
            self.on_idle()
            if not self._advance_clock():
                self.stuck = "deadlock"
        return self._tasks[0]

    def _advance_clock(self) -> bool:
        """Move to the next timeout. False if there is none."""
        due = [(task.until, task) for task in self._tasks if not task.ready and task.until is not None]
        if due:
            self.now = max(self.now, min(until for until, _ in due))
        for until, task in due:
            task.ready = until <= self.now
        return bool(due)


class Condition:
    """`threading.Condition` for a scheduler's threads. Each entry is a point where another thread may run."""

    def __init__(self, scheduler: Scheduler, *, reentrant: bool) -> None:
        self._scheduler = scheduler
        self._reentrant = reentrant
        self._owner: _Task | None = None
        self._depth = 0
        self._entering: list[_Task] = []
        self._waiting: list[_Task] = []

    def __enter__(self) -> None:
        if self._reentrant and self._owner is self._scheduler.current:
            self._depth += 1
        else:
            self._scheduler.offer_turn()
            self._take(1)

    def __exit__(self, *error: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._drop()

    def wait(self, timeout: float | None = None) -> bool:
        self._require_owner("wait")
        if timeout is not None and timeout > threading.TIMEOUT_MAX:
            raise OverflowError("timeout value is too large")  # As the real one does.
        me, depth = self._scheduler.current, self._depth
        until = None if timeout is None else self._scheduler.now + timeout
        self._drop()
        self._scheduler.on_wait(until)
        self._waiting.append(me)
        self._scheduler.block(until)
        self._take(depth)
        notified = me not in self._waiting
        if not notified:
            self._waiting.remove(me)
        return notified

    def notify(self, n: int = 1) -> None:
        self._require_owner("notify")
        for task in self._waiting[:n]:
            task.ready = True
        del self._waiting[:n]

    def notify_all(self) -> None:
        self.notify(len(self._waiting))

    def _take(self, depth: int) -> None:
        while self._owner:
            self._entering.append(self._scheduler.current)
            self._scheduler.block()
        self._owner, self._depth = self._scheduler.current, depth

    def _drop(self) -> None:
        self._owner = None
        while self._entering:
            self._entering.pop().ready = True

    def _require_owner(self, verb: str) -> None:
        if self._owner is not self._scheduler.current and not self._scheduler.stuck:
            raise RuntimeError(f"cannot {verb} on un-acquired lock")
