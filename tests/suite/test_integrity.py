import pytest

from tests.suite.planting import Fault, faults_from, function_at

pytest.importorskip("ftllexengine")

ENTRIES, GRAPH = "validation.resource_entries:", "validation.resource_graph:"
VALIDATE = "validation.resource:validate_resource"
SEMANTIC = "syntax.validator:SemanticValidator."
SELECT = SEMANTIC + "_validate_select_expression"
BUNDLE = "runtime.bundle:FluentBundle."
REGISTER = BUNDLE + "_register_pending_entries"
FORMATTER = "diagnostics.formatter:DiagnosticFormatter."
ERROR = "integrity:DataIntegrityError."


# For each invariant: a function, a fault to put in its source, and a pattern that must notice.
BY_INVARIANT = {
    "a resource gets the diagnostics it is due": [
        (ENTRIES + "collect_entries", "seen_ids=seen_term_ids", "seen_ids=seen_message_ids", "valid_simple"),
        (ENTRIES + "collect_entries", "known_ids=known_terms", "known_ids=known_messages", "cross_shadow"),
        (
            ENTRIES + "_check_entry",
            "seen_attr_ids.add(attr_name)",
            "seen_attr_ids = {attr_name}",
            "duplicate_ids",
        ),
        (ENTRIES + "check_undefined_references", "all_terms |=", "all_messages |=", "cross_undefined"),
        (ENTRIES + "check_undefined_references", "ids=all_terms", "ids=all_messages", "undefined_refs"),
        (GRAPH + "_resolve_reference", "{base}.{attr}", "{base}", "circular_self"),
        (GRAPH + "detect_circular_references", "has_messages and has_terms", "has_terms", "circular_2way"),
        (GRAPH + "_add_known_entries", "set(known_deps[known_id])", "set()", "cross_cycle"),
        (GRAPH + "detect_long_chains", "depth > max_depth", "depth >= max_depth", "chain_depth_limit"),
        (VALIDATE, "max_depth=MAX_DEPTH", "max_depth=MAX_DEPTH + 1", "cross_chain_depth"),
        (VALIDATE, "Cache(normalized_source)", "Cache(source)", "syntax_errors"),
        (VALIDATE, " + cycle_warnings", "", "any_source"),
        (SELECT, "default_count != 1", "default_count < 1", "semantic_no_default"),
        (SELECT, "if not select.variants", "if False", "semantic_no_variants"),
        (
            SEMANTIC + "_variant_key_to_string",
            "(key.raw).normalize()",
            "(key.raw)",
            "semantic_duplicate_variant",
        ),
        (
            SEMANTIC + "_validate_call_arguments",
            "names.add(name)",
            "names = {name}",
            "semantic_duplicate_named_arg",
        ),
        (SEMANTIC + "_validate_term", "in term.attributes", "in ()", "semantic_term_positional"),
    ],
    "the verdict and the totals follow from the diagnostics": [
        (
            "diagnostics:ValidationResult.is_valid.fget",
            "len(self.annotations) == 0",
            "True",
            "semantic_combined",
        )
    ],
    "the semantic pass gives the same alone": [
        (
            "syntax.validator:validate",
            "return validator.validate(resource)",
            "return None",
            "semantic_combined",
        )
    ],
    "an annotation keeps its code and place": [
        ("validation.resource_syntax:extract_syntax_errors", "span.start", "span.end", "junk_annotations")
    ],
    "a source must be text": [(VALIDATE, "type(source).__name__", "type(source)", "valid_simple")],
    "a chain is warned of if it cannot be formatted": [
        (
            BUNDLE + "_format_pattern_impl",
            "max_depth=self._max_nesting_depth",
            "max_depth=50",
            "chain_depth_at_runtime",
        )
    ],
    "a warning shows the first ten nodes of its chain": [
        (GRAPH + "detect_long_chains", "len(chain_path) > 10", "len(chain_path) >= 10", "chain_shapes")
    ],
    "each long chain is warned of, the longest first": [
        (GRAPH + "_compute_longest_paths", "child_depth + 1 > best_depth", "not best_depth", "chain_shapes")
    ],
    "a report has the verdict and a line for each diagnostic": [
        (FORMATTER + "format_validation_result", "if include_warnings and", "if", "mixed_issues")
    ],
    "a report shows as much as was asked": [
        (FORMATTER + "_maybe_sanitize_content", "len(content) >", "len(content) >=", "mixed_issues"),
        (FORMATTER + "format_warning", "self.sanitize and self.redact", "self.redact", "mixed_issues"),
    ],
    "a resource is refused only for cause": [
        (REGISTER, "self._strict and junk_tuple", "self._strict and junk_tuple[1:]", "strict_syntax_junk"),
        (REGISTER, " and not allow_overwrite", "", "strict_combined"),
    ],
    "a resource is added whole or not at all": [
        (
            REGISTER,
            "    junk_tuple =",
            "    self._terms.update(pending.terms)\n    junk_tuple =",
            "strict_add_invalid",
        )
    ],
    "a lenient bundle returns the junk": [
        (REGISTER, "return junk_tuple", "return junk_tuple[:1]", "strict_add_invalid")
    ],
    "an integrity error carries its evidence": [
        (BUNDLE + "_raise_strict_junk_error", "> 3", ">= 3", "strict_add_invalid"),
        (
            BUNDLE + "_raise_strict_error",
            "fluent_errors=errors",
            "fluent_errors=errors[:3]",
            "strict_format_missing",
        ),
    ],
    "strict mode raises when, and only when, there are errors": [
        (BUNDLE + "_lookup_cached_pattern", "errors_tuple and self._strict", "False", "strict_format_missing")
    ],
    "each fault gives its fallback and error": [
        (
            "runtime.resolver:FluentResolver._get_reference_fallback",
            "FALLBACK_MISSING_VARIABLE",
            "FALLBACK_FUNCTION_ERROR",
            "strict_format_missing",
        )
    ],
    "a cycle's error gives its path": [
        (
            "diagnostics:ErrorTemplate.cyclic_reference",
            "join(resolution_path)",
            "join(resolution_path[1:])",
            "strict_format_cycle",
        )
    ],
    "validation answers for what parses": [
        (
            "syntax.reference_extraction:extract_references",
            "Extractor()",
            "Extractor(max_depth=20)",
            "nesting_depth",
        )
    ],
    "only nesting over the limit is junk": [
        ("syntax.parser.context:ParseContext.is_depth_exceeded", ">=", ">", "nesting_depth")
    ],
    "junk has the code of its own fault": [
        (
            "validation.resource_syntax:_annotation_to_diagnostic_code",
            "[annotation_code]",
            "['']",
            "nesting_depth",
        )
    ],
    "the semantic pass takes exactly 100 levels": [
        (SEMANTIC + "validate", "=MAX_DEPTH", "=MAX_DEPTH + 1", "tree_limits")
    ],
    "a foreign node is a TypeError": [
        (SEMANTIC + "_validate_entry", "raise TypeError", "str", "tree_limits")
    ],
    "an integrity error is frozen": [
        (ERROR + "__init__", '"_frozen", True', '"_frozen", False', "integrity_errors")
    ],
    "an integrity error keeps what it was given": [
        ("integrity:SyntaxIntegrityError.__init__", "tuple(junk_entries)", "junk_entries", "integrity_errors")
    ],
    "a final error has no subclasses": [(ERROR + "__init_subclass__", "[1]", "[-1]", "integrity_errors")],
}


FAULTS = faults_from(BY_INVARIANT)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "integrity")


@pytest.mark.parametrize(
    ("cause", "fault"),
    [
        (
            "at the limit",
            Fault(
                function_at(BUNDLE + "_format_pattern_impl"),
                "max_depth=self._max_nesting_depth",
                "max_depth=self._max_nesting_depth - 1",
            ),
        ),
        (
            "too many calls",
            Fault(
                function_at("validation.resource_syntax:_annotation_to_diagnostic_code"),
                "[annotation_code]",
                "['UNEXPECTED_EOF']",
            ),
        ),
        (
            "after junk",
            Fault(function_at("syntax.parser.core:FluentParserV1.parse"), "{context.max_nesting_depth}", "0"),
        ),
        (
            "over 100 nodes",
            Fault(
                function_at("syntax.reference_extraction:extract_references"),
                "Extractor()",
                "Extractor(max_depth=99)",
            ),
        ),
    ],
)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, cause, fault):
    assert fault.shows_beside(monkeypatch, "integrity", cause)
