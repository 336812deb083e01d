from decimal import Decimal
from unittest.mock import Mock

import pytest

from fuzz_atheris.support.fluent.syntax.tree import (
    Message,
    MessageReference,
    NumberLiteral,
    SelectExpression,
    VariableReference,
    Variant,
)
from tests.suite.planting import Fault

lex = pytest.importorskip("ftllexengine")
fluent = pytest.importorskip("fluent.runtime")
keys = pytest.importorskip("ftllexengine.runtime.cache_keys")
limits = pytest.importorskip("ftllexengine.core._limits")
locales = pytest.importorskip("ftllexengine.core.locale_utils")
resolver = pytest.importorskip("ftllexengine.runtime.resolver")
loading = pytest.importorskip("ftllexengine.localization.loading")
formatter = pytest.importorskip("ftllexengine.diagnostics.formatter")
bundles = pytest.importorskip("fuzz_atheris.support.fluent.runtime.bundles")
programs = pytest.importorskip("fuzz_atheris.support.fluent.runtime.programs")
Cache = pytest.importorskip("ftllexengine.runtime.cache").IntegrityCache
Gate = pytest.importorskip("ftllexengine.runtime._resolution_gate").ResolutionReentryGate
Bundle, Error, Resolver = lex.FluentBundle, lex.FrozenFluentError, resolver.FluentResolver
Context, Async, Loader = resolver.ResolutionContext, lex.AsyncFluentBundle, loading.PathResourceLoader

REFERENCE = "the result is that of the reference resolver"
TWIN, STATUS = "an async bundle answers as a plain one", "each resource has its status"
ADMISSION, BOOTING = "async_admission", "booting_from_files"
FIRST_LOCALE = "a message comes from the first locale that has it"
OPTIONS = "a value is printed as its options say"
SWAPPED_KEY = fluent.resolver.SelectExpression.__call__, "if match(", "if not match("

