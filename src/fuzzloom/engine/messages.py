"""What a worker tells its supervisor, besides an Occurrence of a failure or a FuzzloomError."""

from dataclasses import dataclass


class Ready:
    """It has got through its imports."""


class Leaving:
    """It is about to end, and waits to run the exit handlers."""


class OverMemory:
    """The input that has just run passed the limit."""


@dataclass(frozen=True)
class Passed:
    """A committed input that the baseline lacks."""

    key: str


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True)
class EntropyPoint:
    stream: str
    point: dict[str, float]
