"""Hypothesis's own way to draw, with its choices read from an input. It is slow, and it is the reference."""

from typing import Any, Self

from hypothesis.control import BuildContext
from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.internal.conjecture.providers import PrimitiveProvider
from hypothesis.internal.conjecture.utils import calc_label_from_name

from fuzzloom.values.reader import Reader
from fuzzloom.values.spans import Role, Span, close_span, is_recording, open_span
from fuzzloom.values.typed.strategies.choices import Choices

_ITEM = calc_label_from_name("one more from many()")
_STEP = calc_label_from_name("another state machine step")
# A machine asks whether to stop, and hardly ever does. Read as a collection's flag, its steps can be cut out.
_CHANCE_OF_STOPPING, _MORE_STEPS = 2**-16, Choices.draw_boolean(0.95)


class Provider(PrimitiveProvider):
    """Answers Hypothesis's five kinds of choice from an input's bytes, and marks where its spans lie."""

    lifetime = "test_case"

    def __init__(self, conjecturedata: ConjectureData | None, /, reader: Reader) -> None:
        super().__init__(conjecturedata)
        self._reader, self._recording = reader, is_recording(reader)
        self._open: list[Span] = []
        self._label = 0  # of the latest span

    def draw_boolean(self, p: float = 0.5) -> bool:
        if p == _CHANCE_OF_STOPPING and self._label == _STEP:
            return not self._reader.build(_MORE_STEPS)
        return self._reader.build(Choices.draw_boolean(p)) if 0 < p < 1 else p >= 1

    def draw_integer(self, *ends: Any, **constraints: Any) -> int:
        return self._reader.build(Choices.draw_integer(*ends, **constraints))

    def draw_float(self, **constraints: Any) -> float:
        return self._reader.build(Choices.draw_float(**constraints))

    def draw_string(self, *alphabet: Any, **constraints: Any) -> str:
        return self._reader.build(Choices.draw_string(*alphabet, **constraints))

    def draw_bytes(self, *sizes: Any, **constraints: Any) -> bytes:
        return self._reader.build(Choices.draw_bytes(*sizes, **constraints))

    def span_start(self, label: int, /) -> None:
        self._label = label
        if self._recording:
            self._open.append(open_span(self._reader, label))

    def span_end(self, discard: bool, /) -> None:
        if self._open:
            close_span(self._reader, self._open.pop())

    def after_boolean(self, start: int, value: bool) -> None:
        """One that opens a round of a collection, or a step of a machine, is its flag."""
        reader = self._reader
        if reader._position == start:  # a flag that a bound overrules keeps its place, as in `Reader.items`
            reader._position = start + 1
        if self._open and (span := self._open[-1]).kind in (_ITEM, _STEP) and span.start == start:
            more, whole = value != (span.kind == _STEP), self._open[-2:][0].kind
            span.role, span.kind = (Role.ITEM, ("item", whole)) if more else (Role.END, ("end", whole))

    def finish(self) -> None:
        """A value such as a `Random` may go on drawing, but no longer inside these spans."""
        while self._open:
            self.span_end(False)
        self._recording = False


class ReferenceData(ConjectureData):
    """Draw inside `with`. It keeps the choices, which are what Hypothesis stores of an example."""

    provider: Provider

    def __init__(self, reader: Reader, test: Any = None, is_final: bool = False) -> None:
        super().__init__(random=None, provider=Provider, provider_kw={"reader": reader})
        self.max_length = 1 << 20  # the input is bounded already
        self.context = BuildContext(self, is_final=is_final, wrapped_test=test)

    def draw_boolean(self, p: float = 0.5, *, forced: bool | None = None, observe: bool = True) -> bool:
        start = self.provider._reader._position
        value = super().draw_boolean(p, forced=forced, observe=observe)
        self.provider.after_boolean(start, value)
        return value

    def __enter__(self) -> Self:
        self.context.__enter__()
        return self

    def __exit__(self, *details: Any) -> None:
        self.provider.finish()
        self.context.__exit__(*details)
