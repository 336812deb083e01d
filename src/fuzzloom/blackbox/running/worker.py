"""A Python executor in a forked worker, which is reused until it hangs or dies."""

import os
import pickle
import resource
import traceback
from contextlib import suppress

from fuzzloom.blackbox.names import library
from fuzzloom.blackbox.outcome import POLL_SECONDS, Outcome
from fuzzloom.blackbox.plugins import Function
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.identity.fatal import fatal_failure
from fuzzloom.harness.target.blame import Traceback
from fuzzloom.harness.target.packages import Targets
from fuzzloom.isolation.child import Child, Outbox
from fuzzloom.isolation.limits import Limits, PythonWatchdog
from fuzzloom.isolation.stacks import StackWatch

EXIT_REFUSED, EXIT_RAISED = 1, 2


def _call(function: Function, data: bytes) -> tuple[int, bytes, bytes]:
    try:
        return 0, function.call(data).encode(errors="backslashreplace"), b""
    except ValueError as error:
        code, text = EXIT_REFUSED, "".join(traceback.format_exception_only(error))
    except Exception as error:
        code, text = EXIT_RAISED, repr(Traceback(error))
    return code, b"", text.encode(errors="backslashreplace")


class _Worker:
    def __init__(self, function: Function, limits: Limits) -> None:
        self.stacks = StackWatch()
        incoming, outgoing = os.pipe()

        def serve(outbox: Outbox) -> None:
            os.close(outgoing)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            self.stacks.answer()
            outbox.send("ready")
            with os.fdopen(incoming, "rb") as inputs, suppress(EOFError):
                while True:
                    outbox.send(_call(function, pickle.load(inputs)))
                    self.stacks.release_frames()

        self.child = Child(serve)
        os.close(incoming)
        self._outgoing = outgoing
        while not self.child.poll(POLL_SECONDS):
            if self.child.exit_code is not None:
                self.close()
                raise FuzzloomError(f"the worker ended as it started, with code {self.child.exit_code}")
        self.watchdog = PythonWatchdog(limits, self.child, self.stacks, self.child.rss_mb())

    def send(self, data: bytes) -> None:
        left = memoryview(pickle.dumps(data))
        with suppress(BrokenPipeError):  # the next poll tells how it died
            while left:
                left = left[os.write(self._outgoing, left) :]

    def close(self) -> None:
        self.child.close()
        self.stacks.close()
        os.close(self._outgoing)


class WorkerRunner:
    def __init__(self, function: Function, limits: Limits) -> None:
        self._function, self._limits = function, limits
        self._targets = Targets()
        if function.module:
            library(function.module)
            self._targets.add(function.module.partition(".")[0])
        self._worker: _Worker | None = None

    def start(self, data: bytes) -> None:
        self._worker = self._worker or _Worker(self._function, self._limits)
        self._worker.watchdog.begin()
        self._worker.send(data)

    def poll(self, wait: float) -> Outcome | None:
        assert self._worker
        child, watchdog = self._worker.child, self._worker.watchdog
        if answers := child.poll(wait):
            if child.exit_code is not None:
                self.close()
            return Outcome(*answers[0])
        if ended := watchdog.look() if child.exit_code is None else watchdog.crash():
            self.close()
            place = fatal_failure(self._targets, ended, "").cause
            limit = None if ended.kind == "crash" else ended.kind
            return Outcome(child.exit_code or EXIT_RAISED, limit=limit, place=place)
        watchdog.sample()
        return None

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None
