"""What the mutator learns from a run."""

from dataclasses import dataclass


@dataclass(slots=True)
class RunResult:
    """The worker fills in the same record for each run, since a new one costs as much as a cheap run."""

    appetite: int | None = None  # how many bytes the draws asked for; None if every byte may count
    boundaries: tuple[int, ...] = ()  # where draws with edges began
    ended: int = 0  # in the nanoseconds of perf_counter
