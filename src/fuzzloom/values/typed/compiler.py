"""Turns a type into its builder."""

import inspect
import sys
import typing
from collections import Counter, abc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import InitVar, dataclass, field, replace
from enum import Enum
from functools import reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, ForwardRef, Literal, TypeVar, get_args, get_origin

from fuzzloom.errors import FuzzloomError
from fuzzloom.values.reader import Builder, Reader
from fuzzloom.values.typed import aliases, classes, containers
from fuzzloom.values.typed.bounds import Bounds, UnbuildableError, with_metadata
from fuzzloom.values.typed.composites import (
    Choice,
    Constructed,
    Filtered,
    Recursion,
    Union,
    reachable,
    settle,
)
from fuzzloom.values.typed.standard import STANDARD

_MAX_DEPTH = 60  # of brackets
_MAX_NAMED = 300  # classes and aliases, each within the one before
_FRAMES_FOR_EACH = 30
_NO_BOUNDS = Bounds()
_QUALIFIERS = ("Required", "NotRequired", "ReadOnly", "Final")
_SUBCLASSED = (str, bytes, int, float)


@dataclass(frozen=True)
class _Scope:
    """Where an annotation stands."""

    names: Mapping[str, object] = field(default_factory=dict)
    variables: Mapping[object, "tuple[object, _Scope]"] = field(default_factory=dict)
    depth: int = 0


def compile_kind(kind: object, registered: Mapping[object, object]) -> Builder[Any]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _MAX_NAMED * _FRAMES_FOR_EACH)
    try:
        builder = _Compiler(registered).compile(kind, _Scope())
    except UnbuildableError as error:
        raise FuzzloomError(f"cannot draw {_spelled(kind)}: {error}") from None
    finally:
        sys.setrecursionlimit(limit)
    settle(builder)
    return builder


def _spelled(kind: object) -> str:
    """With no module, which is `__main__` in some runs of a harness and not in others."""
    name = getattr(kind, "__qualname__", None) if get_origin(kind) is None else None
    return name or repr(kind).replace("typing.", "")


def _lookup(table: Mapping[object, Any], kind: object) -> Any:
    try:
        return table.get(kind)
    except TypeError:
        return None


def _is_strategy(kind: object) -> bool:
    return any(base.__name__ == "SearchStrategy" for base in type(kind).__mro__)


def _is_alias(kind: object) -> bool:
    return type(kind).__name__ == "TypeAliasType"


def _advice(name: str, reason: str) -> UnbuildableError:
    return UnbuildableError(f"{name} {reason}. Write register_builder({name}, function) above the pattern")


def _self_naming_alias(name: str) -> object:
    """An alias such as `Tree = list["Tree"]` does not know its module."""
    for module in list(sys.modules.values())[::-1]:
        found = getattr(module, "__dict__", {}).get(name)
        if found is not None and get_origin(found) and repr(name) in repr(found):
            return found
    raise NameError(f"name {name!r} is not defined")


def _evaluated(kind: object, scope: _Scope) -> object:
    text = kind.__forward_arg__ if isinstance(kind, ForwardRef) else kind
    if not isinstance(text, str):
        return kind
    try:
        try:
            return eval(text, dict(scope.names))  # the harness's own annotation, as `typing` reads it
        except NameError:
            if not text.isidentifier():
                raise
            return _self_naming_alias(text)
    except Exception as error:
        message = f"the annotation {text!r} cannot be read ({error}): import what it names at run time"
        raise UnbuildableError(message) from None


def _meaning(argument: object, scope: _Scope) -> str:
    """Equal for arguments that stand for the same type."""
    if bound := _lookup(scope.variables, argument):
        return _meaning(*bound)
    free = getattr(argument, "__parameters__", ()) if get_origin(argument) else ()
    return " ".join([repr(argument), *(_meaning(variable, scope) for variable in free)])


