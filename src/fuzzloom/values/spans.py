"""Where each draw lies in the payload, and which bytes would give it another value."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, partial
from typing import Any, TypeVar

from fuzzloom.values.plain import exactly, index_of
from fuzzloom.values.reader import USUAL_FLAGS, Builder, Reader

T = TypeVar("T")

MAX_PADDING = 1 << 16


class Role(Enum):
    VALUE = "a drawn value"
    REST = "a look at all the bytes from here on, which takes none"
    ITEM = "a flag and one item of a collection: cutting it out, or repeating it, shifts nothing"
    END = "the flag that ends a collection"
    GROUP = "the choices of a strategy within a strategy, whose value is not known"
    FAILED = "a draw that has not returned, or that raised"


def _unwritable(value: object) -> bytes:
    raise ValueError


@dataclass(slots=True, eq=False)
class Span:
    start: int
    end: int  # it may lie past the payload, whose missing bytes count as zeros
    kind: Hashable  # spans of one kind can take each other's bytes
    depth: int  # how many spans enclose it
    inner: bool  # it is part of another draw's value, so the pattern did not ask for it
    role: Role = Role.FAILED
    value: object = field(default=None, repr=False)
    builder: Builder[Any] | None = field(default=None, repr=False)  # of the value, or of the items
    write: Callable[[Any], bytes] = field(default=_unwritable, repr=False)
    # For a draw whose new bytes need other changes too: from the payload and those bytes to a new payload.
    rewrite: Callable[[bytes, bytes], bytes | None] | None = field(default=None, repr=False)

    def encode(self, value: object) -> bytes | None:
        """The bytes that would make this draw give `value`, or None. It runs none of the target's code."""
        try:
            return self.write(value)
        except (ValueError, ArithmeticError, RuntimeError):
            return None


def splice(payload: bytes, span: Span, new: bytes) -> bytes:
    """`payload` with `new` in the span's place, or unchanged if the span lies far past its end."""
    if span.rewrite and (whole := span.rewrite(payload, new)) is not None:
        return whole
    if span.start > len(payload) + MAX_PADDING:
        return payload
    return payload[: span.start].ljust(span.start, b"\0") + new + payload[span.end :]


def starved(size: int, spans: Sequence[Span]) -> bool:
    """Whether a `take` ate a payload of this size, so a later draw got no byte."""
    for index, span in enumerate(spans):
        if span.end >= size and span.kind == ("take", span.end - span.start):
            return any(later.end > later.start >= span.end for later in spans[index + 1 :])
    return False


