"""Holding a validation result to the diagnostics that are due."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields
from decimal import Decimal
from functools import partial
from typing import Any

from ftllexengine import FluentBundle
from ftllexengine.diagnostics import FrozenFluentError, ValidationResult
from ftllexengine.syntax import ast
from ftllexengine.syntax.parser import FluentParserV1
from ftllexengine.syntax.validator import validate
from ftllexengine.validation import validate_resource

from fuzz_atheris.support import graphs
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.ftllexengine_ast import to_tree
from fuzz_atheris.support.fluent.syntax.writer import write
from fuzz_atheris.support.fluent.validation import linter
from fuzz_atheris.support.fluent.validation.drafts import Draft, Source, written
from fuzz_atheris.support.fluent.validation.linter import MAX_DEPTH, Due, Unsettled
from fuzz_atheris.support.fluent.validation.nesting import depth_in_nodes
from fuzz_common import Case, Quirks, attempt, explain

_TERM = re.compile(r"-[\w-]+")


def check_draft(case: Case, draft: Draft) -> ValidationResult:
    """Validate the draft's source, alone or through an empty bundle."""
    through_bundle = case.one_in(8)
    source = written(case, draft.resource(case))
    result = (FluentBundle("en").validate_resource if through_bundle else validate_resource)(source.text)
    check_result(case, result, source)
    return result


def check_after(case: Case, earlier: tree.Resource, later: tree.Resource, *, through_bundle: bool) -> None:
    """Validate `later` in a bundle that has `earlier`, or with the same knowledge given as arguments."""
    source = written(case, later)
    if through_bundle:
        bundle = FluentBundle("en")
        bundle.add_resource(write(earlier))
        check_result(case, bundle.validate_resource(source.text), source, earlier)
        return
    known: dict[str, Any] = {}
    for is_term, ids, deps in (
        (False, "known_messages", "known_msg_deps"),
        (True, "known_terms", "known_term_deps"),
    ):
        needs = {
            place.id: frozenset(
                ("term:" if r.is_term else "msg:") + str(r).removeprefix("-") for r in linter.references(e)
            )
            for place, e in linter.definitions(earlier).items()
            if place.is_term == is_term
        }
        # Both are optional, and an entry that needs nothing may be left out of the second.
        known[ids] = frozenset(needs) or None
        known[deps] = {name: each for name, each in needs.items() if each} or None
    # These arguments have no room for attributes: an entry is one node by contract.
    check_result(case, validate_resource(source.text, **known), source, earlier, one_node=True)


def check_tree(case: Case, resource: tree.Resource) -> ValidationResult:
    """Validate a tree that no parser has made, as a deserialiser might."""
    built = ast.Resource(unchecked(resource))
    result = validate_resource("", parser=Prebuilt(built))
    check_result(case, result, Source("", resource, [None] * len(resource)))
    alone = validate(built)
    same = alone == ValidationResult((), (), result.annotations)
    case.check(same, "the semantic pass gives the same alone", resource=resource, alone=alone)
    return result


def answer(case: Case, text: str, parser: FluentParserV1) -> ValidationResult | None:
    """The result for any text. The docs name no exception, so one is a finding, and gives None."""
    result = attempt(lambda: validate_resource(text, parser=parser), FrozenFluentError)
    cause = None
    if isinstance(result, FrozenFluentError):
        deep = depth_in_nodes(parser.parse(text)) > MAX_DEPTH
        code = result.diagnostic and result.diagnostic.code.name
        cause = f"{code}, {'over' if deep else 'within'} 100 nodes"
        if str(result) != f"Maximum nesting depth ({MAX_DEPTH}) exceeded":
            cause += ", in other words"
    case.check(
        not cause, "validation answers for what parses", cause, source=text, actual=cause and str(result)
    )
    return None if isinstance(result, Exception) else result


def parsed(text: str) -> Source:
    """Any text, with the tree and the lines that the library's own parser gives it."""
    resource, plain = FluentParserV1().parse(text), _with_line_feeds(text)
    lines = [plain.count("\n", 0, e.span.start) + 1 if e.span else None for e in resource.entries]
    return Source(text, to_tree(resource), lines)


def _with_line_feeds(text: str) -> str:
    """The text that spans refer to."""
    return re.sub("\r\n?", "\n", text)


