"""What sets off each known bug of a serializer, as the smallest change that takes it out of a tree.

A trigger excuses nothing. It says which bug is behind wrong text that `imitations` has predicted exactly.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_common import Triggers

# In `_quoting` a placeable stands in the text as this, which is not a Unicode scalar value and so never text.
_PLACEABLE = "\ud800"
_ODD_BREAKS = re.compile("[\r\v\f\x1c\x1d\x1e\x85\u2028\u2029]")


def _quoting(regex: str) -> Callable[[tree.Resource], tree.Resource]:
    """Move each character of a pattern that the group of `regex` matches into a string literal."""
    compiled = re.compile(regex)

    def change(pattern: tree.Pattern) -> tree.Pattern:
        line = "".join([element if isinstance(element, str) else _PLACEABLE for element in pattern])
        places = {match.start(1) for match in compiled.finditer(line)}
        if not places:
            return pattern
        units = [unit for element in pattern for unit in (element if isinstance(element, str) else [element])]
        return tree.joined(
            [
                tree.Placeable(tree.StringLiteral(line[at])) if at in places else unit
                for at, unit in enumerate(units)
            ]
        )

    return lambda resource: tree.rewrite_patterns(resource, change)


def _with_empty_values(resource: tree.Resource) -> tree.Resource:
    return tree.replace_values(resource, None, ())


def _without_odd_breaks(resource: tree.Resource) -> tree.Resource:
    def in_literal(node: Any) -> Any:
        return (
            tree.StringLiteral(_ODD_BREAKS.sub("?", node.value)) if type(node) is tree.StringLiteral else node
        )

    def in_text(pattern: tree.Pattern) -> tree.Pattern:
        return tuple([_ODD_BREAKS.sub("?", item) if isinstance(item, str) else item for item in pattern])

    return tree.rewrite_patterns(tree.rewrite(resource, in_literal), in_text)


def _without_in_comments(regex: str) -> Callable[[tree.Resource], tree.Resource]:
    def change(entry: tree.Entry) -> tree.Entry:
        if isinstance(entry, tree.Comment):
            return replace(entry, content=re.sub(regex, "?", entry.content))
        if isinstance(entry, tree.Junk) or not entry.comment:
            return entry
        return replace(entry, comment=re.sub(regex, "?", entry.comment))

    return lambda resource: tuple(map(change, resource))


def _without_junk_before_comment(resource: tree.Resource) -> tree.Resource:
    kept: list[tree.Entry] = []
    for entry in resource:
        if isinstance(entry, tree.Comment) and kept and isinstance(kept[-1], tree.Junk):
            kept.append(tree.Message("between", ("junk and comment",)))
        kept.append(entry)
    # Rebuilding a parsed tree spells out its escapes, and some of those characters set off another bug.
    return _without_odd_breaks(tuple(kept)) if len(kept) > len(resource) else resource


def _without_bare_space_at_end(resource: tree.Resource) -> tree.Resource:
    """A last line of spaces is quoted as it should be, but only as far as its first element goes."""

    def change(pattern: tree.Pattern) -> tree.Pattern:
        match pattern:
            case (*_, str(before), str(last)) if before.endswith(" ") and not last.strip(" "):
                return (*pattern[:-1], tree.Placeable(tree.StringLiteral(last)))
        return pattern

    return _quoting(r"[^ \n] *( )\Z")(tree.rewrite_patterns(resource, change))


# The text that is written does not mean the tree. Taking out one trigger can lay bare a later one.
FTLLEXENGINE_MISWRITES = Triggers(
    {
        "a message with no value is written without its equals sign": _with_empty_values,
        "a CR in text is not quoted": _quoting(r"(\r)"),
        "a line break at either end of a pattern is not quoted": _quoting(r"(\A\n|\n\Z)"),
        "a space at the end of a pattern is not quoted": _without_bare_space_at_end,
        "a CR in a comment is written as it is": _without_in_comments(r"\r"),
    }
)
FLUENT_SYNTAX_MISWRITES = Triggers(
    {
        "an indent is added after a character that only Python takes for a line end": _without_odd_breaks,
        "a CR that ends a comment joins the line end": _without_in_comments(r"\r(?=\n|\Z)"),
    }
)

# The text means the tree, but a second pass changes it.
FTLLEXENGINE_DRIFTS = Triggers(
    {"the indent before a brace is quoted only on the second pass": _quoting(r"(?:\A|\n) +([{}])")}
)
FLUENT_SYNTAX_DRIFTS = Triggers(
    {"junk before a comment gains a line on each pass": _without_junk_before_comment}
)
