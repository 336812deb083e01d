"""A named, weighted test."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import TypeAlias

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import PatternName

PatternFunction: TypeAlias = Callable[[Case], object]
MutatorFunction: TypeAlias = Callable[[bytes, Random], bytes]

MAX_NAME_LENGTH = 100


@dataclass(frozen=True, slots=True, eq=False)
class Pattern:
    name: PatternName
    function: PatternFunction
    weight: float
    raw: bool

    def __post_init__(self) -> None:
        name, weight, function = self.name, self.weight, self.function
        if not (name.isidentifier() and name.isascii() and len(name) <= MAX_NAME_LENGTH):
            raise FuzzloomError(
                f"the pattern name {name!r} must be an ASCII identifier of up to {MAX_NAME_LENGTH} characters"
            )
        if isinstance(weight, bool) or not isinstance(weight, int | float) or not 0 < weight < math.inf:
            raise FuzzloomError(f"the weight of pattern {name} must be a positive number, not {weight!r}")
        lazy = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
        if any(is_lazy(function) for is_lazy in lazy):
            raise FuzzloomError(f"pattern {name} is async or a generator, so a call would not run its body")
        try:
            inspect.signature(function).bind(None)
        except TypeError:
            raise FuzzloomError(f"pattern {name} must take one argument: def {name}(case)") from None

    def run(self, case: Case) -> None:
        """Run to the end. Only Abandoned, Ctrl-C and the kit's own errors come out."""
        try:
            self.function(case)
        except BaseException as error:
            case.refused = case.absorb(error)
