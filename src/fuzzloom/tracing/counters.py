"""Compiling a counter into each edge of a module's functions.

What the added code refers to stands in it as a marker, a string constant that is exchanged for the real
object when the code is linked. So a rewritten function has no local, global or call of its own to show.
"""

import ast
from collections.abc import Container
from typing import Any, TypeAlias

MARKER = "\0fuzzloom "

# The counters of which one is hit whenever control gets to a statement.
Owners: TypeAlias = list[int]

_LEAVES = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Annotations may be kept as text, and a pattern can hold no call.
_UNTOUCHED = frozenset({"annotation", "returns", "type_params", "pattern", "ctx", "op", "ops"})
# Native calls that refuse most input. Getting past one is progress, though no branch shows it.
_CONVERTERS = frozenset(
    "int float Decimal decode loads unpack unpack_from index b64decode fromhex unhexlify decompress"  # noqa: SIM905
    " strptime fromisoformat getattr".split()
)


def place_of(node: Any) -> dict[str, Any]:
    """For added nodes: the line of `node` and no width, so that no source text is taken for theirs."""
    return {"lineno": node.lineno, "end_lineno": node.lineno, "col_offset": 0, "end_col_offset": 0}


def span_of(node: ast.expr) -> dict[str, Any]:
    return {name: getattr(node, name) for name in node._attributes}


def marker(name: str, place: dict[str, Any]) -> ast.Constant:
    return ast.Constant(MARKER + name, **place)


