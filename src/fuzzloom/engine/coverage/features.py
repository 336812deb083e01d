"""Telling libFuzzer that a run did something new, through Atheris's private API."""

import atheris

# Atheris registers counters only between runs, so they are all set aside at the start.
_COUNTERS = 2048
# libFuzzer sees each of these hit counts as a feature of its own.
_HIT_COUNTS = (1, 2, 3, 4, 8, 16, 32, 128)


def reveal_last_counter() -> None:
    """Atheris numbers its counters from 1 but registers them from 0, so libFuzzer never sees the last."""
    atheris._reserve_counter()


class Novelty:
    def __init__(self) -> None:
        self._counters = [atheris._reserve_counter() for _ in range(_COUNTERS)]
        reveal_last_counter()
        self._used = 0

    def mark(self) -> None:
        """Give the running input a feature that no input has had, so that libFuzzer keeps it."""
        lap, place = divmod(self._used, _COUNTERS)
        self._used += 1
        for _ in range(_HIT_COUNTS[lap % len(_HIT_COUNTS)]):
            atheris._trace_branch(self._counters[place])  # looked up now, since Fuzz() rebinds it
