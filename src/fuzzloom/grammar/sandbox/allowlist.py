"""The allow-list that makes a spec data: expressions are checked, and rewritten to call the guards."""

import ast
from collections.abc import Collection
from typing import NoReturn

from fuzzloom.grammar.errors import GrammarError
from fuzzloom.grammar.sandbox.guards import METHODS
from fuzzloom.grammar.syntax.expressions import RESERVED, Expression
from fuzzloom.terminal import one_line

NEEDS_PYTHON = "needs --allow-python (allow_python=True), which lets the spec run any code"
GUARDS = f"{RESERVED}_guards"

_COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
_ALLOWED = (
    *_COMPREHENSIONS,
    *(ast.Constant, ast.Name, ast.Call, ast.keyword, ast.Attribute, ast.Subscript, ast.Slice, ast.IfExp),
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.List, ast.Tuple, ast.Set, ast.Dict),
    *(ast.JoinedStr, ast.FormattedValue, ast.Lambda, ast.arguments, ast.arg, ast.comprehension),
    *(ast.expr_context, ast.boolop, ast.operator, ast.unaryop, ast.cmpop),
)
_OPERATORS = {ast.Mult: "multiply", ast.Pow: "power", ast.LShift: "shift", ast.Mod: "remainder"}
_TYPES = ("str", "bytes", "int")
_CONSTRUCTORS = {"int": "from_bytes", "bytes": "fromhex"}
_CONVERSIONS = {ord("s"): "str", ord("r"): "repr", ord("a"): "ascii"}


def variables(tree: ast.AST) -> set[str]:
    """The names that comprehensions and lambdas bind."""
    nodes = list(ast.walk(tree))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


def check_allowed(expression: Expression, functions: Collection[str]) -> None:
    def refuse(node: ast.AST, what: str) -> NoReturn:
        raise GrammarError(expression.place_of(node), f"{one_line(what)} {NEEDS_PYTHON}")

    bound = variables(expression.tree)
    callables: set[ast.AST] = set()  # where a function stands to be called at once, and is no value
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
                static = _type_name(owner)
                callables.update([owner] if static else [])
                special = (static, name) in _CONSTRUCTORS.items()
                if name != "children" and not (node in callables and (special or name in METHODS)):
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


def _type_name(node: ast.expr) -> str | None:
    return node.id if isinstance(node, ast.Name) and node.id in _TYPES else None


def _member(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Name(GUARDS, ast.Load()), name, ast.Load())