class CounterRewriter:
    """Changes a tree in place. Code outside functions is left alone: it has run before fuzzing starts."""

    def __init__(self, retired: Container[int] = ()) -> None:
        self._retired = retired  # counters to leave out, unless they count
        self.lines: list[list[int]] = []  # for each counter, the lines that follow from it
        self._may_refuse = False

    def rewrite(self, node: ast.AST) -> None:
        """Find the functions in `node`."""
        if isinstance(node, _FUNCTIONS):
            self._function(node)
        elif isinstance(node, ast.Lambda):
            self.expression(node)
        else:
            for child in ast.iter_child_nodes(node):
                if child is not getattr(node, "annotation", None):
                    self.rewrite(child)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        for outside in (*node.decorator_list, *node.args.defaults, *filter(None, node.args.kw_defaults)):
            self.rewrite(outside)
        start = int(ast.get_docstring(node, clean=False) is not None)
        node.body[start:] = self._arm(node.body[start:], node.body[0])[0]

    def _arm(
        self, body: list[ast.stmt], near: ast.AST, counts: bool = False
    ) -> tuple[list[ast.stmt], Owners]:
        """`body` behind a new counter, and the owners of its end."""
        place = place_of(body[0] if body else near)
        hit: ast.stmt = ast.Pass(**place)
        if counter := self._counter(place, counts):
            target = ast.Subscript(marker("counters", place), counter[0], ast.Store(), **place)
            hit = ast.Assign([target], counter[1], **place)
        rest, owners = self._block(body, [len(self.lines) - 1])
        return [hit, *rest], owners

    def _counter(self, place: dict[str, Any], counts: bool) -> tuple[ast.expr, ast.expr] | None:
        """A new cell, and what to store in it. Counting costs twice as much as marking."""
        cell = marker(f"cell {(number := len(self.lines))}", place)
        self.lines.append([])
        if not counts:
            return None if number in self._retired else (cell, ast.Constant(1, **place))
        count = ast.Subscript(marker("counters", place), cell, ast.Load(), **place)
        return cell, ast.Subscript(marker("successors", place), count, ast.Load(), **place)

    def _block(self, body: list[ast.stmt], owners: Owners) -> tuple[list[ast.stmt], Owners]:
        done: list[ast.stmt] = []
        for node in body:
            if not owners:
                counter, owners = self._arm([], node)
                done += counter
            for owner in owners:
                self.lines[owner].append(node.lineno)
            done.append(node)
            owners = self.statement(node, owners)
        return done, owners

    def statement(self, node: ast.stmt, owners: Owners) -> Owners:
        """The owners of what follows `node`. With none, the next statement gets a counter."""
        if isinstance(node, ast.If):
            return self._if(node, [])
        if isinstance(node, ast.For | ast.AsyncFor | ast.While):
            if isinstance(node, ast.While):
                node.test = self.expression(node.test)
            else:
                node.iter = self.expression(node.iter)
            node.body = self._arm(node.body, node, counts=True)[0]
            node.orelse = self._block(node.orelse, [])[0]
        elif isinstance(node, ast.Try | ast.TryStar):
            node.body = self._block(node.body, owners)[0]
            for handler in node.handlers:
                handler.body = self._arm(handler.body, handler)[0]
            if node.handlers:
                node.orelse = self._arm(node.orelse, node.body[-1])[0]
            node.finalbody = self._block(node.finalbody, owners)[0]
        elif isinstance(node, ast.With | ast.AsyncWith):
            for item in node.items:
                item.context_expr = self.expression(item.context_expr)
            node.body = self._block(node.body, owners)[0]
        elif isinstance(node, ast.Match):
            node.subject = self.expression(node.subject)
            for case in node.cases:
                case.guard = case.guard and self._counted(self.expression(case.guard))
                case.body = self._arm(case.body, node)[0]
        elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)) or type(node).__name__ == "TypeAlias":
            self.rewrite(node)
            return owners
        else:
            self._may_refuse = isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)
            self._children(node)
            return [] if self._may_refuse or isinstance(node, _LEAVES) else owners
        return []

    def _if(self, node: ast.If, tests: list[int]) -> Owners:
        """`tests` are the lines of the `elif`s so far. They need no counter, since each arm tells of them."""
        node.test = self.expression(node.test)
        first = len(self.lines)
        node.body, taken = self._arm(node.body, node)
        self.lines[first] += tests
        if len(node.orelse) == 1 and isinstance(inner := node.orelse[0], ast.If):
            passed = self._if(inner, [*tests, inner.lineno])
        else:
            first = len(self.lines)
            node.orelse, passed = self._arm(node.orelse, node)
            self.lines[first] += tests
        known = (taken or _leaves(node.body)) and (passed or _leaves(node.orelse))
        return taken + passed if known else []

    def expression(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Name | ast.Constant):
            return node
        if isinstance(node, ast.Call):
            self._may_refuse |= (
                getattr(node.func, "id", "") or getattr(node.func, "attr", "")
            ) in _CONVERTERS
        self._children(node)
        if isinstance(node, ast.BoolOp):
            node.values[1:] = map(self._counted, node.values[1:])
        elif isinstance(node, ast.Compare):
            node.comparators[1:] = map(self._counted, node.comparators[1:])
        elif isinstance(node, ast.IfExp):
            node.body, node.orelse = self._counted(node.body), self._counted(node.orelse)
        elif isinstance(node, ast.Lambda):
            node.body = self._counted(node.body)
        elif isinstance(node, _COMPREHENSIONS):
            for loop in node.generators:
                passed = [self._filter(loop.ifs[-1], counts=False)] if loop.ifs else []
                loop.ifs = [self._filter(loop.target, counts=True), *loop.ifs, *passed]
        return node

    def _children(self, node: ast.AST) -> None:
        for name in node._fields:
            if name not in _UNTOUCHED:
                child = getattr(node, name, None)
                if isinstance(child, list):
                    child[:] = map(self._child, child)
                elif isinstance(child, ast.AST):
                    setattr(node, name, self._child(child))

    def _child(self, child: object) -> object:
        if isinstance(child, ast.expr):
            return self.expression(child)
        if isinstance(child, ast.AST):
            self._children(child)
        return child

    def _hit(self, near: ast.expr, counts: bool) -> ast.expr:
        """An expression that hits a new counter, and is None."""
        place = place_of(near)
        if not (counter := self._counter(place, counts)):
            return ast.Constant(None, **place)
        return ast.Call(marker("setitem", place), [marker("counters", place), *counter], [], **place)

    def _counted(self, node: ast.expr) -> ast.expr:
        return ast.BoolOp(ast.Or(), [self._hit(node, counts=False), node], **span_of(node))

    def _filter(self, near: ast.expr, counts: bool) -> ast.expr:
        return ast.UnaryOp(ast.Not(), self._hit(near, counts), **place_of(near))


def _leaves(body: list[ast.stmt]) -> bool:
    last = body[-1]
    return isinstance(last, _LEAVES) or (
        isinstance(last, ast.If) and _leaves(last.body) and _leaves(last.orelse)
    )
