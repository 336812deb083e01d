"""What the mutator asks of a run, and what it learns from it."""

from dataclasses import dataclass, field

from fuzzloom.values.spans import Span


@dataclass(slots=True)
class RunResult:
    """The worker fills in the same record for each run, since a new one costs as much as a cheap run."""

    seed: int = 0  # a random number that libFuzzer has drawn anyway
    watched: bool = False  # it is no ordinary run: it is pumped, or its spans are wanted
    probing: bool = False  # it has probes too
    pumped: bool = False  # it is long only in order to be slow

    appetite: int | None = None  # how many bytes the draws asked for; None if every byte may count
    boundaries: tuple[int, ...] = ()  # where draws with edges began
    ended: int = 0  # in the nanoseconds of perf_counter
    spans: list[Span] = field(default_factory=list)
    overtime: float = 0  # if the runs of this step have been far too slow: how many usual runs they have cost
    abandoned: bool = False  # probes made it too slow to be judged
