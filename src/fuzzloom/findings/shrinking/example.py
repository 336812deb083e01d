"""A payload with the spans of its draws, and the order in which one is simpler than another."""

import string
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

from fuzzloom.values.reader import Reader
from fuzzloom.values.spans import MAX_PADDING, Role, Span

Edit: TypeAlias = tuple[int, int, bytes]  # from, to, and what goes there
_Token: TypeAlias = tuple[int, bytes]

# In text that stands in the input as it is, a letter reads best.
PLAINEST = b"a"
_PLAINEST_FIRST = bytes.maketrans(PLAINEST + bytes(range(PLAINEST[0])), bytes(range(PLAINEST[0] + 1)))
# Drawn text shrinks towards the front of this, and beyond it by code point.
ASCII_IN_ORDER = "".join(dict.fromkeys(string.printable + "".join(map(chr, range(128)))))
_RANKS = str.maketrans(ASCII_IN_ORDER, "".join(map(chr, range(128))))


def ranked(text: str) -> str:
    """Text that sorts by how simple this is."""
    return text.translate(_RANKS)


class Example:
    def __init__(self, payload: bytes, spans: list[Span], appetite: int | None, is_text: bool) -> None:
        self.payload, self._is_text = payload[:appetite], is_text
        self.spans = [span for span in spans if span.start <= len(payload) + MAX_PADDING and not span.rewrite]

    def bytes_of(self, span: Span) -> bytes:
        """With zeros for what lies past the end."""
        size = min(span.end - span.start, len(self.payload) + MAX_PADDING)
        return self.payload[span.start : span.end].ljust(size, b"\0")

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The edits must not overlap."""
        payload = self.payload
        for start, end, new in sorted(edits, reverse=True):
            payload = payload[:start].ljust(start, b"\0") + new + payload[end:]
        return payload

    @cached_property
    def parts(self) -> dict[Span | None, list[Span]]:
        """The spans directly inside each one. The outermost are under None."""
        parts: dict[Span | None, list[Span]] = {None: []}
        enclosing: list[Span | None] = [None]
        for span in self.spans:
            enclosing[span.depth + 1 :] = [span]
            parts[span] = []
            parts[enclosing[-2]].append(span)
        return parts

    @cached_property
    def _outer(self) -> list[Span]:
        """Without the choices that a regex made on its way to a text. Only the text counts."""
        outer: list[Span] = []
        for span in self.spans:
            if not (outer and span.depth > outer[-1].depth and _is_whole_text(outer[-1])):
                outer.append(span)
        return outer

    @cached_property
    def leaves(self) -> list[Span]:
        drawn = (span for span in self._outer if span.role in (Role.VALUE, Role.REST))
        return [span for span in drawn if not self.parts[span] or _is_whole_text(span)]

    @cached_property
    def numbers(self) -> list[Span]:
        return [span for span in self.leaves if origin_of(span) is not None]

    def is_plain_text(self, span: Span) -> bool:
        if span.builder or name_of(span) == "choice":
            return False
        return type(span.value) is str or (self._is_text and span.role is Role.REST)

    @cached_property
    def complexity(self) -> tuple[int, list[_Token], int, bytes]:
        """Fewer values and characters come first, then lower ones from the front, then fewer bytes."""
        sequences: list[Any] = [span.value for span in self.leaves if is_sequence(span)]
        size = len(self._outer) + sum(map(len, sequences))
        return size, list(self._tokens()), len(self.payload), self.payload

    def _tokens(self) -> Iterator[_Token]:
        for span in self._outer:
            value, parts = span.value, self.parts[span]
            if span.role is Role.ITEM or span.role is Role.END:
                yield span.role is Role.ITEM, b""
            elif parts and not _is_whole_text(
                span
            ):  # such as the byte that chooses among the types of a union
                yield 0, self.payload[span.start : parts[0].start].rstrip(b"\0")
            elif not span.builder and type(value) is int and origin_of(span) is not None:
                yield 2 * abs(value) - (value > 0), b""
            elif span.builder and type(value) is str and is_sequence(span):
                yield 0, ranked(value).encode("utf-8", "surrogatepass")
            elif self.is_plain_text(span):
                yield 0, self.payload[span.start : span.end].translate(_PLAINEST_FIRST)
            else:
                is_number = span.builder and type(value) in (int, float)
                written = (is_number and span.encode(value)) or self.bytes_of(span)
                yield len(written), written


def name_of(span: Span) -> object:
    """Of the method that made a draw."""
    return span.kind[0] if type(span.kind) is tuple else span.kind


def is_sequence(span: Span) -> bool:
    """Whether it is text or bytes that can be shortened, and not one of some fixed options."""
    return type(span.value) in (str, bytes) and name_of(span) != "choice" and not _is_literal(span)


def _is_whole_text(span: Span) -> bool:
    builder = span.builder
    return span.role is Role.VALUE and builder is not None and builder.makes is str and not builder.parts


def _is_literal(span: Span) -> bool:
    return span.builder is not None and span.end - span.start <= 1


def origin_of(span: Span) -> int | None:
    """The simplest value of a span that has no parts, if it draws a whole number."""
    if type(span.value) is not int:
        return None
    if span.builder:
        simplest = span.builder.read(Reader(b"")) if not span.builder.parts else None
        return simplest if type(simplest) is int else None
    if isinstance(span.kind, tuple) and span.kind[0] in ("integer", "integer_near"):
        return int(min(max(0, span.kind[1]), span.kind[2]))
    return None
