"""Percentiles from a histogram with logarithmic buckets."""

from collections.abc import Sequence

BUCKETS_PER_DOUBLING = 16  # a percentile is within 2.2%
BUCKETS = 50 * BUCKETS_PER_DOUBLING  # of nanoseconds: up to 13 days


def percentile(histogram: Sequence[int], fraction: float) -> float:
    """In nanoseconds; zero for an empty histogram."""
    left = sum(histogram) * fraction
    for bucket, count in enumerate(histogram):
        left -= count
        if count and left <= 0:
            return float(2 ** ((bucket + 0.5) / BUCKETS_PER_DOUBLING))
    return 0.0