def check_result(
    case: Case, result: ValidationResult, source: Source, earlier: tree.Resource = (), one_node: bool = False
) -> None:
    model = partial(linter.lint, source.resource, source.lines, earlier, one_node)
    due = attempt(lambda: model(Quirks()), Unsettled)
    if isinstance(due, Exception):
        case.count("unsettled")
        return
    reported = list(_reported(result, source.text))
    for each in reported:
        case.count(each.code.lower())
    case.share("valid", result.is_valid)
    if difference := _difference(reported, due):
        difference = explain(None, lambda quirks: _difference(reported, model(quirks)), difference)
        # Both come out of sets, whose order would make the evidence vary.
        due, reported = sorted(due, key=repr), sorted(reported, key=repr)
    evidence = {
        "source": source.text or source.resource,
        "earlier": earlier,
        "expected": due,
        "actual": reported,
    }
    if not case.check(not difference, "a resource gets the diagnostics it is due", difference, **evidence):
        return
    severities = Counter(each.severity for each in due)
    warnings, errors = len(due) - severities[""], sum(each.code == "PARSE_JUNK" for each in due)
    totals = {
        "is_valid": len(due) == severities["warning"],
        "error_count": errors,
        "warning_count": warnings,
        "critical_warning_count": severities["critical"],
        "annotation_count": len(due) - warnings - errors,
    }
    wrong = next((name for name, total in totals.items() if getattr(result, name) != total), None)
    case.check(not wrong, "the verdict and the totals follow from the diagnostics", wrong, **evidence)


def _reported(result: ValidationResult, text: str) -> Iterator[Due]:
    """The result in the linter's terms, with each message as the one thing mentioned."""
    for error in result.errors:
        code = error.code.name
        bare = code == "VALIDATION_PARSE_ERROR" and not error.line
        deep = code == "PARSE_NESTING_DEPTH_EXCEEDED" and text.count("{") + text.count("(") > MAX_DEPTH
        yield Due(
            "PARSE_JUNK" if bare or deep else code,
            error.content.rstrip("\n"),
            _line(error.line, error.column),
        )
    for warning in result.warnings:
        code, subject = warning.code.name.removeprefix("VALIDATION_"), warning.context or ""
        walk = subject.split(" -> ")
        if code == "CIRCULAR_REFERENCE" and len(walk) > 1 and walk[0] == walk[-1]:
            subject = " -> ".join(graphs.closed(walk[:-1]))
        yield Due(code, subject, _line(warning.line, warning.column), warning.severity, (warning.message,))
    for note in result.annotations:
        code, subject = note.code.removeprefix("VALIDATION_"), "".join(v for _, v in note.arguments or ())
        if code == "TERM_POSITIONAL_ARGS":
            start = getattr(note.span, "start", None)
            term = _TERM.search(note.message) if start is None else _TERM.match(_with_line_feeds(text), start)
            subject = term[0] if term else ""
        yield Due(code, subject, mentions=(note.message,))


def _line(line: int | None, column: int | None) -> int | None:
    """Entries start in column 1. No line is due to be 0."""
    return line if column == (line and 1) else 0


def _difference(reported: Sequence[Due], due: Sequence[Due]) -> str | None:
    """The code, and the first thing that is wrong with it."""
    for width, aspect in enumerate(("count", "subject", "position", "severity"), 1):
        got, expected = (Counter(each[:width] for each in side) for side in (reported, due))
        if got != expected:
            odd = min(str(each[0]) for each in (expected - got or got - expected))
            return f"{odd}: {aspect if width > 1 else 'missing' if expected - got else 'not due'}"
    messages: dict[object, list[str]] = {}
    for each in reported:
        messages.setdefault(each[:4], []).append("".join(each.mentions).lower())
    for each in due:
        if not any(all(word.lower() in message for word in each.mentions) for message in messages[each[:4]]):
            return f"{each.code}: message"
    return None


class Prebuilt(FluentParserV1):
    """A parser that has its answer ready."""

    def __init__(self, resource: ast.Resource) -> None:
        self._resource = resource

    def parse(self, source: str) -> ast.Resource:
        return self._resource


def unchecked(node: Any, role: str = "") -> Any:
    """The library's AST for a tree without comments, made past its constructors' checks."""
    if isinstance(node, str):
        if role in ("id", "attribute", "key", "name"):
            return ast.Identifier(node)
        return ast.TextElement(node) if role == "element" else node
    if isinstance(node, tuple):
        items = tuple(unchecked(item, "element") for item in node)
        return ast.Pattern(items) if role == "value" else items
    if isinstance(node, tree.NumberLiteral):
        return ast.NumberLiteral(Decimal(node.raw), node.raw)
    if node is None or isinstance(node, bool):
        return node
    made = object.__new__(getattr(ast, type(node).__name__))
    for field in fields(made):
        object.__setattr__(made, field.name, unchecked(getattr(node, field.name, None), field.name))
    return made
