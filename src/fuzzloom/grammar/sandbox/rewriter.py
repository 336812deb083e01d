"""Rewrites an allowed expression so that each costly operation goes through the guards."""

import ast

from fuzzloom.grammar.sandbox.allowlist import CONSTRUCTORS, type_name, variables
from fuzzloom.grammar.sandbox.guards import TREE_ATTRIBUTES
from fuzzloom.grammar.syntax.expressions import RESERVED

GUARDS = f"{RESERVED}_guards"
_OPERATORS = {ast.Mult: "multiply", ast.Pow: "power", ast.LShift: "shift", ast.Mod: "remainder"}
_CONVERSIONS = {ord("s"): "str", ord("r"): "repr", ord("a"): "ascii"}


def _member(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Name(GUARDS, ast.Load()), name, ast.Load())


def _guard(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(_member(name), list(arguments), [])


def _builtin(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Subscript(_member("builtins"), ast.Constant(name), ast.Load()), list(arguments), [])


def _size(node: ast.AST) -> int:
    """The steps that one evaluation takes. A string constant counts as many as its length."""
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


def _cannot_grow_much(node: ast.BinOp) -> bool:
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


def _fast_path(call: ast.Call) -> str | None:
    match call:
        case ast.Call(ast.Name("int"), [_], []):
            return "small_int"  # Python itself limits the digits of a decimal
        case ast.Call(ast.Name("bytes"), [ast.List()], []):
            return "small_bytes"
        case ast.Call(ast.Attribute(ast.Name("int"), "to_bytes"), [_, ast.Constant(int(length)), *_]):
            return "to_few_bytes" if length <= 64 else None
    return None


class GuardInserter(ast.NodeTransformer):
    """`trusted` holds the calls that need no guard."""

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
        name = None if _cannot_grow_much(node) else _OPERATORS.get(type(node.op))
        self.generic_visit(node)
        return _guard(name, node.left, node.right) if name else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, fast_path = node.func, _fast_path(node)
        node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        if fast_path:
            node.func = _member(fast_path)
        elif not isinstance(function, ast.Attribute):
            if self._looping and isinstance(function, ast.Name):
                node.func = _builtin(function.id).func  # a loop's variable may hide its name
        elif type_name(function.value):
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
        if node.attr in CONSTRUCTORS.values():
            return _member(node.attr)
        if type_name(node.value):
            return _guard("unbound", name)
        node.value = self.visit(node.value)
        if node.attr in TREE_ATTRIBUTES:
            return _guard("attribute", node.value, name)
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
