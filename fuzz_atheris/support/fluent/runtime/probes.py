"""Arguments that tell when a bundle touches them: to count its work, or to hold a thread inside it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from threading import Event
from typing import Any, Self, TypeVar

from fuzzloom.oracles.threads import run_together

T = TypeVar("T")


class CountedArguments(dict[str, Any]):
    reads = 0

    def __getitem__(self, name: str) -> Any:
        self.reads += 1
        return super().__getitem__(name)


class CountedList(list[Any]):
    walks = 0

    def __iter__(self) -> Iterator[Any]:
        self.walks += 1
        return super().__iter__()


class Pausing(int):
    """Printing it holds the thread until `resume` is set."""

    def __new__(cls, number: int, resume: Event) -> Self:
        return super().__new__(cls, number)

    def __init__(self, number: int, resume: Event) -> None:
        self.arrived, self.resume = Event(), resume

    def __str__(self) -> str:
        self.arrived.set()
        self.resume.wait()
        return repr(int(self))


def while_paused(
    number: int, readers: Sequence[Callable[[int], T]], meanwhile: Callable[[Callable[[], None]], T]
) -> list[T]:
    """Give each reader `number` on its own thread, and stop it where it prints that.

    Once all have stopped or ended, `meanwhile` runs on one more thread. They go on when it ends, or when
    it calls its argument. Returns the readers' results, then that of `meanwhile`.
    """
    resume = Event()
    pauses = [Pausing(number, resume) for _ in readers]

    def read(reader: Callable[[int], T], pause: Pausing) -> T:
        try:
            return reader(pause)
        finally:
            pause.arrived.set()

    def conduct() -> T:
        try:
            for pause in pauses:
                pause.arrived.wait()
            return meanwhile(resume.set)
        finally:
            resume.set()

    return run_together([*[partial(read, *pair) for pair in zip(readers, pauses, strict=True)], conduct])
