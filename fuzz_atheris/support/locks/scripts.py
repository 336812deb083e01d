"""What a thread is told to do with a lock. Whatever it still holds at the end, it gives back."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from fuzz_common import Draws

Mode: TypeAlias = Literal["read", "write"]
MODES: tuple[Mode, ...] = ("read", "write")
# Times are whole ticks, so that adding them to the clock is exact.
TICK = 1 / 8


@dataclass(frozen=True, slots=True)
class Take:
    mode: Mode
    timeout: float | None = None
    block: bool = True  # As a `with` block, or by a pair of calls where the lock has them.


@dataclass(frozen=True, slots=True)
class Give:
    skip: int = 0  # How many later holds stay.
    raising: bool = False  # The block ends with an exception.


@dataclass(frozen=True, slots=True)
class GiveUnheld:
    """Release in this mode, unless the thread does hold the lock in it."""

    mode: Mode


@dataclass(frozen=True, slots=True)
class Rest:
    """Wait on the scheduler's clock, which as a rule moves only when no thread can run."""

    ticks: int


@dataclass(frozen=True, slots=True)
class Append:
    """If the thread may write: copy the shared list, let others run, and store the copy with an entry."""


Step: TypeAlias = Take | Give | GiveUnheld | Rest | Append
Script: TypeAlias = list[Step]


def timeout(draws: Draws) -> float | None:
    """Valid ones only. Half are None."""
    ticks = draws.integer(0, 31)
    if ticks < 16:
        return None
    return float("inf") if ticks == 31 else (ticks - 16) * TICK


def negative_timeout(draws: Draws) -> float:
    size = draws.integer_near(1, 2**40)
    return draws.choice((-size * TICK, -size, -1 / size, -5e-324, -float("inf")))


def take(draws: Draws, mode: Mode | None = None, *, timed: bool = False) -> Take:
    style = draws.integer(0, 3)
    return Take(mode or MODES[style % 2], timeout(draws) if timed else None, block=style < 2)


def give(draws: Draws) -> Give:
    style = draws.integer(0, 15)
    return Give(skip=max(0, style // 2 - 4), raising=style % 2 == 1)


def nested(draws: Draws, mode: Mode, most: int) -> Script:
    return draws.many(1, most, take, mode)


def gives(draws: Draws, most: int) -> Script:
    return draws.many(0, most, give)


def visit(draws: Draws, mode: Mode | None = None, *, timed: bool = False) -> Script:
    """Arrive, take the lock, stay for a while, and leave."""
    times = draws.integer(0, 15)
    return [Rest(times % 4), take(draws, mode, timed=timed), Rest(times // 4), give(draws)]


def visitors(draws: Draws, least: int, most: int, mode: Mode | None = None) -> list[Script]:
    return draws.many(least, most, visit, mode)


def anything(draws: Draws, most: int) -> Script:
    return draws.many(1, most, _step)


def _step(draws: Draws) -> Step:
    kind = draws.integer(0, 15)
    if kind < 7:
        return take(draws, timed=True)
    if kind < 11:
        return give(draws)
    if kind < 14:
        return Rest(draws.integer(1, 8))
    return GiveUnheld(MODES[kind % 2])
