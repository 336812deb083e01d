"""Outlasting native code that kills or stalls the interpreter, by going back to a waiting fork."""

import faulthandler
import mmap
import os
import resource
import threading
import time
from collections.abc import Callable
from typing import TypeVar, cast

from fuzzloom.errors import EXIT_ERROR, FuzzloomError
from fuzzloom.isolation.child import Child, Outbox

T = TypeVar("T")

_APART = 0.3  # CPU seconds between checkpoints
_WAITS = 90  # seconds on the wall clock
_ROOM = 256
_exit = os._exit  # the trials replace it


class Checkpoints:
    def __init__(self) -> None:
        self._shared = mmap.mmap(-1, _ROOM)
        self._fatal: set[str] = set()
        self._spent = 0.0  # by the processes that wait

    @property
    def last(self) -> str:
        """What was begun last, in any process."""
        return self._shared[:].rstrip(b"\0").decode()

    def cpu_seconds(self) -> float:
        return self._spent + time.process_time()

    def begin(self, name: str) -> bool:
        """Whether to make the trials of `name`, which come next. Not if they have ended a process."""
        # A fork costs time, so there is only the first one until something has crashed.
        if self._fatal and time.process_time() > _APART and threading.active_count() == 1:
            self.keep()
        self._shared[:] = name.encode("ascii", "backslashreplace")[:_ROOM].ljust(_ROOM, b"\0")
        return self.last not in self._fatal

    def keep(self) -> None:
        """Go on in a fork. Each time that it dies, go on from here in a new one."""
        self._spent = self.cpu_seconds()
        while pid := os.fork():
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            if code in (0, EXIT_ERROR) or not self.last or self.last in self._fatal:
                _exit(code and EXIT_ERROR)
            self._fatal.add(self.last)


def survive(work: Callable[[Checkpoints], T]) -> T:
    """Run `work` in a child, and return what it returns."""
    checkpoints = Checkpoints()

    def serve(outbox: Outbox) -> None:
        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        checkpoints.keep()
        try:
            outbox.send(work(checkpoints))
        except FuzzloomError as error:
            outbox.send(error)

    child, last, since = Child(serve), "", time.monotonic()
    try:
        while child.exit_code is None and not (last and time.monotonic() - since > _WAITS):
            for result in child.poll(0.1):
                if isinstance(result, FuzzloomError):
                    raise result
                return cast(T, result)
            if checkpoints.last != last:
                last, since = checkpoints.last, time.monotonic()
    finally:
        child.close()
    place = f"at {last}: narrow it with --function or --target" if last else "in the package's import"
    raise FuzzloomError(f"the process that reads the package ended {place}")
