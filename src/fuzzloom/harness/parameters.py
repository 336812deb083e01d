"""The parameters of a pattern or a step: the case, and values drawn from the annotations."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple, get_type_hints

from fuzzloom.errors import FuzzloomError
from fuzzloom.values.draws import Draws
from fuzzloom.values.reader import Builder

_NAMES_A_CASE = re.compile(r"['\"]?(\w+\.)*(Case|Draws)['\"]?")
_EMPTY = inspect.Parameter.empty


class UndefinedName(FuzzloomError):
    """An annotation names something that the harness may yet define."""


class Parameter(NamedTuple):
    name: str
    builder: Builder[Any] | None  # None for the case
    by_keyword: bool  # it cannot be given by position
    by_position: bool  # it cannot be given by keyword


class Parameters:
    """Those that have no default. One with a default keeps it, as in `def pattern(case, lib=lib)`."""

    def __init__(
        self, owner: str, function: Callable[..., object], scope: Mapping[str, object], *, skip: int = 0
    ) -> None:
        """`scope` holds the local names that annotations may use, and `skip` is 1 for a method."""
        self._owner, self._function, self._scope = owner, function, scope
        self.all = [
            Parameter(
                each.name,
                None if _is_the_case(each) else self._builder(each),
                each.kind is each.KEYWORD_ONLY,
                each.kind is each.POSITIONAL_ONLY,
            )
            for each in list(signature_of(function).parameters.values())[skip:]
            if (each.default is _EMPTY or each.name == "case") and not _is_variadic(each)
        ]
        self._positional = [each.builder for each in self.all if not each.by_keyword]
        self._keywords = [each for each in self.all if each.by_keyword]

    def draw(self, case: Draws) -> tuple[list[object], dict[str, object]]:
        """The arguments, drawn in the order of the parameters."""
        build = case.build
        positional = [case if builder is None else build(builder) for builder in self._positional]
        if not self._keywords:
            return positional, {}
        return positional, {p.name: case if p.builder is None else build(p.builder) for p in self._keywords}

    def _builder(self, parameter: inspect.Parameter) -> Builder[Any]:
        from fuzzloom.values.kinds import builder_for  # only a harness with types pays for importing it

        name, problem = parameter.name, f"the parameter {parameter.name} of {self._owner}"
        if parameter.annotation is _EMPTY:
            raise FuzzloomError(f"{problem} has no type to draw it from: write one, such as `{name}: int`")
        inner = inspect.unwrap(getattr(self._function, "func", self._function))
        module = sys.modules.get(getattr(inner, "__module__", ""))
        names = getattr(inner, "__globals__", None) or getattr(module, "__dict__", {})
        # One by one, since the others may name what is imported only under TYPE_CHECKING.
        holder = SimpleNamespace(__annotations__={name: parameter.annotation})
        try:
            kind = get_type_hints(holder, names, dict(self._scope), include_extras=True)[name]
        except NameError as error:
            raise UndefinedName(
                f"{problem} cannot be drawn: {error}. Import or define it, outside `if TYPE_CHECKING`"
            ) from None
        except Exception as error:
            raise FuzzloomError(f"{problem} has an annotation that is no type: {error}") from None
        try:
            return builder_for(kind)
        except FuzzloomError as error:
            raise FuzzloomError(f"{problem} cannot be drawn: {error}") from None


def signature_of(function: Callable[..., object]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    else:  # noqa: RET505, since mypy checks only the branch of its own version
        return inspect.signature(function)


def takes_only_the_case(function: Callable[..., object]) -> bool:
    """Whether `function(case)` is the whole call. A lone parameter is the case unless it has a type."""
    signature = signature_of(function)
    try:
        (name,) = signature.bind(None).arguments
    except TypeError:
        return False
    only = signature.parameters[name]
    untyped = only.annotation in (_EMPTY, Any, object, "Any", "object")
    return untyped or _is_variadic(only) or _is_the_case(only)


def _is_variadic(parameter: inspect.Parameter) -> bool:
    return parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)


def _is_the_case(parameter: inspect.Parameter) -> bool:
    kind = getattr(parameter.annotation, "__forward_arg__", parameter.annotation)
    if parameter.name == "case" or (isinstance(kind, str) and _NAMES_A_CASE.fullmatch(kind)):
        return True
    return isinstance(kind, type) and Draws in kind.__mro__
