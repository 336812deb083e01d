"""Which exceptions a call may raise, besides those that the library plainly means."""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence, Set

from fuzzloom.oracles.refusals import BadGuess, BadValue
from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import BYTES, FLOAT, INT
from fuzzloom.scaffold.planning.parameters import Reading
from fuzzloom.scaffold.planning.plan import Call, Passed, Plan
from fuzzloom.scaffold.reading import hints
from fuzzloom.scaffold.reading.sources import source_of

_LOOKUPS = re.compile(r"__(get|set|del)item__|(pop|peek|remove|index|first|last|top|get|deque|front)\w*")


def allowed_errors(
    call: Call, reading: Reading, plan: Plan, errors: list[BaseException], has_index: bool
) -> list[type[BaseException]]:
    """`errors` are those of its trials. `has_index` says that an index past the end is an IndexError."""
    found: list[type[BaseException]] = [
        *hints.documented_errors(reading.docstring),
        *_of_arguments(call),
        *_of_lookups(call, errors),
    ]
    found += [IndexError] * has_index
    if errors and not call.examples and all(type(error) is KeyError for error in errors):
        found.append(KeyError)  # it takes one of a few names, and this is how it refuses any other
    # One such as JSONDecodeError names the fault as well as a class of the library's own would.
    found += [type(each) for each in errors if isinstance(each, ValueError) and _names_a_fault(each)]
    # A library with an error class of its own must use it. One without may leave refusing to `int()`.
    if all(kinds.is_standard(type(error)) for error in errors):
        found += _left_to_python(call, reading, plan, errors)
    found = [BadValue if each in (ValueError, OverflowError) else each for each in found]
    covered = {*found, *[ValueError] * (BadValue in found)}
    kept = (each for each in dict.fromkeys(found) if each not in (AssertionError, RecursionError))
    return [each for each in kept if covered.isdisjoint(each.__mro__[1:])]


def _names_a_fault(error: BaseException) -> bool:
    kind = type(error)
    is_particular = kind.__module__ != "builtins" or kind is SyntaxError
    return kinds.is_standard(kind) and is_particular and kind not in (re.error, struct.error)


def _left_to_python(
    call: Call, reading: Reading, plan: Plan, errors: list[BaseException]
) -> Iterator[type[BaseException]]:
    yield from map(type, filter(_names_a_fault, errors))
    leaves = {part for each in call.parameters for part in kinds.walk(each.kind)}
    makers = [
        maker for each in leaves if each.head in plan.subjects for maker in plan.subjects[each.head].makers
    ]
    leaves |= {part for maker in makers for each in maker.parameters for part in kinds.options(each.kind)} & {
        INT,
        FLOAT,
    }
    modules = {each.head.__module__ for each in leaves if isinstance(each.head, type)}
    has_range = leaves & {INT, FLOAT} or modules & {"datetime", "decimal", "fractions"}
    uses_it = reading.function and "raise ValueError" in source_of(reading.function.__code__.co_filename)
    if has_range or uses_it or any(isinstance(error, BadValue) for error in errors):
        yield BadValue
    if "decimal" in modules:
        yield ArithmeticError
    if BYTES in leaves:
        yield UnicodeError


def _of_arguments(call: Call) -> Iterator[type[BaseException]]:
    for each in call.parameters:
        if re.search(r"encoding|charset|codec", each.name):
            yield UnicodeError
        if re.search(r"regex", each.name):
            yield re.error
        if each.is_vague or (each.is_guessed and (each.passed is Passed.STAR or hints.is_held(each.name))):
            yield BadGuess


def _of_lookups(call: Call, errors: list[BaseException]) -> Iterator[type[BaseException]]:
    owner, name = call.member.owner, call.member.name
    is_container = owner is not None and issubclass(owner, Mapping | Sequence | Set)
    if is_container and "sort" in name:
        yield BadGuess  # what it holds may have no order
    if owner and _LOOKUPS.fullmatch(name):
        if is_container or name.startswith("__"):
            yield LookupError
        yield from (type(each) for each in errors if type(each) in (KeyError, IndexError))
