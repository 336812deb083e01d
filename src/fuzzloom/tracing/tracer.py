"""Giving the functions under test their rewritten code, and keeping track of what has run."""

import gc
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import CO_NEWLOCALS
from types import CodeType, FunctionType
from weakref import WeakSet, ref

from fuzzloom.tracing.linking import MAX_COUNTERS, Counters, Module, Runtime
from fuzzloom.tracing.sites import OperandLog
from fuzzloom.tracing.swapping import Swapper

_HIT = re.compile(rb"[^\0]")
_ONCE = bytes([0, *[1] * 255])


@dataclass(slots=True)
class _Traced:
    function: "ref[FunctionType]"  # weak, so that tracing keeps no closure alive
    module: Module
    number: int
    counting: CodeType
    probing: CodeType | None = None


class Tracer:
    """`traces` says which files to trace. A function whose source is not at hand goes to `otherwise`."""

    def __init__(
        self,
        traces: Callable[[str], object],
        otherwise: Callable[[CodeType], CodeType] = lambda code: code,
    ) -> None:
        self.counters = Counters(MAX_COUNTERS)
        self.size = 0  # how many of them are in use
        self.operands = OperandLog()
        # The lines and functions that `note_hits` has seen run.
        self.lines: dict[str, set[int]] = defaultdict(set)
        self.reached: list[_Traced] = []
        self._traces, self._otherwise = traces, otherwise
        self._runtime = Runtime(self.counters, self.operands, self.allocate)
        self._swapper = Swapper()
        self._modules: dict[str, Module] = {}
        self._in_order: list[Module] = []
        self._known: WeakSet[FunctionType] = WeakSet()
        self._numbers: dict[int, int] = {}  # by the id of rewritten code, to know the closures made from it
        self._waiting: list[tuple[FunctionType, CodeType]] = []
        self._unreached: dict[int, list[_Traced]] = {}  # by the counter at their start
        self._registries: dict[int, set[object]] = {}
        self._allocated = 0
        self._seen = 0  # a byte for each counter, 1 if it has been hit

    def allocate(self, count: int) -> int:
        first, self._allocated = self._allocated, self._allocated + count
        self.size = min(self._allocated, MAX_COUNTERS)
        return first

    def reserve(self, files: Iterable[str]) -> None:
        """Give files their counters now, so that their numbers do not depend on the order of imports."""
        for file in files:
            if file not in self._modules:
                self._modules[file] = module = Module(file, self._runtime)
                self._in_order.append(module)

    def prepare(self) -> None:
        """Rewrite the functions that have appeared, but leave them their own code until `install`."""
        objects = gc.get_objects()
        found = [each for each in objects if type(each) is FunctionType and self._wants(each)]
        sets = (each for each in objects if type(each) is set and each)
        self._registries |= {id(each): each for each in sets if type(next(iter(each), None)) is CodeType}
        # The same order in every process, so that parallel workers number their counters alike.
        found.sort(key=lambda f: (f.__code__.co_filename, f.__code__.co_firstlineno, f.__qualname__))
        self._known.update(found)
        self.reserve(function.__code__.co_filename for function in found)
        for function in found:
            code = function.__code__
            module = self._modules[code.co_filename]
            number = self._numbers[id(code)] if id(code) in self._numbers else module.numbers.get(code)
            if number is None:
                self._waiting.append((function, self._otherwise(code)))
                continue
            counting, entry = self._noting_closures(module, number, module.counting), module.entry(number)
            self._waiting.append((function, counting))
            traced = _Traced(ref(function), module, number, counting)
            reached = self._seen >> 8 * entry & 1
            (self.reached if reached else self._unreached.setdefault(entry, [])).append(traced)

    def _wants(self, function: FunctionType) -> bool:
        file = function.__code__.co_filename
        if not function.__code__.co_flags & CO_NEWLOCALS:  # the top level of a module that is still running
            return False
        if self._traces(file):
            return function not in self._known
        # Loaded from a .pyc, or made by `exec`. What a class decorator writes has no branch of its own.
        home = dict.get(function.__globals__, "__file__")
        generated = file.startswith("<") and function.__name__.startswith("__")
        return (
            type(home) is str and bool(self._traces(home)) and not generated and function not in self._known
        )

    def _noting_closures(self, module: Module, number: int, version: Callable[[int], CodeType]) -> CodeType:
        code = version(number)
        if id(code) not in self._numbers:
            self._numbers[id(code)] = number
            for inner in module.inner(number):
                self._noting_closures(module, inner, version)
        return code

    def install(self, prepared: bool = False) -> list[FunctionType]:
        """Trace each function that exists now, or that was prepared. Returns those that are new."""
        if not prepared:
            self.prepare()
        waiting, self._waiting = self._waiting, []
        for function, code in waiting:
            self._register_twin(function.__code__, code)
            self._swapper.give(function, code)
        return [function for function, _ in waiting]

    def _register_twin(self, code: CodeType, twin: CodeType) -> None:
        """A library may keep a set of its functions' code, say to hide their frames in a traceback."""
        for registry in self._registries.values():
            if code in registry:
                registry.add(twin)

    def note_hits(self) -> list[int]:
        """Call after a run. Returns the counters that it was the first to hit."""
        first = int.from_bytes(self.counters[: self.size].translate(_ONCE), "little") & ~self._seen
        if not first:
            return []
        self._seen |= first
        cells = [match.start() for match in _HIT.finditer(first.to_bytes(self.size, "little"))]
        for cell in cells:
            self.reached += self._unreached.pop(cell, ())
            if module := self.module_of(cell):
                module.hit.add(cell - module.base)
                self.lines[module.file].update(module.lines[cell - module.base])
        return cells

    def module_of(self, cell: int) -> Module | None:
        place = bisect_right(self._in_order, cell, key=lambda module: module.base)
        module = self._in_order[place - 1] if place else None
        return module if module and cell - module.base < len(module.lines) else None

    def forget_counts(self) -> None:
        """Leave only which counters the run has hit, and not how often."""
        self.counters[: self.size] = self.counters[: self.size].translate(_ONCE)

    def probe(self, on: bool) -> None:
        """Switch to the copy with probes, or back: the functions that have run, if any is known to have."""
        if not self._seen:
            self.reached += [traced for group in self._unreached.values() for traced in group]
            self._unreached = {}
        for traced in self.reached:
            if on and not traced.probing:
                traced.probing = self._noting_closures(traced.module, traced.number, traced.module.probing)
                self._register_twin(traced.counting, traced.probing)
            if traced.probing:
                self._swap(
                    traced, *((traced.counting, traced.probing) if on else (traced.probing, traced.counting))
                )

    def retire(self) -> None:
        """Take out the counters that can tell nothing new: those that were hit, and are of no loop."""
        changed = {module for module in self._in_order if module.retire()}
        for traced in self.reached:
            if traced.module in changed:
                old = traced.counting
                traced.counting = self._noting_closures(traced.module, traced.number, traced.module.counting)
                self._register_twin(old, traced.counting)
                self._swap(traced, old, traced.counting)

    def _swap(self, traced: _Traced, old: CodeType, new: CodeType) -> None:
        # A target may give a function other code itself.
        if (function := traced.function()) and function.__code__ is old:
            self._swapper.give(function, new)
