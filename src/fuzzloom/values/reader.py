"""The draws that read an input's bytes directly, on which all others rest."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from random import Random
from typing import Any, Generic, TypeVar

from fuzzloom.errors import FuzzloomError

T = TypeVar("T")

_MAX_BOUNDARIES = 16
# A flag from 1 to below this announces another item, so random bytes give four items on average.
USUAL_FLAGS = 206


class Refused(BaseException):
    """The target refused the input in a documented way. No `except Exception` swallows this."""


class Builder(Generic[T]):
    """Reads the values of one type from an input, and writes them back."""

    kind: Hashable = None  # builders of one kind read the same bytes alike
    makes: type | None = None  # the class of its values, if they have but one
    parts: "Sequence[Builder[Any]]" = ()
    # The class or function of the user's that it calls, and the parameter that each part is for.
    call: tuple[Callable[..., object], tuple[str, ...]] | None = None

    def read(self, reader: "Reader") -> T:
        raise NotImplementedError

    def write(self, value: Any) -> bytes:
        """The bytes that `read` turns into `value`. Raises ValueError if there are none."""
        raise ValueError

    def encode(self, value: object) -> bytes | None:
        """Like `write`, but gives None where that fails. It runs none of the target's code."""
        try:
            return self.write(value)
        except (ValueError, ArithmeticError, RuntimeError):  # the last: too deep, or changed by a thread
            return None

    def sample(self, rng: Random, fuel: int) -> bytes:
        """The bytes of a random value, nested about `fuel` deep. It runs none of the target's code."""
        reader = Reader(data := rng.randbytes(24))
        self.read(reader)
        return data[: reader._position].ljust(reader._position, b"\0")


class Reader:
    """Reads an input from the front. Once the bytes run out, each draw gives its simplest value."""

    __slots__ = ("_bytes", "_nesting", "_position", "_read_to_end", "_recording", "boundaries")

    is_replay = False  # whether its draws are written down for people, so that speed does not count

    # These two are set when they are first needed, so that most cases do not pay for them.
    _nesting: int
    _recording: Any

    def __init__(self, data: bytes) -> None:
        self._bytes = data
        self._position = 0
        self._read_to_end = False
        self.boundaries: tuple[int, ...] = ()  # where draws with edges began, for `at_boundary`

    @property
    def data(self) -> bytes:
        """The whole input, without its tag."""
        self._read_to_end = True
        return self._bytes

    @property
    def appetite(self) -> int | None:
        """How many bytes the draws asked for, even past the end. None if every byte may count."""
        return None if self._read_to_end else self._position

    @property
    def remaining(self) -> int:
        """How many bytes no draw has taken yet."""
        self._read_to_end = True
        return max(0, len(self._bytes) - self._position)

    def integer(self, lo: int, hi: int) -> int:
        """A number from `lo` to `hi`, ends included. The simplest is the one nearest to zero."""
        span = hi - lo
        start = self._position
        if 0 < span < 256:
            self._position = start + 1
            drawn = self._bytes[start] if start < len(self._bytes) else 0
        elif span >= 0:
            self._position = end = start + (span.bit_length() + 7) // 8
            drawn = int.from_bytes(self._bytes[start:end], "little")
        else:
            raise FuzzloomError(f"case.integer({lo}, {hi}) has no value: the lower end comes first")
        if lo >= 0:
            return lo + drawn % (span + 1)
        if hi <= 0:
            return hi - drawn % (span + 1)
        return lo + (drawn - lo) % (span + 1)

    def integer_near(self, lo: int, hi: int, *edges: int) -> int:
        """Like `integer`, but often at or beside an end, one of `edges`, or a power of two or ten."""
        if edges and len(self.boundaries) < _MAX_BOUNDARIES:
            self.boundaries += (self._position,)
        style = self.integer(0, 7)
        if style == 0 or lo >= hi:
            return self.integer(lo, hi)
        bits = max(-lo, hi).bit_length()
        if style == 1:
            centre = self.integer(0, 1 << self.integer(0, bits))
        elif style == 2:
            centre = 1 << self.integer(0, bits)
        elif style == 3:
            centre = 10 ** self.integer(0, bits * 3 // 10)
        else:
            centre = self.choice(edges if edges and style > 5 else (lo, hi, 0))
        if style <= 3 and lo < 0 and (hi <= 0 or self.boolean()):
            centre = -centre
        return min(hi, max(lo, centre + self.choice((0, 1, -1, 0, 2, -2))))

    def boolean(self) -> bool:
        """True for half of all bytes. The simplest is False."""
        return self.integer(0, 1) == 1

    def choice(self, options: Sequence[T]) -> T:
        """One of `options`. The simplest is the first."""
        if not options:
            raise FuzzloomError("case.choice() needs at least one option")
        return options[self.integer(0, len(options) - 1)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """The items in some order. The simplest is the order given."""
        left = list(items)
        return [left.pop(self.integer(0, len(left) - 1)) for _ in items]

    def take(self, count: int) -> bytes:
        """The next `count` bytes, or as many as are left."""
        if count < 0:
            raise FuzzloomError(f"case.take({count}) needs a count of zero or more")
        start = self._position
        self._position = start + count
        return self._bytes[start : self._position]

    def string(self, max_bytes: int) -> str:
        """Any text of up to `max_bytes` bytes of UTF-8: a length, then the bytes."""
        return self.take(self.integer(0, max_bytes)).decode("utf-8", "replace")

    def rest(self) -> bytes:
        """The bytes that no draw has taken. Asking twice gives the same answer."""
        self._read_to_end = True
        return self._bytes[self._position :]

    def text(self) -> str:
        """`rest()` as text. Valid UTF-8 arrives unchanged; other bytes become U+FFFD."""
        return self.rest().decode("utf-8", "replace")

    def next_byte(self) -> int:
        """For builders: a byte that has no span of its own."""
        at = self._position
        self._position = at + 1
        return self._bytes[at] if at < len(self._bytes) else 0

    def next_bytes(self, count: int) -> bytes:
        """For builders: exactly `count` bytes, which have no span of their own."""
        start = self._position
        self._position = end = start + count
        return self._bytes[start:end].ljust(count, b"\0")

    def build(self, builder: Builder[T]) -> T:
        """A value from `builder`. Builders read their parts through this, which gives each part a span."""
        return builder.read(self)

    def build_each(self, builders: Sequence[Builder[Any]]) -> list[Any]:
        return [builder.read(self) for builder in builders]

    def items(
        self, kind: Hashable, lo: int = 0, hi: int | None = None, flags: int = USUAL_FLAGS
    ) -> Iterator[int]:
        """Counts off `lo` to `hi` items for a loop to draw. Each follows a flag, and a flag ends them.

        Flags are read even where a bound overrules them, so that cutting an item out shifts no other.
        """
        data, count = self._bytes, 0
        while True:
            at = self._position
            self._position = at + 1
            if count >= lo and (at >= len(data) or not 0 < data[at] < flags or count == hi):
                return
            yield count
            count += 1

    def reading(self, data: bytes) -> "Reader":
        """Another reader, with the same draws as this one."""
        return Reader(data)
