"""What a pattern is given: the input, and the means to judge the target."""

from __future__ import annotations

from collections import deque
from contextlib import AbstractContextManager
from types import TracebackType
from typing import Protocol

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.failure import Failure, PatternName
from fuzzloom.harness.parameters import Parameters
from fuzzloom.values.draws import Draws
from fuzzloom.values.reader import Refused as Refused


class Listener(Protocol):
    """Hears what happens in a case: the engine while fuzzing, a Verdict otherwise."""

    def failed(self, failure: Failure) -> bool:
        """Take note of a failure. True ends the case at once."""

    def raised(self, error: BaseException) -> list[Failure]:
        """Work out the failures that an exception stands for."""

    def count(self, name: str, amount: int) -> None: ...

    def share(self, name: str, hit: bool) -> None: ...

    def part_ended(self, name: str, refused: bool) -> None: ...

    def observed(self, case: Case, name: str, given: object, result: object, lossless: bool) -> None: ...

    def suggest(self, payload: bytes) -> None:
        """Have the running pattern try this input soon."""

    def warn(self, text: str) -> None:
        """Put a warning in the run's report."""

    def keep(self) -> None:
        """Add the running input to the corpus, whatever it covers."""


# Not an Exception, so that no `except Exception` in a pattern or a target swallows it.
class Abandoned(BaseException):
    """The case is over, and all that it found has been heard."""


class Case(Draws):
    """One run of one pattern."""

    __slots__ = ("_listener", "_notes", "checks", "part_name", "pattern", "refused")

    def __init__(self, data: bytes, pattern: PatternName, listener: Listener) -> None:
        self._bytes = data
        self._position = 0
        self._read_to_end = False
        self.boundaries = ()
        self._listener = listener
        self._notes: dict[str, object] | None = None
        self.part_name = ""
        self.pattern = pattern
        self.checks = 0
        self.refused: bool | None = None  # True if the case, or each of its parts, was refused

    def check(self, ok: object, invariant: str, cause: object = None, **evidence: object) -> bool:
        """A false `ok` is a finding. Returns False if the run goes on all the same."""
        self.checks += 1
        if ok:
            return True
        cause_text = "" if cause is None else str(cause)
        self.fail(Failure("invariant", str(invariant), cause_text, evidence=evidence))
        return False

    def equal(
        self, actual: object, expected: object, invariant: str, cause: object = None, **evidence: object
    ) -> bool:
        """`check` for equality, with NaN equal to itself. The evidence tells where they first differ."""
        try:
            if (actual == expected) is True:
                self.checks += 1
                return True
        except Exception:
            pass  # a closer look tells why
        from fuzzloom.harness.evidence.equality import first_difference  # few runs get here

        difference = first_difference(actual, expected)
        evidence = {"difference": difference, **evidence, "expected": expected, "actual": actual}
        return self.check(difference is None, invariant, cause, **evidence)

    def note(self, **evidence: object) -> None:
        """Evidence for whatever fails later in this case, exceptions and hangs included."""
        if self._notes is None:
            self._notes = evidence
        else:
            self._notes |= evidence

    def allow(self, *exceptions: type[BaseException]) -> AbstractContextManager[None, None]:
        """The target's documented refusals. One of them ends the case, or the part."""
        return _Allow(exceptions)

    def part(self, name: str) -> AbstractContextManager[None, bool]:
        """One implementation's share of the case. Its refusal or known bug does not stop the next part."""
        return _Part(self, name)

    def count(self, name: str, amount: int = 1) -> None:
        """Add to a domain metric of the report."""
        self._listener.count(name, amount)

    def share(self, name: str, hit: object) -> None:
        """Track how often something is true, such as the share of sources that are junk."""
        self._listener.share(name, bool(hit))

    def observe(self, given: object, result: object, lossless: bool = False, *, name: str = "") -> None:
        """Feed the entropy oracle: `result` depends on `given` alone, and if `lossless`, identifies it."""
        self._listener.observed(self, name, given, result, lossless)

    # The rest is for the kit.

    def reading(self, data: bytes) -> Case:
        """A registered builder is handed this in place of the case, and may well call `allow` on it."""
        return Case(data, self.pattern, self._listener)

    def warn(self, text: str) -> None:
        self._listener.warn(text)

    def keep(self) -> None:
        self._listener.keep()

    def arguments_for(self, parameters: Parameters, callee: str) -> tuple[list[object], dict[str, object]]:
        """Draw the arguments of a typed pattern, or of the method `callee` of a machine."""
        return parameters.draw(self)

    def step_refused(self, step: str) -> None:
        self._listener.count(f"refused in {self.pattern}.{step}", 1)

    def fail(self, failure: Failure) -> None:
        """Report a failure of the running pattern and part."""
        failure.pattern = self.pattern
        failure.part = self.part_name
        if self._notes:
            failure.evidence = {**self._notes, **failure.evidence}
        if self._listener.failed(failure):
            raise Abandoned

    def absorb(self, error: BaseException) -> bool:
        """Deal with what ended a pattern or a part. Returns whether it was a refusal."""
        if isinstance(error, Refused):
            return True
        if isinstance(error, Abandoned):
            raise error
        if isinstance(error, BaseExceptionGroup):  # a TaskGroup wraps our own exceptions too
            ours, rest = error.split((Refused, Abandoned))
            if ours and ours.subgroup(Abandoned):
                raise Abandoned
            if rest is None:
                return True
            error = rest if ours else error
        for failure in self._listener.raised(error):
            self.fail(failure)
        return False

    def absorb_strays(self, strays: deque[BaseException]) -> None:
        while strays:
            self.absorb(strays.popleft())


class _Allow:
    __slots__ = ("_exceptions",)

    def __init__(self, exceptions: tuple[type[BaseException], ...]) -> None:
        self._exceptions = exceptions

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is None or isinstance(error, Abandoned):
            return
        try:
            allowed = isinstance(error, self._exceptions)
        except TypeError:
            raise FuzzloomError(f"case.allow() takes exception classes, not {self._exceptions}") from None
        if allowed:
            raise Refused


class _Part:
    __slots__ = ("_case", "_name", "_outer")

    def __init__(self, case: Case, name: str) -> None:
        self._case = case
        self._outer = case.part_name
        self._name = f"{self._outer}/{name}" if self._outer else str(name)

    def __enter__(self) -> None:
        self._case.part_name = self._name

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        case = self._case
        try:
            refused = error is not None and case.absorb(error)
        finally:
            case.part_name = self._outer
        case.refused = refused and case.refused is not False
        case._listener.part_ended(self._name, refused)
        return True