FAULTS = [
    Fault(Resolver._format_value, '"true" if value', '"true" if not value', REFERENCE, "core_runtime"),
    Fault(*SWAPPED_KEY, REFERENCE, "core_runtime"),
    Fault(
        Resolver._get_reference_fallback, "_MISSING_TERM", "_FUNCTION_ERROR", REFERENCE, "written_resource"
    ),
    Fault(Context.reserve_output, "next_total >", "next_total >=", REFERENCE, "security_expansion_budget"),
    Fault(fluent.resolver.resolve, "> MAX_PART_LENGTH", ">= MAX_PART_LENGTH", REFERENCE, "security_memory"),
    Fault(
        Bundle.__init__,
        "max_nesting_depth=self._max_nesting_depth",
        "max_nesting_depth=1",
        "a valid resource loads",
        "security_recursion",
    ),
    Fault(
        Bundle._format_pattern_impl,
        "self._messages[message_id]",
        "self._messages.pop(message_id)",
        "formatting twice gives the same",
        "core_runtime",
    ),
    Fault(
        Error.__init__,
        '"_frozen", True',
        '"_frozen", False',
        "an error is frozen and passes its checksum",
        "core_runtime",
    ),
    Fault(
        Bundle._lookup_cached_pattern,
        "and self._strict",
        "and False",
        "strict mode raises instead of returning errors",
        "strict_mode",
    ),
    Fault(
        Bundle._raise_strict_error,
        "key=message_id",
        "key=None",
        "the exception is frozen and names the message",
        "strict_mode",
    ),
    Fault(Cache.get, "not entry.verify()", "False", "a damaged entry is not served", "caching"),
    Fault(
        fluent.FluentBundle.add_resource,
        " or allow_overrides",
        "",
        "a message that was replaced is not served",
        "caching",
    ),
    Fault(
        Gate.format_call,
        "depth > 0",
        "depth > 1",
        "only a custom function shuts other threads out",
        "concurrent",
    ),
    Fault(
        Resolver._resolve_pattern,
        "parts: list[str] = []",
        "parts = self._terms.setdefault('', []); parts.clear()",
        "a thread is not disturbed by another",
        "concurrent",
    ),
    Fault(
        Bundle.for_system_locale,
        "use_isolating=use_isolating",
        "use_isolating=True",
        "options that are not about formatting change no result",
        "differential",
    ),
    Fault(*SWAPPED_KEY, "the two libraries agree", "differential"),
    Fault(
        Bundle.__init__,
        "depth=self._max_nesting_depth",
        "depth=self._max_nesting_depth + 1",
        "nesting is refused just past the limit",
        "security_recursion",
    ),
    Fault(
        keys._hashable_decimal,
        "str(value)",
        "''",
        "a cached bundle answers as an uncached one",
        "security_cache_poison",
    ),
    Fault(
        resolver.GlobalDepthGuard.__enter__,
        "current >=",
        "current >",
        "re-entry through a function stops at the depth limit",
        "security_function_inject",
    ),
    Fault(
        Resolver._call_function_safe,
        "redacted_custom_function_failure(",
        "str(",
        "a function's exception is reported without its text",
        "security_function_inject",
    ),
    Fault(
        Resolver._resolve_function_call,
        "*positional_values, self._locale",
        "self._locale, *positional_values",
        "a function that asks for the locale gets it last",
        "security_function_inject",
    ),
    Fault(
        Bundle.__init__,
        "provided_functions.copy()",
        "provided_functions",
        "a function is added to one bundle only",
        "security_function_inject",
    ),
    Fault(
        Bundle.__init__,
        "locale_context.locale_code",
        "locale.strip()",
        "a locale has one canonical form",
        "security_locale_explosion",
    ),
    Fault(
        locales.require_locale_code,
        "len(locale_code) >",
        "len(locale_code) >=",
        "a malformed or overlong locale is refused",
        "security_locale_explosion",
    ),
    Fault(
        Context.reserve_output,
        "self._total_chars = next_total",
        "pass",
        "the output stays within max_expansion_size",
        "security_expansion_budget",
    ),
    Fault(
        Resolver._resolve_variable_reference,
        "args[var_name]",
        "[args[var_name] for _ in range(99)][0]",
        "the work stays in proportion to max_expansion_size",
        "security_expansion_budget",
    ),
    Fault(
        Bundle._validate_args,
        "raw_args.items()",
        "[*raw_args.items()] * 3",
        "a part that an argument shares is not walked once for each path to it",
        "security_dag_expansion",
    ),
    Fault(
        keys.make_key,
        "make_hashable(value)",
        "make_hashable(value, 101)",
        "arguments that have no key are refused",
        "security_dag_expansion",
    ),
    Fault(
        Bundle.__init__,
        "provided_functions is not None",
        "provided_functions",
        "functions that are not in a registry are a TypeError",
        "security_dict_functions",
    ),
    Fault(
        limits.resolve_limit_arg, "<= 0", "< 0", "a limit must be a positive int", "security_dict_functions"
    ),
    Fault(
        Bundle._collect_pending_entry,
        "term_id in self._terms",
        "term_id in self._messages",
        "a resource is refused for the documented reason",
        "resource_loading",
    ),
    Fault(
        Bundle._register_pending_entries,
        "self._terms.update(pending.terms)",
        "pass",
        "a bundle holds exactly what was loaded",
        "resource_loading",
    ),
    Fault(
        Bundle.for_system_locale,
        "=max_stream_line_length",
        "=None",
        "a source is refused just past its limit",
        "source_limits",
    ),
    Fault(
        Bundle.__init__, "=max_parse_errors", "=None", "parsing stops at max_parse_errors", "source_limits"
    ),
    Fault(
        Bundle.__init__,
        "else MAX_DEPTH",
        "else MAX_DEPTH + 1",
        "the defaults are the documented ones",
        "source_limits",
    ),
    Fault(
        Bundle._validate_attribute,
        "raw_attribute is None",
        "not raw_attribute",
        "exactly the malformed requests are refused",
        "invalid_requests",
    ),
    Fault(
        Bundle.has_attribute,
        "any(",
        "all(",
        "a bundle knows its entries, attributes, variables and functions",
        "queries",
    ),
    Fault(
        Error._compute_content_hash,
        "diagnostic.hint,",
        "",
        "an error's identity covers each of its fields",
        "frozen_errors",
    ),
    Fault(
        Error.verify_integrity,
        "self._content_hash, expected",
        "expected, expected",
        "an error that was tampered with fails its checksum",
        "frozen_errors",
    ),
    Fault(
        lex.FluentLocalization.format_pattern,
        "in self._locales",
        "in self._locales[::-1]",
        FIRST_LOCALE,
        "fallback_chain",
    ),
    Fault(
        fluent.FluentLocalization._iterate_bundles,
        "_create_bundle(locs)",
        "_create_bundle(self.locales)",
        FIRST_LOCALE,
        "fallback_chain",
    ),
    Fault(
        fluent.types.merge_options,
        "retval.__dict__.update(base.__dict__)",
        "pass",
        OPTIONS,
        "number_and_date_options",
    ),
    Fault(
        fluent.types.FluentDateType.format, "selftz, ts,", "selftz, ds,", OPTIONS, "number_and_date_options"
    ),
    Fault(Async.__init__, "max_parse_errors=max_parse_errors,", "", TWIN, "async_twin"),
    Fault(Async.format_pattern, "attribute=attribute,", "", TWIN, "async_twin"),
    Fault(Async.add_resource_stream, "=allow_overwrite,", "=False,", TWIN, "async_twin"),
    Fault(
        Async.__init__,
        "Semaphore(max_",
        "Semaphore(1 + max_",
        "as many calls are let in as max_pending_operations",
        ADMISSION,
    ),
    Fault(
        Async._run_blocking,
        "future.add_done_callback(release_permit)",
        "release_permit(); self._pending_gate.release()",
        "a call holds its place until its thread ends",
        ADMISSION,
    ),
    Fault(Async._run_blocking, "raise\n", "return None\n", "each call gets its own result", ADMISSION),
    Fault(Loader._read_text_bounded, "byte_total > ", "byte_total >= ", STATUS, BOOTING),
    Fault(Loader._read_text_bounded, '("strict")', '("replace")', STATUS, BOOTING),
    Fault(
        Loader.load,
        "self._validate_resource_id(resource_id)",
        "if resource_id.endswith('secret'): return ''",
        "no path leads out of the root",
        BOOTING,
    ),
    Fault(loading.LoadSummary.get_errors, "r.is_error", "not r.is_success", "a summary adds up", BOOTING),
    Fault(
        lex.FluentLocalization.get_all_message_variables,
        "msg_id not in result",
        "True",
        FIRST_LOCALE,
        BOOTING,
    ),
    Fault(
        lex.LocalizationBootConfig.boot,
        "self._check_required_messages(l10n)",
        "",
        "booting stops at the first check that fails",
        BOOTING,
    ),
    Fault(
        formatter.DiagnosticFormatter._format_json,
        "span.end",
        "span.start",
        "JSON holds each field of a diagnostic",
        "diagnostic_formats",
    ),
    Fault(
        formatter.DiagnosticFormatter._format_rust,
        "_escape_control_chars(diagnostic.message)",
        "diagnostic.message",
        "control characters are escaped",
        "diagnostic_formats",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "runtime")


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        Bundle._validate_arg_key,
        "if is_valid_identifier(arg_key):",
        "if is_valid_identifier(arg_key):\n        return ('', ()) if arg_key.endswith(chr(10)) else None",
        "exactly the malformed requests are refused",
        "invalid_requests",
    ),
    Fault(
        fluent.FluentBundle.add_resource,
        "map_[full_id] = item",
        "map_[full_id] = item; self.use_isolating ^= full_id in self._compiled",
        "a message that was replaced is not served",
        "caching",
    ),
    Fault(
        Gate.format_call,
        "ErrorCategory.RESOLUTION",
        "ErrorCategory.REFERENCE",
        "FrozenFluentError",
        "concurrent",
    ),
    Fault(
        Resolver._resolve_variable_reference,
        "return args[var_name]",
        "return args[var_name] or args[var_name]",
        "the work stays in proportion to max_expansion_size",
        "security_expansion_budget",
    ),
    Fault(
        fluent.resolver.NeverIsolatingPlaceable.__call__,
        "return inner",
        "return self(env) if inner == 'x' else inner",
        "formatting does not overflow the stack",
        "core_runtime",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "runtime", runs=2000)


def test_a_known_bug_that_leads_past_a_cycle_is_blamed_for_it():
    variants = (
        Variant(NumberLiteral("0"), programs.pattern(".", MessageReference("m"))),
        Variant("x", ("end",), True),
    )
    case = Mock()
    program = programs.program_of(
        Message("m", programs.pattern(SelectExpression(VariableReference("x"), variants)))
    )
    bundles.FluentRuntimeBundle(case, program).format("m", {"x": Decimal(0)})
    assert [call.args[2] for call in case.check.call_args_list] == ["a Decimal selects no variant"]


def test_a_functions_error_does_not_pass_for_the_report_of_a_cycle():
    case, cycle = (
        Mock(),
        programs.pattern(programs.call("FAIL", VariableReference("x")), MessageReference("m")),
    )
    bundle = bundles.FluentRuntimeBundle(case, programs.program_of(Message("m", cycle)))
    bundle.judge(programs.Request("m", {"x": 1}), bundles.Outcome("FAIL()", (ValueError("rejected"),)))
    assert case.check.call_args.args[:2] == (False, "a cycle is reported")
