"""Methods guarded by the libraries' decorators, and visits to the locks on the system's own primitives."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

import fasteners
from ftllexengine.runtime.rwlock import RWLock

from fuzz_atheris.support.locks.scripts import MODES, Mode
from fuzz_atheris.support.text import word
from fuzz_atheris.support.threads import run_together
from fuzz_common import Draws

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
        except BaseException:
            meeting.abort()
            raise
        return seen

    return run_together([visit] * count)
