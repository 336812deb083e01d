"""Telling an exception that a library meant from one that it did not."""

import dis
import inspect
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType, TracebackType

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.case import Case
from fuzzloom.harness.target.packages import KIT_FOLDER, is_pythons_own
from fuzzloom.harness.target.source import expression_at

_RAISE = dis.opmap["RAISE_VARARGS"]
_STARS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_SLIP = re.compile(r"^(too many|not enough) values to unpack|^m(in|ax)\(\) .*empty|^substring not found")
_MISFIT = re.compile(
    r"^(?!.*NoneType).*(['\"]int['\"]|int found|not int$)|unhashable type|not supported between"
    r"|expected at most \d+ argument"
)
_DEMAND = re.compile(
    r"\b(must|should|expect|requires?|invalid|needs?|is not None|isinstance\()", re.IGNORECASE
)
# Python 3.11 may point at the whole statement, and not at its test.
_SHAPE = re.compile(r"`(?:assert )?(?:not )?(?:isinstance\((\w+), .*\)|(\w+)(?: is (?:not )?None)?)[`,]")
_SPREAD = re.compile(r"[( ]\*\*?(\w+)[,)]")
_LEAST_ROUNDS = 8  # of a function that is part of a recursion, and not only on the way to it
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


class TooDeep(Exception, metaclass=_ByRule):
    """Python's refusal of input that is nested too deeply. A recursion that never ends is not one."""

    @staticmethod
    def rule(error: BaseException) -> bool:
        if not isinstance(error, RecursionError) or not error.__traceback__:
            return False
        counts = Counter(step.tb_frame.f_code for step in _steps(error.__traceback__))
        rounds = min((count for count in counts.values() if count >= _LEAST_ROUNDS), default=0)
        cases = (each for each in error.__traceback__.tb_frame.f_locals.values() if isinstance(each, Case))
        # Each level of nesting takes a byte of the input at least.
        return any(rounds <= len(case._bytes) for case in cases)


def is_meant(error: BaseException) -> bool:
    """It is of a class of the library's own, comes from its `raise`, or rejects a name that it was given."""
    if isinstance(error, _NEVER_MEANT) and not _is_own(type(error)):
        return False
    if _is_own(type(error)) or isinstance(error, SystemExit):
        return not isinstance(error, FuzzloomError)
    steps = list(_steps(error.__traceback__))[1:]  # the first is the caller's
    inside = [step for step in steps if not step.tb_frame.f_code.co_filename.startswith(KIT_FOLDER)]
    if isinstance(error, AssertionError):
        return bool(inside) and _is_precondition(error, inside)
    if not inside:  # native code or an operator has refused, unless the call itself is wrong
        wrong = isinstance(error, TypeError) and "argument" in str(error)
        return not (wrong or isinstance(error, NameError | AttributeError))
    code, entry = inside[-1].tb_frame.f_code, inside[0].tb_frame
    if code.co_code[inside[-1].tb_lasti] == _RAISE and not _is_below(inside):
        return True
    if isinstance(error, TypeError) and "argument" in str(error):  # as in `cls(**given)`
        return _is_handed_down(_SPREAD.search(_expression(inside[-1])), inside)
    if isinstance(error, KeyError) and error.args:
        return _was_given(error.args[0], entry)
    if isinstance(error, AttributeError):
        return _was_given(error.name, entry)
    if isinstance(error, UnicodeDecodeError):  # the whole argument is no text, as `json.loads` says too
        return _was_given(error.object, entry)
    if isinstance(error, re.error):  # the caller's regex, and not one that the library put together
        return _was_given(error.pattern, entry)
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


def _expression(step: TracebackType) -> str:
    code = step.tb_frame.f_code
    return expression_at(code.co_filename, code, step.tb_lasti)


def _is_precondition(error: AssertionError, steps: list[TracebackType]) -> bool:
    """Whether it opens the function with a demand, or asks only what sort of thing an argument is."""
    test = _expression(steps[-1])
    if len(steps) == 1 and _is_at_entry(steps[0].tb_frame) and _DEMAND.search(f"{error} {test}"):
        return True
    return _is_handed_down(_SHAPE.match(test), steps)


def _is_handed_down(naming: re.Match[str] | None, steps: list[TracebackType]) -> bool:
    """Whether the variable that it names holds the caller's own argument, which each function passed on."""
    frame = steps[-1].tb_frame
    name = naming and (naming[1] or naming[2])
    if not name or name not in _parameters(frame) or name not in frame.f_locals:
        return False
    value = frame.f_locals[name]
    return all(any(each is value for each in _arguments(step.tb_frame)) for step in steps)


def _parameters(frame: FrameType) -> tuple[str, ...]:
    code = frame.f_code
    return code.co_varnames[
        : code.co_argcount + code.co_kwonlyargcount + (code.co_flags & _STARS).bit_count()
    ]


def _arguments(frame: FrameType) -> list[object]:
    code, names = frame.f_code, frame.f_locals
    count = code.co_argcount + code.co_kwonlyargcount
    given = [names[name] for name in code.co_varnames[:count] if name in names]
    for rest in map(names.get, _parameters(frame)[count:]):
        given.append(rest)
        given += rest.values() if isinstance(rest, dict) else rest if isinstance(rest, tuple) else ()
    return given


def _is_at_entry(frame: FrameType) -> bool:
    """Whether the function has computed nothing yet, so that an assertion can only be about its arguments."""
    return set(frame.f_locals) <= {*_parameters(frame), *frame.f_code.co_freevars}


def _was_given(key: object, frame: FrameType) -> bool:
    given = _arguments(frame)
    given += [item for each in given if isinstance(each, list | tuple | set) for item in each]
    return any(key is each or _is_spelled(key, each) for each in given if each is not None)


def _is_spelled(key: object, given: object) -> bool:
    if isinstance(key, str) and isinstance(given, str):
        return key in (given, given.lower(), given.upper())
    return type(key) is type(given) and isinstance(key, int | bytes) and key == given
