"""Sharing a campaign's time: more for fuzzers that still find coverage, and a floor for each."""

import math

# A fuzzer that finds nothing gets a quarter of the time of the one that finds most.
MOST_WEIGHT = 4
_TURNS_EACH = 4
_SHORTEST_TURN, _LONGEST_TURN = 2.0, 30.0


def turn_seconds(share: float) -> float:
    """The length of a turn, where `share` is each fuzzer's time if all got the same."""
    return min(share, _LONGEST_TURN, max(_SHORTEST_TURN, share / _TURNS_EACH))


def weight(rate: float, best_rate: float) -> float:
    """`rate` is the inputs added to the corpus each second of the fuzzer's last turn."""
    return 1 + (MOST_WEIGHT - 1) * math.sqrt(rate / best_rate) if best_rate else 1
