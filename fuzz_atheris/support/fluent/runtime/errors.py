"""ftllexengine's error objects, built field by field."""

from typing import Any

from ftllexengine.diagnostics import (
    Diagnostic,
    DiagnosticCode,
    ErrorCategory,
    FrozenErrorContext,
    FrozenFluentError,
    SourceSpan,
)
from ftllexengine.integrity import ImmutabilityViolationError

from fuzz_common import Draws, raises

# Few and alike, so that two errors often differ only in where one field ends and the next begins.
_TEXTS = ("a", "", "ab", "b", "\xe9", "\ud800", "\0NONE")
OPTIONAL = (
    "hint",
    "help_url",
    "function_name",
    "argument_name",
    "expected_type",
    "received_type",
    "ftl_location",
)
_CONTEXT = ("input_value", "locale_code", "parse_type", "fallback_value")
_CHOICES: dict[str, tuple[Any, ...]] = {
    "message": _TEXTS,
    "category": tuple(ErrorCategory),
    "has_diagnostic": (True, False),
    "has_context": (True, False),
    "code": tuple(DiagnosticCode),
    "detail": _TEXTS,
    "span": (None, (0, 0, 1, 1), (0, 1, 1, 1), (1, 1, 1, 1), (0, 0, 2, 1), (0, 0, 1, 2)),
    "severity": ("error", "warning"),
    "resolution_path": (None, (), ("",), ("a", "b"), ("ab",), ("ab", ""), ("b", "a")),
    **dict.fromkeys(OPTIONAL, (None, *_TEXTS)),
    **dict.fromkeys(_CONTEXT, _TEXTS),
}


def error_fields(draws: Draws) -> dict[str, Any]:
    fields = {name: options[0] for name, options in _CHOICES.items()}
    for _ in draws.times(0, 5):
        fields = changed(draws, fields)
    return fields


def changed(draws: Draws, fields: dict[str, Any]) -> dict[str, Any]:
    """One field redrawn, or the end of one text moved to the start of the next."""
    name = draws.choice(tuple(_CHOICES))
    if name in _CONTEXT[:-1] and draws.boolean():
        following = _CONTEXT[_CONTEXT.index(name) + 1]
        return fields | {name: fields[name][:-1], following: fields[name][-1:] + fields[following]}
    return fields | {name: draws.choice(_CHOICES[name])}


def content_of(fields: dict[str, Any]) -> tuple[Any, ...]:
    diagnostic = Diagnostic(
        fields["code"],
        fields["detail"],
        fields["span"] and SourceSpan(*fields["span"]),
        **{name: fields[name] for name in (*OPTIONAL, "severity", "resolution_path")},
    )
    context = FrozenErrorContext(*[fields[name] for name in _CONTEXT])
    return (
        fields["message"],
        fields["category"],
        diagnostic if fields["has_diagnostic"] else None,
        context if fields["has_context"] else None,
    )


def error_of(fields: dict[str, Any]) -> FrozenFluentError:
    return FrozenFluentError(*content_of(fields))


def is_frozen(error: Exception) -> bool:
    changes = (lambda: setattr(error, "_context", None), lambda: delattr(error, "_context"))
    return all(raises(change, ImmutabilityViolationError) for change in changes)


def subjects(error: Any) -> set[str]:
    """Each place where a strict bundle's exception says which message failed."""
    return {error.message_id, error.context.key, error.evidence.context.key}
