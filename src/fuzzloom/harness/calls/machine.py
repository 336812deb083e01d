"""A class as one pattern: a new instance, then a drawn sequence of its public methods."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from types import FunctionType
from typing import Any, NamedTuple

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.case import Case, Refused
from fuzzloom.harness.parameters import Parameters

MOST_STEPS = 200
_FLAGS = 240  # random bytes give 14 steps on average


class Step(NamedTuple):
    name: str
    parameters: Parameters
    is_async: bool


class _Inside:
    """Enters a machine. Whatever its `__exit__` returns, a step's exception goes on."""

    def __init__(self, instance: Any) -> None:
        self._instance = instance

    def __enter__(self) -> None:
        self._instance.__enter__()

    def __exit__(self, *details: object) -> None:
        self._instance.__exit__(*details)

    async def __aenter__(self) -> None:
        await self._instance.__aenter__()

    async def __aexit__(self, *details: object) -> None:
        await self._instance.__aexit__(*details)


class Machine:
    def __init__(self, name: str, kind: type, scope: Mapping[str, object]) -> None:
        self._kind = kind
        scope = {**vars(kind), **scope}
        # In the order of definition, which stored inputs depend on.
        members = {key: value for base in reversed(kind.__mro__) for key, value in vars(base).items()}
        self._steps = tuple(
            _step(f"{name}.{key}", key, getattr(kind, key), isinstance(member, FunctionType), scope)
            for key, member in members.items()
            if not key.startswith("_") and isinstance(member, FunctionType | staticmethod | classmethod)
        )
        if not self._steps:
            raise FuzzloomError(f"machine {name} has no step: give it a method whose name has no leading _")
        self._start = Parameters(f"machine {name}", members["__init__"], scope, skip=1)
        self._enters = issubclass(kind, AbstractContextManager)
        self._enters_async = issubclass(kind, AbstractAsyncContextManager)
        self.is_async = self._enters_async or any(step.is_async for step in self._steps)

    def run(self, case: Case) -> None:
        instance = self._create(case)
        with _Inside(instance) if self._enters else nullcontext():
            for step in self._drawn_steps(case):
                try:
                    positional, named = case.arguments_for(step.parameters, step.name)
                    if (result := getattr(instance, step.name)(*positional, **named)) is not None:
                        check_it_ran(f"step {case.pattern}.{step.name}", result)
                except Refused:
                    case.step_refused(step.name)

    async def run_async(self, case: Case) -> None:
        instance = self._create(case)
        async with _Inside(instance) if self._enters_async else nullcontext():
            with _Inside(instance) if self._enters and not self._enters_async else nullcontext():
                for step in self._drawn_steps(case):
                    try:
                        positional, named = case.arguments_for(step.parameters, step.name)
                        result = getattr(instance, step.name)(*positional, **named)
                        if inspect.iscoroutine(result):
                            await result
                    except* Refused:  # a TaskGroup wraps it
                        case.step_refused(step.name)

    def _create(self, case: Case) -> Any:
        positional, named = case.arguments_for(self._start, "__init__")
        return self._kind(*positional, **named)

    def _drawn_steps(self, case: Case) -> Iterator[Step]:
        for _ in case.items(("step", case.pattern), 0, MOST_STEPS, _FLAGS):
            yield case.choice(self._steps)


def _step(owner: str, name: str, method: Any, takes_self: bool, scope: Mapping[str, object]) -> Step:
    check_no_generator(f"step {owner}", method)
    return Step(name, Parameters(f"step {owner}", method, scope, skip=takes_self), is_async(method))


def is_async(function: Any) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(inspect.unwrap(function))


def check_no_generator(owner: str, function: object) -> None:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise FuzzloomError(f"{owner} is a generator, so a call would not run its body")


def check_it_ran(owner: str, result: object) -> None:
    if inspect.isawaitable(result) or inspect.isgenerator(result) or inspect.isasyncgen(result):
        getattr(result, "close", int)()
        raise FuzzloomError(
            f"{owner} returned {type(result).__name__!r}, so its body never ran: it must not be a generator,"
            " and a decorator around an `async def` must be async itself or use functools.wraps"
        )
