import pytest

from tests.suite.planting import finds, plant

pytest.importorskip("ftllexengine")
pytest.importorskip("fluent.syntax")

from fluent.syntax import FluentParser, ast, visitor
from fluent.syntax import serializer as fluent
from ftllexengine.syntax import ASTTransformer, ASTVisitor, FluentParserV1
from ftllexengine.syntax.parser import context, core, entries, expressions

TREE = "the source parses to the tree that the grammar gives"
VISITOR = "a visitor meets each name once, in order"
TRANSFORMER = "a transformer reaches every node"

FAULTS = [
    (FluentParser.parse, "Resource(entries)", "Resource(entries[:2])", TREE, "simple_messages"),
    (entries.parse_term, "tuple(attributes_result.value)", "()", TREE, "term_definitions"),
    (expressions.parse_variant_key, ' or cursor.current == "-"', "", TREE, "select_expressions"),
    (core._has_blank_line_between, "!= -1", "> end", TREE, "comment_entries"),
    (FluentParserV1._consume_junk_lines, "cursor.pos == saved_cursor.pos", "False", TREE, "corrupted_input"),
    (context.ParseContext.enter_nesting, "+ 1", "+ 20", TREE, "deep_nesting"),
    (
        fluent.serialize_junk,
        "junk.content",
        "junk.content[1:]",
        "the written text means the tree",
        "roundtrip_verify",
    ),
    (ASTVisitor.generic_visit, "for item in value", "for item in value[:2]", VISITOR, "variable_messages"),
    (visitor.Visitor.visit, "in node:", "in reversed(node):", VISITOR, "multi_entry"),
    (ASTTransformer.generic_visit, "self.visit(key)", "key", TRANSFORMER, "select_expressions"),
    (ASTTransformer._transform_list, "result.extend(transformed)", "pass", TRANSFORMER, "attribute_messages"),
    (
        visitor.Transformer.generic_visit,
        "setattr(node, propname, new_val)",
        "pass",
        TRANSFORMER,
        "multi_entry",
    ),
    (
        ast.BaseNode.clone,
        "[visit(child) for child in value]",
        "value",
        "editing a copy leaves the original",
        "multi_entry",
    ),
    (ast.scalars_equal, "node1 == node2", "True", "equals tells trees apart", "multi_entry"),
    (
        ast.BaseNode.__str__,
        "json())",
        "json()).replace('true', 'false')",
        "JSON keeps the tree",
        "select_expressions",
    ),
    (
        ast.BaseNode.__str__,
        "json())",
        "json()).replace(': 0,', ': 1,')",
        "a tree equals its copy, spans and all",
        "multi_entry",
    ),
]


@pytest.mark.parametrize(("function", "old", "new", "headline", "pattern"), FAULTS)
def test_a_planted_fault_is_found(monkeypatch, function, old, new, headline, pattern):
    plant(monkeypatch, function, old, new)
    assert finds("structured", headline, pattern)
