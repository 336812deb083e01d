"""Comparing trees, and naming the place where they differ."""

from typing import Any, NamedTuple

from fuzz_atheris.support.fluent.syntax import tree


class Difference(NamedTuple):
    """`cause` holds only names of nodes and fields, so there are few of them."""

    cause: str
    expected: object
    actual: object


def difference(expected: Any, actual: Any, place: str = "Resource.entries") -> Difference | None:
    """The first and innermost place where two trees differ."""
    while expected != actual:
        if type(expected) is not type(actual):
            return Difference(f"{place}: {_kind(actual)} for {_kind(expected)}", expected, actual)
        if type(expected) is tuple:
            pair = next((pair for pair in zip(expected, actual, strict=False) if pair[0] != pair[1]), None)
            if pair is None:
                count = "too few" if len(actual) < len(expected) else "too many"
                return Difference(f"{place}: {count}", expected, actual)
            expected, actual = pair
        elif fields := getattr(expected, "__match_args__", None):
            field = next(field for field in fields if getattr(expected, field) != getattr(actual, field))
            place = f"{_kind(expected)}.{field}"
            expected, actual = getattr(expected, field), getattr(actual, field)
        else:
            only_blanks = isinstance(expected, str) and "".join(expected.split()) == "".join(actual.split())
            return Difference(f"{place}: whitespace" if only_blanks else place, expected, actual)
    return None


def _kind(node: object) -> str:
    return {str: "text", tuple: "pattern", type(None): "nothing"}.get(type(node), type(node).__name__)


def meaning(resource: tree.Resource) -> tree.Resource:
    """What a serializer must keep: it may turn text into string literals, and put blank lines around junk."""
    entries = tree.replace_values(tree.rewrite_patterns(resource, _as_text), (), None)
    return tuple(
        [tree.Junk(bare_junk(entry)) if isinstance(entry, tree.Junk) else entry for entry in entries]
    )


def bare_junk(junk: tree.Junk) -> str:
    return junk.content.replace("\r\n", "\n").strip(" \r\n")


def _as_text(pattern: tree.Pattern) -> tree.Pattern:
    return tree.joined([_text_of(element) for element in pattern]) or pattern


def _text_of(element: str | tree.Placeable) -> str | tree.Placeable:
    inner = getattr(element, "expression", None)
    return inner.value or element if type(inner) is tree.StringLiteral else element
