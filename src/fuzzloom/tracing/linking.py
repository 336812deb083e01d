"""Exchanging the markers in rewritten code for the counters and probes that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import setitem
from types import CodeType

from fuzzloom.harness.target.source import source_lines
from fuzzloom.tracing.compiling import Compiled, compiled, rewritten
from fuzzloom.tracing.counters import MARKER, CounterRewriter
from fuzzloom.tracing.sites import OperandLog, Site

# Past this many, which is some three million lines, counters are shared.
MAX_COUNTERS = 1 << 20
_SUCCESSORS = (*range(1, 256), 255)
_GROWTH_TO_RETIRE = 1.05
_CELL = MARKER + "cell "


class Counters(bytearray):
    """It is a constant of rewritten code, and code must stay hashable."""

    __hash__ = object.__hash__  # type: ignore[assignment]


@dataclass(frozen=True)
class Runtime:
    counters: Counters
    operands: OperandLog
    allocate: Callable[[int], int]  # sets counters aside, and gives the number of the first


class Module:
    """One source file, and where its counters lie."""

    def __init__(self, file: str, runtime: Runtime) -> None:
        self.file, self._runtime = file, runtime
        self._counting = compiled("".join(source_lines(file)), probes=False)
        self.lines = self._counting.lines
        self.base = runtime.allocate(len(self.lines))
        self.numbers = {code: number for number, code in enumerate(self._counting.plain)}
        self._versions = [self._counting]  # all are kept, since linked code is known by its id
        self.hit: set[int] = set()  # counters, numbered from its first
        self._retired = 0
        self._linked: dict[int, CodeType] = {}
        self._sites: dict[int, Site] = {}
        self._objects = {"counters": runtime.counters, "successors": _SUCCESSORS, "setitem": setitem}

    def counting(self, number: int) -> CodeType:
        """`number` is the place of a function's own code in `numbers`."""
        return self._link(self._versions[-1].rewritten[number])

    def probing(self, number: int) -> CodeType:
        return self._link(self._probing.rewritten[number])

    def retire(self) -> bool:
        """Compile it again without the counters that have been hit. False if too few are new."""
        if len(self.hit) <= self._retired * _GROWTH_TO_RETIRE:
            return False
        self._retired = len(self.hit)
        lighter = rewritten("".join(source_lines(self.file)), CounterRewriter(self.hit))
        if lighter.plain == self._counting.plain:
            self._versions.append(lighter)
        return True

    def inner(self, number: int) -> list[int]:
        """The numbers of the functions that this one defines."""
        constants = self._counting.plain[number].co_consts
        return [self.numbers[each] for each in constants if type(each) is CodeType and each in self.numbers]

    def entry(self, number: int) -> int:
        """The counter at the start of a function."""
        constants = self._counting.rewritten[number].co_consts
        cells = (each for each in constants if type(each) is str and each.startswith(_CELL))
        return (self.base + int(next(cells, "0").removeprefix(_CELL))) % MAX_COUNTERS

    @cached_property
    def _probing(self) -> Compiled:
        probing = compiled("".join(source_lines(self.file)), probes=True)
        return probing if probing.plain == self._counting.plain else self._counting

    def _link(self, code: CodeType) -> CodeType:
        if id(code) not in self._linked:
            constants = list(code.co_consts)
            for place, constant in enumerate(constants):
                if type(constant) is CodeType:
                    constants[place] = self._link(constant)
                elif type(constant) is str and constant.startswith(MARKER):
                    constants[place] = self._object(*constant.removeprefix(MARKER).split())
            self._linked[id(code)] = code.replace(co_consts=tuple(constants), co_filename=self.file)
        return self._linked[id(code)]

    def _object(self, name: str, number: str = "", line: str = "0") -> object:
        if not number:
            return self._objects[name]
        if name == "cell":
            return (self.base + int(number)) % MAX_COUNTERS
        if (site := int(number)) not in self._sites:
            place = self.file, int(line), site
            self._sites[site] = Site(self._runtime.operands, *self._probing.sites[site], place)
        return getattr(self._sites[site], name)
