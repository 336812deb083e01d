"""`Fuzzer` and `instrument`: what a harness is written with."""

from collections.abc import Iterator
from contextlib import contextmanager

from fuzzloom.harness.harness import Harness
from fuzzloom.harness.targets import check_names, current_targets


@contextmanager
def instrument(*packages: str) -> Iterator[None]:
    check_names(packages)
    yield
    for package in packages:
        current_targets().add(package)


class Fuzzer(Harness):
    def main(self) -> None:
        raise NotImplementedError
