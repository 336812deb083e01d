"""Cutting an input down to what reaches its new edges. Short parents run faster, and mutate better."""

from collections.abc import Generator, Sequence

from fuzzloom.engine.mutation.result import RunResult

_MOST_RUNS = 24
_SHORT = 12


def trimmed(
    payload: bytes, edges: Sequence[int], counters: bytearray, result: RunResult
) -> Generator[bytes, None, bytes]:
    """Yields each try, and looks at the counters when it has run."""
    size, at = len(payload) // 2, len(payload)
    for _ in range(_MOST_RUNS):
        if not edges or len(payload) <= _SHORT or size < 2 or result.overtime:
            break
        shorter = payload[: max(0, at - size)] + payload[at:]
        yield shorter
        if all(counters[edge] for edge in edges):
            payload = shorter
        at -= size
        if at <= 0:
            size, at = min(size, len(payload)) // 2, len(payload)
    return payload
