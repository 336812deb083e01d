"""A second copy of a module, with the same counters, that also logs the operands of its conditions.

Each operation stays where it was. Only its operands pass through a probe, which hands them back.
"""

import ast
from typing import TypeAlias

from fuzzloom.tracing.calls import WITHOUT_ARGUMENTS
from fuzzloom.tracing.counters import CounterRewriter, Owners, marker, place_of, span_of

# An operator, or the kind of the site; and the operand that is written in the source, if one is.
SiteSpec: TypeAlias = tuple[str, object]

_OPERATORS = {
    ast.Eq: "==",
    ast.NotEq: "==",
    ast.Lt: "<",
    ast.GtE: "<",
    ast.Gt: ">",
    ast.LtE: ">",
    ast.In: "in",
    ast.NotIn: "in",
}
_MIRRORED = {"==": "==", "<": ">", ">": "<", "in": "has"}
_PROBED_ARGUMENTS = 3
_BY_NAME = frozenset({"getattr", "hasattr"})
_NEVER_CONDITIONS = frozenset(
    {"len", "range", "append", "super", "str", "list", "tuple", "ord", "chr", "join"}
)


class ProbeRewriter(CounterRewriter):
    def __init__(self) -> None:
        super().__init__()
        self.sites: list[SiteSpec] = []

    def statement(self, node: ast.stmt, owners: Owners) -> Owners:
        owners = super().statement(node, owners)
        if isinstance(node, ast.Match):
            for template in (each for case in node.cases for each in _templates(case.pattern)):
                if template is not ...:
                    self.sites.append(("case", template))
                    node.subject = self._probed("subject", node.subject)
        return owners

    def expression(self, node: ast.expr) -> ast.expr:
        node = super().expression(node)
        if isinstance(node, ast.Compare):
            self._comparison(node)
        elif isinstance(node, ast.Call):
            self._call(node)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod):
            if _literal(node.right) is None and not isinstance(_literal(node.left), str | bytes):
                self.sites.append(("==", 0))
                node.right = self._probed("divisor", node.right)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            if type(_literal(node.slice)) is not int and not any(isinstance(p, ast.Slice) for p in parts):
                self.sites.append(("[]", None))
                node.value, node.slice = self._probed("table", node.value), self._probed("key", node.slice)
        return node

    def _probed(self, method: str, node: ast.expr) -> ast.expr:
        probe = marker(f"{method} {len(self.sites) - 1} {node.lineno}", place_of(node))
        return ast.Call(probe, [node], [], **span_of(node))

    def _comparison(self, node: ast.Compare) -> None:
        operands = [node.left, *node.comparators]
        literals = list(map(_literal, operands))
        for left, operator in enumerate(node.ops):
            if (name := _OPERATORS.get(type(operator))) is None:
                continue
            right = left + 1
            if literals[right] is not None:
                self.sites.append((name, literals[right]))
                operands[left] = self._probed("only", operands[left])
            elif literals[left] is not None:
                self.sites.append((_MIRRORED[name], literals[left]))
                operands[right] = self._probed("only", operands[right])
            else:
                self.sites.append((name, None))
                operands[left] = self._probed("left", operands[left])
                operands[right] = self._probed("right", operands[right])
        node.left, *node.comparators = operands

    def _call(self, node: ast.Call) -> None:
        """Any call may be of a regex's method, since those are kept under all sorts of names."""
        name = getattr(node.func, "id", "") or getattr(node.func, "attr", "")
        arguments = node.args[:_PROBED_ARGUMENTS]
        if name in _NEVER_CONDITIONS or any(isinstance(argument, ast.Starred) for argument in arguments):
            return
        # Python places such a call at the method's name, but only while nothing stands around the method.
        if isinstance(node.func, ast.Attribute) and node.func.end_lineno != node.lineno:
            return
        if name in _BY_NAME and all(isinstance(argument, ast.Constant) for argument in arguments[1:2]):
            return
        if arguments or name in WITHOUT_ARGUMENTS:
            self.sites.append(("()", len(arguments)))
            node.func = self._probed("callee", node.func)
            node.args[: len(arguments)] = [self._probed("argument", argument) for argument in arguments]


def _literal(node: ast.expr) -> object:
    """None if it is not one."""
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        items = tuple(map(_literal, node.elts))
        return None if None in items else items
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        number = _literal(node.operand)
        return -number if isinstance(number, int | float) else None
    return node.value if isinstance(node, ast.Constant) else None


def _templates(pattern: ast.pattern | None) -> list[object]:
    """Values that would match. `...` stands for anything, and a list holds the parts of a dotted name."""
    match pattern:
        case ast.MatchOr(patterns=patterns):
            return [template for each in patterns for template in _templates(each)]
        case ast.MatchAs(pattern=inner):
            return _templates(inner)
        case ast.MatchValue(value=ast.Attribute() as name):
            return [ast.unparse(name).split(".")]
        case ast.MatchValue(value=value):
            return [_literal(value)]
        case ast.MatchSequence(patterns=patterns):
            columns = [_templates(each) for each in patterns if not isinstance(each, ast.MatchStar)]
            rows = range(max(map(len, columns), default=0))
            return [tuple(column[row % len(column)] for column in columns) for row in rows] or [...]
        case ast.MatchMapping(keys=keys, patterns=patterns):
            return [{_literal(key): _templates(each)[0] for key, each in zip(keys, patterns, strict=True)}]
        case ast.MatchClass(
            cls=ast.Name(id="int" | "float" | "str" | "list" | "dict" as name), patterns=inner
        ):
            example = {"int": 1, "float": 1.5, "str": "a", "list": (...,), "dict": {}}[name]
            return [each for each in _templates(inner[0] if inner else None) if each is not ...] or [example]
    return [...]
