"""What the harness will do: the calls, the classes that they make, and the laws."""

import copy
import inspect
import io
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from types import CodeType
from typing import Any, TypeAlias

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import Kind
from fuzzloom.scaffold.reading.surface import Member

Arguments: TypeAlias = dict[str, Any]  # by the parameter's name
SELF = "self"


class Passed(IntEnum):
    """How an argument is passed. They are drawn in this order."""

    RECEIVER = 0
    POSITION = 1
    STAR = 2
    KEYWORD = 3
    OPTION = 4  # by keyword, or not at all


@dataclass
class Parameter:
    """Without a docstring, Python 3.11 makes one from the signature, and fails on the empty default."""

    name: str
    kind: Kind
    passed: Passed
    is_guessed: bool = False  # so a trial must bear it out
    default: object = inspect.Parameter.empty
    is_vague: bool = False  # nothing says what it holds


@dataclass(eq=False)
class Call:
    member: Member
    parameters: list[Parameter]
    examples: list[Arguments] = field(default_factory=list)  # that it accepted, the documented ones first
    documented: int = 0
    undrawn: list[str] = field(default_factory=list)  # the options that keep their defaults
    seeds: list[Arguments] = field(default_factory=list)  # with those that it did not
    all_on: Arguments = field(default_factory=dict)  # an example with every feature on, if it has any
    allowed: list[type[BaseException]] = field(default_factory=list)  # besides what the library means
    result: Kind = kinds.ANY  # what its annotation promises
    makes: dict[type, list[Arguments]] = field(default_factory=dict)  # the class of each result
    is_async: bool = False
    is_repeatable: bool = True
    reached: set[CodeType] = field(default_factory=set)  # the library's functions that it has run
    weight: int = 1

    @property
    def given(self) -> list[Parameter]:
        """Its parameters, without the object that a method is called on."""
        return [each for each in self.parameters if each.passed is not Passed.RECEIVER]

    @property
    def takes_text(self) -> bool:
        given = self.given
        if not given or given[0].passed is Passed.OPTION or given[0].name in ("key", "name"):
            return False
        return kinds.STR in kinds.options(given[0].kind)

    def run(self, arguments: Arguments, when_ready: Callable[[], object] = bool) -> Any:
        """With fresh values, since the call may change them. `when_ready` is called once they are made."""
        values = {name: fresh(value) for name, value in arguments.items()}
        when_ready()
        positional: list[object] = []
        named = {}
        for each in self.parameters:
            if each.name not in values or each.passed is Passed.RECEIVER:
                continue
            if each.passed >= Passed.KEYWORD:
                named[each.name] = values[each.name]
            else:
                positional += values[each.name] if each.passed is Passed.STAR else [values[each.name]]
        if self.member.is_setter:
            return setattr(values[SELF], self.member.name, *positional)
        function = getattr(values[SELF], self.member.name) if self.member.owner else self.member.function
        return function(*positional, **named)


@dataclass(frozen=True, eq=False, repr=False)
class Made:
    """Stands for the object that a call gives."""

    call: Call
    arguments: Arguments


def fresh(value: Any) -> Any:
    if isinstance(value, Made):
        return value.call.run(value.arguments)
    if type(value) in (list, tuple):
        return type(value)(map(fresh, value))
    if type(value) is dict:
        return {key: fresh(item) for key, item in value.items()}
    if type(value) is type(iter([])):
        return iter(fresh(list(copy.copy(value))))
    return copy.deepcopy(value) if isinstance(value, set | bytearray | io.IOBase | deque | dict) else value


@dataclass(eq=False)
class Subject:
    """A class of the library, of which the harness can make instances."""

    kind: type
    makers: list[Call]
    methods: list[Call] = field(default_factory=list)
    readable: list[str] = field(default_factory=list)  # its properties, and the likes of `__str__`
    settings: dict[str, Kind] = field(default_factory=dict)  # attributes that its user may assign
    copies: bool = False
    comparisons: list[Callable[..., None]] = field(default_factory=list)

    @property
    def examples(self) -> list[Made]:
        ranked = [
            (n, Made(call, each)) for call in self.makers for n, each in enumerate(call.makes[self.kind])
        ]
        return [made for _, made in sorted(ranked, key=lambda pair: pair[0])]


@dataclass
class Inverse:
    """A pair of which one undoes the other. The value to write comes from `source`, or is drawn as `kind`."""

    read: Member
    write: Member
    law: Callable[..., None] | None  # None if one only feeds the other
    source: Call | None = None
    kind: Kind = kinds.ANY
    values: list[Any] = field(default_factory=list)
    in_table: bool = False  # the value is written as a table's only item
    weight: int = 1


@dataclass
class Plan:
    calls: list[Call] = field(default_factory=list)  # of functions and classes
    subjects: dict[type, Subject] = field(default_factory=dict)
    inverses: list[Inverse] = field(default_factory=list)

    def objects(self, kind: type) -> list[Any]:
        return self.subjects[kind].examples[:3] if kind in self.subjects else []

    def samples(self, kind: Kind) -> list[Any]:
        return kinds.samples(kind, self.objects)
