"""Telling whose fault an exception is, and what caused it."""

import os
import sys
import traceback
from collections import Counter
from itertools import groupby

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.failure import Failure
from fuzzloom.harness.targets import Targets

# One frame would merge all the bugs that pass through a shared helper; three would split a bug by caller.
_FRAMES_IN_CAUSE = 2


class Traceback:
    """Formats on demand: a known bug may fire a million times and is stored once."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def __repr__(self) -> str:
        text = "".join(traceback.format_exception(self._error, limit=-50))
        # Accepted findings are committed, and must not carry one machine's folders.
        for folder in sorted(filter(None, sys.path), key=len, reverse=True):
            text = text.replace(f'File "{folder}{os.sep}', 'File "')
        return text.rstrip()


def failure_from(error: BaseException, targets: Targets, harness: str) -> Failure:
    """Describe the target's exception. The kit's own is raised as a FuzzloomError instead."""
    frames = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    stack = [(code.co_filename, code.co_name) for code in reversed(frames)]
    if targets.is_kit(stack[0][0]) and not isinstance(error, RecursionError | MemoryError):
        reason = str(error) if isinstance(error, FuzzloomError) else f"{type(error).__name__}: {error}"
        calls = [
            step for step in traceback.extract_tb(error.__traceback__) if not targets.is_kit(step.filename)
        ]
        where = f"{calls[-1].filename}, line {calls[-1].lineno}: " if calls else ""
        raise FuzzloomError(where + reason) from error

    places = targets.places(stack, harness)
    # Where the stack runs out is chance; the functions that recur are the cause.
    cycle = sorted(place for place, count in Counter(places).items() if count * 20 > len(places) > 100)
    if isinstance(error, RecursionError) and cycle:
        cause = ", ".join(cycle)
    else:
        cause = " < ".join([place for place, _ in groupby(places)][:_FRAMES_IN_CAUSE])
    return Failure(
        "exception",
        type(error).__qualname__,
        cause,
        detail=_text_of(error),
        evidence={"traceback": Traceback(error)},
    )


def _text_of(error: BaseException) -> str:
    try:
        return str(error)[:500]
    except Exception:
        return "<its __str__ failed>"
