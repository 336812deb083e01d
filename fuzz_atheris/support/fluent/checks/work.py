"""The oracle for blow-ups: a parser's steps and its tree stay in proportion to the source.

A step is a call of one of the library's functions or a jump inside one, so a count does not depend on the
machine's load. Work inside one call of native code, such as copying a string, is a single step.
"""

import gc
import sys
from dataclasses import dataclass, replace
from itertools import compress
from operator import attrgetter, is_not
from types import CodeType, FunctionType
from typing import Any

from fuzz_atheris.support.fluent.checks.libraries import LIBRARIES, Library
from fuzz_atheris.support.fluent.checks.reading import check_reading, parse_within_stack
from fuzz_atheris.support.fluent.syntax.tree import Resource, walk
from fuzz_common import Case
from fuzzloom.tracing.compiling import code_tree

# About three times what the costliest short sources take, in either library.
MAX_STEPS_PER_CHARACTER = 200
# Each repeat of a pump costs a linear parser exactly the same, so there is little to allow for.
_SLACK_STEPS = 10
_TOOL = 5  # an id of sys.monitoring that neither the engine nor coverage.py uses
_EVENTS = sys.monitoring.events.PY_START, sys.monitoring.events.JUMP


@dataclass(frozen=True)
class Pump:
    """A family of sources: `opening` and `closing` are repeated around `core`.

    `%` stands for the number of the repeat and `@` for the next one, at a fixed width so that each repeat
    costs the same.
    """

    head: str
    opening: str
    core: str = ""
    closing: str = ""
    tail: str = ""

    def source(self, repeats: int) -> str:
        openings = [_numbered(self.opening, number) for number in range(repeats)]
        return (
            self.head + "".join(openings) + self.core + self.closing * repeats + _numbered(self.tail, repeats)
        )

    def inside(self, before: str, after: str) -> "Pump":
        return replace(self, head=before + self.head, tail=self.tail + after)


def _numbered(text: str, number: int) -> str:
    return text.replace("%", f"{number:04}").replace("@", f"{number + 1:04}")


class _OverBudget(BaseException):
    """Ends a parse that has blown up, long before it would time out."""


class _Meter:
    """Counts the libraries' steps while it is entered.

    Events stay on, in their code alone: turning them on or off makes Python instrument each function anew.
    """

    def __init__(self) -> None:
        folders = tuple(sys.modules[library.name].__path__[0] for library in LIBRARIES)
        functions = [each for each in gc.get_objects() if type(each) is FunctionType]
        self._functions = [each for each in functions if each.__code__.co_filename.startswith(folders)]
        self._watched: list[CodeType] = []
        self.left = 0

    def __enter__(self) -> "_Meter":
        if not self._watched:
            sys.monitoring.use_tool_id(_TOOL, "fuzzloom steps")
        codes = list(map(attrgetter("__code__"), self._functions))  # the engine changes them now and then
        for code in compress(codes, map(is_not, codes, self._watched)) if self._watched else codes:
            for inner in code_tree(code):
                sys.monitoring.set_local_events(_TOOL, inner, sum(_EVENTS))
        self._watched = codes
        for event in _EVENTS:
            sys.monitoring.register_callback(_TOOL, event, self._step)
        return self

    def __exit__(self, *error: object) -> None:
        for event in _EVENTS:
            sys.monitoring.register_callback(_TOOL, event, None)

    def _step(self, code: CodeType, offset: int, target: int = 0) -> None:
        self.left -= 1
        if self.left < 0:
            raise _OverBudget


_METER = _Meter()


def check_work(case: Case, library: Library, *sources: str) -> list[int] | None:
    """The steps that each source took, or None if one could not be read. The last one's tree is checked."""
    steps: list[int] = []
    native: Any = None
    try:
        with _METER as meter:
            for source in sources:
                meter.left = budget = MAX_STEPS_PER_CHARACTER * (len(source) + 1)
                if (native := parse_within_stack(case, library, source)) is None:
                    return None
                steps.append(budget - meter.left)
    except _OverBudget:
        pass
    is_bounded = len(steps) == len(sources)
    if not case.check(is_bounded, "work is in proportion to the source", source=source):
        return None
    case.count("steps", sum(steps))
    case.count("characters", sum(map(len, sources)))

    nodes, characters = _size(library.to_exact_tree(native))
    cause = "nodes" if nodes > len(source) else "text" if characters > len(source) else None
    case.check(not cause, "the tree is no bigger than the source", cause, source=source)
    check_reading(case, library, source, native, count_quirks=True)
    return steps


def _size(resource: Resource) -> tuple[int, int]:
    """Each node and each character of text stands for a character of the source that no other does."""
    nodes = characters = 0
    for node in walk(resource):
        nodes += 1
        for field in node.__match_args__:
            value = getattr(node, field)
            items = value if type(value) is tuple else (value,)
            characters += sum([len(item) for item in items if type(item) is str])
    return nodes, characters


def check_growth(case: Case, pump: Pump, pairs: int) -> None:
    """In both libraries, a second lot of repeats costs no more than the first."""
    # Recovery from an error may take two repeats at a time, so each lot is even.
    sources = [pump.source(2 + lot * 2 * pairs) for lot in range(3)]
    for library in LIBRARIES:
        with case.part(library.name):
            if steps := check_work(case, library, *sources):
                first, second = steps[1] - steps[0], steps[2] - steps[1]
                is_linear = second <= first + _SLACK_STEPS
                case.check(is_linear, "work grows in step with the source", source=sources[2], steps=steps)
