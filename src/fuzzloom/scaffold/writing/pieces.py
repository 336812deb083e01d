"""The parts of a harness: drawn values, functions, patterns and machines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzzloom.scaffold.kinds import STR
from fuzzloom.scaffold.planning.plan import SELF, Arguments, Call, Parameter


class Drawn(NamedTuple):
    """One value that a pattern or a step draws."""

    variable: str
    annotation: str
    parameter: Parameter | None  # None for the options


class Step(NamedTuple):
    call: Call
    drawn: list[Drawn]
    body: list[str]
    is_async: bool = False


class Maker(NamedTuple):
    """A function that makes an object in one of several ways."""

    lines: list[str]
    registration: str
    ways: dict[Call, list[Drawn]]


@dataclass
class Written:
    """A pattern, and what a seed for it must hold."""

    name: str
    weight: int
    lines: list[str]
    start: list[Drawn]
    seeds: Sequence[Arguments]
    covers: list[str]
    steps: list[tuple[list[Drawn], Sequence[Arguments]]] = field(default_factory=list)
    allowed: list[str] = field(default_factory=list)  # what ends all the steps of a machine

    @property
    def takes_text(self) -> bool:
        first = self.start[0].parameter if self.start and not self.steps else None
        return first is not None and first.kind == STR


def function(
    name: str, drawn: list[Drawn], body: list[str], *, is_async: bool = False, is_step: bool = False
) -> list[str]:
    parameters = [*[SELF] * is_step, "case: Case", *(f"{each.variable}: {each.annotation}" for each in drawn)]
    return [f"{'async ' * is_async}def {name}({', '.join(parameters)}) -> None:", *indented(body)]


def one_of(name: str, result: str, ways: list[list[str]]) -> list[str]:
    """A function that takes a drawn one of these ways, each of which returns."""
    body = [f"way = case.integer(0, {len(ways) - 1})"] * (len(ways) > 1)
    for number, lines in enumerate(ways[:-1]):
        body += [f"if way == {number}:", *indented(lines)]
    return [f"def {name}(case: Case) -> {result}:", *indented([*body, *ways[-1]])]


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