def write_integer(lo: int, hi: int, value: Any) -> bytes:
    """The inverse of `Reader.integer`."""
    if not lo <= exactly(value, int) <= hi:
        raise ValueError
    drawn: int = value - lo if lo >= 0 else hi - value if hi <= 0 else value % (hi - lo + 1)
    return drawn.to_bytes(((hi - lo).bit_length() + 7) // 8, "little")


def _write_near(lo: int, hi: int, value: object) -> bytes:
    return b"\0" + write_integer(lo, hi, value)


def _write_boolean(value: object) -> bytes:
    return bytes([exactly(value, bool)])


def _write_choice(options: Sequence[object], value: object) -> bytes:
    return write_integer(0, len(options) - 1, index_of(value, options))


def _write_order(items: Sequence[object], value: object) -> bytes:
    left, written = list(items), b""
    if len(exactly(value, list, tuple)) != len(left):
        raise ValueError
    for item in exactly(value, list, tuple):
        written += _write_choice(left, item)
        del left[index_of(item, left)]
    return written


def _write_bytes(value: object) -> bytes:
    return bytes(exactly(value, bytes, bytearray))


def _write_taken(count: int, value: object) -> bytes:
    if len(written := _write_bytes(value)) != count:
        raise ValueError
    return written


def _write_text(value: object) -> bytes:
    return str.encode(exactly(value, str))


def _write_string(max_bytes: int, value: object) -> bytes:
    written = _write_text(value)
    return write_integer(0, max_bytes, len(written)) + written


def _kept(options: Sequence[object]) -> Sequence[object]:
    """The options as they are now. Those in a sequence of the target's own are left alone."""
    if type(options) in (tuple, str, bytes, range):
        return options
    return tuple(options) if type(options) is list else ()


@dataclass(slots=True)
class _Recording:
    spans: list[Span] = field(default_factory=list)
    listeners: list[tuple[Callable[[Span], None], bool]] = field(default_factory=list)
    depth: int = 0
    inner: bool = False
    muted: bool = False  # inside a draw whose own draws mean nothing apart


class _Recorder(Reader):
    """Mixed into the class of a reader that records, so that the others need not ask whether they do."""

    __slots__ = ()
    _recording: _Recording

    def _spanned(
        self,
        kind: Hashable,
        write: Callable[[Any], bytes],
        draw: Callable[..., T],
        *arguments: object,
        builder: Builder[T] | None = None,
        rest_from: int | None = None,
    ) -> T:
        recording = self._recording
        if recording.muted:
            return draw(*arguments)
        depth, inner, start = recording.depth, recording.inner, self._position
        span = Span(start, start, kind, depth, inner, Role.FAILED, None, builder, write)
        recording.spans.append(span)
        recording.depth, recording.inner, recording.muted = depth + 1, True, builder is None
        try:
            value = draw(*arguments)
        finally:
            span.end = self._position
            recording.depth, recording.inner, recording.muted = depth, inner, False
        span.value = value
        if rest_from is None:
            span.role = Role.VALUE
        else:
            span.role, span.start, span.end = Role.REST, rest_from, max(rest_from, len(self._bytes))
        for listener, hears_parts in recording.listeners:
            if hears_parts or not inner:
                listener(span)
        return value

    @property
    def data(self) -> bytes:
        self._read_to_end = True
        return self._spanned("data", _write_bytes, bytes, self._bytes, rest_from=0)

    def integer(self, lo: int, hi: int) -> int:
        return self._spanned(("integer", lo, hi), partial(write_integer, lo, hi), super().integer, lo, hi)

    def integer_near(self, lo: int, hi: int, *edges: int) -> int:
        kind = ("integer_near", lo, hi, *edges)
        return self._spanned(kind, partial(_write_near, lo, hi), super().integer_near, lo, hi, *edges)

    def boolean(self) -> bool:
        return self._spanned("boolean", _write_boolean, super().boolean)

    def choice(self, options: Sequence[T]) -> T:
        write = partial(_write_choice, _kept(options))
        chosen: T = self._spanned(("choice", len(options)), write, super().choice, options)
        return chosen

    def shuffled(self, items: Sequence[T]) -> list[T]:
        kept = _kept(items)
        return self._spanned(("shuffled", len(items)), partial(_write_order, kept), super().shuffled, items)

    def take(self, count: int) -> bytes:
        return self._spanned(("take", count), partial(_write_taken, count), super().take, count)

    def string(self, max_bytes: int) -> str:
        kind = ("string", max_bytes)
        return self._spanned(kind, partial(_write_string, max_bytes), super().string, max_bytes)

    def rest(self) -> bytes:
        return self._spanned("rest", _write_bytes, super().rest, rest_from=self._position)

    def text(self) -> str:
        return self._spanned("text", _write_text, super().text, rest_from=self._position)

    def build(self, builder: Builder[T]) -> T:
        return self._spanned(builder.kind, builder.write, builder.read, self, builder=builder)

    def build_each(self, builders: Sequence[Builder[Any]]) -> list[Any]:
        return [self.build(builder) for builder in builders]

    def items(
        self, kind: Hashable, lo: int = 0, hi: int | None = None, flags: int = USUAL_FLAGS
    ) -> Iterator[int]:
        recording = self._recording
        depth, inner = recording.depth, recording.inner
        builder, name = (kind, kind.kind) if isinstance(kind, Builder) else (None, kind)
        for count in super().items(kind, lo, hi, flags):
            at = self._position
            span = Span(at - 1, at, ("item", name), depth, inner, Role.ITEM, None, builder)
            recording.spans.append(span)
            recording.depth = depth + 1
            try:
                yield count
            finally:
                span.end, recording.depth = self._position, depth
        at = self._position
        recording.spans.append(Span(at - 1, at, ("end", name), depth, inner, Role.END, None, builder))


@cache
def _recording_class(plain: type) -> type:
    return type(plain.__name__, (_Recorder, plain), {"__slots__": ()})


def is_recording(reader: Reader) -> bool:
    return isinstance(reader, _Recorder)


def add_span(reader: Reader, span: Span) -> None:
    """For a value that something else has drawn from the reader's bytes."""
    reader._recording.spans.append(span)
    for listener, _ in reader._recording.listeners:
        listener(span)


def open_span(reader: Reader, kind: Hashable) -> Span:
    """For a builder that is told where its parts begin and end, and does not call them itself."""
    recording: _Recording = reader._recording
    span = Span(reader._position, reader._position, kind, recording.depth, recording.inner, Role.GROUP)
    recording.spans.append(span)
    recording.depth += 1
    return span


def close_span(reader: Reader, span: Span) -> None:
    span.end, reader._recording.depth = reader._position, span.depth


def start_recording(reader: Reader, on_draw: Callable[[Span], None] | None, inner: bool) -> list[Span]:
    if not isinstance(reader, _Recorder):
        plain: type = type(reader)
        reader._recording = _Recording()
        reader.__class__ = _recording_class(plain)
    recording: _Recording = reader._recording
    if on_draw is not None:
        recording.listeners.append((on_draw, inner))
    return recording.spans
