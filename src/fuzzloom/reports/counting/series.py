"""A series that stays small however long it runs."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Thinned(Generic[T]):
    """Evenly spaced points from the first on, and the latest. When full, it drops every second one."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._kept: list[T] = []
        self._latest: list[T] = []
        self._seen = 0
        self._stride = 1

    def add(self, point: T) -> None:
        self._latest = [point]
        if self._seen % self._stride == 0:
            self._kept.append(self._latest.pop())
            if len(self._kept) >= self._capacity:
                self._latest = [point] if len(self._kept) % 2 == 0 else []
                del self._kept[1::2]
                self._stride *= 2
        self._seen += 1

    @property
    def points(self) -> list[T]:
        return self._kept + self._latest
