"""Integrity errors made from drawn parts."""

from typing import Any, NamedTuple

from ftllexengine import integrity
from ftllexengine.diagnostics import ErrorCategory, FrozenFluentError
from ftllexengine.syntax import Junk

from fuzz_common import Draws
from fuzzloom.values.text import text

# The final classes, with their own fields and the defaults of those.
FIELDS: dict[type[integrity.DataIntegrityError], dict[str, object]] = {
    integrity.SyntaxIntegrityError: {"junk_entries": (), "source_path": None},
    integrity.FormattingIntegrityError: {"fluent_errors": (), "fallback_value": "", "message_id": ""},
    integrity.ResourceConflictIntegrityError: {"duplicate_ids": (), "shadowed_ids": (), "source_path": None},
    integrity.WriteConflictError: {"existing_seq": 0, "new_seq": 0},
    integrity.CacheCorruptionError: {},
    integrity.CacheKeySerializationError: {},
    integrity.ImmutabilityViolationError: {},
    integrity.IntegrityCheckFailedError: {},
}


class Mixin:
    """A second base for a class."""


class Made(NamedTuple):
    error: integrity.DataIntegrityError
    attributes: dict[str, object]
    shown: str  # Its repr.


def integrity_error(draws: Draws) -> Made:
    """Sequences are given as lists, which are then emptied: the error must have kept its own tuples."""
    kind, message = draws.choice(list(FIELDS)), text(draws, 4)
    context = integrity.IntegrityContext(text(draws, 2), text(draws, 2)) if draws.boolean() else None
    given = {name: _value(draws, name) for name in FIELDS[kind] if not draws.one_in(4)}
    told: dict[str, Any] = FIELDS[kind] | {
        name: tuple(value) if isinstance(value, list) else value for name, value in given.items()
    }
    error = kind(message, context, **given) if context else kind(message, **given)
    for value in given.values():
        if isinstance(value, list):
            value.clear()
    summary = {name: value for name, value in told.items() if name.endswith(("_seq", "_id"))}
    if "fluent_errors" in told:
        summary["error_count"] = len(told["fluent_errors"])
    elif "junk_entries" in told:
        summary = {"source_path": told["source_path"], "junk_count": len(told["junk_entries"])}
    details = "".join(f", {name}={value!r}" for name, value in (summary or {"context": context}).items())
    evidence = integrity.IntegrityEvidence(kind.__name__, message, context)
    attributes = told | {"args": (message,), "context": context, "evidence": evidence}
    return Made(error, attributes, f"{kind.__name__}({message!r}{details})")


def _value(draws: Draws, name: str) -> Any:
    if name.endswith("_seq"):
        return draws.integer_near(0, 2**32)
    if not name.endswith("s"):
        return text(draws, 3)
    items = draws.many(0, 3, text, 2)
    if name == "fluent_errors":
        return [FrozenFluentError(item, ErrorCategory.REFERENCE) for item in items]
    return list(map(Junk, items)) if name == "junk_entries" else items
