"""Data may be anything of its type. A setting keeps to what a programmer would choose."""

import decimal
import inspect
import pkgutil
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import COUNT, FINITE, FINITE_DECIMAL, FLOAT, INDEX, INT, STR, WIDTH, WORD, Kind
from fuzzloom.scaffold.planning.parameters import Reading
from fuzzloom.scaffold.planning.plan import Arguments, Call, Parameter, Passed
from fuzzloom.scaffold.planning.trials import Outcome
from fuzzloom.scaffold.reading import hints, usage

_GUARDS = re.compile(r"limit|max_?(size|length|items|depth|count)")
_STYLES = re.compile(r"(.*_)?(sep|separator|delimiter|mode|style|lang|locale)")
_TAME = ("abc", "12")


def narrow(call: Call, reading: Reading, run: Callable[[Arguments], Outcome]) -> None:
    """Give each parameter the values that the library's contract allows."""
    given = call.given
    for parameter in given:
        changes: dict[Kind, Kind | None] = {}
        is_setting = _is_setting(parameter, given) or _configures(call)
        if parameter.passed is Passed.OPTION:
            changes |= {FLOAT: FINITE, Kind(decimal.Decimal): FINITE_DECIMAL}
        if STR in kinds.walk(parameter.kind):
            names = list(_shown_names(call, parameter))
            names += _names_in_source(call, parameter, reading, run)
            known = kinds.literal(names) if names else None
            # A constructor keeps the names of features, and its methods look them up later.
            is_closed = inspect.isclass(call.member.function) or (
                is_setting and (known or parameter.is_guessed)
            )
            is_feature = is_closed and re.fullmatch(hints.FEATURES, parameter.name)
            if is_feature or _is_one_of_few(call, parameter, given, run):
                changes[STR] = known
            elif is_setting:
                changes[STR] = kinds.union([known, WORD])
        if INT in kinds.walk(parameter.kind) and is_setting:
            changes[INT] = _range_of(call, parameter, reading)
        if is_setting and _GUARDS.fullmatch(parameter.name):
            changes |= dict.fromkeys((INT, COUNT), WIDTH)  # zero often turns it off
        if kind := kinds.replaced(parameter.kind, lambda leaf: changes.get(leaf, leaf)):  # noqa: B023
            parameter.kind = kind
        if parameter.passed is Passed.OPTION and kind in (None, kinds.NONE):
            call.parameters.remove(parameter)


def _is_setting(parameter: Parameter, given: list[Parameter]) -> bool:
    """What a call needs is its data. If it needs nothing, so is what has no default worth the name."""
    if parameter is given[0] or hints.is_content(parameter.name):
        return False
    if parameter.passed is not Passed.OPTION:
        return bool(_STYLES.fullmatch(parameter.name))
    return given[0].passed is not Passed.OPTION or bool(parameter.default)


def _configures(call: Call) -> bool:
    name = call.member.name
    is_setter = call.member.is_setter or (call.member.owner and name.startswith("set_"))
    return bool(is_setter) and len(call.given) == 1 and not hints.is_content(name)


def _is_one_of_few(
    call: Call, parameter: Parameter, given: list[Parameter], run: Callable[[Arguments], Outcome]
) -> bool:
    """Whether its text must be one of a few names, though nothing checks that."""
    if not call.examples or (parameter is given[0] and parameter.passed is not Passed.OPTION):
        return False
    texts = [option for option in kinds.options(parameter.kind) if STR in kinds.walk(option)]
    values = [*_TAME] if STR in texts else kinds.samples(texts[0], lambda _: [])
    outcomes = (run(call.examples[0] | {parameter.name: value}) for value in values)
    return all(each.crashed and isinstance(each.error, KeyError | ValueError) for each in outcomes)


def _shown(call: Call, parameter: Parameter) -> Iterator[object]:
    for value in parameter.default, *(each.get(parameter.name) for each in call.examples[: call.documented]):
        yield from value if isinstance(value, list | tuple | set) else [value]


def _shown_names(call: Call, parameter: Parameter) -> Iterator[str]:
    return (each for each in _shown(call, parameter) if type(each) is str)


def _names_in_source(
    call: Call, parameter: Parameter, reading: Reading, run: Callable[[Arguments], Outcome]
) -> list[str]:
    """Those that the code looks for, and for features the modules in a folder of the parameter's name."""
    names = [name for use in reading.uses(parameter.name) for name in usage.names_sought(use)]
    if call.examples and re.fullmatch(hints.FEATURES, parameter.name):
        modules = pkgutil.iter_modules([str(Path(reading.folder, parameter.name))])
        names += [each.name for each in modules]
        return [
            name for name in dict.fromkeys(names) if run(call.examples[0] | {parameter.name: [name]}).returned
        ]
    return names


def _range_of(call: Call, parameter: Parameter, reading: Reading) -> Kind:
    """The first that holds each number that the library shows for it."""
    if any(map(usage.is_compared_with_much, reading.uses(parameter.name))):
        return INT
    numbers = [each for each in _shown(call, parameter) if type(each) is int]
    return next((kind for kind in (COUNT, INDEX) if all(each in kinds.RANGES[kind] for each in numbers)), INT)
