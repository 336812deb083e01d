import json

import pytest

from fuzz_atheris.support.fluent.checks.spans import span_fault
from fuzz_atheris.support.fluent.syntax.quirks import FLUENT_SYNTAX_QUIRKS, FTLLEXENGINE_QUIRKS
from tests.suite.planting import ROOT, Fault, fuzzer, known_signatures

pytest.importorskip("ftllexengine")
pytest.importorskip("fluent.syntax")

from fluent.syntax import FluentParser, ast
from fluent.syntax.stream import FluentParserStream
from ftllexengine.core import _limits
from ftllexengine.syntax import FluentParserV1, cursor, position
from ftllexengine.syntax.parser import context, entries, expressions, patterns, primitives

TREE = "the source parses to the tree that the grammar gives"
SPANS = "spans lie in order and hold their node's text"
POSITION = "an offset has one line and column"
Context, V1 = context.ParseContext, FluentParserV1

FAULTS = [
    Fault(entries.parse_comment, "hash_count > 3", "hash_count > 2", TREE, "built_resource"),
    Fault(patterns._skip_common_indent, "skipped < common", "skipped <= common", TREE, "built_text"),
    Fault(expressions.parse_call_arguments, "if seen_named:", "if False:", TREE, "doubtful_expression"),
    Fault(
        expressions.parse_variant,
        "skip_blank(key_result",
        "skip_blank_inline(key_result",
        TREE,
        "built_expression",
    ),
    Fault(primitives.parse_escape_sequence, "> _MAX_UNI", ">= _MAX_UNI", TREE, "escapes"),
    Fault(primitives.parse_identifier, "> MAX_ID", ">= MAX_ID", TREE, "long_tokens"),
    Fault(Context.is_depth_exceeded, ">=", ">", TREE, "depth_limit"),
    Fault(V1._junk_limit_exceeded, ">=", ">", TREE, "junk_limit"),
    Fault(V1._consume_junk_lines, '("#", "-")', '("#",)', TREE, "damaged_source"),
    Fault(FluentParser.dedent, "- common_indent", "- common_indent + 1", TREE, "any_source"),
    Fault(FluentParserStream.take_hex_digit, "<= 70", "< 70", TREE, "escapes"),
    Fault(expressions.parse_variable_reference, "start=start_pos", "start=id_start_pos", SPANS, "any_source"),
    Fault(
        primitives.parse_number_value, "Decimal(num_str)", "Decimal(num_str) + 1", "ValueError", "any_source"
    ),
    Fault(ast.SyntaxNode.add_span, "start, end)", "start, end + 1)", SPANS, "any_source"),
    Fault(
        Context.mark_depth_exceeded, "= True", "= False", "only junk that is too deep says so", "depth_limit"
    ),
    Fault(V1.parse, "len(source) >", "len(source) >=", "a size limit is exact", "size_limits"),
    Fault(V1.parse_stream, "total_chars += ", "total_chars = ", "a size limit is exact", "size_limits"),
    Fault(_limits.resolve_limit_arg, "<= 0", "< 0", "a limit is a positive integer", "size_limits"),
    Fault(V1.__init__, "else MAX_DEPTH", "else 99", "a parser reports the limit in force", "size_limits"),
    Fault(
        V1.parse_stream,
        'rstrip("\\n\\r")',
        "strip()",
        "a stream gives the entries of the whole source",
        "other_ways_in",
    ),
    Fault(
        FluentParser.parse_entry,
        "while ps.current_char ==",
        "while False and",
        "parse_entry gives the first entry",
        "other_ways_in",
    ),
    Fault(FluentParser.__init__, "= with_spans", "= True", "spans can be left out", "other_ways_in"),
    Fault(
        FluentParser.dedent,
        "trimmed[-1] = sum",
        "trimmed[-1] = sum if self.with_spans else prev",
        "spans do not change the tree",
        "other_ways_in",
    ),
    Fault(cursor.LineOffsetCache.get_line_col, "] <= pos", "] < pos", POSITION, "line_and_column"),
    Fault(
        position.get_error_context,
        "context_lines + 1",
        "context_lines",
        "an excerpt shows the line of the offset",
        "line_and_column",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "parser", runs=1000)


def signatures(source):
    return {failure.signature for failure in fuzzer("parser").run(b"#pattern=any_source\n" + source).failures}


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        # Each source sets off a known bug that spoils the same field as the fault does.
        (
            b"a = b\n  c\n   d \n",
            Fault(patterns._skip_common_indent, "skipped < common", "skipped <= common"),
        ),
        (b"a = b\n\n c\n", Fault(patterns._append_newline_to_elements, '+ "\\n"', '+ " "')),
        (b"a = b\n c\n .d\n", Fault(FluentParser.get_entry_or_junk, "Junk(slice)", "Junk(slice[1:])")),
    ],
)
def test_a_fresh_fault_is_new_even_where_a_known_bug_fires(monkeypatch, source, fault):
    assert set() < signatures(source) <= known_signatures("parser")
    fault.plant(monkeypatch)
    assert signatures(source) - known_signatures("parser")


def test_every_quirk_is_an_accepted_finding():
    """The other fuzzers only count the quirks, so none may be missing here."""
    accepted = {json.loads(meta.read_bytes())["message"] for meta in ROOT.glob("known/parser/*/meta.json")}
    quirks = {"ftllexengine": FTLLEXENGINE_QUIRKS, "fluent.syntax": FLUENT_SYNTAX_QUIRKS}
    assert {f"{name}: {TREE} ({quirk})" for name in quirks for quirk in quirks[name]} <= accepted


@pytest.mark.parametrize(
    ("cause", "fault"),
    [
        (
            "missing for a call",
            Fault(
                V1.parse,
                'DiagnosticCode.PARSE_JUNK.name,\n                    message="Parse error',
                "'E0003', message=\"Parse error",
            ),
        ),
        ("left over", Fault(V1.parse, "{context.max_nesting_depth}", "0")),
        (
            "a blank line inside",
            Fault(V1.parse, "tuple(entries)", r"tuple(entries[: None if '\n\n' in source else -1])"),
        ),
    ],
)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, cause, fault):
    assert fault.shows_beside(monkeypatch, "parser", cause)


def test_spans_are_checked_where_a_known_bug_moves_an_entry(monkeypatch):
    source = b"# a\n####\nb = { $c }\n"
    assert set() < signatures(source) <= known_signatures("parser")
    Fault(expressions.parse_variable_reference, "start=start_pos", "start=id_start_pos").plant(monkeypatch)
    assert signatures(source) - known_signatures("parser")


def test_a_comments_span_must_hold_all_of_its_text():
    resource = V1().parse("# abc")
    assert span_fault(resource, "# abc", complete=False, in_order=True) is None
    assert span_fault(resource, "# abd", complete=False, in_order=True) == "Comment: wrong text"
