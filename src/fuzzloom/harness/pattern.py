"""A named, weighted test."""

import inspect
import math
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeAlias

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.calls.machine import Machine, check_it_ran, check_no_generator, is_async
from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import PatternName
from fuzzloom.harness.parameters import Parameters, UndefinedName, takes_only_the_case

PatternFunction: TypeAlias = Callable[[Case], object]
MutatorFunction: TypeAlias = Callable[[bytes, Random], bytes]
# As libFuzzer calls them: with one input or two, the greatest size of the result, and a random seed.
CustomMutator: TypeAlias = Callable[[bytes, int, int], bytes]
CustomCrossover: TypeAlias = Callable[[bytes, bytes, int, int], bytes]

MAX_NAME_LENGTH = 100


@dataclass(slots=True, eq=False)
class Pattern:
    name: PatternName
    body: Callable[..., object]  # the function or the machine that the harness wrote
    weight: float
    raw: bool
    is_machine: bool = False
    scope: Mapping[str, object] = field(default_factory=dict)  # the local names that annotations may use
    allowed: tuple[type[Exception], ...] = ()  # refusals that end the whole case, wherever they arise
    function: PatternFunction = field(init=False)  # runs a body of any kind

    def __post_init__(self) -> None:
        name, body, weight, is_machine = self.name, self.body, self.weight, self.is_machine
        if not (name.isidentifier() and name.isascii() and len(name) <= MAX_NAME_LENGTH):
            raise FuzzloomError(
                f"the pattern name {name!r} must be an ASCII identifier of up to {MAX_NAME_LENGTH} characters"
            )
        if isinstance(weight, bool) or not isinstance(weight, int | float) or not 0 < weight < math.inf:
            raise FuzzloomError(f"the weight of pattern {name} must be a positive number, not {weight!r}")
        if is_machine != isinstance(body, type):
            what, decorator = ("no class", "pattern") if is_machine else ("a class", "machine")
            raise FuzzloomError(f"{name} is {what}: register it with @fuzzer.{decorator}()")
        check_no_generator(f"pattern {name}", body)
        self.function = self._prepare_and_call
        with suppress(UndefinedName):  # a type may be defined below the pattern
            self.prepare()

    def prepare(self) -> None:
        """Work out how to call the body, or refuse it. From then on `function` stays the same."""
        if self.function == self._prepare_and_call:
            self.function = self._caller()

    def _prepare_and_call(self, case: Case) -> object:
        self.prepare()
        return self.function(case)

    def _caller(self) -> PatternFunction:
        body, scope = self.body, self.scope
        if isinstance(body, type):
            machine = Machine(self.name, body, scope)
            return _on_the_loop(machine.run_async) if machine.is_async else machine.run
        call = body if takes_only_the_case(body) else _typed(self.name, body, scope)
        return _on_the_loop(call) if is_async(body) else call

    @property
    def is_typed(self) -> bool:
        """Whether it is a machine, has typed parameters, or calls `case.draw` itself."""
        names = getattr(getattr(inspect.unwrap(self.body), "__code__", None), "co_names", ())
        return self.is_machine or not takes_only_the_case(self.body) or "draw" in names

    @property
    def is_wrapped(self) -> bool:
        """Whether a decorator stands between the kit and the pattern's body."""
        closure = getattr(self.body, "__closure__", None) or ()
        with suppress(ValueError):  # a cell that is still empty
            return hasattr(self.body, "__wrapped__") or any(
                inspect.isfunction(c.cell_contents) for c in closure
            )
        return False

    def run(self, case: Case) -> None:
        """Run to the end. Only Abandoned and the kit's own errors come out."""
        try:
            result = self.function(case)
        except BaseException as error:
            is_allowed = isinstance(error, self.allowed) and not isinstance(error, FuzzloomError)
            case.refused = is_allowed or case.absorb(error)
        else:
            if result is not None:
                check_it_ran(f"pattern {self.name}", result)


def _typed(name: PatternName, body: Callable[..., object], scope: Mapping[str, object]) -> PatternFunction:
    parameters = Parameters(f"pattern {name}", body, scope)
    if not parameters.all:
        raise FuzzloomError(
            f"pattern {name} takes nothing from the input: write def {name}(case), or def {name}(text: str)"
        )

    def call(case: Case) -> object:
        positional, named = case.arguments_for(parameters, "")
        return body(*positional, **named)

    return call


def _on_the_loop(start: Callable[[Case], Coroutine[Any, Any, object] | object]) -> PatternFunction:
    from fuzzloom.harness.calls.loop import run_on_loop  # asyncio is slow to import

    def call(case: Case) -> object:
        started = start(case)
        if not inspect.iscoroutine(started):  # a decorator has run it on a loop of its own
            return started
        run_on_loop(case, started)
        return None

    return call
