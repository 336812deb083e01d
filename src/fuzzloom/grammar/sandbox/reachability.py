"""Which attributes and predicates an expression may use, through the functions that it calls."""

import ast
import dis
import inspect
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.tree.api import PREDICATES

_MAX_MEMBERS = 1000


def reachable_names(
    tree: ast.expr, names: Mapping[str, Any], folders: Collection[str], meter: Meter
) -> set[str]:
    """`names` are the spec's globals. It follows only the spec's code, and modules in `folders`."""

    def is_own(scope: Mapping[str, Any]) -> bool:
        depth = str(scope.get("__package__") or "").count(".") + bool(scope.get("__package__"))
        parents = Path(scope.get("__file__") or "").parents
        return scope is names or (depth < len(parents) and str(parents[depth]) in folders)

    def members(value: object, attributes: set[str]) -> list[object]:
        if isinstance(value, ModuleType):
            return [vars(value).get(name) for name in attributes] if is_own(vars(value)) else []
        if isinstance(value, dict | list | tuple):
            items = value.values() if isinstance(value, dict) else value
            return list(items) if len(value) <= _MAX_MEMBERS else []
        kind = value if isinstance(value, type) else type(value)
        wrapped = inspect.getattr_static(value, "__wrapped__", None)
        return [
            wrapped,
            *(each for each in vars(kind).values() if isinstance(each, FunctionType | staticmethod)),
        ]

    nodes = list(ast.walk(tree))
    found = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    pending = [(names.get(node.id), frozenset(found)) for node in nodes if isinstance(node, ast.Name)]
    seen = set()
    for value, attributes in pending:  # each value, and the attributes that the code that names it uses
        meter.spend(5)
        key = id(value), attributes if isinstance(value, ModuleType) else None
        if key in seen or isinstance(value, str | bytes | int | None):
            continue
        seen.add(key)
        if not isinstance(value, FunctionType):
            pending += [(member, attributes) for member in members(value, set(attributes))]
        elif value in PREDICATES.values():
            found.add("get_index")
        elif is_own(value.__globals__):
            uses = list(_uses(value.__code__))
            used = frozenset(name for is_global, name in uses if not is_global)
            found |= used
            pending += [(value.__globals__.get(name), used) for is_global, name in uses if is_global]
            pending.append((getattr(value, "__wrapped__", None), used))
    return found


def _uses(code: CodeType) -> Iterator[tuple[bool, str]]:
    """The globals (True) and the attributes (False) that the code reads."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_ATTR", "LOAD_METHOD"):
            yield instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"), instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _uses(constant)
