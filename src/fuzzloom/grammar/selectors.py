"""Selectors such as <a>.<b>..<c>[0], and the nodes that they find."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from fuzzloom.grammar.problems import Place
from fuzzloom.grammar.tree import MISSING, Node

Bindings = dict[str, Node]
Index = dict[str, list[Node]]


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

    def find(self, index: Index, bindings: Bindings) -> list[Node]:
        nodes = [bindings[self.root]] if self.bound else index.get(self.root, [])
        for step in self.steps:
            if isinstance(step, Child) and len(nodes) == 1:
                nodes = nodes[0].find_direct_trees(step.name)
            elif isinstance(step, Child):
                nodes = [child for node in nodes for child in node.find_direct_trees(step.name)]
            elif isinstance(step, Descendant):
                nodes = [below for node in nodes for below in node.family() if below.rule.name == step.name]
            else:
                nodes = [_item(node, step) for node in nodes]
        return nodes


def _item(node: Node, key: int | slice) -> Node:
    try:
        return node[key]
    except IndexError:
        return MISSING


def index_of(root: Node) -> Index:
    index: Index = {}
    for node in root.family():
        name = node.rule.name
        if name in index:
            index[name].append(node)
        else:
            index[name] = [node]
    return index
