import pytest

from tests.suite.planting import Fault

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
    Fault(FluentParser.parse, "Resource(entries)", "Resource(entries[:2])", TREE, "simple_messages"),
    Fault(entries.parse_term, "tuple(attributes_result.value)", "()", TREE, "term_definitions"),
    Fault(expressions.parse_variant_key, ' or cursor.current == "-"', "", TREE, "select_expressions"),
    Fault(core._has_blank_line_between, "!= -1", "> end", TREE, "comment_entries"),
    Fault(
        FluentParserV1._consume_junk_lines, "cursor.pos == saved_cursor.pos", "False", TREE, "corrupted_input"
    ),
    Fault(context.ParseContext.enter_nesting, "+ 1", "+ 20", TREE, "deep_nesting"),
    Fault(
        fluent.serialize_junk,
        "junk.content",
        "junk.content[1:]",
        "the written text means the tree",
        "roundtrip_verify",
    ),
    Fault(
        ASTVisitor.generic_visit, "for item in value", "for item in value[:2]", VISITOR, "variable_messages"
    ),
    Fault(visitor.Visitor.visit, "in node:", "in reversed(node):", VISITOR, "multi_entry"),
    Fault(ASTTransformer.generic_visit, "self.visit(key)", "key", TRANSFORMER, "select_expressions"),
    Fault(
        ASTTransformer._transform_list,
        "result.extend(transformed)",
        "pass",
        TRANSFORMER,
        "attribute_messages",
    ),
    Fault(
        visitor.Transformer.generic_visit,
        "setattr(node, propname, new_val)",
        "pass",
        TRANSFORMER,
        "multi_entry",
    ),
    Fault(
        ast.BaseNode.clone,
        "[visit(child) for child in value]",
        "value",
        "editing a copy leaves the original",
        "multi_entry",
    ),
    Fault(ast.scalars_equal, "node1 == node2", "True", "equals tells trees apart", "multi_entry"),
    Fault(
        ast.BaseNode.__str__,
        "json())",
        "json()).replace('true', 'false')",
        "JSON keeps the tree",
        "select_expressions",
    ),
    Fault(
        ast.BaseNode.__str__,
        "json())",
        "json()).replace(': 0,', ': 1,')",
        "a tree equals its copy, spans and all",
        "multi_entry",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "structured")
