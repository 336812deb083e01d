"""What the probes do at run time. Each hands its operand back untouched, and never raises."""

import struct
import sys
from inspect import getattr_static
from typing import Any, TypeVar

from fuzzloom.tracing.calls import Reader, reader_for
from fuzzloom.tracing.records import Record, Test
from fuzzloom.tracing.snapshots import MAX_ITEMS, MAX_MEMBERS, Members, Pairs, contents, snapshot, window

T = TypeVar("T")

# Past this many hits in one run, a probe does nothing, so a long loop costs no more memory than a short one.
MAX_HITS = 80
_TESTS = {"==": Test.EQUAL, "<": Test.LESS, ">": Test.GREATER}
# A call with the wrong arguments, a released buffer, or a container that another thread is changing.
_UNREADABLE = (
    TypeError,
    ValueError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RuntimeError,
    struct.error,
)


class OperandLog:
    def __init__(self) -> None:
        self.sites: list[Site] = []  # those with records, in the order of their first

    def clear(self) -> None:
        for site in self.sites:
            site.reset()
        self.sites = []


class Site:
    """One condition in the source."""

    __slots__ = (
        "_copied",
        "_held",
        "_log",
        "_members",
        "_operator",
        "_reader",
        "_room",
        "_seen",
        "literal",
        "place",
        "records",
    )

    def __init__(self, log: OperandLog, operator: str, literal: object, place: tuple[str, int, int]) -> None:
        self._log, self._operator = log, operator
        self.place = place  # the file, the line, and its number in that file
        self.literal: Any = literal  # the second operand, if it is written in the source
        if operator == "in" and type(literal) is tuple:
            self.literal = Members(literal)
        self._members: Members | None = None
        self._seen: tuple[int, int] | None = None
        self.reset()

    @property
    def is_fixed(self) -> bool:
        """Whether the second operand of its records is written in the source."""
        return (self.literal is not None and self._operator not in ("()", "has", "in")) or type(
            self.literal
        ) is Members

    def reset(self) -> None:
        self.records: list[Record] = []
        self._room, self._copied = MAX_HITS, 0
        self._held: Any = None
        self._reader: Reader | None = None
        if self._members and len(self._members.items) <= MAX_ITEMS:  # a small one may come from the input
            self._seen = None

    def _add(self, record: Record | None) -> None:
        if self._room == MAX_HITS:
            self._log.sites.append(self)
        self._room -= 1
        if record and record[1] is not None and record[2] is not None:
            self.records.append(record)

    def _members_of(self, container: object) -> Members | None:
        if (found := contents(container)) is None:
            return None
        if self._seen != (key := (id(container), found[0])):
            if self._copied > MAX_MEMBERS:  # one that grows in a loop would be copied in each round
                return self._members if self._seen and self._seen[0] == key[0] else None
            self._seen, self._members = key, Members(found[1])
            self._copied += min(found[0], MAX_MEMBERS)
        return self._members

    def _compare(self, left: Any, right: Any) -> None:
        """`left` is a snapshot already."""
        if test := _TESTS.get(self._operator):
            self._add((test, left, snapshot(right)))
        elif type(right) is Members:
            self._add((Test.MEMBER, left, right))
        elif (text := window(right)) is not None:
            self._add((Test.CONTAINS, text, left))
        elif type(right) is range:
            self._add((Test.MEMBER, left, Members([*right[:2], *right[-2:]])))
        else:
            self._add((Test.MEMBER, left, self._members_of(right)))

    def only(self, value: T) -> T:
        """Of a comparison with a literal."""
        if self._room > 0:
            try:
                if self._operator == "has":
                    self._compare(self.literal, value)
                else:
                    self._compare(snapshot(value), self.literal)
            except _UNREADABLE:
                pass
        return value

    def divisor(self, value: T) -> T:
        """Division asks whether it is zero."""
        return self.only(value) if type(value) is int or type(value) is float else value

    def left(self, value: T) -> T:
        if self._room > 0:
            try:
                self._held = snapshot(value)
            except _UNREADABLE:
                self._held = None
        return value

    def right(self, value: T) -> T:
        if self._room > 0 and self._held is not None:
            try:  # noqa: SIM105
                self._compare(self._held, value)
            except _UNREADABLE:
                pass
        return value

    def table(self, value: T) -> T:
        kind = type(value)
        self._held = None
        if self._room > 0 and not (kind is str or kind is list or kind is bytes or kind is tuple):
            try:  # noqa: SIM105
                self._held = self._members_of(value)
            except _UNREADABLE:
                pass
        return value

    def key(self, value: T) -> T:
        if self._held is not None:
            try:  # noqa: SIM105
                self._add((Test.MEMBER, snapshot(value), self._held))
            except _UNREADABLE:
                pass
        return value

    def callee(self, value: T) -> T:
        if self._room > 0 and (found := reader_for(value)):
            self._reader, owner = found
            self._held = owner, len(owner) + self.literal
            if not self.literal:
                self._read(found[0], owner)
        else:
            self._reader = None
        return value

    def argument(self, value: T) -> T:
        reader, held = self._reader, self._held  # another thread may change them
        if reader and held:
            # If a later argument raises, this one stays held, and a view would keep its buffer from growing.
            held[0].append(value if type(value) is not memoryview else _bytes_of(value))
            if len(held[0]) == held[1]:
                self._read(reader, held[0])
        return value

    def _read(self, reader: Reader, arguments: list[object]) -> None:
        self._reader = self._held = None
        try:
            self._add(reader(self._members_of, *arguments))
        except _UNREADABLE:
            self._add(None)

    def subject(self, value: T) -> T:
        """Of a `match`, against one of its cases."""
        if self._room > 0:
            try:  # noqa: SIM105
                self._add((Test.EQUAL, snapshot(value), _filled(self.literal, sys._getframe(1).f_globals)))
            except _UNREADABLE:
                pass
        return value


def _bytes_of(view: object) -> object:
    try:
        return snapshot(view)
    except _UNREADABLE:
        return None


def _filled(template: Any, names: dict[str, Any]) -> object:
    """The template of a case as a snapshot, with its dotted names looked up."""
    if type(template) is list:
        value = dict.get(names, template[0])
        for name in template[1:]:
            value = getattr_static(value, name, None)
        return snapshot(value)
    if type(template) is tuple:
        return tuple(_filled(item, names) for item in template)
    if type(template) is dict:
        return Pairs((key, _filled(item, names)) for key, item in template.items())
    return template
