"""Shannon entropy of a stream of (input, output) pairs, at a constant cost for each step.

The entropy of n symbols is log2(n) - S/n, where S sums c*log2(c) over their counts, so a step changes one
term of S. S is a fixed-point integer: a symbol that leaves takes back exactly what it added, and no rounding
error builds up.
"""

from collections import deque
from collections.abc import Hashable, Mapping
from math import log, log1p, log2
from types import MappingProxyType

from fuzzloom.errors import FuzzloomError

MAX_DISTINCT = 1 << 20

_ONE = 1 << 44
_LN2 = log(2)
_TABLED = 1024


def _gain(count: int) -> int:
    """What S gains when a count goes up by one from `count`."""
    return round((log2(count + 1) + count * log1p(1 / count) / _LN2) * _ONE)


_GAINS = [0, *map(_gain, range(1, _TABLED))]


class _Tally:
    """The counts of one kind of symbol, and their S."""

    __slots__ = ("counts", "room", "unstored", "weight")

    def __init__(self, room: int) -> None:
        self.counts: dict[Hashable, int] = {}
        self.room = room
        self.unstored = 0
        self.weight = 0

    def add(self, symbol: Hashable) -> None:
        counts = self.counts
        if count := counts.get(symbol):
            counts[symbol] = count + 1
            self.weight += _GAINS[count] if count < _TABLED else _gain(count)
        elif len(counts) < self.room:
            counts[symbol] = 1
        else:
            self.unstored += 1

    def replace(self, old: Hashable, new: Hashable) -> None:
        counts = self.counts
        if count := counts.get(new):
            counts[new] = count + 1
            self.weight += _GAINS[count] if count < _TABLED else _gain(count)
        else:
            counts[new] = 1
        if count := counts.pop(old) - 1:
            counts[old] = count
            self.weight -= _GAINS[count] if count < _TABLED else _gain(count)

    def distinct(self) -> int:
        return len(self.counts) + self.unstored

    def entropy(self, size: int) -> float:
        if len(self.counts) + self.unstored < 2:
            return 0.0
        return log2(size) - self.weight / _ONE / size


class Scorer:
    """Entropies over the last `window` steps, or over every step if `window` is None.

    Symbols are told apart as dict keys are, and are kept alive: pass a digest in place of a large one.
    With no window, at most `max_distinct` inputs, outputs and pairs are stored. From then on, one that is
    not stored counts as new each time it comes, and `exact` is False.
    """

    __slots__ = ("_inputs", "_outputs", "_pairs", "_recent", "_size", "_window")

    def __init__(self, window: int | None = None, *, max_distinct: int = MAX_DISTINCT) -> None:
        if window is not None and not _is_positive_integer(window):
            raise FuzzloomError(f"an entropy window is a whole number of steps, 1 or more, not {window!r}")
        if not _is_positive_integer(max_distinct):
            raise FuzzloomError(f"max_distinct is a whole number, 1 or more, not {max_distinct!r}")
        room = window or max_distinct
        self._inputs, self._outputs, self._pairs = _Tally(room), _Tally(room), _Tally(room)
        self._recent: deque[tuple[Hashable, Hashable]] = deque()
        self._size = 0
        self._window = window

    def add(self, given: Hashable, result: Hashable) -> None:
        """Take one step. In a full window, the oldest step leaves."""
        pair = (given, result)
        # The pair goes first, so that an unhashable symbol raises before anything has changed.
        if self._size == self._window:
            recent = self._recent
            oldest = recent[0]
            self._pairs.replace(oldest, pair)
            self._inputs.replace(oldest[0], given)
            self._outputs.replace(oldest[1], result)
            recent.popleft()
            recent.append(pair)
        else:
            self._pairs.add(pair)
            self._inputs.add(given)
            self._outputs.add(result)
            self._size += 1
            if self._window:
                self._recent.append(pair)

    def __len__(self) -> int:
        """How many steps the figures describe."""
        return self._size

    @property
    def window(self) -> int | None:
        return self._window

    @property
    def exact(self) -> bool:
        """False once a scorer with no window has met more than `max_distinct` pairs."""
        return not self._pairs.unstored

    @property
    def input_entropy(self) -> float:
        return self._inputs.entropy(self._size)

    @property
    def output_entropy(self) -> float:
        return self._outputs.entropy(self._size)

    @property
    def output_given_input(self) -> float:
        """Nondeterminism: exactly 0 if no input has had two results."""
        return (self._inputs.weight - self._pairs.weight) / _ONE / (self._size or 1)

    @property
    def input_given_output(self) -> float:
        """Information loss: exactly 0 if no two inputs have shared a result."""
        return (self._outputs.weight - self._pairs.weight) / _ONE / (self._size or 1)

    @property
    def distinct_inputs(self) -> int:
        return self._inputs.distinct()

    @property
    def distinct_outputs(self) -> int:
        return self._outputs.distinct()

    @property
    def input_counts(self) -> Mapping[Hashable, int]:
        """A live, read-only view. `dict()` of it is a snapshot to measure drift from."""
        return MappingProxyType(self._inputs.counts)

    @property
    def output_counts(self) -> Mapping[Hashable, int]:
        """A live, read-only view. `dict()` of it is a snapshot to measure drift from."""
        return MappingProxyType(self._outputs.counts)


def _is_positive_integer(value: object) -> bool:
    return type(value) is int and value > 0
