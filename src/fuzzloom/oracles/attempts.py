"""Calls whose refusal is itself the result to be judged."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def attempt(call: Callable[[], T], *refusals: type[Exception]) -> T | Exception:
    """What the call returns, or the one of `refusals` that it raises. Any other exception goes on."""
    try:
        return call()
    except refusals as error:
        return error


def raises(call: Callable[[], object], *refusals: type[Exception]) -> bool:
    """Whether the call raises one of `refusals`. Any other exception goes on."""
    return isinstance(attempt(call, *refusals), refusals)
