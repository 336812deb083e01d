"""The two locks behind one interface, each on a scheduler's condition and clock."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import ClassVar, Protocol

import fasteners
from ftllexengine.runtime import rwlock

from fuzz_atheris.support.locks.scripts import Mode, Take
from fuzzloom.oracles.scheduler import Condition, Scheduler

# Ways to tell threads apart, for fasteners' `current_thread_functor`.
IDENTITIES = (None, threading.get_ident, lambda: (os.getpid(), threading.get_ident()))


class Lock(Protocol):
    name: ClassVar[str]
    writer_may_nest: ClassVar[bool]
    writers_take_turns: ClassVar[bool]

    def __init__(self, scheduler: Scheduler, identity: int) -> None: ...

    def supported(self, take: Take) -> Take:
        """The nearest request that this lock can express."""

    def hold(self, take: Take) -> AbstractContextManager[object]: ...

    def release(self, mode: Mode) -> None: ...

    def gauges(self) -> dict[str, object]:
        """What the lock says of itself to the calling thread."""


class Ftllexengine:
    name: ClassVar = "ftllexengine"
    writer_may_nest: ClassVar = False
    writers_take_turns: ClassVar = False

    def __init__(self, scheduler: Scheduler, identity: int) -> None:
        self._lock = rwlock.RWLock()
        self._lock._condition = Condition(scheduler, reentrant=False)  # type: ignore[assignment]

    def supported(self, take: Take) -> Take:
        return Take(take.mode, take.timeout)

    def hold(self, take: Take) -> AbstractContextManager[object]:
        block = self._lock.read if take.mode == "read" else self._lock.write
        return block() if take.timeout is None else block(timeout=take.timeout)

    def release(self, mode: Mode) -> None:
        (self._lock._release_read if mode == "read" else self._lock._release_write)()

    def gauges(self) -> dict[str, object]:
        lock = self._lock
        return {name: getattr(lock, name) for name in ("reader_count", "writer_active", "writers_waiting")}


class Fasteners:
    name: ClassVar = "fasteners"
    writer_may_nest: ClassVar = True
    writers_take_turns: ClassVar = True

    def __init__(self, scheduler: Scheduler, identity: int) -> None:
        options = {"current_thread_functor": IDENTITIES[identity]} if identity else {}
        self._lock = fasteners.ReaderWriterLock(lambda: Condition(scheduler, reentrant=True), **options)

    def supported(self, take: Take) -> Take:
        return Take(take.mode, None, take.block)

    def hold(self, take: Take) -> AbstractContextManager[object]:
        if not take.block:
            return self._by_calls(take.mode)
        block: AbstractContextManager[object] = getattr(self._lock, f"{take.mode}_lock")()
        return block

    @contextmanager
    def _by_calls(self, mode: Mode) -> Iterator[None]:
        getattr(self._lock, f"acquire_{mode}_lock")()
        try:
            yield
        finally:
            self.release(mode)

    def release(self, mode: Mode) -> None:
        getattr(self._lock, f"release_{mode}_lock")()

    def gauges(self) -> dict[str, object]:
        lock = self._lock
        return {
            "owner": lock.owner,
            "has_pending_writers": lock.has_pending_writers,
            "is_reader": lock.is_reader(),
            "is_writer": lock.is_writer(check_pending=False),
            "is_writer_or_pending": lock.is_writer(),
        }


@contextmanager
def clock_of(scheduler: Scheduler) -> Iterator[None]:
    """RWLock works out its deadlines from the `time` module."""
    names = vars(rwlock)
    real, names["time"] = names["time"], scheduler
    try:
        yield
    finally:
        names["time"] = real
