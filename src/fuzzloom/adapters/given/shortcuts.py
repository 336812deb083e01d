"""Quicker stand-ins for two parts of Hypothesis, for tests that make strategies while they draw."""

from functools import cache
from typing import Any

from hypothesis.strategies._internal import strategies, utils

_MOST_STRATEGIES = 2048
_fixed_point = strategies.recursive_property


class _Cache(dict[object, object]):
    """Hypothesis's own keeps a heap in order at each look-up."""

    def __setitem__(self, key: object, strategy: object) -> None:
        if len(self) == _MOST_STRATEGIES:
            self.clear()
        super().__setitem__(key, strategy)


class _Circle(BaseException):
    pass


def _property(strategy: Any, name: str, default: object) -> Any:
    """Such as whether it is empty. Only a strategy that holds itself needs the search for a fixed point."""
    forced, cached, calculation = _attributes(name)
    begun = set()

    def value_of(part: Any) -> Any:
        if (value := getattr(part, forced, None)) is None and (value := getattr(part, cached, None)) is None:
            if part in begun:
                raise _Circle
            begun.add(part)
            setattr(part, cached, value := getattr(part, calculation)(value_of))
        return value

    try:
        return value_of(strategy)
    except _Circle:
        return _fixed_point(strategy, name, default)


@cache
def _attributes(name: str) -> tuple[str, str, str]:
    return f"force_{name}", f"cached_{name}", f"calc_{name}"


def take_shortcuts() -> None:
    vars(utils)["_STRATEGY_CACHE"] = _Cache()
    vars(strategies)["recursive_property"] = _property
