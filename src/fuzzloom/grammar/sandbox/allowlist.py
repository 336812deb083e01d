"""The allow-list: the Python that an expression may use without --allow-python."""

import ast
from collections.abc import Collection
from typing import NoReturn

from fuzzloom.grammar.errors import GrammarError
from fuzzloom.grammar.sandbox.guards import METHODS, TREE_ATTRIBUTES
from fuzzloom.grammar.syntax.expressions import Expression
from fuzzloom.terminal import one_line

NEEDS_PYTHON = "needs --allow-python (allow_python=True), which lets the spec run any code"

_COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
_ALLOWED = (
    *_COMPREHENSIONS,
    *(ast.Constant, ast.Name, ast.Call, ast.keyword, ast.Attribute, ast.Subscript, ast.Slice, ast.IfExp),
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.List, ast.Tuple, ast.Set, ast.Dict),
    *(ast.JoinedStr, ast.FormattedValue, ast.Lambda, ast.arguments, ast.arg, ast.comprehension),
    *(ast.expr_context, ast.boolop, ast.operator, ast.unaryop, ast.cmpop),
)
_TYPES = ("str", "bytes", "int")
CONSTRUCTORS = {"int": "from_bytes", "bytes": "fromhex"}


def variables(tree: ast.AST) -> set[str]:
    """The names that comprehensions and lambdas bind."""
    nodes = list(ast.walk(tree))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


def check_allowed(expression: Expression, functions: Collection[str]) -> None:
    def refuse(node: ast.AST, what: str) -> NoReturn:
        raise GrammarError(expression.place_of(node), f"{one_line(what)} {NEEDS_PYTHON}")

    bound = variables(expression.tree)
    callables: set[ast.AST] = set()  # the places where a function may stand, since it is only called
    for node in ast.walk(expression.tree):
        match node:
            case ast.Name(name) if name.startswith("__") or name in bound & {*_TYPES, "all", "any", "len"}:
                refuse(node, f"a variable called `{name}`")
            case ast.Name(name) if not (name in bound or name in expression.selectors):
                if name not in functions or node not in callables:
                    refuse(node, f"the name `{name}`")
            case ast.Name(name) if node in callables and name not in functions:
                refuse(node, "calling a variable")
            case ast.Call(function, arguments, keywords):
                if not isinstance(function, ast.Name | ast.Attribute) or not all(k.arg for k in keywords):
                    refuse(node, "this kind of call")
                callables |= {function, *(keyword.value for keyword in keywords if keyword.arg == "key")}
                if isinstance(function, ast.Name) and function.id in ("map", "filter"):
                    callables.update(arguments[:1])
            case ast.Attribute(owner, name):
                static = type_name(owner)
                callables.update([owner] if static else [])
                special = (static, name) in CONSTRUCTORS.items()
                readable = name == "children" or (name in TREE_ATTRIBUTES and not static)
                if not readable and not (node in callables and (special or name in METHODS)):
                    refuse(node, f"`.{name}`")
            case ast.Lambda(ast.arguments([], _, None, [], _, None, [])) if node in callables:
                pass
            case ast.Lambda():
                refuse(node, "a lambda that is not a plain argument of map(), filter() or key=")
            case ast.comprehension(target, is_async=is_async):
                parts = [part for part in ast.walk(target) if isinstance(part, ast.expr)]
                if is_async or not all(isinstance(part, ast.Name | ast.Tuple) for part in parts):
                    refuse(target, "this kind of loop")
            case ast.Dict(keys) if None in keys:
                refuse(node, "unpacking with **")
            case _ if not isinstance(node, _ALLOWED):
                refuse(node, f"this kind of expression ({type(node).__name__})")


def type_name(node: ast.expr) -> str | None:
    return node.id if isinstance(node, ast.Name) and node.id in _TYPES else None
