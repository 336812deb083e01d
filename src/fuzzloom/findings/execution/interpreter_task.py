"""Running a task on a harness in a new interpreter, which has never loaded Atheris or run an input."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

from fuzzloom.adapters.loading import load_harness
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.layout import started_in
from fuzzloom.isolation.child import Child, Outbox
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import IMPORT_SECONDS
from fuzzloom.isolation.sanitizer import on_missing_runtime
from fuzzloom.isolation.sharing import Relaunch, serve_if_relaunched

T = TypeVar("T")

_SERVE = f"from {serve_if_relaunched.__module__} import serve_if_relaunched as serve; serve(None)"


class _Done(NamedTuple):
    """The last message. Each before it is a list of results, and the first says that the imports are over."""

    error: FuzzloomError | None


class _Needs(NamedTuple):
    """An import has failed for want of a sanitizer. The task must start again with it."""

    sanitizer: str


class InterpreterTask(Generic[T]):
    """Starts `task(harness, *arguments)` at once. Iterate for what it yields.

    Without `load`, the task gets the harness's path, and loads it itself.
    """

    def __init__(
        self,
        harness: Path,
        interpreter: Interpreter,
        task: Callable[..., Iterable[T]],
        *arguments: Any,
        load: bool = True,
    ) -> None:
        self._harness = harness
        self._results: deque[T] = deque()
        self._error: FuzzloomError | None = None
        self._done = False
        self._interpreter = interpreter
        self._work = partial(_work, harness, interpreter.search_path, load, task, arguments)
        self._start()

    def _start(self) -> None:
        self._loaded_by = time.monotonic() + IMPORT_SECONDS
        # -P, because the current folder may be a stranger's finding.
        command = [sys.executable, *self._interpreter.flags, "-P", "-c", _SERVE]
        self._child = Child(
            self._work, Relaunch(command, self, str(started_in()), self._interpreter.environment)
        )

    def poll(self, wait: float = 0) -> bool:
        """Whether it is still running."""
        for message in self._child.poll(wait) if self._child.exit_code is None else ():
            self._loaded_by = float("inf")
            if isinstance(message, _Done):
                self._done, self._error = True, message.error
            elif isinstance(message, _Needs):
                self.close()
                self._interpreter = replace(self._interpreter, sanitizer=message.sanitizer)
                self._start()
            else:
                self._results += message
        if time.monotonic() > self._loaded_by:
            self._error = FuzzloomError(
                f"{self._harness} did not get through its imports in {IMPORT_SECONDS} s"
            )
            self.close()
        return self._child.exit_code is None

    def ready(self) -> Iterator[T]:
        """What it has yielded so far."""
        while self._results:
            yield self._results.popleft()

    def __iter__(self) -> Iterator[T]:
        try:
            while self.poll(1):
                yield from self.ready()
            yield from self.ready()
        finally:
            self.close()
        if self._error or not self._done:
            code = self._child.exit_code
            raise self._error or FuzzloomError(f"the process that ran {self._harness} ended with code {code}")

    def close(self) -> None:
        self._child.close()


def side_by_side(
    harnesses: Iterable[Path], start: Callable[[Path], InterpreterTask[T]]
) -> Iterator[tuple[Path, T | FuzzloomError]]:
    """The one result of each harness's task, in order, with a task running on each core."""
    running = deque[tuple[Path, InterpreterTask[T] | FuzzloomError]]()

    def oldest() -> tuple[Path, T | FuzzloomError]:
        path, task = running.popleft()
        if isinstance(task, FuzzloomError):
            return path, task
        try:
            (result,) = task
        except FuzzloomError as error:
            return path, error
        return path, result

    for path in harnesses:
        try:
            running.append((path, start(path)))
        except FuzzloomError as error:
            running.append((path, error))
        if len(running) >= (os.cpu_count() or 1):
            yield oldest()
    while running:
        yield oldest()


def _work(
    harness: Path,
    search_path: Sequence[str],
    load: bool,
    task: Callable[..., Iterable[object]],
    arguments: Sequence[object],
    outbox: Outbox,
) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a harness prints must not mix with a command's output
    sys.path[:0] = search_path
    error = None

    def restart(sanitizer: str) -> NoReturn:
        outbox.send(_Needs(sanitizer))
        os._exit(0)

    on_missing_runtime(restart)
    try:
        subject = load_harness(harness) if load else harness
        outbox.send([])
        for result in task(subject, *arguments):
            on_missing_runtime(None)  # a restart would repeat this result
            outbox.send([result])
    except FuzzloomError as failure:
        error = failure
    except OSError as failure:
        error = FuzzloomError(str(failure))
    sys.stdout.flush()
    outbox.send(_Done(error))
