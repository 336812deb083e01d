"""What the body of a function shows of a parameter that has no annotation."""

import ast
import datetime
import dis
import inspect
import io
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import ANY, BOOL, BYTES, INT, STR, Kind
from fuzzloom.scaffold.reading.sources import definition_of, python_function

_DEPTH = 3  # of calls that pass the value on
_ATTRIBUTES = {
    **dict.fromkeys(set(dir(str)) - set(dir(list)) - {"format"}, STR),
    "decode": BYTES,
    "items": Kind(dict, (STR, ANY)),
    "read": Kind(io.StringIO),
    **dict.fromkeys(("year", "month", "day"), Kind(datetime.date)),
    **dict.fromkeys(("days", "total_seconds"), Kind(datetime.timedelta)),
}
_SEARCHES = frozenset({"match", "fullmatch", "search", "sub", "findall", "finditer"})


class Use(NamedTuple):
    node: ast.AST  # the expression that gives the value
    function: Any
    owner: type | None
    depth: int

    @property
    def parent(self) -> ast.AST | None:
        return _index(self.function).parents.get(self.node)


class _Index(NamedTuple):
    reads: dict[str, list[ast.expr]]  # of each variable, and of each `self.name`
    parents: dict[ast.AST, ast.AST]


@cache
def _index(function: Any) -> _Index:
    index, definition = _Index(defaultdict(list), {}), definition_of(function)
    for node in ast.walk(definition) if definition else ():
        index.parents.update(dict.fromkeys(ast.iter_child_nodes(node), node))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            index.reads[node.id].append(node)
        elif (
            (name := _own_attribute(node)) and isinstance(node, ast.Attribute) and type(node.ctx) is ast.Load
        ):
            index.reads[name].append(node)
    return index


def _own_attribute(node: ast.AST) -> str:
    is_own = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"
    return ast.unparse(node) if is_own else ""


def uses_of(name: str, function: Any, owner: type | None, depth: int = 0) -> Iterator[Use]:
    """In this function, in those that it hands the value to, and in the methods that find it in `self`."""
    kept_as = [f"self.{name}"] if function.__name__ == "__init__" else []
    for node in _index(function).reads.get(name, ()):
        yield (use := Use(node, function, owner, depth))
        if depth < _DEPTH and (handed := _handed_to(use)):
            yield from uses_of(*handed, depth + 1)
        elif isinstance(parent := use.parent, ast.Assign):
            kept_as.append(_own_attribute(parent.targets[0]))
    for attribute in filter(None, dict.fromkeys(kept_as)) if owner and "." not in name else ():
        for method in _methods(owner):
            yield from uses_of(attribute, method, owner, _DEPTH)


@cache
def _methods(kind: type) -> list[Any]:
    values = (getattr(each, "fget", each) for base in kind.__mro__ for each in vars(base).values())
    return [each for each in values if inspect.isfunction(each)]


def _resolved(node: ast.AST, use: Use) -> Any:
    if isinstance(node, ast.Name):
        names = use.function.__globals__
        return (
            use.owner
            if node.id in ("self", "cls")
            else names.get(node.id, names["__builtins__"].get(node.id))
        )
    if isinstance(node, ast.Call):  # as in Parser().parse(text)
        return made if inspect.isclass(made := _resolved(node.func, use)) else None
    if isinstance(node, ast.Attribute) and (holder := _resolved(node.value, use)) is not None:
        return inspect.getattr_static(holder, node.attr, None)
    return None


def callee_of(call: ast.Call, use: Use) -> tuple[Any, type | None]:
    """Its Python function, if that is of the same package, and the class that `self` is there."""
    value = _resolved(call.func, use)
    function = python_function(value) if callable(value) or isinstance(value, classmethod) else None
    top = str(use.function.__module__).partition(".")[0]
    if function is None or str(function.__module__).partition(".")[0] != top:
        return None, None
    holder = _resolved(call.func.value, use) if isinstance(call.func, ast.Attribute) else None
    return function, next((each for each in (value, holder) if inspect.isclass(each)), None)


def _handed_to(use: Use) -> tuple[str, Any, type | None] | None:
    keyword = use.parent if isinstance(use.parent, ast.keyword) else None
    call = _index(use.function).parents.get(keyword) if keyword else use.parent
    if not isinstance(call, ast.Call) or call.func is use.node:
        return None
    function, owner = callee_of(call, use)
    if not (definition := definition_of(function)):
        return None
    arguments = definition.args
    if keyword:
        name = keyword.arg or (arguments.kwarg and arguments.kwarg.arg)
    else:
        names = [
            each.arg for each in arguments.posonlyargs + arguments.args if each.arg not in ("self", "cls")
        ]
        name = dict(zip(call.args, names, strict=False)).get(use.node)  # type: ignore[call-overload]
    return (name, function, owner) if name else None


def kind_from(uses: Iterator[Use], nesting: int = 0) -> Kind | None:
    found = list(uses)
    shown = kinds.union(_shown_by(use) for use in found)
    if shown or nesting > 1:
        return shown
    for use in found:
        loop = use.parent
        if isinstance(loop, ast.For | ast.comprehension) and loop.iter is use.node:
            if isinstance(loop.target, ast.Tuple):
                return Kind(list, (Kind(tuple, (ANY,) * len(loop.target.elts)),))
            items = uses_of(getattr(loop.target, "id", ""), use.function, use.owner, _DEPTH)
            return Kind(list, (kind_from(items, nesting + 1) or ANY,))
    return None


