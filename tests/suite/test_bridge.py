from pkgutil import resolve_name

import pytest

from tests.suite.planting import Fault, faults_from, finds, function_at

pytest.importorskip("ftllexengine")

REGISTRY = "runtime.function_bridge:FunctionRegistry."
HELPERS = "runtime.function_registry_helpers:"
BUILD, CALL = HELPERS + "build_function_signature", HELPERS + "call_registered_function"
RESOLVER = "runtime.resolver:FluentResolver."
RESOLVE, SAFE = RESOLVER + "_resolve_function_call", RESOLVER + "_call_function_safe"
FORMAT = "runtime.bundle:FluentBundle._format_pattern_impl"
VALUES = "core.value_types:"


# For each invariant: a function, a fault to put in its source, and a pattern that must notice.
BY_INVARIANT = {
    "the registry agrees with its model": [
        (REGISTRY + "register", "+= 1", "= 1", "register_basic"),
        (REGISTRY + "copy", "_functions.copy()", "_functions", "freeze_copy_lifecycle"),
        (REGISTRY + "has_function", "return ftl_name", "return ftl_name.upper()", "dict_interface"),
        (BUILD, 'lstrip("_")', 'removeprefix("_")', "register_signatures"),
        (BUILD, "**auto_map, **(param_map or {})", "**(param_map or {}), **auto_map", "param_mapping_custom"),
        (
            REGISTRY + "should_inject_locale",
            "False) is True",
            "True) is True",
            "fluent_function_decorator",
        ),
    ],
    "a bad registration is refused": [
        (BUILD, "< 2", "< 1", "signature_validation"),
        (BUILD, "!= param_name", "== param_name", "signature_validation"),
        (REGISTRY + "register", "if self._frozen", "if self._frozen and self", "freeze_copy_lifecycle"),
    ],
    "a call leaves its arguments alone": [(CALL, "try:", "named.clear()\n    try:", "call_dispatch")],
    "a function gets its arguments under Python's names": [
        (CALL, "[python_param] = value", "[python_param] = value or None", "call_dispatch")
    ],
    "a call returns the function's result": [
        (CALL, "**python_kwargs)", "**python_kwargs) or ''", "call_dispatch")
    ],
    "arguments that do not fit are an error": [
        (CALL, "raise Frozen", "return None; raise Frozen", "call_dispatch")
    ],
    "an unknown function is an error": [(REGISTRY + "call", ", diagnostic=diag", "", "call_dispatch")],
    "an unknown function is a reference error": [
        (REGISTRY + "call", "ErrorCategory.RESOLUTION", "ErrorCategory.PARSE", "call_dispatch")
    ],
    "only a sound FluentNumber can be made": [
        (VALUES + "FluentNumber.__post_init__", "precision < 0", "precision <= 0", "fluent_number_contracts")
    ],
    "a FluentNumber shows what it was given": [
        (
            VALUES + "FluentNumber.__str__",
            "self.formatted",
            "self.formatted.strip()",
            "fluent_number_contracts",
        )
    ],
    "a number with no text stands for itself": [
        (
            VALUES + "make_fluent_number",
            "rendered = str(value)",
            "rendered = str(+value)",
            "visible_precision",
        )
    ],
    "precision is the count of visible fraction digits": [
        (VALUES + "_parse_numeric_segment", "= -parsed", "= parsed", "visible_precision"),
        (
            VALUES + "_compute_visible_precision",
            "char.isdigit()",
            "char in '0123456789'",
            "visible_precision",
        ),
    ],
    "a record is frozen": [
        (
            "runtime.value_types:FunctionSignature.__post_init__",
            "MappingProxyType(",
            "(",
            "signature_immutability",
        )
    ],
    "snake_case becomes camelCase": [
        (HELPERS + "to_camel_case", "capitalize", "title", "camel_case_conversion")
    ],
    "only a marked function gets the locale": [
        (RESOLVE, "*positional_values, self._locale", "self._locale, *positional_values", "locale_injection")
    ],
    "a built-in's name takes one value": [
        (RESOLVE, "!= expected_args", "< expected_args", "locale_injection")
    ],
    "the registry wraps bad arguments": [(CALL, "(TypeError, ValueError)", "TypeError", "error_wrapping")],
    "the registry lets other exceptions through": [
        (CALL, "(TypeError, ValueError)", "Exception", "error_wrapping")
    ],
    "a failed function gives a fallback and one error": [(SAFE, "errors.append(", "(", "error_wrapping")],
    "an error names the exception but not its text": [
        (SAFE, "redacted_custom_function_failure(error)", "repr(error)", "error_wrapping")
    ],
    "an awkward value is shown or reported": [
        (RESOLVER + "_format_value", 'return ""', 'return "None"', "evil_objects")
    ],
    "a function gets the very object": [
        (CALL, "(*positional,", "(*[[p] for p in positional],", "evil_objects")
    ],
    "a bundle works after an awkward value": [
        (FORMAT, "if errors_tuple:", "if errors_tuple:\n        self._max_expansion_size = 1", "evil_objects")
    ],
    "metadata describes the built-ins alone": [
        (REGISTRY + "get_builtin_metadata", "get(ftl_name)", "get(ftl_name.upper())", "metadata_api")
    ],
    "only a cacheable function's output is reused": [
        (RESOLVE, "context.mark_noncacheable_function(func_name)", "pass", "cacheable_functions")
    ],
    "a bundle calls the latest function": [(REGISTRY + "register", "+= 1", "= 1", "cacheable_functions")],
}


FAULTS = faults_from(BY_INVARIANT)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "bridge")


def test_a_function_that_leaks_into_the_shared_registry_is_found(monkeypatch):
    shared = resolve_name("ftllexengine.runtime.functions:get_shared_registry")()
    monkeypatch.setattr(shared, "_functions", dict(shared._functions))
    Fault(function_at(REGISTRY + "copy"), "_functions.copy()", "_functions").plant(monkeypatch)
    assert finds("bridge", "a bundle's functions stay out of the shared registry", "cacheable_functions")


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        function_at(VALUES + "_infer_visible_precision"),
        "return _visible_precision_from_value(value)",
        "return 9 if formatted.startswith('Rs.') else _visible_precision_from_value(value)",
        "precision is the count of visible fraction digits",
        "visible_precision",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "bridge", runs=2000)
