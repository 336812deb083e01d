"""A module's functions and branches, by line: what could run, and which condition leads to it."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from fuzzloom.tracing.compiling import cached, room_to_compile

# What a condition must be for control to take the branch. A call that always raises is never "passed".
Outcome: TypeAlias = Literal["true", "false", "matched", "entered", "passed"]
Lines: TypeAlias = tuple[int, int]  # the first and the last

_NO_LINES = 0, -1
_LEAVES = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr)


class Branch(NamedTuple):
    statement: int  # the line that runs whenever the condition is tested
    condition: Lines
    outcome: Outcome
    body: Lines
    after: Lines  # the rest of the block, if the body leads on to it


class Function(NamedTuple):
    name: str  # with its classes and outer functions
    lines: Lines


class Outline(NamedTuple):
    statements: list[int]  # in functions, and so the lines that counters can tell of
    functions: list[Function]  # each before those that it defines
    branches: list[Branch]


def outline_of(source: str) -> Outline:
    """Empty if the source cannot be parsed."""
    statements, functions, branches = cached("outline", source, lambda: _read(source))
    return Outline(statements, list(map(Function._make, functions)), list(map(Branch._make, branches)))


def _read(source: str) -> tuple[object, ...]:
    outline = Outline([], [], [])
    try:
        with room_to_compile():
            _read_block(ast.parse(source).body, "", False, outline)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return [], [], []
    return sorted(set(outline.statements)), [*map(tuple, outline.functions)], [*map(tuple, outline.branches)]


def _read_block(block: list[ast.stmt], prefix: str, traced: bool, outline: Outline, end: int = 0) -> None:
    """`end` is the last line of the block that an `elif` belongs to."""
    for node in block:
        last = end or _lines(block)[1]
        if traced:
            outline.statements.append(node.lineno)
            outline.branches.extend(_branches(node, (_lines([node])[1] + 1, last)))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            body = node.body[ast.get_docstring(node, clean=False) is not None :]
            outline.functions.append(Function(prefix + node.name, _lines(body)))
            _read_block(body, f"{prefix}{node.name}.", True, outline)
        elif isinstance(node, ast.ClassDef):
            _read_block(node.body, f"{prefix}{node.name}.", False, outline)
        else:
            for inner in _blocks(node):
                is_elif = isinstance(node, ast.If) and inner is node.orelse and _is_elif(inner)
                _read_block(inner, prefix, traced, outline, last if is_elif else 0)


def _blocks(node: ast.stmt) -> Iterator[list[ast.stmt]]:
    yield from (getattr(node, name, []) for name in ("body", "orelse", "finalbody"))
    yield from (part.body for name in ("handlers", "cases") for part in getattr(node, name, ()))


def _is_elif(orelse: list[ast.stmt]) -> bool:
    return len(orelse) == 1 and isinstance(orelse[0], ast.If)


def _branches(node: ast.stmt, rest: Lines) -> Iterator[Branch]:
    def branch(condition: ast.AST, outcome: Outcome, body: list[ast.stmt]) -> Branch:
        if not body:
            return Branch(node.lineno, _lines([condition]), outcome, rest, _NO_LINES)
        after = _NO_LINES if isinstance(body[-1], _LEAVES) else rest
        return Branch(node.lineno, _lines([condition]), outcome, _lines(body), after)

    more_follows = rest[0] <= rest[1]
    if isinstance(node, ast.If | ast.While) and not isinstance(node.test, ast.Constant):
        yield branch(node.test, "true", node.body)
        if isinstance(node, ast.If) and (node.orelse or more_follows):
            yield branch(node.test, "false", node.orelse)
    elif isinstance(node, ast.For | ast.AsyncFor):
        yield branch(node.iter, "entered", node.body)
    elif isinstance(node, ast.Match):
        yield from (branch(case.pattern, "matched", case.body) for case in node.cases)
    elif isinstance(node, _SIMPLE) and more_follows:
        yield branch(node, "passed", [])


def _lines(nodes: "list[ast.stmt] | list[ast.AST]") -> Lines:
    return (getattr(nodes[0], "lineno", 0), getattr(nodes[-1], "end_lineno", 0)) if nodes else _NO_LINES
