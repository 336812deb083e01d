"""Telling an exception that a library meant from one that it did not."""

import dis
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from types import FrameType, TracebackType

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.target.packages import KIT_FOLDER, is_pythons_own
from fuzzloom.harness.target.source import expression_at

_RAISE = dis.opmap["RAISE_VARARGS"]
_STARS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_SLIP = re.compile(r"^(too many|not enough) values to unpack|^m(in|ax)\(\) .*empty|^substring not found")
_MISFIT = re.compile(
    r"^(?!.*NoneType).*'int'|unhashable type|not supported between|expected at most \d+ argument"
)
_DEMAND = re.compile(
    r"\b(must|should|expect|requires?|invalid|needs?|is not None|isinstance\()", re.IGNORECASE
)
_NEVER_MEANT = (RecursionError, MemoryError, SystemError, FuzzloomError)


class _ByRule(type):
    """Its classes are for `case.allow` and `isinstance`. An `except` clause cannot use them."""

    rule: Callable[[BaseException], bool]

    def __instancecheck__(cls, error: object) -> bool:
        return isinstance(error, Exception | SystemExit) and cls.rule(error)


class Refusal(Exception, metaclass=_ByRule):
    """Any exception that the library meant."""

    @staticmethod
    def rule(error: BaseException) -> bool:
        return is_meant(error)


class BadValue(Exception, metaclass=_ByRule):
    """A value that Python refuses for the library, as `int()` does. Failed unpacking is not one."""

    @staticmethod
    def rule(error: BaseException) -> bool:
        if isinstance(error, TypeError):
            return "offset-naive and offset-aware" in str(error)
        return isinstance(error, ValueError | OverflowError) and not _SLIP.search(str(error)[:100])


class BadGuess(Exception, metaclass=_ByRule):
    """A complaint about an integer that stands in for a value whose type is not known."""

    @staticmethod
    def rule(error: BaseException) -> bool:
        return isinstance(error, TypeError | AttributeError) and bool(_MISFIT.search(str(error)[:100]))


def is_meant(error: BaseException) -> bool:
    """It is of a class of the library's own, comes from its `raise`, or rejects a name that it was given."""
    if isinstance(error, _NEVER_MEANT) and not _is_own(type(error)):
        return False
    if _is_own(type(error)) or isinstance(error, SystemExit):
        return not isinstance(error, FuzzloomError)
    steps = list(_steps(error.__traceback__))[1:]  # the first is the caller's
    inside = [step for step in steps if not step.tb_frame.f_code.co_filename.startswith(KIT_FOLDER)]
    if isinstance(error, AssertionError):
        return len(inside) == 1 and _is_at_entry(inside[0].tb_frame) and _is_demand(error, inside[0])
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
    if (
        type(error) is LookupError or str(error)[:18] == "embedded null byte"
    ):  # no codec or file has that name
        return True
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


def _is_demand(error: AssertionError, step: TracebackType) -> bool:
    code = step.tb_frame.f_code
    return bool(_DEMAND.search(f"{error} {expression_at(code.co_filename, code, step.tb_lasti)}"))


def _is_at_entry(frame: FrameType) -> bool:
    """Whether the function has computed nothing yet, so that an assertion can only be about its arguments."""
    code = frame.f_code
    count = code.co_argcount + code.co_kwonlyargcount + (code.co_flags & _STARS).bit_count()
    return set(frame.f_locals) <= {*code.co_varnames[:count], *code.co_freevars}


def _was_given(key: object, frame: FrameType) -> bool:
    code, names = frame.f_code, frame.f_locals
    count = code.co_argcount + code.co_kwonlyargcount
    given = [names.get(name) for name in code.co_varnames[:count]]
    for name in code.co_varnames[count : count + (code.co_flags & _STARS).bit_count()]:
        rest = names.get(name)
        given += rest.values() if isinstance(rest, dict) else rest if isinstance(rest, tuple) else ()
    given += [item for each in given if isinstance(each, list | tuple | set) for item in each]
    return any(key is each or _is_spelled(key, each) for each in given if each is not None)


def _is_spelled(key: object, given: object) -> bool:
    if isinstance(key, str) and isinstance(given, str):
        return key in (given, given.lower(), given.upper())
    return type(key) is type(given) and isinstance(key, int | bytes) and key == given
