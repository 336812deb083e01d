"""The public API, which runs the stages under their limits."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from sys import getrecursionlimit, setrecursionlimit
from threading import RLock
from time import thread_time
from typing import Any, TypeVar

from fuzzloom.grammar.compile.plan import Plan, make_plan
from fuzzloom.grammar.errors import GrammarError, OutOfTime, Place
from fuzzloom.grammar.limits import MAX_FRAMES, SECONDS, Meter
from fuzzloom.grammar.pieces import Trace
from fuzzloom.grammar.sandbox.modules import LocalModules
from fuzzloom.grammar.sandbox.namespace import Namespace
from fuzzloom.grammar.solve.solver import Solver
from fuzzloom.grammar.streams import Source, seeded, steered
from fuzzloom.grammar.syntax.files import read_file
from fuzzloom.grammar.syntax.spec import START, parse_spec

A = TypeVar("A")
B = TypeVar("B")
T = TypeVar("T")

# The recursion limit and the state of `random` belong to the whole process, so grammars take turns.
_LOCK = RLock()


def _apply(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    return function(*arguments)


class Grammar:
    """A compiled spec. Every output matches its rules and meets its constraints.

    `start` is the symbol of a whole output. `allow_python` lets the spec run any code and include any file.
    `seconds` is the CPU time after which loading, or making one output, ends in a GrammarError. With `bits`,
    an output has the character 0 or 1 for each of its bits, and need not be whole bytes.
    """

    def __init__(
        self,
        text: str,
        *,
        path: Path | None = None,
        start: str = START,
        allow_python: bool = False,
        seconds: float = SECONDS,
        bits: bool = False,
    ) -> None:
        """A spec without a `path` can include no file."""
        self._file = Place(str(path or "(spec)"), 1, 1)
        self._allow_python, self._bits = allow_python, bits
        self._modules: LocalModules | None = None
        self._seconds = self._seconds_to_load = seconds
        self._meter = Meter()
        spec = self._loading(parse_spec, text, path, start, not allow_python, self._meter)
        self._modules = LocalModules(spec.paths) if allow_python else None
        namespace = self._limited(partial(Namespace, spec), self._meter, self._modules, seconds)
        self._plan: Plan = self._loading(make_plan, spec, namespace)
        self._solver = self._loading(Solver, self._plan, False, allow_python, bits)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        start: str = START,
        allow_python: bool = False,
        seconds: float = SECONDS,
        bits: bool = False,
    ) -> Grammar:
        path = Path(path)
        text = read_file(path, str(path))
        return cls(text, path=path, start=start, allow_python=allow_python, seconds=seconds, bits=bits)

    def generate(self, case: Source) -> bytes:
        """One output, with its choices taken from the case's bytes. The same bytes give the same output."""
        return self._limited(self._solver.output, steered(case), True, self._seconds)[0]

    def samples(self, seed: int = 0) -> Iterator[bytes]:
        """Outputs without end. The same seed gives the same ones."""
        stream, make = seeded(seed), self._solver.output
        while True:
            output, stream = self._limited(make, stream, False, self._seconds)
            yield output

    @property
    def alternatives(self) -> frozenset[Place]:
        """Where each alternative that the start symbol can reach begins."""
        return self._plan.alternatives

    def traced_samples(self, seed: int = 0) -> Iterator[tuple[bytes, set[Place]]]:
        """The outputs of `samples(seed)`, each with the alternatives that it took.

        Under constraints the two series can drift apart, since a repair weighs a node with its traces.
        """
        stream, solve = seeded(seed), self._tracing_solver.solve
        while True:
            node = self._limited(solve, stream, False, self._seconds)
            pieces = (part for each in node.subtree() for part in each.parts)
            yield self._solver.written(node.read()), {piece.place for piece in pieces if type(piece) is Trace}

    @cached_property
    def _tracing_solver(self) -> Solver:
        return self._loading(Solver, self._plan, True, self._allow_python, self._bits)

    def _loading(self, step: Callable[..., T], *arguments: Any) -> T:
        """All the steps of loading share one time limit."""
        began = thread_time()
        try:
            result = self._limited(_apply, step, arguments, self._seconds_to_load)
        except OutOfTime:
            raise GrammarError(
                self._file,
                f"the spec takes more than the limit of {self._seconds:g} s to load:"
                " make it smaller, or raise --give-up (seconds=)",
            ) from None
        except RecursionError:
            raise GrammarError(self._file, "the spec is nested too deeply to load") from None
        self._seconds_to_load -= thread_time() - began
        return result

    def _limited(self, step: Callable[[A, B], T], first: A, second: B, seconds: float) -> T:
        with _LOCK:
            frames = getrecursionlimit()
            self._meter.start(seconds)
            setrecursionlimit(frames + MAX_FRAMES)
            try:
                if self._modules is None:
                    return step(first, second)
                state = random.getstate()
                try:
                    with self._modules:
                        return step(first, second)
                finally:
                    random.setstate(state)
            finally:
                setrecursionlimit(frames)