def _guard(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(_member(name), list(arguments), [])


def _builtin(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Subscript(_member("builtins"), ast.Constant(name), ast.Load()), list(arguments), [])


def _size(node: ast.AST) -> int:
    """The steps of one evaluation, with long constants at their length."""
    constants = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
    lengths = [len(c) if isinstance(c, str | bytes) else 0 for c in constants]
    return sum(isinstance(part, ast.expr) for part in ast.walk(node)) + sum(lengths)


def _is_number(node: ast.expr) -> bool:
    match node:
        case ast.Constant(int()) | ast.Call(
            ast.Name("int" | "len") | ast.Attribute(_, "to_int" | "to_decimal" | "from_bytes")
        ):
            return True
        case ast.Subscript(ast.Call(ast.Attribute(_, "to_bytes")), ast.Constant()):
            return True
        case ast.BinOp(left, _, right):
            return _is_number(left) and _is_number(right)
    return False


def _stays_small(node: ast.BinOp) -> bool:
    """Whether it is a remainder of numbers, or a product with at most two factors that can be large."""
    return _is_number(node) and (
        isinstance(node.op, ast.Mod) or (isinstance(node.op, ast.Mult) and _factors(node) <= 2)
    )


def _factors(node: ast.expr) -> int:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return _factors(node.left) + _factors(node.right)
    if isinstance(node, ast.Constant) and node.value in range(1 << 16):
        return 0
    return 2 if any(isinstance(part, ast.Mult) for part in ast.walk(node)) else 1


def _short_cut(call: ast.Call) -> str | None:
    match call:
        case ast.Call(ast.Name("int"), [_], []):
            return "small_int"  # Python itself limits the digits of a decimal
        case ast.Call(ast.Name("bytes"), [ast.List()], []):
            return "small_bytes"
        case ast.Call(ast.Attribute(ast.Name("int"), "to_bytes"), [_, ast.Constant(int(length)), *_]):
            return "to_few_bytes" if length <= 64 else None
    return None


class GuardInserter(ast.NodeTransformer):
    """Rewrites an allowed expression to call the guards. `trusted` holds the calls that need no guard."""

    def __init__(self, trusted: set[ast.AST]) -> None:
        self._trusted = trusted
        self._looping = False
        self._prepaid: set[ast.AST] = set()

    def visit_Name(self, node: ast.Name) -> ast.expr:
        used_again = self._looping and isinstance(node.ctx, ast.Load) and node not in self._prepaid
        return _guard("paid", node) if used_again else node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return _guard("paid", node) if isinstance(node.value, int) and node.value >> 64 else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        name = None if _stays_small(node) else _OPERATORS.get(type(node.op))
        self.generic_visit(node)
        return _guard(name, node.left, node.right) if name else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, short_cut = node.func, _short_cut(node)
        node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        if short_cut:
            node.func = _member(short_cut)
        elif not isinstance(function, ast.Attribute):
            if self._looping and isinstance(function, ast.Name):
                node.func = _builtin(function.id).func  # a loop's variable may hide its name
        elif _type_name(function.value):
            node.func = self.visit(function)
        elif node in self._trusted:
            function.value = self.visit(function.value)
        elif function.attr == "split" and not node.keywords:
            return _guard("split", self.visit(function.value), *node.args)
        else:
            node.func = _member("method")
            node.args[:0] = [self.visit(function.value), ast.Constant(function.attr)]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        name = ast.Constant(node.attr)
        if node.attr in _CONSTRUCTORS.values():
            return _member(node.attr)
        if _type_name(node.value):
            return _guard("unbound", name)
        node.value = self.visit(node.value)
        return node if node.attr == "children" else _guard("bound", node.value, name)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        value = self.visit(node.value)
        if node.conversion in _CONVERSIONS:
            value = _builtin(_CONVERSIONS[node.conversion], value)
        spec = [self.visit(node.format_spec)] if node.format_spec else []
        return ast.FormattedValue(_builtin("format", value, *spec), -1, None)

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        price = _guard("charge", ast.Constant(_size(node)))
        outer, self._looping = self._looping, True
        node.body = ast.BoolOp(ast.Or(), [price, self.visit(node.body)])
        self._looping = outer
        return node

    def visit_Set(self, node: ast.Set) -> ast.expr:
        return _builtin("set", ast.List([self.visit(item) for item in node.elts], ast.Load()))

    def visit_Dict(self, node: ast.Dict) -> ast.expr:
        self.generic_visit(node)
        pairs = [ast.Tuple([k, v], ast.Load()) for k, v in zip(node.keys, node.values, strict=True) if k]
        return _builtin("dict", ast.List(list(pairs), ast.Load())) if len(pairs) > 100 else node

    def visit_SetComp(self, node: ast.SetComp) -> ast.expr:
        return _builtin("set", self.visit(ast.ListComp(node.elt, node.generators)))

    def visit_DictComp(self, node: ast.DictComp) -> ast.expr:
        pair = ast.Tuple([node.key, node.value], ast.Load())
        return _builtin("dict", self.visit(ast.ListComp(pair, node.generators)))

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.expr:
        outer, steps = self._looping, ast.Constant(_size(node))
        if not outer and len(node.generators) == 1 and isinstance(node.generators[0].target, ast.Name):
            # A single use of the only variable costs no more than what the loop goes through.
            variable = node.generators[0].target.id
            uses = [part for part in ast.walk(node) if isinstance(part, ast.Name) and part.id == variable]
            if len(uses) == 2 and not variables(node.elt) and not node.generators[0].ifs:
                self._prepaid.update(uses)
        for loop in node.generators:
            loop.iter = _guard("each", self.visit(loop.iter), steps)
            self._looping = True
            loop.ifs = [self.visit(condition) for condition in loop.ifs]
        node.elt = self.visit(node.elt)
        self._looping = outer
        return node

    visit_GeneratorExp = visit_ListComp
