"""Percentiles from a histogram with logarithmic buckets."""

from bisect import bisect_left
from collections.abc import Sequence
from math import floor, log2

BUCKETS_PER_DOUBLING = 16  # a percentile is within 2.2%
BUCKETS = 50 * BUCKETS_PER_DOUBLING  # of nanoseconds: up to 13 days


def add_sorted(histogram: "memoryview[int]", nanoseconds: Sequence[int]) -> None:
    start = 0
    while start < len(nanoseconds):
        bucket = floor(log2(nanoseconds[start] or 1) * BUCKETS_PER_DOUBLING)
        end = bisect_left(nanoseconds, 2 ** ((bucket + 1) / BUCKETS_PER_DOUBLING), start + 1)
        histogram[bucket] += end - start
        start = end


def percentile(histogram: Sequence[int], fraction: float) -> float:
    """In nanoseconds; zero for an empty histogram."""
    left = sum(histogram) * fraction
    for bucket, count in enumerate(histogram):
        left -= count
        if count and left <= 0:
            return float(2 ** ((bucket + 0.5) / BUCKETS_PER_DOUBLING))
    return 0.0
