"""Telling whose fault an exception is, and what identifies it."""

import dis
import os
import sys
import traceback
from collections import Counter
from collections.abc import Container, Iterator
from types import CodeType, FrameType
from typing import NamedTuple

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.failure import Failure
from fuzzloom.harness.target.packages import Targets
from fuzzloom.harness.target.source import expression_at, functions_defined

_RAISE = dis.opmap["RAISE_VARARGS"]
_MAX_LEAVES = 20
_MAX_CHAIN = 50


class Traceback:
    """Formats on demand: a known bug may fire a million times and is stored once."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def __repr__(self) -> str:
        return portable("".join(traceback.format_exception(self._error, limit=-50))).rstrip()


def portable(text: str) -> str:
    """Accepted findings are committed, and must not carry one machine's folders."""
    for folder in sorted((folder for folder in sys.path if len(folder) > 1), key=len, reverse=True):
        for quote in "'\"":
            text = text.replace(f"{quote}{folder}{os.sep}", quote)
    return text


class _Step(NamedTuple):
    frame: FrameType
    code: CodeType
    offset: int

    @property
    def is_raise(self) -> bool:
        return self.code.co_code[self.offset] == _RAISE

    def is_tools(self, targets: Targets) -> bool:
        """Hypothesis's frames depend on who draws a value, and pytest's are alike for every failure."""
        top = str(self.frame.f_globals.get("__name__")).partition(".")[0]
        return top in ("hypothesis", "_pytest") and not targets.label(self.code.co_filename)


def _steps(error: BaseException) -> list[_Step]:
    """Innermost first."""
    steps, trace = [], error.__traceback__
    while trace:
        steps.append(_Step(trace.tb_frame, trace.tb_frame.f_code, trace.tb_lasti))
        trace = trace.tb_next
    return steps[::-1]


def failures_from(
    error: BaseException, targets: Targets, harness: Container[str], by_caller: bool = True
) -> list[Failure]:
    """One for each root cause of the target's exception. The kit's own is raised as a FuzzloomError."""
    steps = _steps(error)
    file = steps[0].code.co_filename if steps else ""
    ours = targets.is_kit(file) if isinstance(error, FuzzloomError) else targets.is_kits_fault(file)
    if ours and not isinstance(error, RecursionError | MemoryError):
        reason = str(error) if isinstance(error, FuzzloomError) else f"{type(error).__name__}: {error}"
        calls = [
            step for step in traceback.extract_tb(error.__traceback__) if not targets.is_kit(step.filename)
        ]
        where = f"{calls[-1].filename}, line {calls[-1].lineno}: " if calls else ""
        raise FuzzloomError(where + reason) from error

    failures: dict[tuple[str, str], Failure] = {}
    for root, root_steps in _roots(error, steps, _MAX_CHAIN):
        cause, file = _cause(root, root_steps, targets, harness, by_caller)
        # A handler that raises an error of its own, with no `from`, may be wrapping this one.
        meant = (
            root_steps and root_steps[0].is_raise and not targets.is_standard(root_steps[0].code.co_filename)
        )
        if meant and (handled := root.__context__) and _steps(handled):
            inner, _ = _cause(handled, _steps(handled), targets, harness, by_caller)
            cause += f", after {type(handled).__qualname__} in {inner}"
        failure = Failure("exception", type(root).__qualname__, cause, detail=_text_of(root))
        if root is not error and not isinstance(error, BaseExceptionGroup):
            failure.detail += f", raised as {type(error).__qualname__}"
        failure.evidence, failure.functions = {"traceback": Traceback(error)}, functions_defined(file)
        failures.setdefault((failure.headline, cause), failure)
        if len(failures) == _MAX_LEAVES:
            break
    return list(failures.values())


def _roots(
    error: BaseException, steps: list[_Step], room: int
) -> Iterator[tuple[BaseException, list[_Step]]]:
    """The ends of `raise ... from` and the leaves of groups, each with the whole stack that led to it."""
    grouped = isinstance(error, BaseExceptionGroup)
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    for each in inner:
        own = _steps(each) if each is not None else []
        # A cause that was never raised has no place. A timeout's cancellation is no more than its means.
        if each is None or not room or not (grouped or (own and isinstance(each, Exception))):
            yield error, steps
            continue
        frames = [step.frame for step in steps]
        outer = frames.index(own[-1].frame) + 1 if own and own[-1].frame in frames else 0
        yield from _roots(each, own + steps[outer:], room - 1)


def _cause(
    error: BaseException, steps: list[_Step], targets: Targets, harness: Container[str], by_caller: bool
) -> tuple[str, str]:
    """Where it was raised and who called that; and the file that holds the first of them."""

    def function(step: _Step) -> str:
        return f"{targets.name(step.code.co_filename)}:{step.code.co_qualname}"

    def expression(step: _Step) -> str:
        return f"{function(step)} {expression_at(step.code.co_filename, step.code, step.offset)}"

    steps = [step for step in steps if not (targets.is_kit(step.code.co_filename) or step.is_tools(targets))]
    own = [step for step in steps if not targets.is_standard(step.code.co_filename)] or steps
    if not own:
        return "", ""
    traced = [step for step in own if targets.label(step.code.co_filename)]
    first, file = own[0], own[0].code.co_filename
    if isinstance(error, RecursionError):
        # Where the stack runs out is chance; the functions that recur are the cause.
        counts = Counter(map(function, traced or own))
        if cycle := sorted(name for name, count in counts.items() if count * 20 > counts.total() > 100):
            return ", ".join(cycle), (traced or own)[0].code.co_filename
    places = [expression(first)]
    if steps[0] is not first:
        # The standard library refuses one bad call in many ways, and all are the caller's one bug.
        called = steps[steps.index(first) - 1]
        refusal = steps[0].is_raise or isinstance(error, ValueError) or type(error).__module__ != "builtins"
        places.insert(0, function(called) if refusal else expression(steps[0]))
    # One frame would merge all the bugs that pass through a shared helper; three would split a bug by caller.
    callers = [step for step in traced or own if step.code is not first.code]
    if callers and not targets.label(file) and (traced or file in harness):
        places.append(expression(callers[0]))
    elif callers and callers[0].code.co_filename not in harness and (by_caller or first.is_raise):
        places.append(function(callers[0]))
    return " < ".join(places), steps[0].code.co_filename


def _text_of(error: BaseException) -> str:
    try:
        return str(error)[:500]
    except Exception:
        return "<its __str__ failed>"
