"""Arguments that are large in one way, for the limits on a cache key."""

from fuzz_atheris.support.fluent.cache.model import MAX_KEY_DEPTH, MAX_KEY_NODES
from fuzz_common import Draws


def doubled(leaf: object, levels: int) -> object:
    """Few objects, with 2 ** `levels` paths to the leaf."""
    for _ in range(levels):
        leaf = [leaf, leaf]
    return leaf


def near_a_key_limit(draws: Draws) -> object:
    style, nudge = draws.integer(0, 11), draws.integer(-1, 1)
    if style == 11:
        full_rows, left = divmod(MAX_KEY_NODES - 1 + nudge, 101)
        return [[None] * 100] * full_rows + [None] * left
    if style > 8:
        circle: list[object] = []
        circle.append(circle)
        return circle
    value: object = []
    for _ in range((30 if style == 8 else 1) * MAX_KEY_DEPTH - 1 + nudge):
        value = {"x": value} if style % 2 else [value]
    return value
