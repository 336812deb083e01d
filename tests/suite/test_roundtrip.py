import pytest

from tests.suite.planting import Fault, fuzzer

pytest.importorskip("ftllexengine")
pytest.importorskip("fluent.syntax")

from fluent.syntax import serializer as fluent
from ftllexengine.syntax import serializer_engine as engine
from ftllexengine.syntax import serializer_validation as validation
from ftllexengine.syntax.parser import entries, expressions
from ftllexengine.syntax.serializer import FluentSerializer

MEANS = "the written text means the tree"
TREE = "the source parses to the tree that the grammar gives"

FAULTS = [
    Fault(FluentSerializer._serialize_message, "node.id.name", "node.id.name[:20]", MEANS, "simple_message"),
    Fault(engine.serialize_expression, "${name}", "${name.lower()}", MEANS, "variable_placeable"),
    Fault(engine.serialize_expression, "if args:", "if args and args.named:", MEANS, "term_reference"),
    Fault(
        expressions._parse_inline_identifier,
        "attribute=attribute",
        "attribute=None",
        TREE,
        "message_reference",
    ),
    Fault(
        engine.serialize_select_expression,
        "append(raw)",
        "append(str(variant.key.value))",
        MEANS,
        "select_expression",
    ),
    Fault(
        entries.parse_message,
        "tuple(attributes_result.value)",
        "tuple(attributes_result.value[:2])",
        TREE,
        "attributes",
    ),
    Fault(fluent.serialize_comment, "len(line) == 0", "not line.strip()", MEANS, "comments"),
    Fault(engine.serialize_call_arguments, "i > 0 or args.positional", "i > 0", MEANS, "function_call"),
    Fault(fluent.should_start_on_new_line, "return True", "return False", MEANS, "multiline_pattern"),
    Fault(fluent.serialize_term, "if term.attributes", "if False", MEANS, "mixed_resource"),
    Fault(
        validation.validate_resource,
        "Guard(max_depth=max_depth)",
        "Guard(max_depth=4)",
        "the depth limit is the parser's",
        "deep_nesting",
    ),
    Fault(
        FluentSerializer._serialize_resource,
        "(2 - trailing_n)",
        "(2 - trailing_n)\n                        )\n                    output.append('\\n'",
        "a second pass is stable",
        "raw_unicode",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "roundtrip")


def test_text_that_drifts_only_on_the_third_pass_is_found(monkeypatch):
    passes, serialize = iter(range(100)), fluent.FluentSerializer.serialize
    monkeypatch.setattr(
        fluent.FluentSerializer, "serialize", lambda *args: serialize(*args) + "\n" * (next(passes) == 2)
    )
    (failure,) = fuzzer("roundtrip").run(b"#pattern=convergence_stress\na = b").failures
    assert failure.headline == "later passes are stable"


def test_a_known_misreading_is_counted_and_the_serializer_still_has_its_turn(monkeypatch):
    data = b"#pattern=raw_unicode\na = { $B } c \n"
    verdict = fuzzer("roundtrip").run(data)
    assert (verdict.failures, verdict.counters["misread through a known quirk"]) == ([], 1)
    Fault(engine.serialize_expression, "${name}", "${name.lower()}").plant(monkeypatch)
    assert [failure.headline for failure in fuzzer("roundtrip").run(data).failures] == [MEANS]


def test_taking_out_one_trigger_does_not_set_off_another():
    data = b'#pattern=raw_unicode\na = { "\\u000Db" }\n?\n## c\n'
    (failure,) = fuzzer("roundtrip").run(data).failures
    assert failure.cause == "junk before a comment gains a line on each pass"
