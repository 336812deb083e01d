"""Checks of what the serializers must refuse, and of their options."""

import re
from dataclasses import replace
from typing import Any

import fluent.syntax
from ftllexengine.syntax import SerializationDepthError, SerializationValidationError, serialize

from fuzz_atheris.support import text
from fuzz_atheris.support.attempts import raises
from fuzz_atheris.support.fluent import builders, tree
from fuzz_atheris.support.fluent.libraries import FLUENT_SYNTAX, FTLLEXENGINE
from fuzz_atheris.support.fluent.scanner import NAME
from fuzz_atheris.support.fluent.shapes import Level, nested
from fuzz_atheris.support.fluent.writer import spelled, write
from fuzz_common import Case


def _refuses(native: Any, refusal: type[Exception], **options: Any) -> bool:
    return raises(lambda: serialize(native, **options), refusal)


def check_depth_limit(case: Case, nesting: list[Level], limit: int, validate: bool) -> None:
    """ftllexengine writes what its parser reads under the same limit, and refuses anything deeper."""
    resource = (tree.Message("deep", nested(nesting)),)
    options = {} if limit == FTLLEXENGINE.rules.max_depth else {"max_depth": limit}
    native = FTLLEXENGINE.from_tree(resource)
    refused = _refuses(native, SerializationDepthError, validate=validate, **options)
    check_depth_verdict(case, resource, limit, refused=refused, validate=validate)


def check_depth_verdict(
    case: Case, resource: tree.Resource, limit: int, *, refused: bool, validate: bool = True
) -> None:
    if not refused:
        cause = "too deep, but written"
    # Validation charges a level for a select's selector and its variants; writing only for the selector.
    elif _depth(resource, selector=1, variants=validate) > limit:
        cause = "a select counts as two levels"
    else:
        cause = "refused within the limit"
    is_right = refused == (_depth(resource) > limit)
    source = "" if is_right else write(resource)
    case.check(is_right, "the depth limit is the parser's", cause, source=source, limit=limit)


def _depth(node: Any, selector: int = 0, variants: int = 0) -> int:
    """How deep placeables and calls nest, with extra levels for the two halves of a select."""
    if isinstance(node, tree.SelectExpression):
        return max(
            selector + _depth(node.selector, selector, variants),
            variants + _depth(node.variants, selector, variants),
        )
    fields = getattr(node, "__match_args__", ())
    children = node if type(node) is tuple else [getattr(node, field) for field in fields]
    below = max([_depth(child, selector, variants) for child in children], default=0)
    return below + isinstance(node, tree.Placeable | tree.CallArguments)


def check_names_are_validated(case: Case, resource: tree.Resource) -> None:
    """With one name changed, ftllexengine refuses the tree exactly if that name is not an identifier."""
    places = [(node, field) for node in tree.walk(resource) for field in tree.name_fields(node)]
    node, field = case.choice(places)
    name, limit = builders.gen_ftl_identifier(case), FTLLEXENGINE.rules.max_name
    if case.integer(0, 3) == 3:
        name = name.ljust(case.integer(limit - 1, limit + 1), "a")
    else:
        place = case.integer(0, len(name))
        name = name[:place] + text.character(case, "-_. $\n") + name[place:]
    name = name * (case.integer(0, 15) < 15)
    changed = tree.rewrite(
        resource, lambda other: replace(other, **{field: name}) if other == node else other
    )
    if changed == resource or _has_duplicate_argument(changed):
        return
    is_valid = bool(NAME.fullmatch(name)) and len(name) <= limit
    refused = _refuses(FTLLEXENGINE.from_tree(changed), SerializationValidationError)
    cause = f"{type(node).__name__}.{field}: {'refused' if refused else 'written'}"
    if not refused and re.fullmatch(NAME.pattern + "\n", name) and len(name) <= limit:
        cause = "a name may end in a newline"
    case.check(
        refused != is_valid, "exactly the invalid names are refused", cause, name=repr(name), tree=changed
    )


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
