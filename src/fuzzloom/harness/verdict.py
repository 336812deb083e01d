"""What running one input showed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import Failure
from fuzzloom.harness.observer import Observer


@dataclass
class Verdict:
    """A Listener that keeps everything and never ends a case."""

    blame: Callable[[BaseException], list[Failure]] = field(repr=False)
    failures: list[Failure] = field(default_factory=list)
    checks: int = 0
    refused: bool = False
    counters: Counter[str] = field(default_factory=Counter)
    observer: Observer = field(default_factory=Observer, repr=False)

    def failed(self, failure: Failure) -> bool:
        self.failures.append(failure)
        return False

    def raised(self, error: BaseException) -> list[Failure]:
        return self.blame(error)

    def count(self, name: str, amount: int) -> None:
        self.counters[name] += amount

    def share(self, name: str, hit: bool) -> None:
        self.counters[name] += hit

    def part_ended(self, name: str, refused: bool) -> None:
        pass

    def observed(self, case: Case, name: str, given: object, result: object, lossless: bool) -> None:
        self.observer.observe(case, name, given, result, lossless)

    def warn(self, text: str) -> None:
        pass

    def keep(self) -> None:
        pass

    def suggest(self, payload: bytes) -> None:
        pass
