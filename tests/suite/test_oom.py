import pytest

from tests.suite.planting import Fault, fuzzer

pytest.importorskip("ftllexengine")
pytest.importorskip("fluent.syntax")

from fluent.syntax import FluentParser
from fluent.syntax.stream import FluentParserStream
from ftllexengine.syntax import FluentParserV1
from ftllexengine.syntax.parser import core, entries, expressions, patterns

GROWS = "work grows in step with the source"
BOUNDED = "work is in proportion to the source"
SIZE = "the tree is no bigger than the source"
TREE = "the source parses to the tree that the grammar gives"
STACK = "parsing stays within Python's stack"
INLINE = "parse_inline_expression(cursor, nested_context)"


def rescanning(function, call, items, pattern):
    """A fault that gives the right tree, but goes over all the earlier items for each new one."""
    return Fault(function, call, f"[item for item in {items}]; {call}", GROWS, pattern)


FAULTS = [
    rescanning(entries.parse_message_attributes, "attributes.append(", "attributes", "attribute_explosion"),
    rescanning(expressions.parse_select_expression, "variants.append(", "variants", "variant_explosion"),
    rescanning(FluentParserV1.parse, "entries.append(message)", "entries", "reference_chain"),
    rescanning(FluentParserV1.parse, "entries.append(term)", "entries", "cyclic_chain"),
    rescanning(core._CommentAccumulator.add, "self.contents.append(", "self.contents", "comment_flood"),
    rescanning(patterns.parse_pattern, "_append_newline_to_elements(", "elements", "multiline_value"),
    rescanning(expressions.parse_call_arguments, "positional.append(", "positional", "token_flood"),
    rescanning(FluentParser.parse, "entries.append(entry)", "entries", "message_flood"),
    rescanning(FluentParser.get_variants, "variants.append(", "variants", "variant_expression_explosion"),
    Fault(expressions.parse_placeable, INLINE, f"{INLINE} or {INLINE}", BOUNDED, "placeable_nest"),
    Fault(expressions.parse_placeable, INLINE, f"{INLINE} and {INLINE}", GROWS, "mixed_placeable_select"),
    Fault(
        entries.parse_message,
        "tuple(attributes_result.value)",
        "tuple(attributes_result.value) * 9",
        SIZE,
        "attribute_select_combo",
    ),
    Fault(expressions.parse_term_reference, "context.enter_nesting()", "context", TREE, "term_nest"),
    Fault(
        expressions.parse_variant,
        "parse_simple_pattern(cursor, context)",
        "parse_simple_pattern(cursor)",
        TREE,
        "select_nest",
    ),
    Fault(
        entries.parse_attribute,
        "cursor, context, initial",
        "cursor, None, initial",
        TREE,
        "attr_deep_placeable",
    ),
    Fault(expressions.parse_placeable, "context.is_depth_exceeded()", "False", STACK, "placeable_nest"),
    Fault(
        FluentParserV1.parse,
        "tuple(entries)",
        "tuple(entries) * 2",
        "unclosed braces are one junk entry",
        "raised_depth_limit",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "oom", runs=600)


def test_the_count_of_steps_is_the_same_on_every_run():
    first, second = [fuzzer("oom").run(b"#pattern=select_nest\n").counters["steps"] for _ in range(2)]
    assert first == second > 0


@pytest.mark.parametrize(
    ("cause", "fault"),
    [
        # The stack is full, but of a loop that opens no level.
        (
            "fluent.syntax: parsing stays",
            Fault(
                FluentParserStream.expect_char,
                "self.next()",
                "self.index > 70 and self.expect_char(ch); self.next()",
            ),
        ),
        # Each level takes one frame more.
        ("with a raised limit", Fault(expressions.parse_placeable, INLINE, f"(lambda: {INLINE})()")),
    ],
)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, cause, fault):
    assert fault.shows_beside(monkeypatch, "oom", cause)
