"""Uses of the locks that no script can express: decorators, a shared identity, real primitives."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

import fasteners
from ftllexengine.runtime.rwlock import RWLock

from fuzz_atheris.support.locks.scripts import MODES, TICK, Mode
from fuzz_common import Draws, raises
from fuzzloom.oracles.scheduler import Condition, Scheduler
from fuzzloom.oracles.threads import run_together
from fuzzloom.values.text import word

Block: TypeAlias = Callable[[], AbstractContextManager[object]]


@dataclass(frozen=True, slots=True)
class Guard:
    """A decorator, the `self` that it expects, and a way to see its lock."""

    name: str
    decorate: Callable[[Callable[..., Any]], Callable[..., Any]]
    owner: object
    state: Callable[[], object]
    held: object
    free: object


def ftllexengine_guard(draws: Draws) -> Guard:
    """`lock.read()` and `lock.write()` are decorators too."""
    lock, mode = RWLock(), draws.choice(MODES)
    decorate = getattr(lock, mode)(draws.choice((None, 0.0, 5.0)))
    held = (1, False) if mode == "read" else (0, True)
    return Guard(mode, decorate, None, lambda: (lock.reader_count, lock.writer_active), held, (0, False))


def fasteners_guard(draws: Draws) -> Guard:
    name, style = draws.choice(("read_locked", "write_locked", "locked")), draws.integer(0, 2)
    decorator, attribute = getattr(fasteners, name), f"lock_{word(draws, 4)}" if style == 2 else "_lock"
    decorate = decorator(lock=attribute) if style == 2 else decorator() if style else decorator
    if name != "locked":
        lock = fasteners.ReaderWriterLock()
        return Guard(name, decorate, SimpleNamespace(**{attribute: lock}), lambda: lock.owner, name[0], None)
    shape = draws.integer(0, 2)
    locks = [threading.Lock() for _ in range(draws.integer(0, 4) if shape else 1)]
    owner = SimpleNamespace(**{attribute: locks[0] if shape == 0 else locks if shape == 1 else tuple(locks)})
    return Guard(name, decorate, owner, lambda: sum(lock.locked() for lock in locks), len(locks), 0)


def call_guarded(guard: Guard, *args: object, fail: bool, **kwargs: object) -> tuple[object, object]:
    """What a guarded method that echoes its arguments gives back or raises, and the state that it saw."""
    seen = []

    def echo(self: object, *args: object, **kwargs: object) -> object:
        seen.append(guard.state())
        if fail:
            raise LookupError(self, args, kwargs)
        return "returned", (self, args, kwargs)

    try:
        return guard.decorate(echo)(guard.owner, *args, **kwargs), seen
    except LookupError as error:
        return ("raised", error.args), seen


@dataclass(frozen=True, slots=True)
class NotedLock:
    """A lock for `fasteners.locked` that notes what is asked of it."""

    number: int
    notes: list[object]
    fault: str  # The call that fails, if any.

    def acquire(self) -> bool:
        self.notes.append(("acquire", self.number))
        return self.fault != "acquire"

    def release(self) -> None:
        self.notes.append(("release", self.number))
        if self.fault == "release":
            raise threading.ThreadError


def read_as_pending_writer(held: Mode, order: bytes) -> list[str]:
    """What two threads that fasteners takes for one get, when one reads while the other waits to write."""
    scheduler, names, outcomes = Scheduler(order), threading.local(), []
    lock = fasteners.ReaderWriterLock(lambda: Condition(scheduler, reentrant=True), lambda: names.own)
    asked = False

    def wait_until(ready: Callable[[], object]) -> None:
        while not ready():
            scheduler.block(scheduler.now + TICK)

    def holder() -> None:
        names.own = "holder"
        with getattr(lock, f"{held}_lock")():
            wait_until(lambda: asked)

    def writer() -> None:
        names.own = "twin"
        wait_until(lambda: lock.owner)
        with lock.write_lock():
            outcomes.append("write granted")

    def reader() -> None:
        nonlocal asked
        names.own = "twin"
        wait_until(lambda: lock.has_pending_writers)
        asked = True
        outcomes.append("read refused" if raises(lock.acquire_read_lock, RuntimeError) else "read granted")

    scheduler.run([holder, writer, reader])
    return outcomes


def times_out(lock: RWLock, mode: Mode, timeout: float) -> bool:
    try:
        with getattr(lock, mode)(timeout):
            return False
    except TimeoutError:
        return True


def meet_inside(block: Block, look: Callable[[], object], count: int) -> list[object]:
    """What each of `count` threads sees once all of them are inside the block."""
    meeting = threading.Barrier(count)

    def visit() -> object:
        try:
            with block():
                meeting.wait()
                seen = look()
                meeting.wait()
        except threading.BrokenBarrierError:  # Another thread has the true error.
            return None
        except BaseException:
            meeting.abort()
            raise
        return seen

    return run_together([visit] * count, unblock=meeting.abort)
