"""Values drawn from an input's bytes."""

from collections.abc import Callable
from random import Random
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, overload

from fuzzloom.errors import FuzzloomError
from fuzzloom.values.kinds import builder_for
from fuzzloom.values.reader import Reader
from fuzzloom.values.spans import Span, start_recording

P = ParamSpec("P")
T = TypeVar("T")

_EDGE_STYLE = 7


def at_boundary(payload: bytes, position: int, rng: Random) -> bytes:
    """Make the `integer_near` that reads from `position` give a number at or beside one of its edges."""
    return (
        payload[:position].ljust(position, b"\0")
        + bytes([_EDGE_STYLE])
        + rng.randbytes(2)
        + payload[position + 3 :]
    )


class Draws(Reader):
    """Every draw that a pattern can make."""

    __slots__ = ()

    @overload
    def draw(self, kind: type[T]) -> T: ...
    @overload
    def draw(self, kind: object) -> Any: ...
    def draw(self, kind: object) -> Any:
        """A value of a type, or from a Hypothesis strategy."""
        return self.build(builder_for(kind))

    def times(self, lo: int, hi: int) -> range:
        """For a loop that runs `lo` to `hi` times."""
        return range(self.integer(lo, hi))

    def many(
        self,
        lo: int,
        hi: int,
        draw: Callable[Concatenate[Self, P], T],
        /,
        *arguments: P.args,
        **named: P.kwargs,
    ) -> list[T]:
        """`lo` to `hi` results of `draw(self, *arguments, **named)`."""
        if vars(Reader).get(name := getattr(draw, "__name__", "")) is draw:
            draw = getattr(type(self), name)  # given as `Case.integer`, it would leave no span
        return [draw(self, *arguments, **named) for _ in range(self.integer(lo, hi))]

    def one_in(self, count: int) -> bool:
        """True about once in `count` draws. The simplest is False."""
        if count < 1:
            raise FuzzloomError(f"case.one_in({count}) needs a count of one or more")
        return self.integer(0, count - 1) == count - 1

    def record_spans(
        self, on_draw: Callable[[Span], None] | None = None, *, inner: bool = False
    ) -> list[Span]:
        """Record where each later draw lies. The list grows as they begin, so a whole precedes its parts.

        `on_draw` hears of each value as it is handed to the pattern, and with `inner`, of its parts too.
        """
        return start_recording(self, on_draw, inner)

    def reading(self, data: bytes) -> "Draws":
        return Draws(data)
