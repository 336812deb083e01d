"""A named, weighted test."""

import inspect
import math
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import suppress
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

    @property
    def is_wrapped(self) -> bool:
        """Whether a decorator stands between the kit and the pattern's body."""
        closure = getattr(self.function, "__closure__", None) or ()
        with suppress(ValueError):  # a cell that is still empty
            return hasattr(self.function, "__wrapped__") or any(
                inspect.isfunction(c.cell_contents) for c in closure
            )
        return False

    def run(self, case: Case) -> None:
        """Run to the end. Only Abandoned and the kit's own errors come out."""
        try:
            result = self.function(case)
        except BaseException as error:
            case.refused = case.absorb(error)
        else:
            if result is not None and isinstance(result, Awaitable | Generator | AsyncGenerator):
                getattr(result, "close", int)()
                raise FuzzloomError(
                    f"pattern {self.name} returned {type(result).__name__!r}, so its body never ran:"
                    " a pattern, and what a decorator makes of it, must be a plain function"
                )
