"""Compiles a rule to code that makes only the leaves of its tree, in one flat list with the other pieces."""

from collections.abc import Callable, Iterator

from fuzzloom.grammar.compile.plan import Plan
from fuzzloom.grammar.generate.codegen import CodeGenerator
from fuzzloom.grammar.streams import Stream
from fuzzloom.grammar.syntax.ir import Expr, Ref, Rule
from fuzzloom.grammar.tree.node import Node


class FlatCodeGenerator(CodeGenerator):
    """Its code draws just what a CodeGenerator's does, up to the first Backtrack, which it does not catch."""

    _inline_depth = 7  # only a grammar in heavy use is compiled this way, so longer code pays

    def __init__(self, plan: Plan, make: Callable[[Rule, Stream, int], Node]) -> None:
        super().__init__(plan, make, traced=False)
        self.leaves: dict[int, Rule] = {}  # the code notes here at which position it appends each node
        self._names["leaves"] = self.leaves
        self._fallible = set()

    def _element(self, expr: Expr, d: str) -> str | None:
        return None if isinstance(expr, Ref) and expr.keep else super()._element(expr, d)

    def _lines(self, expr: Expr, d: str, depth: int) -> Iterator[str]:
        if isinstance(expr, Ref) and expr.keep and not expr.rule.branching:
            yield f"leaves[len(o)] = {self._constant(expr.rule)}"
            node = super()._element(expr, d) or ""
            if expr.rule.plain and node.startswith("make("):  # all that `make` would do, without the call
                d = f"{d} - 1" if expr.rule in self._graph.recursive else d
                yield f"{self._function(expr.rule.body)}(s, p := [], {d})"
                node = f"Node({self._constant(expr.rule)}, p)"
            yield f"o.append({node})"
        else:
            yield from super()._lines(expr, d, depth)
