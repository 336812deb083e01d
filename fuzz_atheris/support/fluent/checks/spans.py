"""Checks the positions, and the values of numbers, in either library's own AST. They name nodes alike."""

import re
from decimal import Decimal
from typing import Any

# The fields that hold nodes, in the order of the source.
_CHILDREN = {
    "Message": ("id", "value", "attributes"),
    "Term": ("id", "value", "attributes"),
    "Attribute": ("id", "value"),
    "Pattern": ("elements",),
    "Placeable": ("expression",),
    "SelectExpression": ("selector", "variants"),
    "Variant": ("key", "value"),
    "VariableReference": ("id",),
    "MessageReference": ("id", "attribute"),
    "TermReference": ("id", "attribute", "arguments"),
    "FunctionReference": ("id", "arguments"),
    "CallArguments": ("positional", "named"),
    "NamedArgument": ("name", "value"),
    "Junk": ("annotations",),
}
# In fluent.syntax, an entry's span holds its comment.
_ALL_CHILDREN = _CHILDREN | {kind: ("comment", *_CHILDREN[kind]) for kind in ("Message", "Term")}
# ftllexengine gives these no span.
_OPTIONAL = {"Pattern", "TextElement", "Placeable", "Variant", "StringLiteral", "NumberLiteral"}
_OPTIONAL |= {"CallArguments", "NamedArgument"}
_END_WITH_THEIR_LINE = {"Message", "Term", "Attribute", "Variant", "Pattern"}
_END_WITH_THEIR_LINE |= {"Comment", "GroupComment", "ResourceComment"}
_LINE_EDGE = re.compile(r"(?<=\n)|\r?\n|\Z")
_COMMENT_SYNTAX = re.compile(r"(?m)^#{1,3} ?|\r?\n\Z|\r(?=\n)")
_BLANK = re.compile(r"(?: |\r?\n)*")


class _Fault(Exception):
    pass


def span_fault(resource: Any, source: str, *, complete: bool, in_order: bool) -> str | None:
    """What is wrong, if anything. `complete` is for fluent.syntax, where every node has a span.

    Without `in_order`, entries may be moved or missing, so each is checked alone.
    """
    if complete:
        entries = resource.body
        if (resource.span.start, resource.span.end) != (0, len(source)):
            return "Resource: wrong text"
    else:
        # ftllexengine documents its spans as offsets into the source with its line ends made LF.
        entries, source = resource.entries, source.replace("\r\n", "\n").replace("\r", "\n")
    walker, end = _Walker(source, complete), 0
    try:
        for entry in entries:
            comment = getattr(entry, "comment", None)
            for node in [comment, entry] if comment and not complete else [entry]:
                gap_start, end = end, walker.visit(node, end if in_order else 0, len(source))
                if in_order and not _BLANK.fullmatch(source, gap_start, node.span.start):
                    return f"{type(node).__name__}: text before it is in no span"
    except _Fault as fault:
        return str(fault)
    stopped_at_junk = not complete and entries and any(type(e).__name__ == "Junk" for e in entries[-2:])
    is_covered = not in_order or stopped_at_junk or _BLANK.fullmatch(source, end)
    return None if is_covered else "Resource: its end is in no span"


class _Walker:
    def __init__(self, source: str, complete: bool) -> None:
        self._source = source
        self._complete = complete

    def visit(self, node: Any, start: int, end: int) -> int:
        """Check a node that must lie between `start` and `end`. Returns where its next sibling may start."""
        kind, span = type(node).__name__, node.span
        if kind == "NumberLiteral" and not _has_its_value(node):
            raise _Fault(f"{kind}: wrong value")
        if kind == "Junk" and not node.annotations:
            raise _Fault(f"{kind}: no annotation")
        if span is not None:
            if not start <= span.start <= span.end <= end:
                raise _Fault(f"{kind}: out of order")
            start, end = span.start, span.end
            ends_early = kind in _END_WITH_THEIR_LINE and not _LINE_EDGE.match(self._source, end)
            if ends_early or not self._is_text_of(node, kind, self._source[start:end]):
                raise _Fault(f"{kind}: wrong text")
        elif self._complete or kind not in _OPTIONAL:
            raise _Fault(f"{kind}: no span")
        for field in (_ALL_CHILDREN if self._complete else _CHILDREN).get(kind, ()):
            value = getattr(node, field)
            if type(value) is tuple or type(value) is list:
                for child in value:
                    start = self.visit(child, start, end)
            elif value is not None:
                start = self.visit(value, start, end)
        return start if span is None else end

    def _is_text_of(self, node: Any, kind: str, text: str) -> object:
        match kind:  # the most frequent first
            case "Identifier":
                return text == node.name
            case "TextElement":
                return text == node.value or text.split() == node.value.split()
            case "Pattern":
                return True
            case "Placeable":
                return text[:1] + text[-1:] == "{}"
            case "StringLiteral":
                return text == f'"{node.value}"'
            case "NumberLiteral":
                return text == node.value
            case "Message" | "Term":
                commented = self._complete and node.comment
                return text.startswith("#" if commented else "-" * (kind == "Term") + node.id.name)
            case "Variant":
                return text.startswith("*[" if node.default else "[")
            case "VariableReference":
                return text == f"${node.id.name}"
            case "MessageReference":
                return text.removesuffix(".") == _dotted(node)
            case "TermReference" if node.arguments is None:
                return (text if self._complete else text.rstrip(" ")) == "-" + _dotted(node)
            case "TermReference":
                return text.startswith("-" + _dotted(node)) and text.endswith(")")
            case "FunctionReference":
                return text.startswith(node.id.name) and text.endswith(")")
            case "CallArguments":
                return text[:1] + text[-1:] == "()"
            case "SelectExpression":
                return text[:1] not in "{ \r\n" and self._source.startswith("}", node.span.end)
            case "Attribute":
                return text.startswith("." + node.id.name)
            case "Junk":
                return text == node.content
            case "Comment" | "GroupComment" | "ResourceComment":
                return text.startswith("#") and _COMMENT_SYNTAX.sub("", text) == node.content
        return True


def _dotted(reference: Any) -> str:
    return (
        f"{reference.id.name}.{reference.attribute.name}" if reference.attribute else str(reference.id.name)
    )


def _has_its_value(number: Any) -> bool:
    if hasattr(number, "raw"):
        return type(number.value) is (Decimal if "." in number.raw else int) and number.value == Decimal(
            number.raw
        )
    return bool(
        number.parse() == {"value": float(number.value), "precision": len(number.value.partition(".")[2])}
    )