def _scopes(kind: Any, outer: _Scope) -> dict[object, _Scope]:
    """The scope of a class or alias, and of each base: a type variable may differ in each."""
    origin = get_origin(kind) or kind
    pairs = zip(getattr(origin, "__parameters__", ()), get_args(kind), strict=False)
    own = _Scope(classes.names_seen_by(origin), {variable: (argument, outer) for variable, argument in pairs})
    scopes = {origin: own}
    for base in getattr(origin, "__dict__", {}).get("__orig_bases__", getattr(origin, "__bases__", ())):
        scopes = _scopes(base, own) | scopes
    return scopes


class _Compiler:
    def __init__(self, registered: Mapping[object, object]) -> None:
        self._registered = dict(registered)
        self._named: dict[object, Builder[Any]] = {}
        self._open = 0

    def compile(self, kind: Any, scope: _Scope, bounds: Bounds = _NO_BOUNDS) -> Builder[Any]:
        if scope.depth > _MAX_DEPTH:
            raise UnbuildableError(f"it is nested more than {_MAX_DEPTH} deep: write a flatter type")
        scope = replace(scope, depth=scope.depth + 1)
        origin, arguments = get_origin(kind), get_args(kind)
        if isinstance(kind, Builder):
            return kind
        if _is_strategy(kind):
            from fuzzloom.values.typed.strategies.strategy import Strategy

            return Strategy(kind)
        if (source := _lookup(self._registered, kind) or _lookup(self._registered, origin)) is not None:
            bounds.only(_spelled(kind))
            return self._once(_spelled(kind), kind, lambda: self._from_source(kind, source, scope))
        if factory := _lookup(STANDARD, kind):
            builder: Builder[Any] = factory(bounds)
            return builder
        if origin is Annotated:
            return self._annotated(arguments[0], arguments[1:], scope, bounds)
        if isinstance(kind, str | ForwardRef):
            found = _evaluated(kind, scope)
            if get_origin(found) is None:
                return self.compile(found, scope, bounds)
            name = kind if isinstance(kind, str) else kind.__forward_arg__
            key = (name, repr(found), repr(bounds), *map(id, scope.variables.values()))
            return self._once(name, key, lambda: self.compile(found, replace(scope, depth=0), bounds))
        if isinstance(kind, TypeVar):
            meant: object = reduce(or_, kind.__constraints__ or (kind.__bound__ or int,))
            return self.compile(*scope.variables.get(kind, (meant, scope)), bounds)
        if isinstance(kind, InitVar):
            return self.compile(kind.type, scope, bounds)
        if getattr(origin, "_name", None) in _QUALIFIERS:
            return self.compile(arguments[0], scope, bounds)
        if isinstance(kind, typing.NewType):
            return self.compile(kind.__supertype__, scope, bounds)
        if kind is typing.Self and "Self" in scope.names:
            return self.compile(scope.names["Self"], scope, bounds)
        if meant := _lookup(aliases.MEANINGS, kind):
            return self.compile(meant, replace(scope, names=vars(aliases)), bounds)
        if origin is typing.Union or origin is UnionType:
            parts = [self.compile(argument, scope, bounds) for argument in arguments]
            return Union(" | ".join(sorted(str(part.kind) for part in parts)), parts)
        return self._container(origin or kind, kind, scope, bounds) or self._other(kind, scope, bounds)

    def _annotated(
        self, kind: object, metadata: Sequence[object], scope: _Scope, outer: Bounds
    ) -> Builder[Any]:
        try:
            bounds = with_metadata(outer, metadata)
            builder = self.compile(next(filter(_is_strategy, metadata), kind), scope, bounds)
        except (TypeError, ValueError, LookupError, ArithmeticError) as error:
            raise UnbuildableError(f"its bounds do not suit {_spelled(kind)} ({error})") from None
        predicates = bounds.predicates[len(outer.predicates) :]
        if not predicates:
            return builder
        optional = type(None) in get_args(kind)
        return Filtered(builder, lambda v: (optional and v is None) or all(test(v) for test in predicates))

    def _container(self, origin: Any, kind: object, scope: _Scope, bounds: Bounds) -> Builder[Any] | None:
        arguments = get_args(kind)
        if getattr(kind, "__unpacked__", False):
            raise UnbuildableError("a tuple cannot be unpacked: write one of fixed length, or tuple[X, ...]")
        if origin is tuple and hasattr(kind, "__args__") and arguments[-1:] != (...,):
            bounds.only("a tuple of fixed length")
            return containers.tuples([self.compile(argument, scope) for argument in arguments])
        if makes := _lookup(containers.SEQUENCES, origin):
            item = arguments[0] if arguments else Any
            hashed = makes in (set, frozenset) and item in (Any, object)
            return containers.sequences(origin, self.compile(abc.Hashable if hashed else item, scope), bounds)
        if any(origin is mapping for mapping in containers.MAPPINGS):
            key, value, *_ = (*(arguments or (Any,)), int if origin is Counter else Any)
            keys = self.compile(abc.Hashable if key in (Any, object) else key, scope)
            return containers.mappings(origin, keys, self.compile(value, scope), bounds)
        return None

    def _other(self, kind: Any, scope: _Scope, bounds: Bounds) -> Builder[Any]:
        origin, arguments = get_origin(kind) or kind, get_args(kind)
        if not _is_alias(origin):
            bounds.only(_spelled(kind))
        if origin is Literal:
            if not arguments:
                raise UnbuildableError("a Literal with no value has none to draw: name at least one")
            spellings = {(a is not None, type(a).__name__, len(repr(a)), repr(a)): a for a in arguments}
            order = sorted(spellings)  # as with a union, the order written cannot count
            return Choice(
                f"Literal[{', '.join(key[-1] for key in order)}]", [spellings[key] for key in order]
            )
        if origin is type and arguments and all(type(a) is not TypeVar for a in arguments):
            options = sorted(get_args(arguments[0]) or arguments, key=_spelled)
            return Choice(f"type[{', '.join(map(_spelled, options))}]", options)
        if origin is abc.Callable:
            raise UnbuildableError("a function cannot be drawn: write case.choice([f, g]) in the pattern")
        if not isinstance(origin, type) and not _is_alias(origin):
            raise UnbuildableError(f"{kind!r} is not a type: write one such as list[int], or a strategy")
        if isinstance(origin, type) and issubclass(origin, Enum):
            return classes.members(origin)
        name = getattr(origin, "__qualname__", origin.__name__)
        key = (origin, tuple(_meaning(argument, scope) for argument in arguments), repr(bounds))
        if _is_alias(origin):
            return self._once(
                name, key, lambda: self.compile(origin.__value__, _scopes(kind, scope)[origin], bounds)
            )
        return self._once(name, key, lambda: self._class(name, origin, _scopes(kind, scope)))

    def _once(self, name: str, key: object, make: Callable[[], Builder[Any]]) -> Builder[Any]:
        """Compile a named type. One that can hold itself is a `Recursion`."""
        if key not in self._named:
            if self._open >= _MAX_NAMED:
                raise FuzzloomError(
                    f"cannot draw {name}: it lies over {_MAX_NAMED} types deep; write a flatter type"
                )
            before = dict(self._named)
            self._named[key] = recursion = Recursion(name)
            self._open += 1
            try:
                builder = make()
            except UnbuildableError:
                self._named = before
                raise
            finally:
                self._open -= 1
            # Those that are still being compiled have no parts yet.
            if not any(
                isinstance(part, Recursion) and not part.parts for part in (builder, *reachable(builder))
            ):
                self._named[key] = builder
            recursion.parts = (builder,)
        return self._named[key]

    def _class(self, name: str, makes: Any, scopes: Mapping[object, _Scope]) -> Builder[Any]:
        def scope_of(member: str) -> _Scope:
            found = scopes.get(classes.annotator_of(makes, member), scopes[makes])
            return replace(found, names={**scopes[makes].names, **found.names, "Self": makes})

        if issubclass(makes, dict) and hasattr(makes, "__required_keys__"):
            required, parts = {}, []
            for key, annotation in makes.__annotations__.items():
                found = _evaluated(annotation, scope := scope_of(key))
                qualifier = getattr(get_origin(found), "_name", None)
                required[key] = qualifier != "NotRequired" and (
                    qualifier == "Required" or key in makes.__required_keys__
                )
                parts.append(self._member(f"{name}[{key!r}]", found, scope))
            return classes.typed_dicts(name, required, parts)
        if inspect.isabstract(makes) or getattr(makes, "_is_protocol", False):
            raise UnbuildableError(
                f"{name} is abstract. Write register_builder({name}, One | Other) with its subclasses"
            )
        base = next((base for base in _SUBCLASSED if issubclass(makes, base)), None)
        try:
            parameters = classes.parameters_of(makes)
            if parameters or base is None:
                return classes.instances(name, makes, self._arguments(name, parameters, scope_of))
        except (ValueError, UnbuildableError) as error:
            if base is None:
                raise (
                    error
                    if isinstance(error, UnbuildableError)
                    else _advice(name, "has no annotated constructor")
                ) from None
        return Constructed(name, makes, (self.compile(base, _Scope()),), makes, base.__getnewargs__)

    def _member(self, place: str, annotation: object, scope: _Scope) -> Builder[Any]:
        try:
            return self.compile(annotation, scope)
        except UnbuildableError as error:
            raise UnbuildableError(f"in {place}, {error}") from None

    def _arguments(
        self, name: str, parameters: Sequence[inspect.Parameter], scope_of: Callable[[str], _Scope]
    ) -> list[tuple[inspect.Parameter, Builder[Any]]]:
        """A parameter that cannot be drawn keeps its default, unless nothing at all would vary."""
        drawn, errors = [], []
        for parameter in parameters:
            scope = scope_of(parameter.name)
            try:
                if parameter.annotation is parameter.empty:
                    raise _advice(name, f"does not annotate its parameter `{parameter.name}`")
                drawn.append(
                    (parameter, self._member(f"{name}.{parameter.name}", parameter.annotation, scope))
                )
            except UnbuildableError as error:
                if parameter.default is parameter.empty or parameter.kind is parameter.POSITIONAL_ONLY:
                    raise
                errors.append(error)
        if errors and not drawn:
            raise errors[0]
        return drawn

    def _from_source(self, kind: object, source: Any, scope: _Scope) -> Builder[Any]:
        if not inspect.isroutine(source) and not hasattr(source, "func"):
            # The source may name the type itself, as in `Annotated[int, ...]` for `int`.
            hidden = self._registered.pop(kind, None) if kind in (source, *get_args(source)) else None
            try:
                return self.compile(source, scope)
            finally:
                self._registered |= {kind: hidden} if hidden else {}
        name = _spelled(kind)
        try:
            parameters = classes.parameters_of(source)
        except ValueError:
            raise _advice(name, "has a builder whose parameters have no names") from None
        scope = replace(scope, names=classes.names_seen_by(source))
        first = _evaluated(parameters[0].annotation, scope) if parameters else None
        draws = first is inspect.Parameter.empty or (isinstance(first, type) and issubclass(first, Reader))
        pairs = self._arguments(name, parameters[draws:], lambda _: scope)
        call = classes.caller(source, [*parameters[:draws], *(parameter for parameter, _ in pairs)])
        parts = [builder for _, builder in pairs]
        if draws:
            return classes.drawing_function(name, call, parts)
        builder = Constructed(name, None, parts, call, classes.unsplittable)
        builder.call = source, tuple(parameter.name for parameter, _ in pairs)
        return builder
