"""Telling an exception that a library meant from one that it did not."""

import dis
import sys
from collections.abc import Iterator
from types import FrameType, TracebackType

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.target.packages import KIT_FOLDER, is_pythons_own

_RAISE = dis.opmap["RAISE_VARARGS"]
_NEVER_MEANT = (AssertionError, RecursionError, MemoryError, SystemError, FuzzloomError)


class _ByTraceback(type):
    def __instancecheck__(cls, error: object) -> bool:
        return isinstance(error, Exception | SystemExit) and is_meant(error)


class Refusal(Exception, metaclass=_ByTraceback):
    """For `case.allow`: any exception that the library meant. An `except` clause cannot use it."""


def is_meant(error: BaseException) -> bool:
    """It is of a class of the library's own, comes from its `raise`, or rejects a name that it was given."""
    if isinstance(error, _NEVER_MEANT) and not _is_own(type(error)):
        return False
    if _is_own(type(error)) or isinstance(error, SystemExit):
        return not isinstance(error, FuzzloomError)
    steps = list(_steps(error.__traceback__))[1:]  # the first is the caller's
    inside = [step for step in steps if not step.tb_frame.f_code.co_filename.startswith(KIT_FOLDER)]
    if not inside:  # native code or an operator has refused, unless the call itself is wrong
        wrong = isinstance(error, TypeError) and "argument" in str(error)
        return not (wrong or isinstance(error, NameError | AttributeError))
    code, entry = inside[-1].tb_frame.f_code, inside[0].tb_frame
    if code.co_code[inside[-1].tb_lasti] == _RAISE and not _is_below(inside):
        return True
    if isinstance(error, KeyError) and error.args:
        return _was_given(error.args[0], entry)
    if isinstance(error, AttributeError):
        return _was_given(error.name, entry)
    return isinstance(error, ImportError) or (isinstance(error, OSError) and error.filename is not None)


def _is_own(kind: type) -> bool:
    return kind.__module__.partition(".")[0] not in sys.stdlib_module_names


def _is_below(steps: list[TracebackType]) -> bool:
    """Whether the standard library raised it, called by code of another library."""
    standard = [is_pythons_own(step.tb_frame.f_code.co_filename) for step in steps]
    return standard[-1] and not all(standard)


def _steps(trace: TracebackType | None) -> Iterator[TracebackType]:
    while trace:
        yield trace
        trace = trace.tb_next


def _was_given(key: object, frame: FrameType) -> bool:
    code, names = frame.f_code, frame.f_locals
    count = code.co_argcount + code.co_kwonlyargcount
    given = [names.get(name) for name in code.co_varnames[:count]]
    for name in code.co_varnames[count : count + (code.co_flags & 12).bit_count()]:  # *args and **kwargs
        rest = names.get(name)
        given += rest.values() if isinstance(rest, dict) else rest if isinstance(rest, tuple) else ()
    given += [item for each in given if isinstance(each, list | tuple | set) for item in each]
    return any(key is each or _is_spelled(key, each) for each in given if each is not None)


def _is_spelled(key: object, given: object) -> bool:
    if isinstance(key, str) and isinstance(given, str):
        return key in (given, given.lower(), given.upper())
    return type(key) is type(given) and isinstance(key, int | bytes) and key == given