def names_sought(use: Use, *, is_item: bool = False) -> list[str]:
    """The texts that a value is compared with or searched for, or the keys of the table that it indexes."""
    others: list[ast.expr] = []
    match use.parent:
        case ast.For(target=ast.Name(id=item)) | ast.comprehension(target=ast.Name(id=item)) if not is_item:
            items = uses_of(item, use.function, use.owner, _DEPTH - 1)
            return [name for each in items for name in names_sought(each, is_item=True)]
        case ast.Compare(
            left=left, ops=[ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()], comparators=[right]
        ):
            others = [right if left is use.node else left]
        case (
            ast.Subscript(value=table, slice=key)
            | ast.Call(func=ast.Attribute(value=table, attr="get"), args=[key, *_])
        ) if key is use.node:
            others = [table]
    found: list[object] = []
    for node in (part for each in others for part in getattr(each, "elts", [each])):
        value: Any = node.value if isinstance(node, ast.Constant) else _resolved(node, use)
        found += value if type(value) in (dict, list, tuple) else [value]
        found += sorted(value, key=str) if type(value) is set or type(value) is frozenset else ()
    return [each for each in found if type(each) is str]


def is_switch(uses: Iterator[Use]) -> bool:
    """Whether only its truth is ever asked for."""
    parents = [(use.parent, use.node) for use in uses if not _handed_to(use)]
    return bool(parents) and all(
        getattr(parent, "test", None) is node or isinstance(getattr(parent, "op", None), ast.Not)
        for parent, node in parents
    )


def is_amount(use: Use) -> bool:
    """Whether a large value means much work: a count of rounds, of copies or of bits."""
    match use.parent:
        case ast.Call(func=ast.Name(id="range")):
            return True
        case ast.BinOp(op=ast.Pow() | ast.LShift(), right=right):
            return right is use.node
        case ast.BinOp(op=ast.Mult(), left=ast.List() | ast.Constant(value=str() | bytes())):
            return True
    return False


def is_compared_with_much(use: Use) -> bool:
    """Whether it is compared with a number that no small count reaches."""
    numbers = [getattr(node, "value", 0) for node in getattr(use.parent, "comparators", ())]
    return any(type(number) is int and number > kinds.RANGES[kinds.COUNT][-1] for number in numbers)


def _shown_by(use: Use) -> Kind | None:
    match use.parent:
        case ast.Attribute(attr=name):
            return _ATTRIBUTES.get(name)
        case ast.Call(func=ast.Name(id="isinstance"), args=[first, classes]) if first is use.node:
            named = (_resolved(node, use) for node in getattr(classes, "elts", [classes]))
            found = (kinds.of_annotation(each, str) for each in named if inspect.isclass(each))
            return kinds.union(kind for kind in found if kind and not kind.parts)
        case ast.Call(func=ast.Name(id="range")):
            return INT
        case ast.Call(func=ast.Attribute(attr=name), args=[*_, last]) if (
            name in _SEARCHES and last is use.node
        ):
            return STR
        case ast.Compare(
            ops=[ast.In() | ast.NotIn()], comparators=[ast.List() | ast.Tuple() | ast.Set() as among]
        ):
            values = [node.value for node in among.elts if isinstance(node, ast.Constant)]
            plain = [value for value in values if isinstance(value, str | int)]
            return (
                BOOL
                if plain and all(type(v) is bool for v in plain)
                else kinds.literal(plain)
                if plain
                else None
            )
        case ast.Compare(comparators=[ast.Constant(value=value)]) if type(value) in (str, int):
            return kinds.literal([value]) if isinstance(value, str) else INT
        case ast.BinOp(op=op, right=ast.Constant(value=value)) if type(value) in (str, int):
            return None if isinstance(op, ast.Mult) else kinds.of_value(value)
    return None


def assigned_by_methods(kind: type) -> set[str]:
    """The attributes that hold an object's state, since not only its constructor assigns them."""
    methods = (each for base in kind.__mro__ for name, each in vars(base).items() if name != "__init__")
    codes = (each.__code__ for each in methods if inspect.isfunction(each))
    return {
        step.argval for code in codes for step in dis.get_instructions(code) if step.opname == "STORE_ATTR"
    }


def keywords_of(name: str, function: Any, owner: type | None) -> Iterator[tuple[str, Kind | None]]:
    """The keys that are looked up in `**name`, with what their defaults and their uses show."""
    for use in uses_of(name, function, owner):
        parents = _index(use.function).parents
        match use.parent, parents.get(use.parent or use.node):
            case ast.Attribute(attr="get" | "pop"), ast.Call(
                args=[ast.Constant(value=str(key)), *rest]
            ) as call:
                default = rest[0].value if rest and isinstance(rest[0], ast.Constant) else None
                kind = kinds.of_value(default) if default is not None else None
                match parents.get(call):
                    case ast.Assign(targets=[ast.Name(id=variable)]) if not kind:
                        kind = kind_from(uses_of(variable, use.function, use.owner, _DEPTH))
                yield key, kind


def forwarded_to(name: str, function: Any, owner: type | None) -> Iterator[tuple[Any, type | None, set[str]]]:
    """The functions that get `**name` whole, each with the parameters that the call fills itself."""
    for use in uses_of(name, function, owner):
        call = _index(use.function).parents.get(use.parent or use.node)
        if isinstance(use.parent, ast.keyword) and use.parent.arg is None and isinstance(call, ast.Call):
            callee, kind = callee_of(call, use)
            if callee:
                names = [each for each in callee.__code__.co_varnames if each not in ("self", "cls")]
                yield callee, kind, {*names[: len(call.args)], *(each.arg or "" for each in call.keywords)}
