"""Running a task on a harness in a new interpreter, which has never loaded Atheris or run an input."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.loader import load_harness
from fuzzloom.isolation.child import die_with_parent

T = TypeVar("T")


class Fresh(Generic[T]):
    """Starts `task(harness, *arguments)` at once. Iterate for what it yields.

    Without `load`, the task gets the harness's path, and loads it itself.
    """

    def __init__(
        self,
        harness: Path,
        hash_seed: int,
        task: Callable[..., Iterable[T]],
        *arguments: Any,
        load: bool = True,
    ) -> None:
        self._harness = harness
        # -P, because the current folder may be a stranger's finding.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({os.getpid()})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONHASHSEED": str(hash_seed)},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        assert self._process.stdin
        with self._process.stdin as pipe:
            pickle.dump((harness, load, task, arguments), pipe)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def __iter__(self) -> Iterator[T]:
        assert self._process.stdout
        try:
            while self._process.stdout.peek(1):  # type: ignore[attr-defined]
                result = pickle.load(self._process.stdout)
                if isinstance(result, FuzzloomError):
                    raise result
                yield result
            if code := self._process.wait():
                raise FuzzloomError(f"the process that ran {self._harness} ended with code {code}")
        finally:
            self.close()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdout
        self._process.stdout.close()


def serve(parent: int) -> None:
    die_with_parent(parent)
    harness, load, task, arguments = pickle.load(sys.stdin.buffer)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a harness prints must not mix with the results

    def send(result: object) -> None:
        pickle.dump(result, results)
        results.flush()

    try:
        for result in task(load_harness(harness) if load else harness, *arguments):
            send(result)
    except FuzzloomError as error:
        send(error)
    except OSError as error:
        send(FuzzloomError(str(error)))
    sys.stdout.flush()
    os._exit(0)  # a thread that the harness started must not keep the parent waiting
