"""Structure-aware mutators, for `fuzzer.mutator`."""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Any

from fuzz_atheris.support.fluent.syntax import builders, reference, shapes, tree
from fuzz_atheris.support.fluent.syntax.scanner import Rules
from fuzz_atheris.support.fluent.syntax.writer import write
from fuzz_common import Draws
from fuzzloom.values import text

# Anything deeper is junk to the mutator, which must not run out of stack.
_SHALLOW = Rules(max_depth=20)
# Past this many entries an input only gets slower.
_MAX_ENTRIES = 6
_WHITESPACE = (" ", "  ", "\n", "\n ", " \n", "\n\n", "\n   \n", "\n    ", "\t", "\r\n")


def tree_of(payload: bytes) -> tree.Resource:
    return reference.parse(payload.decode("utf-8", "replace"), _SHALLOW)


def mutate_tree(payload: bytes, rng: Random) -> bytes:
    """Parse the payload, make one change to its tree, and write it again."""
    resource = tree.without_junk(tree_of(payload)) if rng.random() < 0.8 else tree_of(payload)
    start = rng.randint(0, max(0, len(resource) - _MAX_ENTRIES))
    resource = resource[start : start + _MAX_ENTRIES]
    changed = rng.choice(TREE_MUTATIONS)(resource, Draws(rng.randbytes(64)))
    if changed == resource:
        changed = add_entry(resource, Draws(rng.randbytes(64)))
    return write(changed, Draws(rng.randbytes(rng.choice((0, 0, 256))))).encode()


def mutate_tokens(payload: bytes, rng: Random) -> bytes:
    """Put a piece of Fluent syntax into the payload, or cut one out."""
    return shapes.damaged(payload.decode("utf-8", "replace"), shapes.edits(Draws(rng.randbytes(24)))).encode()


def inject_whitespace(payload: bytes, rng: Random) -> bytes:
    """Put blanks or a line break into the text that the payload starts with."""
    return _inject(
        payload, rng, rng.choice(_WHITESPACE if rng.random() < 0.8 else text.LINE_BREAKS + text.SPACES)
    )


def inject_syntax(payload: bytes, rng: Random) -> bytes:
    """Put a character of Fluent's syntax into that text, often at the start of a line."""
    return _inject(payload, rng, rng.choice(("", "", "\n", "\n ")) + rng.choice(builders.SYNTAX_CHARACTERS))


def _inject(payload: bytes, rng: Random, piece: str) -> bytes:
    given = shapes.leading_text(payload)
    steering = payload[len(given.encode()) + 1 :] or rng.randbytes(32)
    given = given[: shapes.MAX_GIVEN_BYTES // 4]
    place = rng.choice((0, len(given), rng.randint(0, len(given))))
    return (given[:place] + piece + given[place:]).encode() + b"\xff" + steering


def _change_one(
    resource: tree.Resource, draws: Draws, kinds: Any, change: Callable[[Any], Any]
) -> tree.Resource:
    left = sum(isinstance(node, kinds) for node in tree.walk(resource))
    left = draws.integer(1, left) if left else 0

    def visit(node: Any) -> Any:
        nonlocal left
        if not isinstance(node, kinds):
            return node
        left -= 1
        return change(node) if left == 0 else node

    return tree.rewrite(resource, visit)


def swap_variants(resource: tree.Resource, draws: Draws) -> tree.Resource:
    def change(select: tree.SelectExpression) -> tree.SelectExpression:
        return replace(select, variants=tuple(draws.shuffled(select.variants)))

    return _change_one(resource, draws, tree.SelectExpression, change)


def duplicate_attribute(resource: tree.Resource, draws: Draws) -> tree.Resource:
    def change(entry: tree.Message | tree.Term) -> tree.Message | tree.Term:
        extra = draws.choice(entry.attributes or builders.attributes(draws, 1))
        return replace(entry, attributes=(*entry.attributes, extra))

    return _change_one(resource, draws, (tree.Message, tree.Term), change)


def change_key(resource: tree.Resource, draws: Draws) -> tree.Resource:
    return _change_one(
        resource, draws, tree.Variant, lambda variant: replace(variant, key=builders.variant_key(draws))
    )


def nest_placeable(resource: tree.Resource, draws: Draws) -> tree.Resource:
    def change(inner: tree.Placeable) -> tree.Placeable:
        return tree.Placeable(builders.select_over(draws, [(inner,)]) if draws.boolean() else inner)

    return _change_one(resource, draws, tree.Placeable, change)


def shuffle_entries(resource: tree.Resource, draws: Draws) -> tree.Resource:
    return tuple(draws.shuffled(resource))


def add_element(resource: tree.Resource, draws: Draws) -> tree.Resource:
    def change(holder: Any) -> Any:
        value = holder.value or ()
        place = draws.integer(0, len(value))
        return replace(holder, value=(*value[:place], builders.element(draws), *value[place:]))

    return _change_one(resource, draws, tree.PATTERN_HOLDERS, change)


def add_entry(resource: tree.Resource, draws: Draws) -> tree.Resource:
    place = draws.integer(0, len(resource))
    return (*resource[:place], builders.entry(draws), *resource[place:])


TREE_MUTATIONS = (
    swap_variants,
    duplicate_attribute,
    change_key,
    nest_placeable,
    shuffle_entries,
    add_element,
    add_entry,
)
