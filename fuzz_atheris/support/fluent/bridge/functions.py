"""Callables with drawn signatures that record their calls. No drawn text is compiled."""

import keyword
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from inspect import Parameter, Signature
from types import MethodType
from typing import Any, Literal, TypeAlias

from ftllexengine.runtime.function_bridge import fluent_function

from fuzz_common import Draws
from fuzzloom.values import text

Call: TypeAlias = tuple[tuple[object, ...], dict[str, object]]
Shape: TypeAlias = Literal["function", "lambda", "bound method", "unbound method", "nameless"]

_SHAPES: tuple[Shape, ...] = ("function", "lambda", "bound method", "unbound method", "nameless")
_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


@dataclass(frozen=True, slots=True)
class Name:
    """One name in both conventions, each put together from the same words."""

    python: str
    ftl: str


@dataclass(slots=True)
class Function:
    callable: Callable[..., Any]
    python_name: str
    signature: Signature
    mapping: dict[str, str]  # From FTL's names to Python's.
    takes_locale: bool = False
    result: object = "result"
    error: BaseException | None = None
    calls: list[Call] = field(default_factory=list)

    def fits(self, call: Call) -> bool:
        try:
            self.signature.bind(*call[0], **call[1])
        except TypeError:
            return False
        return True

    def has_room_for_locale(self) -> bool:
        parameters = self.signature.parameters.values()
        room = sum(p.kind in _POSITIONAL and p.name != "self" for p in parameters)
        return room >= 2 or any(p.kind == Parameter.VAR_POSITIONAL for p in parameters)

    def mark_for_locale(self) -> None:
        self.callable, self.takes_locale = fluent_function(inject_locale=True)(self.callable), True

    def __repr__(self) -> str:
        return f"{self.python_name}{self.signature}" + " with the locale" * self.takes_locale


def name(draws: Draws, *, private: bool = True) -> Name:
    """Leading underscores, if `private` allows them, are no part of the FTL name."""
    style = draws.integer(0, 63)
    words = [text.word(draws, 3)]
    words += [text.word(draws, 3, string.ascii_lowercase + "019") for _ in range((1, 0, 2, 4)[style % 4])]
    if keyword.iskeyword(words[0]):
        words[0] += "x"
    lead, gap, tail = "", "_", ""
    match style // 4:
        case 12 | 13 if private:
            lead = "_" * (style // 4 - 11)
        case 14:
            gap = "__"
        case 15:
            tail = "_"
    return Name(lead + gap.join(words) + tail, words[0] + "".join(w[0].upper() + w[1:] for w in words[1:]))


def names(draws: Draws, count: int) -> list[Name]:
    """Up to `count`, which differ in FTL."""
    return list({drawn.ftl: drawn for drawn in (name(draws) for _ in range(count))}.values())


def twin(draws: Draws, original: Name) -> Name:
    """Another Python name for the same FTL name."""
    spellings = ("_" + original.python, original.python + "_", original.ftl)
    spelling = draws.choice(spellings)
    return Name(spellings[0] if spelling == original.python else spelling, original.ftl)


def function(draws: Draws, max_parameters: int = 4, *, given: Sequence[Name] | None = None) -> Function:
    """Any kind of callable, with any kinds of parameter."""
    shape, layout = draws.choice(_SHAPES), draws.integer(0, 15)
    left = list(names(draws, draws.integer(0, max_parameters)) if given is None else given)
    kinds: list[Any] = [draws.choice((*reversed(_POSITIONAL), Parameter.KEYWORD_ONLY)) for _ in left]
    if layout & 1 and kinds:
        kinds[0] = Parameter.VAR_POSITIONAL
    if layout & 2 and kinds:
        kinds[-1] = Parameter.VAR_KEYWORD
    required = layout // 4
    parameters = []
    for index, (parameter, kind) in enumerate(zip(left, sorted(kinds), strict=True)):
        optional = index >= required and kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
        parameters.append(Parameter(parameter.python, kind, default=None if optional else Parameter.empty))
    mapping = {parameter.ftl: parameter.python for parameter in left}
    return _build(shape, name(draws).python, parameters, mapping)


def open_function(draws: Draws, keywords: int = 2) -> Function:
    """One that takes any arguments, and has a few of its own by name."""
    given = [Name("ARGS", "ARGS"), *names(draws, keywords), Name("REST", "REST")]
    parameters = [
        Parameter("ARGS", Parameter.VAR_POSITIONAL),
        *(Parameter(each.python, Parameter.KEYWORD_ONLY, default=None) for each in given[1:-1]),
        Parameter("REST", Parameter.VAR_KEYWORD),
    ]
    return _build("function", name(draws).python, parameters, {each.ftl: each.python for each in given})


def _build(shape: Shape, title: str, parameters: list[Parameter], mapping: dict[str, str]) -> Function:
    def record(*args: object, **kwargs: object) -> object:
        args = args[shape == "bound method" :]
        made.calls.append((args, kwargs))
        made.signature.bind(*args, **kwargs)
        if made.error:
            raise made.error
        return made.result

    declared = Signature([Parameter("self", Parameter.POSITIONAL_ONLY)] * ("method" in shape) + parameters)
    title = {"lambda": "<lambda>", "nameless": "unknown"}.get(shape, title)
    record.__name__ = title
    vars(record)["__signature__"] = declared
    made = Function(record, title, declared, mapping)
    if shape == "bound method":
        made.callable, made.signature = MethodType(record, object()), Signature(parameters)
    elif shape == "nameless":
        made.callable = partial(record)
    return made


def named_arguments(
    draws: Draws, mapping: Mapping[str, str], value: Callable[[Draws], object]
) -> dict[str, Any]:
    """Mostly the function's FTL names; at times its Python names, or names that it does not have."""
    known = [*mapping, *mapping, *mapping.values()]
    named = {}
    for _ in draws.times(0, 3):
        index = draws.integer(0, len(known))
        named[known[index] if index < len(known) else name(draws).ftl] = value(draws)
    return named


def translated(mapping: Mapping[str, str], named: Mapping[str, object]) -> dict[str, object]:
    return {mapping.get(key, key): value for key, value in named.items()}
