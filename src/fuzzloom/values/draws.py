"""Values drawn from an input's bytes."""

from collections.abc import Callable
from random import Random

from fuzzloom.values.reader import Reader
from fuzzloom.values.spans import Span, start_recording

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

    def record_spans(self, on_draw: Callable[[Span], None] | None = None) -> list[Span]:
        """Record where each later draw lies. The list grows as they begin, so a whole precedes its parts.

        `on_draw` hears of each value as it is handed to the pattern, and not of the values inside it.
        """
        return start_recording(self, on_draw)

    def reading(self, data: bytes) -> "Draws":
        return Draws(data)
