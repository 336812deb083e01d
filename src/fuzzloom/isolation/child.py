"""A forked process that reports to its parent and never outlives it."""

import ctypes
import os
import pickle
import select
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from fuzzloom.errors import EXIT_ERROR

_PR_SET_PDEATHSIG = 1
_LENGTH_BYTES = 8


def die_with_parent(parent: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(EXIT_ERROR)


def drain(descriptor: int) -> bytes:
    """All that a non-blocking pipe holds now."""
    chunks = []
    with suppress(BlockingIOError):
        while chunk := os.read(descriptor, 1 << 16):
            chunks.append(chunk)
    return b"".join(chunks)


class Outbox:
    """The child's end of the pipe."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def send(self, message: object) -> None:
        body = pickle.dumps(message)
        left = memoryview(len(body).to_bytes(_LENGTH_BYTES, "little") + body)
        while left:
            left = left[os.write(self._descriptor, left) :]


class Child:
    """Runs `work(outbox)` in a fork. A return from it is exit code 0."""

    def __init__(self, work: Callable[[Outbox], object]) -> None:
        self._inbox, outbox = os.pipe()
        self._unread = bytearray()
        self._hung_up = False
        self.exit_code: int | None = None  # negative for a signal
        sys.stdout.flush()
        sys.stderr.flush()
        parent = os.getpid()
        self.pid = os.fork()
        if self.pid == 0:
            code = EXIT_ERROR
            try:
                die_with_parent(parent)
                os.close(self._inbox)
                work(Outbox(outbox))
                code = 0
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(code)
        os.close(outbox)
        os.set_blocking(self._inbox, False)
        self._process = psutil.Process(self.pid)

    def poll(self, wait: float) -> list[Any]:
        """Wait briefly for messages. Once `exit_code` is set, all of them have been returned."""
        # A closed pipe is always ready, and the exit is about to follow.
        watched, wait = ([], min(wait, 0.0005)) if self._hung_up else ([self._inbox], wait)
        ready = select.select(watched, [], [], wait)[0]
        pid, status = os.waitpid(self.pid, os.WNOHANG)
        arrived = drain(self._inbox) if ready or pid else b""
        self._hung_up |= bool(ready) and not arrived
        self._unread += arrived
        if pid:
            self.exit_code = os.waitstatus_to_exitcode(status)
            os.close(self._inbox)
        messages = []
        while len(self._unread) >= (
            end := _LENGTH_BYTES + int.from_bytes(self._unread[:_LENGTH_BYTES], "little")
        ):
            messages.append(pickle.loads(self._unread[_LENGTH_BYTES:end]))
            del self._unread[:end]
        return messages

    def signal(self, number: int) -> None:
        if self.exit_code is None:
            os.kill(self.pid, number)

    def rss_mb(self) -> float:
        """Zero once the process is gone."""
        try:
            return float(self._process.memory_info().rss) / 2**20
        except psutil.Error:
            return 0.0

    def sleeps(self) -> bool:
        """Whether it waits for something other than a core."""
        try:
            return self._process.status() == psutil.STATUS_SLEEPING
        except psutil.Error:
            return False

    def cpu_seconds(self) -> float:
        try:
            return float(sum(self._process.cpu_times()[:2]))
        except psutil.Error:
            return 0.0

    def close(self) -> None:
        self.signal(signal.SIGKILL)
        while self.exit_code is None:
            self.poll(0.01)
