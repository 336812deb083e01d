"""Tables in memory that a child shares with its parent, so that they outlive any ending."""

import json
from contextlib import suppress
from typing import Any

from fuzzloom.isolation.sharing import SharedMemory, integers

OTHERS = "(others)"


class Records:
    """Numbered slots, each for one small JSON value."""

    def __init__(self, count: int, size: int) -> None:
        self._memory = SharedMemory(count * size)
        self._size = size

    def put(self, slot: int, value: object) -> None:
        start = slot * self._size
        self._memory[start : start + self._size] = json.dumps(value).encode().ljust(self._size)

    def first(self, count: int) -> list[Any]:
        """A slot that is empty, or being written, is left out."""
        values = []
        for start in range(0, count * self._size, self._size):
            with suppress(ValueError):
                values.append(json.loads(self._memory[start : start + self._size]))
        return values


class Counters:
    """Counts by name. Names past the capacity share one count, so that fuzzed names cannot fill memory."""

    _NAME_LENGTH = 120

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._names = Records(capacity, 12 * self._NAME_LENGTH + 2)
        self._counts = integers(capacity + 1)  # the last holds the number of names
        self._slots: dict[str, int] = {}

    def add(self, name: str, amount: int = 1) -> None:
        slot = self._slots.get(name)
        self._counts[self._slot_for(name) if slot is None else slot] += amount

    def _slot_for(self, name: str) -> int:
        used = self._counts[-1]
        if used != len(self._slots):  # an earlier process added them
            self._slots = {known: slot for slot, known in enumerate(self._names.first(used))}
        name = str(name)[: self._NAME_LENGTH]
        if name not in self._slots and used >= self._capacity - 1:
            name = OTHERS
        if name not in self._slots:
            self._names.put(used, name)
            self._slots[name] = used
            self._counts[-1] = used + 1
        return self._slots[name]

    def as_dict(self) -> dict[str, int]:
        return {name: self._counts[slot] for slot, name in enumerate(self._names.first(self._counts[-1]))}
