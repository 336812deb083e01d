"""Turning expressions into functions: guarded ones by default, plain ones if the spec may run Python."""

import ast
import builtins
import random
import traceback
import warnings
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from fuzzloom.grammar.errors import GrammarError, Place, describe
from fuzzloom.grammar.limits import MAX_EXPRESSION_BYTES, MAX_EXPRESSION_CHARACTERS, Meter
from fuzzloom.grammar.sandbox.allowlist import NEEDS_PYTHON, check_allowed, variables
from fuzzloom.grammar.sandbox.guards import Guards
from fuzzloom.grammar.sandbox.modules import LocalModules
from fuzzloom.grammar.sandbox.reachability import reachable_names
from fuzzloom.grammar.sandbox.rewriter import GUARDS, GuardInserter
from fuzzloom.grammar.syntax.expressions import RESERVED, Expression, copy_tree, whole_nodes
from fuzzloom.grammar.syntax.spec import PythonBlock, Spec
from fuzzloom.grammar.tree.api import ATTRIBUTES, PREDICATES, UPWARD, WALKING_METHODS, DerivationTree, Symbol
from fuzzloom.terminal import one_line

Function = Callable[..., Any]
_READERS = {"int": "to_int", "str": "to_string", "bytes": "to_bytes"}
_WALKING = ATTRIBUTES | WALKING_METHODS | {"_children"}
_NO_FEEDBACK = (
    "Fandango's execution feedback is not supported: leave this line out."
    " In a harness, grammar.generate(case) is steered by coverage"
)


class TreeUse(NamedTuple):
    walks: bool  # it looks at the symbols and the structure below a node
    climbs: bool  # it looks above a node


class Namespace:
    """The names that the expressions of one spec can use. With `modules`, nothing is guarded."""

    def __init__(self, spec: Spec, meter: Meter, modules: LocalModules | None) -> None:
        self.meter, self._modules, self._guards = meter, modules, Guards(meter)
        self._allowed = modules is not None
        self._names: dict[str, Any] = {"__builtins__": self._guards.builtins, GUARDS: self._guards}
        if self._allowed:
            self._names = {"__name__": "__fan__", "NonTerminal": Symbol, "DerivationTree": DerivationTree}
            self._names |= PREDICATES
            random.seed(0)
        for block in spec.code:
            self._run(block)

    def assign(self, name: str, value: object) -> None:
        self._names[name] = value

    def tree_use(self, tree: ast.expr, nodes: Collection[str]) -> TreeUse:
        """What the expression may do with the nodes that it is given, beyond reading their values."""
        if not whole_nodes(tree, nodes):
            return TreeUse(walks=False, climbs=False)
        if self._modules:
            used = reachable_names(tree, self._names, self._modules.folders, self.meter)
        else:
            parts = list(ast.walk(tree))
            used = {part.attr for part in parts if isinstance(part, ast.Attribute)}
            used |= {"get_index" for part in parts if isinstance(part, ast.Name) and part.id in PREDICATES}
        return TreeUse(not used.isdisjoint(_WALKING), not used.isdisjoint(UPWARD))

    def _run(self, code: PythonBlock) -> None:
        file = code.place.file
        try:
            if self._allowed:
                self._names["__file__"] = file
                exec(compile(code.text, file, "exec", dont_inherit=True), self._names)
                return
            if len(code.text) <= MAX_EXPRESSION_CHARACTERS:
                ast.parse(code.text, file)  # a mistyped rule gets a better message
        except SyntaxError as error:
            place = Place(file, error.lineno or code.place.line, error.offset or 1)
            message = f"this is not a rule, a `where` clause or Python: {one_line(error.msg)}"
            raise GrammarError(place, message) from None
        except Exception as error:
            lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == file]
            place = Place(file, lines[-1] or 1, 1) if lines else code.place
            raise GrammarError(place, f"the spec's Python failed with {describe(error)}") from None
        raise GrammarError(code.place, f"Python code {NEEDS_PYTHON}")

    def check(self, expression: Expression) -> None:
        known = variables(expression.tree) | expression.selectors.keys() | self._names.keys()
        known |= self._guards.builtins.keys()
        names = [node for node in ast.walk(expression.tree) if isinstance(node, ast.Name)]
        undefined = [name for name in names if name.id not in known and not hasattr(builtins, name.id)]
        for name in undefined:
            if name.id == "DynamicAnalysis":  # --allow-python would not help
                raise GrammarError(expression.place_of(name), _NO_FEEDBACK)
        if not self._allowed:
            check_allowed(expression, self._guards.builtins)
        for name in undefined:
            raise GrammarError(expression.place_of(name), f"the name `{name.id}` is not defined")
        try:
            _compile(ast.Module([ast.Expr(copy_tree(expression.tree))], []))
        except (SyntaxError, ValueError) as error:
            raise GrammarError(expression.snippet.place, f"bad expression: {describe(error)}") from None

    def function(self, tree: ast.expr, parameters: Sequence[str], nodes: Sequence[str]) -> Function:
        """`nodes` names the parameters that are nodes."""
        hidden = variables(tree) | self._names.keys()
        readers = _Readers(set(nodes) - hidden, _READERS.keys() - hidden)
        tree = readers.visit(copy_tree(tree))
        module = ast.parse(f"def {RESERVED}({', '.join(parameters)}): pass")
        body: list[ast.stmt] = []
        if not self._allowed:
            tree = GuardInserter(readers.calls).visit(tree)
            body += ast.parse(f"{GUARDS}.allowance = {MAX_EXPRESSION_BYTES}").body
        module.body[0].body = [*body, ast.Return(tree)]  # type: ignore[attr-defined]
        made: dict[str, Function] = {}
        exec(_compile(module), self._names, made)
        return made[RESERVED]


def _compile(module: ast.Module) -> Any:
    pending: list[Any] = [module]
    for node in pending:
        if type(node) is list:
            pending += node
        elif isinstance(node, ast.AST) and node._fields:
            fields = vars(node)
            pending += fields.values()
            fields.update(lineno=1, end_lineno=1, col_offset=0, end_col_offset=0)
    with warnings.catch_warnings(action="ignore"):
        return compile(module, "(expression)", "exec", dont_inherit=True)


class _Readers(ast.NodeTransformer):
    """Calls `node.to_int()` for `int(node)`, and so on, which is several times as fast."""

    def __init__(self, nodes: set[str], readers: set[str]) -> None:
        self._nodes = nodes
        self._readers = readers
        self.calls: set[ast.AST] = set()

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        """A text that is no part of a node's value is the value of no node below it, so no walk is needed."""
        self.generic_visit(node)
        match node:
            case ast.Compare(
                ast.Constant(str(text) | bytes(text)),
                [ast.In()],
                [ast.Call(ast.Attribute(ast.Name(name), "children_values" | "descendant_values"), [], [])],
            ) if name in self._nodes and text.isascii():
                method = ast.Attribute(ast.Name(name, ast.Load()), "may_hold", ast.Load())
                quick = ast.Call(method, [ast.Constant(text.encode() if isinstance(text, str) else text)], [])
                self.calls.add(quick)
                return ast.BoolOp(ast.And(), [quick, node])
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name(reader), [ast.Name(name) as subject], []) if (
                reader in self._readers and name in self._nodes
            ):
                node = ast.Call(ast.Attribute(subject, _READERS[reader], ast.Load()), [], [])
                self.calls.add(node)
            case ast.Call(
                ast.Name("int"), [ast.Call(ast.Attribute(_, "to_string") as method) as text], []
            ) if "int" in self._readers and text in self.calls:
                node, method.attr = text, "to_decimal"
        return node
