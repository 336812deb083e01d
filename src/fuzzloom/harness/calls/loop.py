"""Running a coroutine on the one event loop of this process, and leaving that loop as it was."""

import asyncio
import os
from collections.abc import Coroutine
from functools import cache
from typing import Any

from fuzzloom.harness.case import Abandoned, Case
from fuzzloom.harness.failure import LEFT_PENDING

_TURNS = 100  # for tasks that wait for nothing but their turn, such as one that has been cancelled
_FEW = 1000


class _Loop(asyncio.SelectorEventLoop):
    """Keeps what a case starts. Left to the garbage collector, a failure would show late or never."""

    _ready: Any
    _scheduled: list[asyncio.TimerHandle]

    def __init__(self) -> None:
        super().__init__()
        self.started: list[asyncio.Future[Any]] = []
        self.errors: list[BaseException] = []  # of callbacks
        self._room = _FEW

    def create_task(self, coro: Any, **settings: Any) -> asyncio.Task[Any]:
        task: asyncio.Task[Any] = super().create_task(coro, **settings)
        self._keep(task)
        return task

    def create_future(self) -> asyncio.Future[Any]:
        future = super().create_future()
        self._keep(future)
        return future

    def _keep(self, future: asyncio.Future[Any]) -> None:
        if len(self.started) > self._room:
            self.started = [each for each in self.started if not each.done() or _is_unread(each)]
            self._room = _FEW + 2 * len(self.started)
        self.started.append(future)

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        if (error := context.get("exception")) is not None:
            self.errors.append(error)

    def settle(self) -> list[asyncio.Task[Any]]:
        """Run what is ready to run. Returns the tasks that still wait."""
        for _ in range(_TURNS):
            if not self._ready:
                break
            self.stop()
            self.run_forever()
        return self._pending()

    def _pending(self) -> list[asyncio.Task[Any]]:
        # `asyncio.Task(...)` goes past `create_task`. The flag is off for those that `clear` has given up on.
        for task in asyncio.all_tasks(self).difference(self.started):
            if task._log_destroy_pending:  # type: ignore[attr-defined]
                self._keep(task)
        return [each for each in self.started if not each.done() and isinstance(each, asyncio.Task)]

    def clear(self) -> list[BaseException]:
        """Cancel all that is left. Returns the exceptions that nobody has read."""
        tasks = self._pending()
        errors = self.errors + [e for each in self.started if _is_unread(each) and (e := each.exception())]
        for task in tasks:
            task.cancel()
        for task in self.settle() if tasks else ():
            task._log_destroy_pending = False  # type: ignore[attr-defined]
        for task in tasks:  # what our own cancelling sets off is not the target's fault
            task._log_traceback = False
        for timer in self._scheduled:
            timer.cancel()
        self._ready.clear()
        self.started, self.errors, self._room = [], [], _FEW
        self.set_exception_handler(None)
        self.set_task_factory(None)
        return errors


def _is_unread(future: asyncio.Future[Any]) -> bool:
    return future._log_traceback


@cache
def _loop() -> _Loop:
    return _Loop()


_INHERITED: list[_Loop] = []


def _leave_to_the_parent() -> None:
    """A fork shares the selector. Closing it there, as the collector would, would break the parent's loop."""
    if _loop.cache_info().currsize:
        _INHERITED.append(_loop())
        _loop.cache_clear()


os.register_at_fork(after_in_child=_leave_to_the_parent)


def run_and_clear(coroutine: Coroutine[Any, Any, object]) -> None:
    """Like `asyncio.run`, it cancels what is left and holds nothing against it."""
    try:
        _loop().run_until_complete(coroutine)
    finally:
        _loop().clear()


def run_on_loop(case: Case, coroutine: Coroutine[Any, Any, object]) -> None:
    """A task that is left pending, or whose exception nobody reads, is a finding."""
    loop = _loop()
    pending: list[str] = []
    abandoned = False
    try:
        loop.run_until_complete(coroutine)
        pending = sorted({getattr(task.get_coro(), "__qualname__", "") for task in loop.settle()})
    except Abandoned:
        abandoned = True
        raise
    finally:
        errors = loop.clear()
        for error in () if abandoned else errors:
            case.absorb(error)
    for name in pending:
        case.check(False, LEFT_PENDING, name)
