"""The parameters of a call, with the types that the package gives or suggests for them."""

import inspect
import keyword
import re
import sys
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import ANY, BOOL, BYTES, FLOAT, INT, JSON, NONE, STR, Kind
from fuzzloom.scaffold.planning.plan import SELF, Arguments, Parameter, Passed
from fuzzloom.scaffold.reading import hints, usage
from fuzzloom.scaffold.reading.examples import UNKNOWN, Example
from fuzzloom.scaffold.reading.sources import evaluator, python_function, stubbed
from fuzzloom.scaffold.reading.surface import OPERATORS, Member

_EMPTY = inspect.Parameter.empty
_WRITERS = re.compile(r"dumps?|serialize|encode|packb?|to_json")
_READERS = re.compile(r"loads|parse|decode|from_?string")
_HANDLES = re.compile(r"(.*_)?(fd|fileno|pid|signum)")  # Python raises no audit event for `os.close`
_WAITS = re.compile(r".*(timeout|delay|sleep|wait|interval).*")


class Unknown(Exception):
    """Why a call cannot be made."""


def signature_of(function: Any) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    else:  # noqa: RET505, since mypy checks only the branch of its own version
        return inspect.signature(function)


class Reading:
    """All that is written about one member's parameters. Annotations are code, so use it in the sandbox."""

    def __init__(
        self, member: Member, examples: list[Example], classes: dict[str, type], folder: str
    ) -> None:
        self._member, self._classes, self.folder = member, classes, folder
        self.function = python_function(member.function)
        made = (
            member.function
            if inspect.isclass(member.function)
            else getattr(member.function, "__self__", None)
        )
        self.owner = member.owner or (made if inspect.isclass(made) else None)
        self.docstring = "\n".join(
            {str(each.__doc__ or ""): 0 for each in (member.function, self.function) if each}
        )
        try:
            self._signature = signature_of(member.function)
        except (TypeError, ValueError):  # native code that was asked for by name
            self._signature = inspect.Signature(
                [inspect.Parameter("data", inspect.Parameter.POSITIONAL_ONLY)]
            )
        given = list(self._signature.parameters.values())
        if member.owner and given and given[0].kind is not given[0].VAR_POSITIONAL:
            self._signature = self._signature.replace(parameters=given[1:])
        self.examples = [bound for example in examples if (bound := self._bound(example))]

    def _bound(self, example: Example) -> Arguments:
        arguments: Arguments = {}
        with suppress(TypeError):
            for name, value in self._signature.bind(*example.positional, **example.named).arguments.items():
                kind = self._signature.parameters[name].kind
                if kind is inspect.Parameter.VAR_KEYWORD:
                    arguments |= value
                elif kind is not inspect.Parameter.VAR_POSITIONAL:
                    arguments[name] = value
                elif UNKNOWN not in value:
                    arguments[name] = list(value)
        return {name: value for name, value in arguments.items() if value is not UNKNOWN}

    def parameters(self) -> list[Parameter]:
        found = [Parameter(SELF, Kind(self._member.owner), Passed.RECEIVER)] if self._member.owner else []
        for each in self._signature.parameters.values():
            if each.kind is each.VAR_KEYWORD:
                found += self._keywords(each.name, set(self._signature.parameters))
            elif parameter := self._parameter(each, self.function):
                found.append(parameter)
        return sorted({each.name: each for each in found}.values(), key=lambda each: each.passed)

    def options(self) -> list[str]:
        """The public parameters that have a default."""
        given = self._signature.parameters.items()
        return [name for name, each in given if each.default is not _EMPTY and name[0] != "_"]

    def result(self) -> Kind:
        if inspect.isclass(self._member.function) or self._member.name.strip("_") in OPERATORS:
            return ANY
        written, evaluate = self._written(self._signature.return_annotation, "return", self.function)
        found = kinds.of_result(written[0], evaluate) if len(written) == 1 else ANY
        return ANY if found == NONE else found

    def uses(self, name: str, function: Any = None) -> Iterator[usage.Use]:
        function = function or self.function
        return usage.uses_of(name, function, self.owner) if function else iter(())

    def _written(self, annotation: object, name: str, function: Any) -> tuple[list[object], Any]:
        source = function if function and function.__code__.co_filename[:1] != "<" else self._member.function
        module = str(getattr(source, "__module__", None) or self._member.module)
        is_class = inspect.isclass(source)
        if annotation is _EMPTY:
            place = getattr(source, "__qualname__", "") + ".__init__" * is_class
            return [*stubbed(module, place, name)], evaluator(module)
        return [annotation], evaluator(module)

    def _parameter(self, given: inspect.Parameter, function: Any) -> Parameter | None:
        name, is_star = given.name, given.kind is given.VAR_POSITIONAL
        needed = given.default is _EMPTY and not is_star
        if not needed and (given.kind is given.POSITIONAL_ONLY or name[0] == "_" or _WAITS.fullmatch(name)):
            return None
        if _HANDLES.fullmatch(name):
            if needed:
                raise Unknown(f"its parameter {name} names something of the running process")
            return None
        written, evaluate = self._written(given.annotation, name, function)
        kind = kinds.union(self._annotated(each, evaluate) for each in written)
        is_open = (kind is not None and ANY in kinds.options(kind)) or (
            kind == NONE and "Any" in str(written)
        )
        is_guessed = not written or is_open
        if is_guessed:
            kind = self._guessed(given, function, is_open)
            kind = kind and self._as_written(kind)
        if kind and STR in kinds.options(kind):
            kind = hints.choices_for(name, given.default) or kind
        if not kind or (not needed and kind in (NONE, Kind(kinds.LITERAL, (given.default,)))):
            if needed:
                reason = (
                    "cannot be drawn"
                    if written
                    else "has no known type: annotate it, or show it in a doctest"
                )
                raise Unknown(f"its parameter {name} {reason}")
            return None
        if is_star:
            return Parameter(name, Kind(list, (kind,)), Passed.STAR, is_guessed)
        passed = Passed.KEYWORD if given.kind is given.KEYWORD_ONLY else Passed.POSITION
        return Parameter(name, kind, passed if needed else Passed.OPTION, is_guessed, given.default)

    def _annotated(self, annotation: object, evaluate: Any) -> Kind | None:
        if self.owner and "Self" in str(annotation):
            return Kind(self.owner)
        kind = kinds.of_annotation(annotation, evaluate)
        return kind and self._as_written(kind)

    def _as_written(self, kind: Kind) -> Kind | None:
        """Where a writer takes anything, that is any value of a document."""
        return kinds.replaced(kind, lambda leaf: JSON if leaf == ANY and self._is_writer else leaf)

    @property
    def _is_container(self) -> bool:
        return (
            self.owner is not None
            and issubclass(self.owner, Mapping | Sequence | Set)
            and not issubclass(self.owner, str | tuple)
        )

    @property
    def _is_writer(self) -> bool:
        return bool(_WRITERS.fullmatch(self._member.name))

    def _guessed(self, given: inspect.Parameter, function: Any, takes_anything: bool) -> Kind | None:
        name, default = given.name, None if given.default is _EMPTY else given.default
        if self._member.name.strip("_") in OPERATORS and self.owner:
            return kinds.union([Kind(self.owner), usage.kind_from(self.uses(name, function)) or INT])
        if isinstance(default, bool):
            return BOOL
        values = [example[name] for example in self.examples if name in example]
        values = [item for each in values for item in each] if given.kind is given.VAR_POSITIONAL else values
        shown = [
            kinds.of_value(value) for value in (*values, default) if value is not None or value in values
        ]
        said = hints.documented_kind(self.docstring, name, self._classes)
        used = usage.kind_from(self.uses(name, function))
        if used and ANY in kinds.walk(used) and STR in (said, hints.named_kind(name), *shown):
            used = None  # a loop over text shows no list
        if name == "key" and given.default is None and not values:  # a function, as for `sorted`
            return None
        # The methods of a container must agree on their keys, which may have to be compared.
        if self._is_container and not (said or used) and (hints.is_held(name) or STR not in shown):
            shown = [
                each and kinds.replaced(each, lambda leaf: INT if leaf == STR else leaf) for each in shown
            ]
        if self._member.is_setter:  # its parameter's name says nothing
            return kinds.union([said, *shown, used])
        held = INT if self._member.owner and hints.is_held(name) and not (said or used) else None
        kind = kinds.union([said, *shown, used, held])
        if (
            kind
            and kinds.LITERAL in (heads := {each.head for each in kinds.options(kind)})
            and heads & {str, int}
        ):
            kind = kinds.union(each for each in kinds.options(kind) if each.head != kinds.LITERAL)
        if kind and kind.head == kinds.LITERAL and given.default is _EMPTY:
            return kinds.union(map(kinds.of_value, kind.parts))
        if kind and kind != NONE:
            return kind
        if given.default is None and usage.is_switch(self.uses(name, function)):
            return BOOL
        if self._is_writer and given.default is _EMPTY:
            return (
                kinds.union([JSON, hints.named_kind(name)])
                if name not in ("fp", "file")
                else hints.named_kind(name)
            )
        is_first = name == next(iter(self._signature.parameters), "") and given.default is _EMPTY
        if is_first and not self.function:
            return kinds.union([STR, BYTES])
        if is_first and (self._member.is_wanted or _READERS.fullmatch(self._member.name)):
            return hints.named_kind(name) or STR
        if namesake := self._classes.get(name.title().replace("_", "")):
            return hints.named_kind(name) or Kind(namesake)
        return hints.named_kind(name) or (ANY if takes_anything and given.default is _EMPTY else None)

    def _keywords(self, name: str, taken: set[str]) -> Iterator[Parameter]:
        """What `**name` may hold."""
        found: dict[str, Kind | None] = {}
        if self.function:
            for callee, _, filled in usage.forwarded_to(name, self.function, self.owner):
                for each in signature_of(callee).parameters.values():
                    if each.default is not _EMPTY and each.name not in taken | filled:
                        yield from filter(None, [self._parameter(each, callee)])
                        taken.add(each.name)
            for key, kind in usage.keywords_of(name, self.function, self.owner):
                found[key] = found.get(key) or kind
        examples = [] if self._is_container else self.examples  # there, keywords are keys
        for key, value in (pair for example in examples for pair in example.items()):
            kind = found.get(key)
            found[key] = (
                kind if kind and kind.head == kinds.LITERAL else kinds.union([kind, kinds.of_value(value)])
            )
        for key, kind in found.items():
            kind = hints.choices_for(key, None) or kind or hints.named_kind(key)
            kind = kinds.union([kind, INT]) if kind == FLOAT else kind
            if kind and key not in taken and key.isidentifier() and not keyword.iskeyword(key):
                yield Parameter(key, kind, Passed.OPTION, is_guessed=True)
