"""The syntax trees, stubs and annotations of a package's functions."""

import ast
import builtins
import collections.abc
import inspect
import sys
import typing
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef
UNREADABLE = object()

_MAX_SOURCE = 1 << 20  # a larger file holds tables


def parsed(source: str | bytes) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


@cache
def source_of(file: str | Path) -> str:
    try:
        small = Path(file).stat().st_size <= _MAX_SOURCE
        return Path(file).read_text("utf-8-sig", "replace") if small else ""
    except OSError:
        return ""


@cache
def tree_of(file: str | Path) -> ast.Module:
    return parsed(source_of(file))


@cache
def _definitions(file: str | Path) -> dict[str, list[Definition]]:
    """By qualified name. An overloaded function has several."""
    found: dict[str, list[Definition]] = {}

    def visit(body: list[ast.stmt], prefix: str) -> None:
        for node in body:
            if isinstance(node, Definition):
                found.setdefault(prefix + node.name, []).append(node)
            elif isinstance(node, ast.ClassDef):
                visit(node.body, f"{prefix}{node.name}.")
            elif isinstance(node, ast.If | ast.Try):
                visit(node.body + node.orelse, prefix)

    visit(tree_of(file).body, "")
    return found


def python_function(function: Any) -> Any:
    """The Python function that a call of `function` runs first; None for native code."""
    function = _inner(function, "func") if not inspect.isclass(function) else function
    if inspect.isclass(function):
        makers = (inspect.getattr_static(function, name) for name in ("__init__", "__new__"))
        return next(filter(None, (python_function(getattr(each, "__func__", each)) for each in makers)), None)
    function = inspect.unwrap(
        _inner(function, "__func__"), stop=lambda each: _inner(each, "__wrapped__") is each
    )
    if inspect.isfunction(function):
        return function
    call = inspect.getattr_static(type(function), "__call__", None)
    return inspect.unwrap(call) if inspect.isfunction(call) else None


def _inner(value: Any, name: str) -> Any:
    """What it holds under that name, or else itself. A `__getattr__` may answer to any name."""
    holder = value.__func__ if inspect.ismethod(value) and name != "__func__" else value
    return value if inspect.getattr_static(holder, name, None) is None else getattr(value, name, value)


def definition_of(function: Any) -> Definition | None:
    code = getattr(function, "__code__", None)
    return _definitions(code.co_filename).get(code.co_qualname, [None])[-1] if code else None


@cache
def _stub_of(module_name: str) -> Path | None:
    """Beside the module, or in a package of stubs."""
    file = getattr(sys.modules.get(module_name), "__file__", None)
    if not file:
        return None
    top, *below = module_name.split(".")
    is_package = Path(file).stem == "__init__"
    places = [Path(file).with_name(Path(file).name.partition(".")[0] + ".pyi")]
    for folder in sys.path:
        place = Path(folder, f"{top}-stubs", *below)
        places.append(place / "__init__.pyi" if is_package or not below else place.with_suffix(".pyi"))
    return next((place for place in places if place.is_file()), None)


def stubbed(module_name: str, qualified_name: str, parameter: str) -> list[str]:
    """The annotations that stubs give a parameter, or "return". The package's stub is asked last."""
    for name in module_name, module_name.partition(".")[0]:
        stub = _stub_of(name)
        if found := _definitions(stub).get(qualified_name) if stub else None:
            nodes = [node for each in found for node in _annotations(each, parameter)]
            return [ast.unparse(node) for node in nodes if node]
    return []


def _annotations(definition: Definition, parameter: str) -> Iterator[ast.expr | None]:
    if parameter == "return":
        yield definition.returns
    for node in ast.walk(definition.args):
        if isinstance(node, ast.arg) and node.arg == parameter:
            yield node.annotation


class _Names(dict[str, Any]):
    """Makes up for what a module imports only for type checkers."""

    def __missing__(self, name: str) -> Any:
        for module in builtins, collections.abc, typing:
            if hasattr(module, name):
                return getattr(module, name)
        if name in ("datetime", "decimal", "os", "io", "pathlib", "collections", "typing"):
            return import_module(name)
        return typing.Callable  # it cannot be drawn, and leaves the rest of a union standing


@cache
def evaluator(module_name: str) -> Callable[[str], Any]:
    """Reads the annotations of a module. Call it in the sandbox, since they are code."""
    module = sys.modules.get(module_name)
    names = _Names(getattr(module, "__dict__", {}))
    file = getattr(module, "__file__", None) or ""
    steps = [
        step
        for node in (tree_of(file).body if "TYPE_CHECKING" in source_of(file) else ())
        if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test)
        for step in node.body
    ]
    stubs = filter(None, map(_stub_of, dict.fromkeys((module_name.partition(".")[0], module_name))))
    steps += [step for stub in stubs for step in tree_of(stub).body if not _is_placeholder(step)]
    for step in steps:
        if isinstance(step, ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign):
            with suppress(Exception):
                exec(compile(ast.Module([step], []), file, "exec", dont_inherit=True), dict(names), names)

    @cache
    def evaluate(text: str) -> Any:
        try:
            return eval(text, {}, names)
        except Exception:
            return UNREADABLE

    return evaluate


def _is_placeholder(step: ast.stmt) -> bool:
    value = getattr(step, "value", None)
    return isinstance(value, ast.Constant) and value.value is ...
