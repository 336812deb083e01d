"""The invariants that a pattern can check, read from its code and from the suite's code that it names."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

_SUITE = str(Path(__file__).parents[1] / "fuzz_atheris")


def invariants_of(pattern: object) -> list[str]:
    found: list[str] = []
    seen, waiting = set(), list(_functions(pattern))
    while waiting:
        function = waiting.pop(0)
        if function not in seen:
            seen.add(function)
            own, named = _read(function)
            found += own
            waiting += named
    return list(dict.fromkeys(found))


def _functions(value: object) -> Iterator[FunctionType]:
    """The suite's functions behind a name: itself, or the methods of its class."""
    if isinstance(value, partial):
        value = value.func
    value = getattr(value, "__wrapped__", getattr(value, "__func__", value))
    if isinstance(value, FunctionType):
        if value.__code__.co_filename.startswith(_SUITE):
            yield value
    elif isinstance(value, tuple):
        for member in value:
            yield from _functions(member) if isinstance(member, type) else ()
    elif isinstance(value, type) and value.__module__.startswith(("fuzz_atheris", "harness_")):
        for base in value.__mro__:
            for member in vars(base).values():
                yield from () if isinstance(member, type) else _functions(member)


@cache
def _read(function: FunctionType) -> tuple[list[str], list[FunctionType]]:
    if function.__name__ == "<lambda>":
        return [], []
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    names = function.__globals__ | dict(zip(function.__code__.co_freevars, cells, strict=True))
    invariants: list[str] = []
    named: list[FunctionType] = []
    nodes = list(ast.walk(ast.parse("if 1:\n" + textwrap.indent(inspect.getsource(function), " "))))
    for node in nodes:
        named += _functions(_value(node, names))
        if isinstance(node, ast.Call):
            invariants += _texts(_invariant_in(node, names), names, nodes)
    return invariants, named


def _value(node: ast.AST, names: dict[str, Any]) -> object:
    if isinstance(node, ast.Name):
        return names.get(node.id)
    if isinstance(node, ast.Attribute) and isinstance(module := _value(node.value, names), ModuleType):
        return vars(module).get(node.attr)
    return None


def _invariant_in(call: ast.Call, names: dict[str, Any]) -> ast.expr | None:
    """The invariant of `case.check` or `case.equal`, or a helper's argument for a parameter of that name."""
    callee = _value(call.func, names)
    methods = {"check": ["ok", "invariant"], "equal": ["actual", "expected", "invariant"]}
    parameters = methods.get(call.func.attr, []) if isinstance(call.func, ast.Attribute) else []
    if isinstance(callee, FunctionType):
        parameters = list(inspect.signature(callee).parameters)
    given = dict(zip(parameters, call.args, strict=False)) | {
        str(word.arg): word.value for word in call.keywords
    }
    return given.get("invariant") or given.get("claim")


def _texts(node: ast.expr | None, names: dict[str, Any], scope: list[ast.AST]) -> list[str]:
    if isinstance(node, ast.IfExp):
        return _texts(node.body, names, scope) + _texts(node.orelse, names, scope)
    value = node.value if isinstance(node, ast.Constant) else node and _value(node, names)
    if isinstance(value, str):
        return [value]
    if isinstance(node, ast.Name):
        assigned = (
            n.value for n in scope if isinstance(n, ast.Assign) and ast.unparse(n.targets[0]) == node.id
        )
        return [text for each in assigned for text in _texts(each, names, [])]
    return []
