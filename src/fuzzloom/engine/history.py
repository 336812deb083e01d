"""The latest inputs of one fuzzing process, in memory that its supervisor can read after it has died."""

from fuzzloom.isolation.sharing import SharedMemory, integers

KEPT_INPUTS = 4096
_SLOTS = KEPT_INPUTS + 1
_KEPT_BYTES = 2 << 20


class History:
    def __init__(self, first_iteration: int, longest_input: int) -> None:
        self._first, self._latest = first_iteration, first_iteration - 1
        self._ring = SharedMemory(max(_KEPT_BYTES, 2 * longest_input))
        self._ends = integers(_SLOTS)  # how many bytes had been written after each input
        self._written = 0

    def push(self, data: bytes) -> int:
        """Returns the number of its iteration."""
        try:
            self._ring.write(data)
        except ValueError:
            fits = len(self._ring) - self._ring.tell()
            self._ring.write(data[:fits])
            self._ring.seek(0)
            self._ring.write(data[fits:])
        self._latest = iteration = self._latest + 1
        self._ends[iteration % _SLOTS] = self._written = self._written + len(data)
        return iteration

    def up_to(self, iteration: int, count: int = 0) -> tuple[bytes, ...]:
        """The last `count`, or all that are kept. Oldest first."""
        size, inputs = len(self._ring), []
        newest = self._ends[iteration % _SLOTS]
        for number in range(max(self._first, iteration - (count or KEPT_INPUTS) + 1), iteration + 1):
            start, end = self._ends[(number - 1) % _SLOTS], self._ends[number % _SLOTS]
            if newest - start <= size:
                head = self._ring[start % size : start % size + end - start]
                inputs.append(head + self._ring[: end - start - len(head)])
        return tuple(inputs)
