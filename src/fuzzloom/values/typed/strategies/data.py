"""What a strategy draws from in a fuzzing run: Hypothesis's data, less what it keeps for its own search."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from copy import copy
from functools import cache, cached_property
from random import Random
from typing import Any, NoReturn, Self

from hypothesis import strategies as st
from hypothesis.control import BuildContext, _current_build_context
from hypothesis.errors import StopTest
from hypothesis.internal.conjecture.data import MAX_DEPTH, ConjectureData
from hypothesis.strategies._internal.strategies import check_strategy

from fuzzloom.values.reader import Builder, Reader, Refused
from fuzzloom.values.typed.strategies.builders import Drawing, compiled
from fuzzloom.values.typed.strategies.choices import Choices
from fuzzloom.values.typed.strategies.provider import Provider, ReferenceData

_NO_LABELS = nullcontext({})  # type: ignore[var-annotated]
_PROBES = 4


class _Context(BuildContext):
    def record_call(self, *call: Any, **details: Any) -> None:
        """Only a replay prints how a value was made."""


def _drawing(builder_for: Callable[..., Builder[Any]]) -> Callable[..., Any]:
    def draw(self: "Data", *limits: Any, forced: Any = None, observe: bool = True, **constraints: Any) -> Any:
        return self._reader.build(builder_for(*limits, **constraints)) if forced is None else forced

    return draw


class Data(ConjectureData):
    """Draw inside `with`. It makes the same values from the same bytes as `ReferenceData`."""

    observability = None

    def __init__(self, reader: Reader, test: Any = None) -> None:
        self._reader, self.depth = reader, 0
        self.context = _Context(self, wrapped_test=test)

    def __enter__(self) -> Self:
        self._outer = Drawing.data, _current_build_context.value
        Drawing.data, _current_build_context.value = self, self.context
        return self

    def __exit__(self, *details: object) -> None:
        Drawing.data, _current_build_context.value = self._outer
        if "provider" in self.__dict__:
            self.provider.finish()
        while self.context.tasks:
            self.context.tasks.pop(0)()

    @cached_property
    def provider(self) -> Provider:  # type: ignore[override]
        return Provider(None, self._reader)

    def draw(self, strategy: Any, *label: Any, **observing: Any) -> Any:
        if Drawing.data is not self:  # a value such as a `Random` goes on drawing
            with self:
                return self.draw(strategy)
        if (depth := self.depth) >= MAX_DEPTH:
            raise Refused
        self.depth = depth + 1
        try:
            return self._reader.build(compiled(strategy))
        finally:
            self.depth = depth

    def draw_boolean(self, p: float = 0.5, *, forced: bool | None = None, observe: bool = True) -> bool:
        start = self._reader._position
        value = self.provider.draw_boolean(p) if forced is None else forced
        self.provider.after_boolean(start, value)
        return value

    draw_integer = _drawing(Choices.draw_integer)
    draw_float = _drawing(Choices.draw_float)
    draw_string = _drawing(Choices.draw_string)
    draw_bytes = _drawing(Choices.draw_bytes)

    def start_span(self, label: int) -> None:
        self.depth += 1
        self.provider.span_start(label)

    def stop_span(self, *, discard: bool = False) -> None:
        self.depth -= 1
        self.provider.span_end(discard)

    def track_arg_label(self, label: str = "") -> Any:
        return _NO_LABELS

    def track_arg_span(self) -> Any:
        return nullcontext(0)

    def mark_invalid(self, *reason: object, **location: object) -> NoReturn:
        raise Refused

    mark_overrun = mark_invalid


def _inherit_attributes() -> None:
    """Each starts as in a new `ConjectureData`, and a container is made only when a strategy asks for it."""
    for name, value in vars(ReferenceData(Reader(b""))).items():
        if isinstance(value, dict | list | set):
            value = cached_property(lambda _, first=value: copy(first))  # type: ignore[misc]
            value.__set_name__(Data, name)
        if name not in vars(Data):
            setattr(Data, name, value)


_inherit_attributes()


@cache
def is_faithful() -> bool:
    """Whether `Data` still draws as the installed release of Hypothesis does, whose private parts it uses."""
    letters, number = st.text("ab", max_size=1), st.integers(-9, 999)
    probe = st.tuples(
        st.dictionaries(letters, st.booleans(), min_size=1),
        st.lists(number.filter(lambda n: n % 3) | st.none() | st.sampled_from("xyz"), max_size=4),
        st.builds(slice, st.floats(0, 1).map(str), st.binary(max_size=2)),
        number.flatmap(lambda n: st.permutations([n, 0, 1])),
    )

    def outcome(kind: Callable[[Reader], Data | ReferenceData], seed: int) -> object:
        with suppress(Refused, StopTest), kind(reader := Reader(Random(seed).randbytes(99))) as data:
            return repr(data.draw(probe)), reader._position
        return None

    try:
        return all(outcome(Data, seed) == outcome(ReferenceData, seed) for seed in range(_PROBES))
    except (AttributeError, TypeError):
        return False


def data_for(reader: Reader, test: object = None) -> Data | ReferenceData:
    """A replay is Hypothesis's own work, so that no finding rests on ours."""
    if reader.is_replay or not is_faithful():
        return ReferenceData(reader, test, is_final=reader.is_replay and test is not None)
    return Data(reader, test)


class DataObject(st.DataObject):
    """What `data()` gives."""

    def __init__(self, draw: Callable[[Any], object], data: Any = None) -> None:
        self._draw, self.conjecture_data = draw, data

    def draw(self, strategy: Any, label: object = None) -> Any:
        if not isinstance(strategy, st.SearchStrategy):
            check_strategy(strategy, "strategy")
        return self._draw(strategy)

    __call__ = draw
