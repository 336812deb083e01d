import pytest

from tests.suite.planting import Fault, fuzzer, known_signatures

pytest.importorskip("ftllexengine")
pytest.importorskip("fluent.syntax")

from fluent.syntax import serializer as fluent
from ftllexengine.core import depth_guard, identifier_validation
from ftllexengine.syntax import serializer_engine as engine
from ftllexengine.syntax import serializer_lines as lines
from ftllexengine.syntax import serializer_validation as validation
from ftllexengine.syntax.parser import primitives
from ftllexengine.syntax.serializer import FluentSerializer

MEANS = "the written text means the tree"
NAMES = "exactly the invalid names are refused"

FAULTS = [
    Fault(engine.serialize_pattern, '" " * leading_ws_len', '" "', MEANS, "leading_whitespace"),
    Fault(
        lines._classify_line, "ws_len == length", "ws_len == length > 1", "IndexError", "trailing_whitespace"
    ),
    Fault(lines._classify_line, "_LINE_START_SYNTAX_CHARS", '".["', MEANS, "syntax_chars_value"),
    Fault(engine.serialize_expression, "code < 0x20", "code < 0x0A", MEANS, "string_literal_placeable"),
    Fault(
        engine.serialize_expression,
        "code < 0x20",
        "code == 10:\n                    result.append('\\\\n')\n                elif code < 0x20",
        MEANS,
        "string_literal_placeable",
    ),
    Fault(FluentSerializer._serialize_resource, 'append("\\n\\n")', 'append("")', MEANS, "simple_message"),
    Fault(
        FluentSerializer._serialize_message,
        "in node.attributes",
        "in node.attributes[::-1]",
        MEANS,
        "attribute_edge_cases",
    ),
    Fault(FluentSerializer._serialize_term, "if node.comment", "if False", MEANS, "term_edge_cases"),
    Fault(engine.pattern_needs_separate_line, "return True", "return False", MEANS, "multiline_value"),
    Fault(fluent.should_start_on_new_line, '"[", ', "", MEANS, "syntax_chars_value"),
    Fault(fluent.serialize_call_arguments, "named) > 0", "named) > 1", MEANS, "mixed_elements"),
    Fault(
        primitives.parse_escape_sequence,
        "chr(code_point)",
        "chr(code_point + 1)",
        "the text parses back to the same tree",
        "string_literal_placeable",
    ),
    Fault(
        fluent.serialize_message,
        '} ="',
        '} =" + " " * bool(message.span)',
        "a second pass is stable",
        "simple_message",
    ),
    Fault(
        depth_guard.DepthGuard.__enter__, ">=", ">", "the depth limit is the parser's", "select_expression"
    ),
    Fault(
        validation._require_single_default_variant,
        "== 1",
        ">= 1",
        "a select needs one default",
        "select_expression",
    ),
    Fault(
        validation._validate_call_arguments,
        "seen_names.add(arg_name)",
        "pass",
        "invalid arguments are refused",
        "term_edge_cases",
    ),
    Fault(identifier_validation.is_valid_identifier, "> MAX_ID", ">= MAX_ID", NAMES, "mixed_elements"),
    Fault(validation._validate_term_reference, "if expr.attribute", "if False", NAMES, "mixed_elements"),
    Fault(
        FluentSerializer.serialize,
        '"".join(output)',
        '"".join(output) + "\\n" * (not validate)',
        "validation does not change the text",
        "simple_message",
    ),
    Fault(
        fluent.FluentSerializer.serialize,
        "or self.with_junk",
        "or True",
        "junk is left out by default",
        "simple_message",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "serializer", runs=2000)


def test_a_fresh_fault_is_new_even_where_a_known_bug_fires(monkeypatch):
    # The unprotected space at the end is known; the fault loses spaces at the start of the same text.
    data, known = b"#pattern=trailing_whitespace\n  a", known_signatures("serializer")
    assert set() < {failure.signature for failure in fuzzer("serializer").run(data).failures} <= known
    Fault(engine.serialize_pattern, '" " * leading_ws_len', '" "').plant(monkeypatch)
    (failure,) = [f for f in fuzzer("serializer").run(data).failures if f.signature not in known]
    assert set(failure.evidence) == {"source", "s1", "s2"}


@pytest.mark.parametrize(
    ("cause", "fault"),
    [
        (
            "without its equals sign",
            Fault(
                FluentSerializer._serialize_message,
                "(node.id.name)",
                '(node.id.name + "x" * (not node.value))',
            ),
        ),
        (
            "a CR in text",
            Fault(lines._escape_text, "text[run_start:pos]", r'text[run_start:pos].replace("\r", "\r\r")'),
        ),
        (
            "a space at the end",
            Fault(
                lines._escape_text, "text[run_start:pos]", 'text[run_start:pos] + "x" * text.endswith(" ")'
            ),
        ),
        (
            "a CR in a comment",
            Fault(FluentSerializer._serialize_comment, "node.content", r'node.content.replace("\r", "")'),
        ),
        ("only Python takes", Fault(fluent.indent_except_first_line, '"    ".join', '"     ".join')),
        (
            "junk before a comment",
            Fault(fluent.serialize_junk, "junk.content", r'junk.content.replace("\n\n", "\n\n\n")'),
        ),
        ("a select counts", Fault(FluentSerializer.serialize, "({max_depth})", "({max_depth + 1})")),
        ("end in a newline", Fault(FluentSerializer.serialize, '"".join(output)', '"".join(output)[1:]')),
    ],
)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, cause, fault):
    assert fault.shows_beside(monkeypatch, "serializer", cause)


def test_a_known_drift_is_named_though_the_parser_misreads_the_text_without_its_trigger():
    # A variant of "[c]\n     {7-Q". Once the brace is quoted, "[c]" is written where the parser sees a key.
    data = (
        b"#pattern=syntax_chars_value\n[c]\n    \xff\x15\x94\x92\x11\x8b\xb0y\xb6\xb7h[\x97\xcf\x11\xe7\xe3"
    )
    causes = [failure.message for failure in fuzzer("serializer").run(data).failures]
    assert ["the indent before a brace" in cause for cause in causes] == [True]
