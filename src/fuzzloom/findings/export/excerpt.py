"""The part of a harness that one pattern needs, without the fuzzer."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

_KIT = ("fuzz_common", "fuzzloom")
_FROM_HYPOTHESIS = re.compile(r"(from|import) hypothesis\b")
_CALLED_IN_TESTS = ("assume", "note", "event", "target")
_Import: TypeAlias = ast.Import | ast.ImportFrom
_Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Excerpt:
    imports: list[ast.stmt]  # those at its top
    statements: list[ast.stmt]
    wants_case: bool  # it names the class `Case`

    @property
    def nodes(self) -> Iterator[ast.AST]:
        return (node for statement in self.imports + self.statements for node in ast.walk(statement))


class Source:
    """A module's statements. `fuzzers` are the names that it has for its Fuzzer."""

    def __init__(self, text: str, fuzzers: Collection[str], is_test_file: bool = False) -> None:
        self._statements = list(_flattened(ast.parse(text).body))
        if is_test_file:
            fuzzers = {*fuzzers, *self._without_hypothesis()}
        self._from_kit = {
            alias.asname or alias.name: alias.name
            for statement in self._statements
            if isinstance(statement, ast.ImportFrom) and (statement.module or "").startswith(_KIT)
            for alias in statement.names
        }
        self._fuzzing = {*fuzzers, *(k for k, name in self._from_kit.items() if name == "register_builder")}
        for statement in self._statements:
            if isinstance(statement, _Function | ast.ClassDef):
                statement.decorator_list = [d for d in statement.decorator_list if not self._is_fuzzing(d)]

    def _without_hypothesis(self) -> set[str]:
        """Replace what a test calls of it. Returns the names with which decorators make a function a test."""
        names, stand_ins = {"pytest"}, []
        for statement in self._statements:
            if isinstance(statement, _Import) and _FROM_HYPOTHESIS.match(ast.unparse(statement)):
                called = [alias for alias in statement.names if alias.name in _CALLED_IN_TESTS]
                stand_ins += [f"def {_bound_by(alias)}(value, *_, **__): return value" for alias in called]
                statement.names = [alias for alias in statement.names if alias not in called]
                names |= names_bound(statement)
        kept = [each for each in self._statements if not isinstance(each, _Import) or each.names]
        self._statements = kept + ast.parse("\n".join(stand_ins)).body
        return names

    def _is_fuzzing(self, node: ast.AST) -> bool:
        return not self._fuzzing.isdisjoint(names_read(node))

    def drop_unused_case(self, owner: str) -> set[str]:
        """From a pattern, or from a machine's methods. Returns the names of those that have lost it."""
        dropped = set()
        for statement in self._statements:
            if isinstance(statement, _Function | ast.ClassDef) and statement.name == owner:
                for function in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
                    if isinstance(function, _Function) and self._drop_case(function, statement):
                        dropped.add(function.name)
        return dropped

    def _drop_case(self, function: _Function, owner: ast.stmt) -> bool:
        arguments = function.args
        is_called = any(isinstance(n, ast.Attribute) and n.attr == function.name for n in ast.walk(owner))
        if is_called or function.decorator_list or arguments.defaults or "case" in names_read(function):
            return False
        before = len(arguments.args)
        arguments.args = [each for each in arguments.args if each.arg != "case"]
        return len(arguments.args) < before

    def excerpt(self, wanted: Iterable[str]) -> Excerpt:
        """What defines these names, what that needs in turn, and what the module does for its effect."""
        needed, kept = set(wanted), set[ast.stmt]()
        while new := [s for s in self._statements if s not in kept and self._is_needed(s, needed)]:
            kept.update(new)
            needed.update(*map(names_read, new))
        statements = [self._narrowed(each, needed) for each in self._statements if each in kept]
        flat = [statement for group in statements for statement in group]
        count = next((n for n, each in enumerate(flat) if not isinstance(each, _Import)), len(flat))
        wants_case = any(self._from_kit.get(name) in ("Case", "Draws") for name in needed)
        return Excerpt(flat[:count], flat[count:], wants_case)

    def _is_needed(self, statement: ast.stmt, needed: set[str]) -> bool:
        if not needed.isdisjoint(names_bound(statement)):
            return True
        if isinstance(statement, _Import):
            return statement.names[0].name == "*" or getattr(statement, "module", "") == "__future__"
        if isinstance(statement, _Function | ast.ClassDef) or self._is_fuzzing(statement):
            return False
        targets = getattr(statement, "targets", None) or [getattr(statement, "target", statement)]
        return not all(isinstance(target, ast.Name | ast.Tuple) for target in targets) and not hasattr(
            statement, "type_params"
        )

    def _narrowed(self, statement: ast.stmt, needed: set[str]) -> list[ast.stmt]:
        if not isinstance(statement, _Import) or getattr(statement, "module", "") == "__future__":
            return [statement]
        statement.names = [alias for alias in statement.names if _bound_by(alias) in needed | {"*"}]
        own: list[ast.stmt] = []
        for alias in list(statement.names):
            name = _bound_by(alias)
            if self._from_kit.get(name) in ("Case", "Draws", "Json"):
                statement.names.remove(alias)
                own += [] if name == "Case" else ast.parse(f"from typing import Any as {name}").body
        return [statement, *own] if statement.names else own


def _flattened(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in statements:
        if isinstance(statement, ast.With) and "instrument(" in ast.unparse(statement.items[0]):
            yield from _flattened(statement.body)
        elif isinstance(statement, ast.If) and names_read(statement.test) == {"__name__"}:
            yield from _flattened(statement.orelse)
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            yield from () if isinstance(statement, ast.Pass) else [statement]


def _bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def names_bound(node: ast.AST) -> set[str]:
    """In the scope in which it stands."""
    if isinstance(node, _Function | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {_bound_by(node)}
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    inner = () if isinstance(node, ast.Lambda | ast.comprehension) else ast.iter_child_nodes(node)
    return set[str]().union(*map(names_bound, inner))


def names_read(node: ast.AST) -> set[str]:
    """Those of local variables too, which at worst keeps a statement that is not needed."""
    return {
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)
    }
