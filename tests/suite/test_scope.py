import pytest

from tests.suite.planting import finds, plant

Lex = pytest.importorskip("ftllexengine.runtime.resolver").FluentResolver
Context = pytest.importorskip("ftllexengine.runtime.resolution_context").ResolutionContext
fluent = pytest.importorskip("fluent.runtime.resolver")

TERM_INHERITS = Lex._resolve_term_reference, "(pattern, term_args,", "(pattern, {**term_args, **args},"
MESSAGE_FORGETS = Lex._resolve_message_reference, "        args,\n", "        {},\n"
SCOPE_STAYS = fluent.ResolverEnvironment.modified, "self.current = old_current", "pass"
NO_CYCLE_CHECK = fluent.Pattern.__call__, "self in env.active_patterns", "False"

FAULTS = {
    "a term sees only its own arguments": ("term_arg_isolation", *TERM_INHERITS),
    "no argument leaks through a term": ("written_resource", *TERM_INHERITS),
    "a variable is the same before and after a term shadows it": ("variable_shadowing", *SCOPE_STAYS),
    "nested terms keep their own arguments": ("nested_term_scope", *SCOPE_STAYS),
    "a referenced message shares its caller's arguments": ("message_ref_scope", *MESSAGE_FORGETS),
    "an attribute shares the message's arguments": ("attribute_scope", *MESSAGE_FORGETS),
    "a chain of messages shares one set of arguments": ("scope_chain", *MESSAGE_FORGETS),
    "a selector and its variants share the message's arguments": (
        "select_scope",
        Lex._resolve_select_expression,
        "exact_match.value, args",
        "exact_match.value, {}",
    ),
    "FSI and PDI wrap a value": ("bidi_isolation", Lex._resolve_pattern, "{UNICODE_PDI}", "{UNICODE_FSI}"),
    "isolation changes nothing but the marks": (
        "bidi_isolation",
        fluent.Placeable.__call__,
        "+ inner +",
        "+ inner.lower() +",
    ),
    "a function's arguments come from the calling scope": (
        "function_arg_scope",
        Lex._resolve_function_call,
        "(arg, args,",
        "(arg, {},",
    ),
    "one message does not affect another": (
        "cross_message_isolation",
        Lex._resolve_variable_reference,
        "args[var_name]",
        "args.pop(var_name)",
    ),
    "exactly the cycles and the chains over the limit are errors": (
        "depth_guard_boundary",
        Context.is_depth_exceeded,
        "self.depth >=",
        "self.depth + 1 >=",
    ),
    "a variable gives its value as it is, or an error if it is missing": (
        "adversarial_scope",
        Lex._resolve_variable_reference,
        "expr.id.name",
        "expr.id.name.lower()",
    ),
    "formatting does not overflow the stack": ("depth_guard_boundary", *NO_CYCLE_CHECK),
    "a cycle is reported": ("depth_guard_boundary", fluent.Pattern.__call__, "env.errors.append", ""),
    "the result is that of the reference resolver": (
        "attribute_scope",
        Lex.resolve_message,
        "reversed(message.attributes)",
        "message.attributes",
    ),
}


@pytest.mark.parametrize("invariant", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, invariant):
    pattern, *fault = FAULTS[invariant]
    plant(monkeypatch, *fault)
    assert finds("scope", invariant, pattern)


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    (
        Lex._resolve_term_reference,
        "return self._resolve_pattern(pattern, term_args, errors, context)",
        "text = self._resolve_pattern(pattern, term_args, errors, context); "
        "errors += [FrozenFluentError('', ErrorCategory.RESOLUTION)] * (text[:1] == chr(0x2068)); "
        "return text",
        "isolation changes nothing but the marks",
        "bidi_isolation",
    ),
]


@pytest.mark.parametrize(("function", "old", "new", "headline", "pattern"), BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, function, old, new, headline, pattern):
    plant(monkeypatch, function, old, new)
    assert finds("scope", headline, pattern)
