"""Checks of what the serializers must refuse, and of their options."""

import re
from dataclasses import replace
from typing import Any, Literal

import fluent.syntax
from ftllexengine.syntax import SerializationDepthError, SerializationValidationError, serialize

from fuzz_atheris.support.fluent.checks.libraries import FLUENT_SYNTAX, FTLLEXENGINE
from fuzz_atheris.support.fluent.syntax import builders, tree
from fuzz_atheris.support.fluent.syntax.scanner import NAME
from fuzz_atheris.support.fluent.syntax.shapes import Level, nested
from fuzz_atheris.support.fluent.syntax.writer import spelled, write
from fuzz_common import Case, attempt, raises
from fuzzloom.values import text


def _refuses(native: Any, refusal: type[Exception]) -> bool:
    return raises(lambda: serialize(native), refusal)


def check_depth_limit(case: Case, nesting: list[Level], limit: int, validate: bool) -> None:
    """ftllexengine writes what its parser reads under the same limit, and refuses anything deeper."""
    resource = (tree.Message("deep", nested(nesting)),)
    options = {} if limit == FTLLEXENGINE.rules.max_depth else {"max_depth": limit}
    native = FTLLEXENGINE.from_tree(resource)
    answer = attempt(lambda: serialize(native, validate=validate, **options), SerializationDepthError)
    check_depth_verdict(case, resource, limit, answer, validate=validate)


def check_depth_verdict(
    case: Case, resource: tree.Resource, limit: int, answer: str | Exception, *, validate: bool = True
) -> None:
    refused, cause, source = isinstance(answer, Exception), None, ""
    if refused != (_depth(resource, "parser") > limit):
        cause, source = "refused within the limit" if refused else "too deep, but written", write(resource)
        if refused and str(answer) == _known_refusal(resource, limit, validate):
            cause = "a select counts as two levels"
    case.check(
        not cause, "the depth limit is the parser's", cause, source=source, limit=limit, actual=str(answer)
    )


def _known_refusal(resource: tree.Resource, limit: int, validate: bool) -> str | None:
    if validate and _depth(resource, "validation") > limit:
        return f"Validation depth limit exceeded (max: {limit}): Depth limit exceeded (max_depth={limit})"
    return f"AST nesting exceeds maximum depth ({limit})" if _depth(resource, "writing") > limit else None


def _depth(node: Any, counter: Literal["parser", "validation", "writing"]) -> int:
    """How deep placeables and calls nest. The serializer's two passes also charge for parts of a select."""
    if isinstance(node, tree.SelectExpression):
        return max(
            (counter != "parser") + _depth(node.selector, counter),
            (counter == "validation") + _depth(node.variants, counter),
        )
    if isinstance(node, tree.CallArguments):
        is_level = counter == "parser" or node.positional or (counter == "writing" and node.named)
        return bool(is_level) + _depth(node.positional, counter)
    fields = getattr(node, "__match_args__", ())
    children = node if type(node) is tuple else [getattr(node, field) for field in fields]
    return max([_depth(child, counter) for child in children], default=0) + isinstance(node, tree.Placeable)


def check_names_are_validated(case: Case, resource: tree.Resource) -> None:
    """With one name changed, ftllexengine refuses the tree exactly if that name is not an identifier."""
    places = [(node, field) for node in tree.walk(resource) for field in tree.name_fields(node)]
    node, field = case.choice(places)
    name, limit = builders.gen_ftl_identifier(case), FTLLEXENGINE.rules.max_name
    if case.one_in(4):
        name = name.ljust(case.integer(limit - 1, limit + 1), "a")
    else:
        place = case.integer(0, len(name))
        name = name[:place] + text.character(case, "-_. $\n") + name[place:]
    name = name * (not case.one_in(16))
    changed = tree.rewrite(
        resource, lambda other: replace(other, **{field: name}) if other == node else other
    )
    if changed == resource or _has_duplicate_argument(changed):
        return
    is_valid = bool(NAME.fullmatch(name)) and len(name) <= limit
    answer = attempt(lambda: serialize(FTLLEXENGINE.from_tree(changed)), SerializationValidationError)
    refused = isinstance(answer, Exception)
    cause = f"{type(node).__name__}.{field}: {'refused' if refused else 'written'}"
    ends_in_newline = re.fullmatch(NAME.pattern + "\n", name) and len(name) <= limit
    if ends_in_newline and answer == FTLLEXENGINE.imitation.resource(changed):
        cause = "a name may end in a newline"
    evidence = {"name": repr(name), "tree": changed, "actual": str(answer)}
    case.check(refused != is_valid, "exactly the invalid names are refused", cause, **evidence)


def _has_duplicate_argument(resource: tree.Resource) -> bool:
    calls = [node.named for node in tree.walk(resource) if isinstance(node, tree.CallArguments)]
    return any(len({argument.name for argument in named}) < len(named) for named in calls)


def check_arguments_are_validated(case: Case) -> None:
    """ftllexengine refuses a named argument that is repeated or is no literal."""
    named = [*builders.arguments(case).named, tree.NamedArgument("named-last", builders.literal(case))]
    is_repeated = case.boolean()
    not_literal: Any = case.choice((builders.variable, builders.message_reference))(case)
    named.append(case.choice(named) if is_repeated else tree.NamedArgument("not-literal", not_literal))
    arguments = tree.CallArguments((), tuple(case.shuffled(named)))
    call = (
        tree.TermReference("t", None, arguments) if case.boolean() else tree.FunctionReference("F", arguments)
    )
    resource = (tree.Message("a", (tree.Placeable(call),)),)
    refused = _refuses(FTLLEXENGINE.from_tree(resource), SerializationValidationError)
    cause = "repeated" if is_repeated else "not a literal"
    case.check(refused, "invalid arguments are refused", cause, source=write(resource))


def check_default_is_validated(case: Case, select: tree.SelectExpression) -> None:
    """ftllexengine refuses a select that has lost its default variant or gained a second."""
    native = FTLLEXENGINE.from_tree((tree.Message("a", (tree.Placeable(select),)),))
    variant = case.choice(native.entries[0].value.elements[0].expression.variants)
    # The constructor would not have it.
    object.__setattr__(variant, "default", not variant.default)
    refused = _refuses(native, SerializationValidationError)
    case.check(refused, "a select needs one default", "two" if variant.default else "none", tree=native)


def check_options_change_nothing_else(case: Case, resource: tree.Resource) -> None:
    with case.part(FTLLEXENGINE.name):
        native = FTLLEXENGINE.from_tree(resource)
        s1, s2 = serialize(native), serialize(native, validate=False)
        case.check(s1 == s2, "validation does not change the text", s1=s1, s2=s2)
    with case.part(FLUENT_SYNTAX.name):
        resource = spelled(resource)
        clean = tree.without_junk(resource)
        s1 = FLUENT_SYNTAX.serialize(FLUENT_SYNTAX.from_tree(clean))
        s2 = fluent.syntax.serialize(FLUENT_SYNTAX.from_tree(resource))
        case.check(s1 == s2, "junk is left out by default", s1=s1, s2=s2)
