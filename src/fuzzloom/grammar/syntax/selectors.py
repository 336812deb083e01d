"""Selectors, such as <a>.<b>..<c>[0]."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from fuzzloom.grammar.errors import Place


@dataclass(frozen=True)
class Child:
    name: str


@dataclass(frozen=True)
class Descendant:
    name: str


Step = Child | Descendant | int | slice


class Mode(Enum):
    EACH = auto()  # <a>: the expression must hold for each node
    LIST = auto()  # *<a>: all of them at once


@dataclass(slots=True)
class Selector:
    root: str
    steps: tuple[Step, ...]
    mode: Mode
    place: Place = field(compare=False)
    bound: bool = False  # whether `root` is a quantifier's variable
    source: Selector | None = field(default=None, compare=False)  # what that variable ranges over
    earlier: bool = False  # whether the variable is the last match before a repetition
    quantified: bool = False  # whether it stands inside a quantifier

    @property
    def origin(self) -> Selector:
        """The selector that holds the first step of its path."""
        return self.source.origin if self.source else self

    @property
    def path(self) -> list[Step]:
        """The steps from the outermost variable, which begin with the symbol that it stands for."""
        return [*(self.source.path if self.source else [Descendant(self.root)]), *self.steps]

    @property
    def symbol(self) -> str | None:
        """What the nodes that it finds are called, unless it ends in an index."""
        last = self.path[-1]
        return last.name if isinstance(last, Child | Descendant) else None

    @property
    def may_miss(self) -> bool:
        """Whether it can find MISSING."""
        return self.earlier or any(isinstance(step, int) for step in self.path)

    @property
    def symbols(self) -> list[str]:
        return [self.root, *(step.name for step in self.steps if isinstance(step, Child | Descendant))]
