"""What pytest and Hypothesis set up around a test: fixtures, warning filters, settings and random seeds."""

import os
import random
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, TextIO

import pytest
from _pytest.config import parse_warning_filter
from hypothesis._settings import default_variable
from hypothesis.internal import entropy

from fuzzloom.adapters.given.properties import Property, not_fuzzed
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.case import Case, Refused

# Hypothesis's default: a fixture may count on being shared by no more examples than this.
_RUNS_A_SETUP = 100
_FREE_FRAMES = 2000  # Hypothesis leaves a test this many
_SEEDED = random.Random(0).getstate()


class Stage:
    """Holds one test at a time, and only in a process that runs inputs."""

    def __init__(self, item: pytest.Item) -> None:
        self._before, self._after = (
            _conftests_hook(item, f"pytest_runtest_{w}") for w in ("setup", "teardown")
        )
        self._held: Property | None = None
        self._runs = 0
        self._call: Callable[[], object] = int
        self._filters: list[Any] = []
        self._untried: set[pytest.Item] = set()
        self._broken: dict[pytest.Item, str] = {}
        self._has_run = False
        self._captured: TextIO | None = None
        nowhere = os.open(os.devnull, os.O_WRONLY)
        self._discarded = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace", closefd=False)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _FREE_FRAMES + 100))
        entropy.get_seeder_and_restorer()  # it looks for NumPy's generator
        self._generators = [each for each in entropy.RANDOMS_TO_MANAGE.values() if each is not random]

    def add(self, test: Property) -> None:
        self._untried.add(test.item)

    def run(self, test: Property, case: Case) -> None:
        """Call the test as pytest does. What it prints is shown only in a replay."""
        output = sys.stdout
        sys.stdout = usual = self._captured or (output if case.is_replay else self._discarded)
        try:
            if test is not self._held or self._runs == _RUNS_A_SETUP:
                self._hold(test, case)
            self._runs += 1
            random.setstate(_SEEDED)
            for generator in self._generators:
                generator.seed(0)
            if not self._filters:
                self._call()
                return
            with warnings.catch_warnings():
                warnings.filters[:0] = self._filters  # type: ignore[index]
                self._call()
        finally:
            if sys.stdout is not usual:  # a fixture has begun or ceased to capture it
                self._captured = None if sys.stdout in (output, self._discarded) else sys.stdout
            sys.stdout = output

    def _hold(self, test: Property, case: Case) -> None:
        """A set-up that fails the first time owes nothing to any input, and so is no finding."""
        item = test.item
        if item not in self._broken:
            held, self._held = self._held, None
            if held:
                self._after(item=held.item, nextitem=item)
            item.session._setupstate.teardown_exact(item.parent)  # type: ignore[arg-type]
            try:
                self._set_up(test)
                self._has_run = True
                return
            except (Exception, pytest.skip.Exception, pytest.fail.Exception) as error:
                if item not in self._untried:
                    raise
                self._broken[item] = not_fuzzed(item, f"cannot be set up: {type(error).__name__}: {error}")
                case.warn(self._broken[item])
            finally:
                self._untried.discard(item)
        if case.is_replay or not (self._has_run or self._untried):
            raise FuzzloomError("; ".join(self._broken.values()))
        raise Refused

    def _set_up(self, test: Property) -> None:
        item = test.item
        item._initrequest()
        self._before(item=item)
        item.session._setupstate.setup(item)
        arguments = {name: item.funcargs[name] for name in item._fixtureinfo.argnames}
        self._call = partial(item.obj, **arguments)
        if test.machine:  # in older releases, its test takes the class
            self._call = partial(test.test, *[test.machine] * test.test.__code__.co_argcount)
        if hasattr(item.instance, "doCleanups"):
            self._call = partial(_as_unittest, item.instance, self._call)
        self._held, self._runs, self._filters = test, 0, _filters_of(item)
        default_variable.value = test.settings


def _conftests_hook(item: pytest.Item, name: str) -> Callable[..., object]:
    """Without the part that pytest and its plugins have in it, which is for a report of one test."""
    plugins = item.config.pluginmanager
    return plugins.subset_hook_caller(
        name, plugins.get_plugins() - set(plugins._getconftestmodules(item.path))
    )


def _as_unittest(instance: Any, call: Callable[[], object]) -> None:
    """Each run has a set-up of its own, so that a finding does not depend on the runs before it."""
    try:
        instance.setUp()
        try:
            call()
        finally:
            instance.tearDown()
    finally:
        if instance._cleanups:
            instance.doCleanups()


def _filters_of(item: pytest.Function) -> list[Any]:
    """Empty unless one of them makes a warning fail the test."""
    marked = [text for mark in item.iter_markers("filterwarnings") for text in mark.args]
    parsed = [
        parse_warning_filter(text, escape=False) for text in item.config.getini("filterwarnings") + marked
    ]
    if not any(action == "error" for action, *_ in parsed):
        return []
    with warnings.catch_warnings():
        warnings.resetwarnings()
        for each in parsed:
            warnings.filterwarnings(*each)
        return list(warnings.filters)
