"""Naming a wrong answer after the part of the input that sets off a known bug."""

from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

T = TypeVar("T")


class Triggers(Generic[T]):
    """Known bugs by name, each with a function that returns an input without what sets it off.

    A trigger only names a failure. See first that the wrong answer is exactly the known one.
    """

    def __init__(self, removers: Mapping[str, Callable[[T], T]]) -> None:
        self.removers = removers

    def removals(self, given: T) -> Iterator[tuple[str, T]]:
        """Take them out in order. Yields each one that was there, and the input that is left."""
        for name, remove in self.removers.items():
            given, before = remove(given), given
            if given != before:
                yield name, given

    def blame(self, given: T, passes: Callable[[T], object]) -> str | None:
        """The first trigger in `given`, provided that it passes once all are taken out."""
        steps = list(self.removals(given))
        return steps[0][0] if steps and passes(steps[-1][1]) else None

    def stages(self, given: T) -> list[tuple[str | None, T]]:
        """The input with no trigger; then with each one that it holds put back alone, after its name."""
        plain = self._keeping(None, given)
        armed = [(name, self._keeping(name, given)) for name in self.removers]
        return [(None, plain), *[(name, each) for name, each in armed if each != plain]]

    def _keeping(self, kept: str | None, given: T) -> T:
        for name, remove in self.removers.items():
            given = given if name == kept else remove(given)
        return given
