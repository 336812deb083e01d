"""One run of a test: it is called as pytest calls it, and draws one example where it would search."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import SkipTest

import pytest
from hypothesis import strategies as st
from hypothesis.core import get_executor
from hypothesis.errors import StopTest, UnsatisfiedAssumption
from hypothesis.internal.conjecture.engine import BUFFER_SIZE
from hypothesis.internal.reflection import proxies
from hypothesis.reporting import with_reporter
from hypothesis.vendor.pretty import RepresentationPrinter

from fuzzloom.adapters.given import database
from fuzzloom.adapters.given.examples import Example, examples_of
from fuzzloom.adapters.given.properties import Property
from fuzzloom.adapters.given.stage import Stage
from fuzzloom.harness.case import Abandoned, Case, Refused
from fuzzloom.harness.evidence.literals import shown
from fuzzloom.harness.recording.recorder import RecordingCase
from fuzzloom.values.typed.strategies.data import Data, DataObject, data_for

_REFUSALS = (UnsatisfiedAssumption, StopTest, SkipTest, pytest.skip.Exception, pytest.xfail.Exception)
_DATA = type(st.data())
_EXECUTOR_METHODS = ("execute_example", "setup_example", "teardown_example")
_HYPOTHESIS_OWN_EVENTS = ("Retried draw from", "Draw for ", "gave up because")
_MOST_REWARDS = 512  # each takes a counter, and adds an input to the corpus


class Runner:
    """The body of a test's pattern."""

    def __init__(self, test: Property, stage: Stage) -> None:
        self.test, self._stage, self.examples = test, stage, examples_of(test)
        self.__name__, self.__module__ = test.inner.__name__, test.item.module.__name__
        self.written = test.item.function  # what the file calls by that name
        self._strategies = list(test.strategies.items())
        parameters = inspect.signature(test.test).parameters.values()
        self._names = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        inner = self._inner = test.inner
        if hasattr(inner, "__wrapped__"):  # Hypothesis gives a decorator its arguments by position
            self._inner = proxies(inner)(lambda *positional, **named: inner(*positional, **named))
        self._has_executor = any(hasattr(test.item.cls, name) for name in _EXECUTOR_METHODS)
        if inspect.iscoroutinefunction(inner) and not hasattr(test.item.cls, "execute_example"):
            self._inner = partial(_on_the_loop, inner)
        # It poses as a function of the test's file, which would have it traced.
        test.test.__code__ = test.test.__code__.replace(co_filename="<given>")
        self._best: dict[str, float] = {}
        self._rewards = 0

    def __call__(self, case: Case) -> None:
        if len(case._bytes) > BUFFER_SIZE:  # Hypothesis would not run so large an example
            raise Refused
        cell = self.test.search
        search, cell.cell_contents = cell.cell_contents, partial(self._in_place_of_search, case)
        try:
            self._stage.run(self.test, case)
        except _REFUSALS:
            raise Refused from None
        except BaseExceptionGroup as group:
            if group.split(_REFUSALS)[1] is None:
                raise Refused from None
            raise
        finally:
            cell.cell_contents = search

    def _in_place_of_search(self, case: Case, /, *positional: object, **named: object) -> None:
        example = self.examples.get(case._bytes) if self.examples else None
        owner = positional[0] if positional else None
        if len(positional) == len(self._names):
            named.update(zip(self._names, positional, strict=True))
            positional = ()
        with data_for(case, self.test.test) as data:
            if owner is not None:
                data.hypothesis_runner = owner
            run = partial(self._replay if case.is_replay else self._run, case, example, positional, named)
            try:
                if self._has_executor:
                    get_executor(owner)(data, run)  # type: ignore[no-untyped-call]
                else:
                    run(data)
            finally:
                if "events" in data.__dict__:
                    _count_events(case, data.events)
        if data.__dict__.get("target_observations"):
            self._aim(case, data.target_observations)

    def _run(self, case: Case, example: Example | None, positional: Any, named: Any, data: Any) -> object:
        if example:
            case.next_bytes(len(case._bytes))
            arguments = example.arguments
        else:
            arguments = {}
            for name, strategy in self._strategies:
                is_ours = type(strategy) is _DATA and type(data) is Data  # Hypothesis's own is slow
                arguments[name] = DataObject(data.draw, data) if is_ours else data.draw(strategy)
        if case.is_replay and isinstance(case, RecordingCase) and not self.test.machine:
            values = {name: it for name, it in arguments.items() if not isinstance(it, st.DataObject)}
            case.tell_arguments(self.test.parameters | values, partial(_described, data))
        if not (example and example.raises):
            return self._inner(*positional, **named, **arguments)
        try:
            self._inner(*positional, **named, **arguments)
        except example.raises as error:
            if isinstance(error, (*_REFUSALS, Refused, Abandoned)):
                raise
        else:
            which = f"{self.__name__}, {case._bytes.decode()}"
            case.check(False, "an example that is marked xfail fails", which)
        return None

    def _replay(self, case: Any, example: Example | None, positional: Any, named: Any, data: Any) -> object:
        """With Hypothesis's own account of notes, later draws and a machine's steps."""
        case.is_narrated = True
        try:
            with with_reporter(case.tell):
                return self._run(case, example, positional, named, data)
        except BaseException:
            if not example and data.length <= BUFFER_SIZE:
                case.note(**{database.EVIDENCE: database.how_to_reproduce(self.test, data.choices)})
            raise

    def _aim(self, case: Case, scores: dict[str, float]) -> None:
        """`target()`: an input that sets a record is kept, as one with new coverage is."""
        for label, score in scores.items():
            if self._rewards < _MOST_REWARDS and score > self._best.get(label, -float("inf")):
                self._best[label] = score
                self._rewards += 1
                case.keep()


def _count_events(case: Case, events: dict[str, Any]) -> None:
    for name, payload in events.items():
        if not name.startswith(_HYPOTHESIS_OWN_EVENTS):
            case.count(name if payload == "" else f"{name}: {payload}")


def _described(data: Any, value: object) -> str:
    """Hypothesis knows how `builds` and `map` made a value."""
    printer = RepresentationPrinter(context=data.context)
    try:
        printer.pretty(value)
    except Exception:
        return shown(value)
    return str(printer.getvalue())


def _on_the_loop(test: Callable[..., Any], /, *positional: object, **named: object) -> None:
    from fuzzloom.harness.calls.loop import run_and_clear  # asyncio is slow to import

    run_and_clear(test(*positional, **named))
