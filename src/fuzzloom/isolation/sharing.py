"""Memory and pipes that a parent shares with its child, whether that is a fork or a new interpreter."""

import mmap
import os
import pickle
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn, Self

from fuzzloom.isolation.exits import with_way_out

_WORK = "FUZZLOOM_WORK"


class Descriptor(int):
    """A file descriptor that stays open in a child that is given it."""


def pipe() -> tuple[Descriptor, Descriptor]:
    reading, writing = os.pipe()
    return Descriptor(reading), Descriptor(writing)


def _unnamed_file() -> Descriptor:
    if hasattr(os, "memfd_create"):  # some builds lack it, even on Linux
        return Descriptor(os.memfd_create("fuzzloom"))
    with tempfile.TemporaryFile() as file:
        return Descriptor(os.dup(file.fileno()))


class SharedMemory(mmap.mmap):
    descriptor: Descriptor

    def __new__(cls, size: int, descriptor: Descriptor | None = None) -> Self:
        if descriptor is None:
            os.ftruncate(descriptor := _unnamed_file(), size)
        memory = super().__new__(cls, descriptor, size)
        memory.descriptor = descriptor
        return memory

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedMemory, (len(self), self.descriptor)

    def __del__(self, close: Callable[[int], None] = os.close) -> None:
        close(self.descriptor)


def integers(count: int) -> "memoryview[int]":
    return memoryview(SharedMemory(8 * count)).cast("q")


def floats(count: int) -> "memoryview[float]":
    return memoryview(SharedMemory(8 * count)).cast("d")


def _view(memory: SharedMemory, code: Any) -> Any:
    return memoryview(memory).cast(code)


@cache
def fork_loses_threads() -> bool:
    """Whether the imports have started a thread that a fork would lack."""
    import psutil  # here, since a harness that restarts itself would import it twice

    process = psutil.Process()
    if threading.active_count() == 1 and process.num_threads() > 1:
        # A native library that is ready for forks stops its threads for one, and starts them again on demand.
        with warnings.catch_warnings(action="ignore"):
            if not (probe := os.fork()):
                os._exit(0)
        os.waitpid(probe, 0)
        time.sleep(0.002)
    return process.num_threads() > 1


@dataclass(frozen=True)
class Relaunch:
    """A command that makes `subject` anew and passes it to `serve_if_relaunched`."""

    command: list[str]
    subject: object
    folder: str
    environment: Mapping[str, str] | None = None

    def run(self, work: Callable[[], object]) -> NoReturn:
        """Become that command, and have it call `work`."""
        descriptor = _unnamed_file()
        with os.fdopen(descriptor, "wb", closefd=False) as file:
            _Pickler(file, self.subject).dump(work)
        os.set_inheritable(descriptor, True)
        os.chdir(self.folder)
        os.execve(self.command[0], self.command, {**(self.environment or os.environ), _WORK: str(descriptor)})


class _Pickler(pickle.Pickler):
    def __init__(self, file: Any, subject: object) -> None:
        super().__init__(file)
        self._subject = subject

    def persistent_id(self, value: object) -> str | None:
        return "subject" if value is self._subject else None

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Descriptor):
            with suppress(OSError):  # the parent's end of a pipe, which the child has closed
                os.set_inheritable(value, True)
        return (_view, (value.obj, value.format)) if isinstance(value, memoryview) else NotImplemented


def serve_if_relaunched(subject: object) -> None:
    """In a process that `Relaunch` has started, do its work and exit."""
    if _WORK in os.environ:

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, name: object) -> object:
                return subject

        with os.fdopen(int(os.environ.pop(_WORK)), "rb") as file:
            file.seek(0)
            work = Unpickler(file).load()
        with_way_out(work)
