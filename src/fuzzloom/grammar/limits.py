"""The documented limits, and the meter that enforces the time limit."""

from collections.abc import Iterator
from time import thread_time

from fuzzloom.grammar.errors import OutOfTime

MAX_SPEC_BYTES = 1 << 20
MAX_FILES = 100
MAX_NESTING = 40
MAX_EXPRESSION_DEPTH = 100
MAX_SELECTORS = 100
MAX_PERMUTED = 8  # a permutation takes a rule for each subset of its items
# Python's own parsers cannot be stopped midway, so what they are given at once is bounded.
MAX_EXPRESSION_CHARACTERS = MAX_REGEX_CHARACTERS = 100_000
MAX_CLASS_MEMBERS = 1 << 19
MAX_OUTPUT_BYTES = 16 << 20
MAX_INTEGER_BITS = 1 << 16
MAX_EXPRESSION_BYTES = 64 << 20
MAX_FRAMES = 20_000
SECONDS = 4.0

# Past this many recursive calls, or this many bytes, generation takes only the cheapest alternatives.
RECURSION_BUDGET = 200
ROOM = 1 << 20

_STEPS_BETWEEN_POLLS = 2000
_TURNS_BETWEEN_POLLS = 500


class Meter:
    """The time limit of one grammar. It counts steps of about a microsecond, and reads the clock rarely."""

    __slots__ = ("_deadline", "_seconds", "_steps", "room")

    def __init__(self, seconds: float = SECONDS) -> None:
        self.start(seconds)

    def start(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline = 0.0
        self._steps = _STEPS_BETWEEN_POLLS
        self.room = ROOM  # the bytes by which the output may still grow freely

    def spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            self._steps = _STEPS_BETWEEN_POLLS
            now = thread_time()
            self._deadline = self._deadline or now + self._seconds
            if now > self._deadline:
                raise OutOfTime

    def paced(self, count: int) -> Iterator[int]:
        """As `range(count)`, for a loop that is long enough to outlast the limit."""
        for start in range(0, count, _TURNS_BETWEEN_POLLS):
            self.spend(_STEPS_BETWEEN_POLLS)
            yield from range(start, min(start + _TURNS_BETWEEN_POLLS, count))

    def occupy(self, size: int) -> None:
        self.room -= size
        self._steps -= 1 + size // 16
        if self._steps < 0:
            self.spend(0)
