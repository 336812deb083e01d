"""A process that reports to its parent. Neither it nor anything that it starts outlives the parent."""

import os
import pickle
import select
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

import psutil

from fuzzloom.errors import EXIT_ERROR
from fuzzloom.isolation.guard import die_with_parent, guard, is_guarded, note_guard
from fuzzloom.isolation.sharing import Descriptor, Relaunch, pipe

_LENGTH_BYTES = 8
_exit = os._exit  # the child replaces it, to learn where a target calls it


def drain(descriptor: int) -> bytes:
    """All that a non-blocking pipe holds now."""
    chunks = []
    with suppress(BlockingIOError):
        while chunk := os.read(descriptor, 1 << 16):
            chunks.append(chunk)
    return b"".join(chunks)


class Outbox:
    """The child's end of the pipe."""

    def __init__(self, descriptor: Descriptor) -> None:
        self._descriptor = descriptor

    def send(self, message: object) -> None:
        body = pickle.dumps(message)
        left = memoryview(len(body).to_bytes(_LENGTH_BYTES, "little") + body)
        while left:
            left = left[os.write(self._descriptor, left) :]


def _serve(work: Callable[[Outbox], object], outbox: Outbox) -> NoReturn:
    note_guard()  # a relaunched child has forgotten
    try:
        work(outbox)
    except BaseException:
        traceback.print_exc()
        _exit(EXIT_ERROR)
    _exit(0)


class Child:
    """Runs `work(outbox)` in a fork, or through `relaunch`. A return from it is exit code 0."""

    def __init__(self, work: Callable[[Outbox], object], relaunch: Relaunch | None = None) -> None:
        self._inbox, outbox = pipe()
        self._unread = bytearray()
        self._hung_up = False
        self.exit_code: int | None = None  # negative for a signal
        sys.stdout.flush()
        sys.stderr.flush()
        parent = os.getpid()
        # One guard is enough. Below it, a process group does for all but daemons, and saves a fork.
        self._has_guard = sys.platform == "linux" and not is_guarded()
        with warnings.catch_warnings(action="ignore"):  # of threads, which a relaunched child starts anew
            self._direct_pid = os.fork()
        if self._direct_pid == 0:
            try:
                if self._has_guard:
                    guard(parent)
                else:
                    os.setpgid(0, 0)
                    die_with_parent(parent)
                signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
                os.close(self._inbox)
                os.write(outbox, os.getpid().to_bytes(_LENGTH_BYTES))
                if relaunch:
                    relaunch.run(partial(_serve, work, Outbox(outbox)))
                _serve(work, Outbox(outbox))
            except BaseException:
                traceback.print_exc()
            finally:
                _exit(EXIT_ERROR)
        os.close(outbox)
        self.pid = int.from_bytes(os.read(self._inbox, _LENGTH_BYTES)) or self._direct_pid
        os.set_blocking(self._inbox, False)
        self._waiter = select.poll()  # `select` takes no descriptor above 1023
        self._waiter.register(self._inbox, select.POLLIN)
        try:
            self._process = psutil.Process(self.pid)
        except psutil.NoSuchProcess:
            self.pid = self._direct_pid
            self._process = psutil.Process(self.pid)

    def poll(self, wait: float) -> list[Any]:
        """Wait briefly for messages. Once `exit_code` is set, all of them have been returned."""
        # A closed pipe is always ready, and the exit is about to follow.
        if self._hung_up:
            time.sleep(min(wait, 0.0005))
        ready = not self._hung_up and self._waiter.poll(max(0, wait) * 1000)
        pid, status = os.waitpid(self._direct_pid, os.WNOHANG)
        arrived = drain(self._inbox) if ready or pid else b""
        self._hung_up |= bool(ready) and not arrived
        self._unread += arrived
        if pid:
            self.exit_code = os.waitstatus_to_exitcode(status)
            os.close(self._inbox)
            if not self._has_guard:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(pid, signal.SIGKILL)
        messages = []
        while len(self._unread) >= (
            end := _LENGTH_BYTES + int.from_bytes(self._unread[:_LENGTH_BYTES], "little")
        ):
            messages.append(pickle.loads(self._unread[_LENGTH_BYTES:end]))
            del self._unread[:end]
        return messages

    def signal(self, number: int) -> None:
        if self.exit_code is None:
            with suppress(ProcessLookupError):  # its guard is still clearing up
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
