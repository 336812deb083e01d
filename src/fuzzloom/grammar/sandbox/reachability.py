"""Which attributes and predicates an expression may use, through the functions that it calls."""

import ast
import dis
import inspect
from collections.abc import Collection, Mapping
from functools import lru_cache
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
            found.add("get_index")  # which each of them calls
        elif is_own(value.__globals__):
            called, used = _uses(value.__code__)
            found |= used
            pending += [(value.__globals__.get(name), used) for name in called]
            pending.append((getattr(value, "__wrapped__", None), used))
    return found


@lru_cache(maxsize=4096)
def _uses(code: CodeType) -> tuple[frozenset[str], frozenset[str]]:
    """The globals and the attributes that the code reads."""
    instructions = list(dis.get_instructions(code))
    names = {each.argval for each in instructions if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    attributes = {each.argval for each in instructions if each.opname in ("LOAD_ATTR", "LOAD_METHOD")}
    inner = [_uses(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return frozenset(names.union(*(n for n, _ in inner))), frozenset(attributes.union(*(a for _, a in inner)))
