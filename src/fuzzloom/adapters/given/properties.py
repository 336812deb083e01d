"""What lies inside a test that `@given` has made, and whether it can be fuzzed."""

import inspect
import unittest
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CellType
from typing import Any

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks
from hypothesis import HealthCheck, Phase, settings
from hypothesis.strategies import SearchStrategy
from hypothesis.strategies._internal.strategies import check_strategy

_RUNS_ONE_ITSELF = frozenset({"given", "run_state_machine_as_test"})


class CannotRun(Exception):
    """With the reason, as words that follow the test's name."""


@dataclass(frozen=True)
class Property:
    item: pytest.Function
    test: Any  # the function that `@given` made, inside any other decorators
    search: CellType  # holds what `test` calls in order to search
    machine: type | None  # if the test runs a state machine

    @property
    def inner(self) -> Callable[..., Any]:
        """The function as it was written."""
        inner: Callable[..., Any] = self.test.hypothesis.inner_test
        return inner

    @property
    def strategies(self) -> dict[str, SearchStrategy[Any]]:
        return dict(self.test.hypothesis._given_kwargs)

    @property
    def parameters(self) -> dict[str, object]:
        """Those that pytest gives it."""
        return dict(self.item.callspec.params) if hasattr(self.item, "callspec") else {}

    @property
    def settings(self) -> settings:
        chosen: settings = self.test._hypothesis_internal_use_settings
        return chosen


def title_of(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


def not_fuzzed(item: pytest.Item, reason: object) -> str:
    return f"{title_of(item)} is not fuzzed, since it {reason}"


def uses_hypothesis(item: pytest.Function) -> bool:
    names = getattr(getattr(inspect.unwrap(item.function), "__code__", None), "co_names", ())
    return getattr(item.function, "is_hypothesis_test", False) or not _RUNS_ONE_ITSELF.isdisjoint(names)


def property_of(item: pytest.Function) -> Property:
    """Raises CannotRun."""
    try:
        _check_marks(item)
        found = _unwrapped(item)
        _check_test(found)
    except CannotRun:
        raise
    except (Exception, pytest.fail.Exception) as error:
        raise CannotRun(f"is not valid: {error}") from None
    _check_fixtures(found)
    return found


def _check_marks(item: pytest.Function) -> None:
    if item not in item.session.items:
        raise CannotRun("is deselected by the project's settings for pytest: override them in PYTEST_ADDOPTS")
    if skip := evaluate_skip_marks(item):
        raise CannotRun(f"is skipped: {skip.reason}")
    for owner in item.function, item.cls:
        if getattr(owner, "__unittest_skip__", False):
            raise CannotRun(f"is skipped: {getattr(owner, '__unittest_skip_why__', '')}")
        if getattr(owner, "__unittest_expecting_failure__", False) or evaluate_xfail_marks(item):
            raise CannotRun("is expected to fail")


def _layers(function: Any) -> Iterator[Any]:
    yield function
    if hasattr(function, "__wrapped__"):
        yield from _layers(function.__wrapped__)


def _unwrapped(item: pytest.Function) -> Property:
    function = item.function
    if machine := getattr(function, "_hypothesis_state_machine_class", None):
        from hypothesis.stateful import get_state_machine_test  # few files need it

        function = get_state_machine_test(machine, settings=getattr(item.cls, "settings", None))
    if not hasattr(function, "hypothesis"):
        raise CannotRun("starts Hypothesis from inside its body: put @given on the test itself")
    for layer in _layers(function):
        handle, cells = getattr(layer, "hypothesis", None), list(getattr(layer, "__closure__", None) or ())
        if handle and handle._get_fuzz_target is layer:
            layer()  # Hypothesis has made a test that only raises what is wrong with it
        if len(cells) == 1 and getattr(cells[0].cell_contents, "__module__", "") == "hypothesis.core":
            return Property(item, layer, cells[0], machine)
    raise CannotRun("has a decorator that hides it: use functools.wraps in that, or put it below @given")


def _check_test(found: Property) -> None:
    item, inner = found.item, found.inner
    if Phase.generate not in found.settings.phases:
        raise CannotRun("has settings whose phases leave out `generate`")
    if getattr(inner, "is_hypothesis_test", False):
        raise CannotRun("has @given twice")
    if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
        raise CannotRun("is a generator")
    if inspect.iscoroutinefunction(inner):
        backend = found.parameters.get("anyio_backend")
        if item.get_closest_marker("trio") or "trio" in str(backend):
            raise CannotRun("runs on Trio, and only asyncio is supported")
    if item.cls and issubclass(item.cls, unittest.IsolatedAsyncioTestCase):  # naming it imports asyncio
        raise CannotRun("is in an IsolatedAsyncioTestCase")
    for name, strategy in found.strategies.items():
        check_strategy(strategy, name)
        strategy.validate()
        if strategy.is_empty:
            raise CannotRun(f"has no values to draw for {name}")


def _check_fixtures(found: Property) -> None:
    """As in Hypothesis, runs do not share a test's own fixture unless its settings allow that."""
    info = found.item._fixtureinfo
    may_share = HealthCheck.function_scoped_fixture in found.settings.suppress_health_check
    for name in info.names_closure:
        definitions = info.name2fixturedefs.get(name)
        if not definitions and name != "request":
            raise CannotRun(f"needs the fixture {name}, which is not defined")
        if definitions and name in info.argnames and definitions[-1].scope == "function" and not may_share:
            is_parameter = definitions[-1].func.__module__ == "_pytest.python"
            if not is_parameter:
                raise CannotRun(
                    f"needs the function-scoped fixture {name}: widen its scope, or make it in the test"
                )
