"""Expressions nested to a chosen depth, as source and as the library's AST."""

from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

from ftllexengine.syntax import ast

from fuzz_common import Draws

# What opens and closes one more level.
_LEVELS = {"placeables": ("{ ", " }"), "selects": ("{ 1 ->\n *[a] ", "\n }"), "calls": ("F(", ")")}


class Nest(NamedTuple):
    """A number inside a placeable, which is the first level, and inside more levels of one kind."""

    kind: str
    levels: int

    @property
    def source(self) -> str:
        (opening, closing), more = _LEVELS[self.kind], self.levels - 1
        if self.kind == "calls":
            return "{ " + opening * more + "1" + closing * more + " }"
        return opening * more + "{ 1 }" + closing * more

    def resource(self, core: Any) -> ast.Resource:
        """The AST, with `core` for the number. It is built from the inside, which needs no recursion."""
        name = ast.Identifier("F")
        for _ in range(self.levels - 1):
            if self.kind == "calls":
                core = ast.FunctionReference(name, ast.CallArguments((core,), ()))
            elif self.kind == "selects":
                variant = ast.Variant(name, ast.Pattern((ast.Placeable(core),)), default=True)
                core = ast.SelectExpression(ast.NumberLiteral(1, "1"), (variant,))
            else:
                core = ast.Placeable(core)
        return ast.Resource((ast.Message(name, ast.Pattern((ast.Placeable(core),)), ()),))


def nest(draws: Draws, levels: int) -> Nest:
    return Nest(draws.choice(list(_LEVELS)), levels)


def depth_in_nodes(resource: ast.Resource) -> int:
    """How deep the library's reference finder goes in a pattern. It counts a term reference twice."""
    entries = [entry for entry in resource.entries if isinstance(entry, ast.Message | ast.Term)]
    stack: list[tuple[object, int]] = [(each.value, 1) for e in entries for each in (e, *e.attributes)]
    deepest = 0
    while stack:
        node, depth = stack.pop()
        if isinstance(node, tuple):
            stack += [(item, depth) for item in node]
        elif is_dataclass(node):
            deepest, below = max(deepest, depth), depth + 1 + isinstance(node, ast.TermReference)
            if not isinstance(node, ast.MessageReference):
                stack += [(getattr(node, field.name), below) for field in fields(node)]
    return deepest
