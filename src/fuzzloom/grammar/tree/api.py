"""The part of Fandango's `DerivationTree` by which a spec walks a tree, and its predicates on positions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

from fuzzloom.grammar.syntax.ir import Rule

ATTRIBUTES = frozenset({"symbol", "nonterminal", "terminal", "is_terminal", "is_non_terminal", "sources"})
WALKING_METHODS = frozenset(
    """children_values count_terminals descendant_values descendants find_all_nodes find_all_trees
    find_direct_trees find_subtrees flattened get_index get_path get_root""".split()  # noqa: SIM905
)
UPWARD = frozenset({"parent", "get_path", "get_root"})


class Symbol:
    """What a node stands for: the name of a rule, or the value of a terminal."""

    __slots__ = ("_value", "is_non_terminal", "is_terminal")

    def __init__(self, value: str | bytes | int, terminal: bool = False) -> None:
        self._value, self.is_terminal, self.is_non_terminal = value, terminal, not terminal

    def value(self) -> str | bytes | int:
        return self._value

    def name(self) -> str:
        if self.is_terminal:
            raise TypeError("a terminal has no name")
        return str(self._value)

    def format_as_spec(self) -> str:
        return repr(self._value) if self.is_terminal else str(self._value)

    __str__ = __repr__ = format_as_spec

    def __eq__(self, other: object) -> bool:
        # A spec may import Fandango's own NonTerminal, and compare with that.
        return getattr(other, "is_terminal", None) == self.is_terminal and str(other) == str(self)

    def __hash__(self) -> int:
        return hash(self._value)


class DerivationTree:
    __slots__ = ()

    if TYPE_CHECKING:  # what Node provides
        rule: Rule
        holder: Self | None
        kids: Sequence[Self]
        frozen: bool

        @property
        def children(self) -> list[Self]: ...
        def _listed_value(self) -> Self: ...
        def coerce(self, other: object = None) -> Any: ...

    @property
    def is_terminal(self) -> bool:
        return self.rule.terminal

    @property
    def is_non_terminal(self) -> bool:
        return not self.rule.terminal

    @property
    def symbol(self) -> Symbol:
        return Symbol(self.coerce(), True) if self.rule.terminal else Symbol(self.rule.name)

    @property
    def nonterminal(self) -> Symbol:
        return Symbol(self.symbol.name())

    @property
    def terminal(self) -> Symbol:
        if not self.rule.terminal:
            raise TypeError(f"{self.rule.name} is not a terminal")
        return self.symbol

    @property
    def _children(self) -> list[Self]:
        return self.children

    @property
    def sources(self) -> list[Self]:
        """The arguments of the generator that made it."""
        return [kid for kid in self.kids if not kid.frozen] if self.rule.generator else []

    @property
    def parent(self) -> Self | None:
        node = self.holder
        while node is not None and not node.rule.name.startswith("<"):  # no spec wrote that rule
            node = node.holder
        return node

    def get_path(self) -> list[Self]:
        """The nodes from the root down to it."""
        path = [self]
        while (parent := path[-1].parent) is not None:
            path.append(parent)
        return path[::-1]

    def get_root(self) -> Self:
        return self.get_path()[0]

    def _preorder(self, with_sources: bool = False) -> Iterator[Self]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            node.rule.meter.spend(2)
            if not node.rule.terminal:
                pending += (node.children + node.sources if with_sources else node.children)[::-1]

    def flattened(self) -> list[Self]:
        return list(self._preorder())

    def descendants(self) -> list[Self]:
        return self.flattened()[1:]

    def children_values(self) -> list[Self]:
        return [child._listed_value() for child in self.children]

    def descendant_values(self) -> list[Self]:
        return [node._listed_value() for node in self.descendants()]

    def size(self) -> int:
        return len(self.flattened())

    def count_terminals(self) -> int:
        return sum(node.rule.terminal for node in self._preorder())

    def get_index(self, target: object) -> int:
        """Where the first node that equals `target` is in `flattened()`, or -1."""
        return next((at for at, node in enumerate(self._preorder()) if node == target), -1)

    def find_direct_trees(self, symbol: object) -> list[Self]:
        name = str(symbol)
        return [node for node in self.children + self.sources if node.rule.name == name]

    def find_subtrees(self, symbol: object) -> Iterator[Self]:
        return iter(self.find_all_trees(symbol))

    def find_all_trees(self, symbol: object) -> list[Self]:
        """The nodes of a symbol among it, its descendants and their sources, breadth first."""
        name, nodes = str(symbol), [self]
        for node in nodes:
            node.rule.meter.spend(2)
            nodes += node.children + node.sources
        return [node for node in nodes if node.rule.name == name]

    def find_all_nodes(self, symbol: object, exclude_read_only: bool = True) -> list[Self]:
        """The same in the order of the text, and by default without the parts of a generator's result."""
        name, nodes = str(symbol), self._preorder(with_sources=True)
        return [node for node in nodes if node.rule.name == name and not (exclude_read_only and node.frozen)]


def is_before(tree: DerivationTree, first: DerivationTree, second: DerivationTree) -> bool:
    return 0 <= tree.get_index(first) < tree.get_index(second)


def is_after(tree: DerivationTree, first: DerivationTree, second: DerivationTree) -> bool:
    return is_before(tree, second, first)


def get_index_within(tree: DerivationTree, scope: DerivationTree, symbols: Sequence[str]) -> int:
    """How many nodes of these symbols come before `tree` in `scope`, or -1 if it is not there."""
    at, names = scope.get_index(tree), set(symbols)
    return sum(node.rule.name in names for node in scope.flattened()[:at]) if at >= 0 else -1


PREDICATES = {function.__name__: function for function in (is_before, is_after, get_index_within)}
