"""Searches that every kind of shrinking uses."""

from collections.abc import Callable
from typing import Any, TypeVar

S = TypeVar("S", bytes, str, list[Any], tuple[Any, ...])

_STRIDES = 12


def delete_runs(left: S, keeps: Callable[[S], bool]) -> S:
    """Take out ever shorter runs of items, from the end, while `keeps` holds of the rest."""
    size = len(left)
    while size:
        end = len(left)
        while end > 0:
            start = max(0, end - size)
            if keeps(shorter := left[:start] + left[end:]):
                left, end = shorter, start
            else:
                # Short runs are tried at every offset: a token or a draw can start anywhere.
                end = start if size > 3 else end - 1
        size = size // 2 if size > 6 else min(3, size - 1)
    return left


def lowest(number: int, keeps: Callable[[int], bool]) -> int:
    """The least number from 0 that `keeps` holds of, given that it holds of `number`.

    The search comes from below, since at a hang or a crash it is the tries that hold which take time.
    """
    low, probe = -1, 0
    while probe < number and not keeps(probe):
        low, probe = probe, probe + 1 if probe < 4 else probe * 2 if probe < 1 << 64 else probe * probe
    number = min(number, probe)
    while number - low > 1:
        middle = (low + number) // 2
        low, number = (low, middle) if keeps(middle) else (middle, number)
    return number


def lowest_in_strides(number: int, keeps: Callable[[int], bool]) -> int:
    """The same where only every second or third number holds, which defeats a plain bisection."""
    for stride in range(1, _STRIDES + 1):
        if stride == 1 or (number >= stride and keeps(number - stride)):
            count, rest = divmod(number if stride == 1 else number - stride, stride)
            number = rest + stride * lowest(count, lambda n: keeps(rest + stride * n))  # noqa: B023
    return number
