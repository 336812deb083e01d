"""Python executors and generators of seeds. Each module of the entry-point group below may offer both."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import entry_points
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

from fuzzloom.blackbox.names import look_up

_GROUP = "fuzzloom.blackbox"


class Function(NamedTuple):
    call: Callable[[bytes], str]  # refuses an input with ValueError
    module: str = ""  # the library under test


@cache
def _modules() -> list[Any]:
    return [point.load() for point in entry_points(group=_GROUP)]


def functions() -> dict[str, Function]:
    return {name: each for module in _modules() for name, each in getattr(module, "FUNCTIONS", {}).items()}


def generators() -> dict[str, Callable[[Random], str]]:
    return {name: each for module in _modules() for name, each in getattr(module, "GENERATORS", {}).items()}


def generate(names: Sequence[str], count: int, random: Random) -> list[bytes]:
    """`count` seeds, from the named generators in turn."""
    chosen = [look_up("generator", name, generators()) for name in names]
    return [generator(random).encode() for generator in islice(cycle(chosen), count)]
