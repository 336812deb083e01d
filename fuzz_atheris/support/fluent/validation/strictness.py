"""What a strict bundle must raise, judged beside a lenient one that gets the same calls."""

from collections.abc import Sequence
from typing import Any

from ftllexengine import CacheConfig, FluentBundle
from ftllexengine.integrity import (
    DataIntegrityError,
    FormattingIntegrityError,
    ResourceConflictIntegrityError,
    SyntaxIntegrityError,
)

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.validation.drafts import Draft, Place, written
from fuzz_atheris.support.fluent.validation.linter import definitions, place_of
from fuzz_common import Case, Draws, attempt
from fuzzloom.values.text import text


class Bundles:
    """A strict and a lenient bundle, and the entries that each should have."""

    def __init__(self, case: Case) -> None:
        self.case = case
        style = case.integer(0, 3)
        options: dict[str, Any] = {"use_isolating": False, "cache": CacheConfig() if style & 1 else None}
        self.strict = FluentBundle("en", **(options | {"strict": True} if style & 2 else options))
        self.lenient = FluentBundle("en", strict=False, **options)
        self._held: dict[FluentBundle, dict[Place, object]] = {self.strict: {}, self.lenient: {}}

    def add(self, resource: tree.Resource) -> None:
        case, style = self.case, self.case.integer(0, 7)
        options: dict[str, Any] = {"allow_overwrite": True} if style & 1 else {}
        if style & 2:
            options["source_path"] = text(case, 3) + ".ftl"
        source = written(case, resource).text
        for bundle in self._held:
            self._add_to(bundle, resource, source, options, streamed=bool(style & 4))

    def _add_to(
        self,
        bundle: FluentBundle,
        resource: tree.Resource,
        source: str,
        options: dict[str, Any],
        streamed: bool,
    ) -> None:
        case, held, new = self.case, self._held[bundle], definitions(resource)
        before = {place: _entry(bundle, place) for place in held | new}
        add: Any = bundle.add_resource_stream if streamed else bundle.add_resource
        given = source.splitlines(keepends=True) if streamed else source
        result = attempt(lambda: add(given, **options), DataIntegrityError)

        junk = [entry.content.rstrip("\n") for entry in resource if isinstance(entry, tree.Junk)]
        places = [place_of(entry) for entry in resource if isinstance(entry, tree.Message | tree.Term)]
        twice = tuple(dict.fromkeys(str(place) for n, place in enumerate(places) if place in places[:n]))
        shadowed = () if options.get("allow_overwrite") else tuple(str(p) for p in new if p in held)
        due: type = tuple
        if junk and bundle is self.strict:
            due = SyntaxIntegrityError
        elif twice or shadowed:
            due = ResourceConflictIntegrityError
        case.count(due.__name__ if due is not tuple else "resources added")
        right = type(result) is due
        if not case.check(
            right, "a resource is refused only for cause", due.__name__, source=source, got=result
        ):
            return
        path = options.get("source_path")
        context = "bundle", "add_resource", path or "<string>"
        if isinstance(result, SyntaxIntegrityError):
            facts = {"junk": _contents(result.junk_entries) == junk, "path": result.source_path == path}
            self._check_error(result, facts, (*context, f"<{len(junk)} syntax error(s)>"), len(junk) - 3)
        elif isinstance(result, ResourceConflictIntegrityError):
            ids = twice or shadowed
            told = result.duplicate_ids, result.shadowed_ids
            facts = {
                "ids": told == ((ids, ()) if twice else ((), ids)),
                "path": result.source_path == path,
                "first ids": ", ".join(ids[:5]) in str(result)
                and (len(ids) < 6 or ", ".join(ids[:6]) not in str(result)),
            }
            self._check_error(result, facts, (*context, ", ".join(ids)), len(ids) - 5)
        else:
            case.check(
                _contents(result) == junk, "a lenient bundle returns the junk", source=source, got=result
            )
            held.update(new)
        changed = {place for place, entry in before.items() if _entry(bundle, place) is not entry}
        whole = changed == (new.keys() if due is tuple else set())
        whole &= bundle.get_message_ids() == [place.id for place in held if not place.is_term]
        case.check(whole, "a resource is added whole or not at all", due.__name__, source=source)

    def format(self, place: Place, shown: str, codes: Sequence[str]) -> list[str]:
        """Returns the errors' messages. `shown` and `codes` are what the lenient bundle must give."""
        case = self.case
        for _ in range(1 + self.strict.cache_enabled):
            result, errors = self.lenient.format_pattern(place.id, attribute=place.attribute)
            got = result, [error.diagnostic.code.name if error.diagnostic else "" for error in errors]
            due, cause = (shown, codes), f"{'/'.join(codes)}: empty, no error" if got == ("", []) else None
            case.check(got == due, "each fault gives its fallback and error", cause, expected=due, actual=got)
            strict = attempt(
                lambda: self.strict.format_pattern(place.id, attribute=place.attribute), DataIntegrityError
            )
            right = type(strict) is FormattingIntegrityError if errors else strict == (result, ())
            case.check(right, "strict mode raises when, and only when, there are errors", got=strict, due=got)
            if isinstance(strict, FormattingIntegrityError):
                case.count("FormattingIntegrityError")
                facts = {
                    "errors": strict.fluent_errors == errors,
                    "fallback": strict.fallback_value == result,
                    "message id": strict.message_id == place.id,
                    "first errors": "; ".join(map(str, errors[:3])) in str(strict),
                }
                context = "bundle", "format_pattern", place.id, f"<{len(errors)} error(s)>"
                self._check_error(strict, facts, context, len(errors) - 3)
        return [str(error) for error in errors]

    def _check_error(
        self, error: DataIntegrityError, facts: dict[str, bool], context: tuple[str, ...], left_out: int
    ) -> None:
        told = error.context
        facts["context"] = (
            told is not None and (told.component, told.operation, told.key, told.actual) == context
        )
        facts["times"] = told is not None and None not in (told.timestamp, told.wall_time_unix)
        facts["more"] = f"(and {left_out} more)" in str(error) if left_out > 0 else " more)" not in str(error)
        wrong = next((f"{type(error).__name__}: {name}" for name, ok in facts.items() if not ok), None)
        self.case.check(
            not wrong, "an integrity error carries its evidence", wrong, error=error, context=told
        )


def _entry(bundle: FluentBundle, place: Place) -> object:
    return bundle.get_term(place.id) if place.is_term else bundle.get_message(place.id)


def _contents(junk: Any) -> list[str]:
    return [entry.content.rstrip("\n") for entry in junk]


def failing_placeable(draws: Draws, draft: Draft) -> tuple[tree.Placeable, str, str]:
    """A placeable that cannot be resolved against the draft, its fallback, and its error's code."""
    missing, kind = draft.unused(draws), draws.integer(0, 3)
    if kind == 0:
        code = "TERM_NOT_FOUND" if missing.is_term else "MESSAGE_NOT_FOUND"
        return tree.Placeable(missing.reference), f"{{{missing}}}", code
    if kind == 1:
        return (
            tree.Placeable(tree.VariableReference(missing.id)),
            f"{{${missing.id}}}",
            "VARIABLE_NOT_PROVIDED",
        )
    messages = [place for place in draft.patterns if not place.is_term]
    if kind == 2 and messages:
        absent = draws.choice(messages)._replace(attribute="no-such-attribute")
        return tree.Placeable(absent.reference), f"{{{absent}}}", "ATTRIBUTE_NOT_FOUND"
    return tree.Placeable(tree.FunctionReference("F")), "{!F}", "FUNCTION_NOT_FOUND"
