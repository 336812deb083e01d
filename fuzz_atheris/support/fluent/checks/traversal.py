"""Checks of the tools that work on a library's own AST: visitors, transformers, copies and JSON."""

import json
from dataclasses import replace
from typing import Any

from fluent.syntax import ast as fluent_ast
from fluent.syntax import visitor as fluent_visitor
from ftllexengine.syntax import ASTTransformer, ASTVisitor

from fuzz_atheris.support.fluent.checks.libraries import FLUENT_SYNTAX, Library
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.compare import difference
from fuzz_common import Case

# ftllexengine's visitors count every node as a level, and a select is four of them.
_MAX_DEPTH = 400


class _Collector(ASTVisitor[Any]):
    def __init__(self) -> None:
        super().__init__(max_depth=_MAX_DEPTH)
        self.names: list[str] = []

    def visit_Identifier(self, node: Any) -> None:
        self.names.append(node.name)


class _FluentCollector(fluent_visitor.Visitor):
    def __init__(self) -> None:
        self.names: list[str] = []

    def visit_Identifier(self, node: Any) -> None:
        self.names.append(node.name)


class _Editor(ASTTransformer):
    def visit_Identifier(self, node: Any) -> Any:
        return replace(node, name=node.name + "X")

    def visit_Junk(self, node: Any) -> None:
        return None

    def visit_Comment(self, node: Any) -> Any:
        return replace(node, content=node.content + "X")

    def visit_Attribute(self, node: Any) -> Any:
        return [self.generic_visit(node)]  # a list is spliced in


class _FluentEditor(fluent_visitor.Transformer):
    def visit_Identifier(self, node: Any) -> Any:
        return fluent_ast.Identifier(node.name + "X")

    def visit_Junk(self, node: Any) -> None:
        return None

    def visit_Comment(self, node: Any) -> Any:
        return type(node)(node.content + "X")

    visit_GroupComment = visit_ResourceComment = visit_Comment


def _edited(node: Any) -> Any:
    """What the editors make of a node: an X after each name and each comment."""
    fields = ["content"] if isinstance(node, tree.Comment) else tree.name_fields(node)
    if getattr(node, "comment", None) is not None:
        fields.append("comment")
    return replace(node, **{field: getattr(node, field) + "X" for field in fields})


def check_visitor(case: Case, library: Library, native: Any, source: str) -> None:
    collector = _FluentCollector() if library.name == FLUENT_SYNTAX.name else _Collector()
    collector.visit(native)
    nodes = tree.walk(library.to_exact_tree(native))
    expected = [getattr(node, field) for node in nodes for field in tree.name_fields(node)]
    evidence = {"source": source, "expected": expected, "actual": collector.names}
    case.check(collector.names == expected, "a visitor meets each name once, in order", **evidence)


def check_transformer(case: Case, library: Library, native: Any, source: str) -> None:
    before = library.to_exact_tree(native)
    expected = tree.rewrite(tree.without_junk(before), _edited)
    if library.name == FLUENT_SYNTAX.name:
        edited = _FluentEditor().visit(native.clone())
        is_equal = native.equals(edited)
        case.check(is_equal == (expected == before), "equals tells trees apart", is_equal, source=source)
    else:
        edited = _Editor(max_depth=_MAX_DEPTH).transform(native)
    wrong = difference(expected, library.to_exact_tree(edited))
    case.check(not wrong, "a transformer reaches every node", wrong and wrong.cause, source=source)
    case.check(library.to_exact_tree(native) == before, "editing a copy leaves the original", source=source)


def check_json(case: Case, library: Library, native: Any, source: str) -> None:
    """Only fluent.syntax has a JSON form."""
    if library.name == FLUENT_SYNTAX.name:
        copy = fluent_ast.from_json(json.loads(str(native)))
        wrong = difference(library.to_tree(native), library.to_tree(copy))
        case.check(not wrong, "JSON keeps the tree", wrong and wrong.cause, source=source)
        case.check(native.equals(copy, []), "a tree equals its copy, spans and all", source=source)


TOOL_CHECKS = (check_visitor, check_transformer, check_json)
