"""Sharing a campaign's time: more for fuzzers that still find coverage, and a floor for each."""

import math
from typing import TypeVar

T = TypeVar("T")

# A fuzzer that finds nothing gets a quarter of the time of the one that finds most.
MOST_WEIGHT = 4
_TURNS_EACH = 4
_SHORTEST_TURN, _LONGEST_TURN = 2.0, 30.0


def turn_seconds(share: float) -> float:
    """The length of a turn, where `share` is each fuzzer's time if all got the same."""
    return min(share, _LONGEST_TURN, max(_SHORTEST_TURN, share / _TURNS_EACH))


def weight(gain: float, best_gain: float) -> float:
    """`gain` is corpus entries earned per second in the fuzzer's last turn."""
    return 1 + (MOST_WEIGHT - 1) * math.sqrt(gain / best_gain) if best_gain else 1


def shard(items: list[T], index: int, count: int) -> list[T]:
    """Every machine sorts alike, so the shards cover each item once. `index` counts from 1."""
    return items[index - 1 :: count]
