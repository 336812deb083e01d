"""Calls that print as source code, so that a finding's evidence can be pasted into Python."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fuzz_common import Case, Quirks, attempt, explain


class Trial(NamedTuple):
    """A call's result beside the expected one. `facts` are the keyword arguments of `case.check`."""

    ok: bool
    facts: dict[str, Any]


def _named(cause: object, result: object) -> object:
    return cause(result) if callable(cause) else cause


class Call:
    def __init__(self, function: Callable[..., Any], /, *args: Any, **options: Any) -> None:
        self.function, self.args, self.options = function, args, options

    def __call__(self) -> Any:
        return self.function(*self.args, **self.options)

    def __repr__(self) -> str:
        arguments = [*map(repr, self.args), *(f"{name}={value!r}" for name, value in self.options.items())]
        return f"{getattr(self.function, '__name__', self.function)}({', '.join(arguments)})"

    def gives(self, expected: object, cause: object = None, *errors: type[Exception]) -> Trial:
        """One of `errors` counts as a wrong result. `cause` may be a function of a wrong result."""
        actual = attempt(self, *errors)
        ok = actual == expected
        return self._trial(ok, None if ok else _named(cause, actual), expected, actual)

    def follows(
        self, model: Callable[[Quirks], object], otherwise: object, *errors: type[Exception]
    ) -> Trial:
        """A model answers None where the documents leave the result open."""
        actual, expected = attempt(self, *errors), model(Quirks())
        settled = expected is None or expected == actual
        cause = None if settled else explain(actual, model, str(_named(otherwise, actual)))
        return self._trial(not cause, cause, expected, actual)

    def _trial(self, ok: bool, cause: object, expected: object, actual: object) -> Trial:
        return Trial(ok, {"cause": cause, "call": self, "expected": expected, "actual": actual})


def check_reading(case: Case, got: Trial) -> bool:
    return case.check(got.ok, "what is written is read back", **got.facts)


def check_data(case: Case, got: Trial) -> bool:
    return case.check(got.ok, "an answer follows the locale's data", **got.facts)
