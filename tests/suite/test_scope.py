import pytest

from tests.suite.planting import Fault

Lex = pytest.importorskip("ftllexengine.runtime.resolver").FluentResolver
Context = pytest.importorskip("ftllexengine.runtime.resolution_context").ResolutionContext
fluent = pytest.importorskip("fluent.runtime.resolver")

TERM_INHERITS = Lex._resolve_term_reference, "(pattern, term_args,", "(pattern, {**term_args, **args},"
MESSAGE_FORGETS = Lex._resolve_message_reference, "        args,\n", "        {},\n"
SCOPE_STAYS = fluent.ResolverEnvironment.modified, "self.current = old_current", "pass"
NO_CYCLE_CHECK = fluent.Pattern.__call__, "self in env.active_patterns", "False"

FAULTS = [
    Fault(*TERM_INHERITS, "a term sees only its own arguments", "term_arg_isolation"),
    Fault(*TERM_INHERITS, "no argument leaks through a term", "written_resource"),
    Fault(*SCOPE_STAYS, "a variable is the same before and after a term shadows it", "variable_shadowing"),
    Fault(*SCOPE_STAYS, "nested terms keep their own arguments", "nested_term_scope"),
    Fault(*MESSAGE_FORGETS, "a referenced message shares its caller's arguments", "message_ref_scope"),
    Fault(*MESSAGE_FORGETS, "an attribute shares the message's arguments", "attribute_scope"),
    Fault(*MESSAGE_FORGETS, "a chain of messages shares one set of arguments", "scope_chain"),
    Fault(
        Lex._resolve_select_expression,
        "exact_match.value, args",
        "exact_match.value, {}",
        "a selector and its variants share the message's arguments",
        "select_scope",
    ),
    Fault(
        Lex._resolve_pattern, "{UNICODE_PDI}", "{UNICODE_FSI}", "FSI and PDI wrap a value", "bidi_isolation"
    ),
    Fault(
        fluent.Placeable.__call__,
        "+ inner +",
        "+ inner.lower() +",
        "isolation changes nothing but the marks",
        "bidi_isolation",
    ),
    Fault(
        Lex._resolve_function_call,
        "(arg, args,",
        "(arg, {},",
        "a function's arguments come from the calling scope",
        "function_arg_scope",
    ),
    Fault(
        Lex._resolve_variable_reference,
        "args[var_name]",
        "args.pop(var_name)",
        "one message does not affect another",
        "cross_message_isolation",
    ),
    Fault(
        Context.is_depth_exceeded,
        "self.depth >=",
        "self.depth + 1 >=",
        "exactly the cycles and the chains over the limit are errors",
        "depth_guard_boundary",
    ),
    Fault(
        Lex._resolve_variable_reference,
        "expr.id.name",
        "expr.id.name.lower()",
        "a variable gives its value as it is, or an error if it is missing",
        "adversarial_scope",
    ),
    Fault(*NO_CYCLE_CHECK, "formatting does not overflow the stack", "depth_guard_boundary"),
    Fault(fluent.Pattern.__call__, "env.errors.append", "", "a cycle is reported", "depth_guard_boundary"),
    Fault(
        Lex.resolve_message,
        "reversed(message.attributes)",
        "message.attributes",
        "the result is that of the reference resolver",
        "attribute_scope",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "scope")


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        Lex._resolve_term_reference,
        "return self._resolve_pattern(pattern, term_args, errors, context)",
        "text = self._resolve_pattern(pattern, term_args, errors, context); "
        "errors += [FrozenFluentError('', ErrorCategory.RESOLUTION)] * (text[:1] == chr(0x2068)); "
        "return text",
        "isolation changes nothing but the marks",
        "bidi_isolation",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "scope")
