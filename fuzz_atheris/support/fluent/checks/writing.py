"""The oracle for serializers: the text means the tree, parses back to it, and is written the same again."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from ftllexengine.syntax import SerializationDepthError

from fuzz_atheris.support.fluent.checks.libraries import LIBRARIES, Library
from fuzz_atheris.support.fluent.checks.reading import Reading, check_parser, misreading
from fuzz_atheris.support.fluent.checks.serializer_options import check_depth_verdict
from fuzz_atheris.support.fluent.syntax import reference
from fuzz_atheris.support.fluent.syntax.compare import Difference, difference, meaning
from fuzz_atheris.support.fluent.syntax.quirks import Quirk
from fuzz_atheris.support.fluent.syntax.scanner import Rules
from fuzz_atheris.support.fluent.syntax.tree import Resource, has_junk, without_junk
from fuzz_atheris.support.fluent.syntax.writer import spelled, write
from fuzz_common import Case, Triggers


@cache
def _portable(rules: Rules) -> Rules:
    """A serializer's text is for other parsers too, so it may not use escapes that only its own knows."""
    return replace(rules, dialect=rules.dialect - {Quirk.C_ESCAPES})


class _Trip:
    """A tree written (s1), read back by the same library, and written again (s2)."""

    def __init__(self, library: Library, tree: Resource, native: Any = None) -> None:
        self.library = library
        self.tree = tree
        self._native = native or library.from_tree(tree)
        self.s1 = library.serialize(self._native)
        self.miswritten = self.differs_from(reference.parse(self.s1, _portable(library.rules)))
        self._second: tuple[Resource, str] | None = None
        self._read_back: Any = None

    def differs_from(self, other: Resource) -> Difference | None:
        return None if other == self.tree else difference(meaning(self.tree), meaning(other))

    def second_pass(self) -> tuple[Resource, str]:
        if self._second is None:
            self._read_back = native = self.library.parse(self.s1)
            self._second = self.library.to_tree(native), self.library.serialize(native)
        return self._second

    def drifts(self) -> bool:
        """Taking out a trigger can give text that the parser is known to misread, which is no drift."""
        read_back, s2 = self.second_pass()
        wrong = self.differs_from(read_back) and misreading(self.library, self.s1, read_back)
        return s2 != self.s1 and not (wrong and wrong.is_known)

    def writes_as_known(self) -> bool:
        return self.s1 == self._imitated(self._native)

    def drifts_as_known(self) -> bool:
        """Whether each of the three steps gives exactly what the library is known to give."""
        read_back, s2 = self.second_pass()
        wrong = misreading(self.library, self.s1, read_back)
        reads_as_known = wrong is None or wrong.is_known
        return self.writes_as_known() and reads_as_known and s2 == self._imitated(self._read_back)

    def _imitated(self, native: Any) -> str:
        return self.library.imitation.resource(self.library.to_exact_tree(native))

    def evidence(self, source: str | None) -> dict[str, str]:
        return {"source": source or write(self.tree), "s1": self.s1, "s2": self.second_pass()[1]}


def check_serializers(case: Case, resource: Resource) -> None:
    """Both libraries write a tree that was built by hand."""
    for library in LIBRARIES:
        with case.part(library.name):
            check_serializer(case, library, library.writable(resource))


def check_round_trips(case: Case, source: str, expected: Resource | None = None, passes: int = 2) -> None:
    """Both libraries read a source and write their own AST back."""
    for library in LIBRARIES:
        with case.part(library.name):
            if reading := check_parser(case, library, source, expected, count_quirks=True):
                check_writing_back(case, library, source, reading, passes)


def check_writing_back(case: Case, library: Library, source: str, reading: Reading, passes: int = 2) -> None:
    if reading.is_right:
        check_serializer(case, library, library.to_exact_tree(reading.native), reading.native, source, passes)
    else:
        # A misreading need not cost the serializer its turn.
        tree = library.writable(without_junk(reference.parse(source, library.rules)))
        check_serializer(case, library, tree, None, source, passes)


def check_round_trips_of_tree(case: Case, resource: Resource) -> None:
    """The same for a tree, written in a layout that the rest of the input picks."""
    check_round_trips(case, write(resource, case), spelled(resource))


def check_serializer(
    case: Case,
    library: Library,
    tree: Resource,
    native: Any = None,
    source: str | None = None,
    passes: int = 2,
) -> None:
    try:
        trip = _Trip(library, tree, native)
    except SerializationDepthError as error:
        check_depth_verdict(case, tree, library.rules.max_depth, error)
        return
    cause, evidence = None, {}
    if trip.miswritten:
        evidence = trip.evidence(source)
        cause, trip = _blame(trip, library.miswrites, lambda again: again.miswritten, _Trip.writes_as_known)
        if trip.miswritten:
            cause, evidence = trip.miswritten.cause, trip.evidence(source)
    case.check(cause is None, "the written text means the tree", cause, **evidence)
    if trip.miswritten:
        return

    read_back, s2 = trip.second_pass()
    if source is None:
        case.share("junk", has_junk(read_back))
    lost = trip.differs_from(read_back)
    wrong = lost and misreading(library, trip.s1, read_back)
    evidence = trip.evidence(source) if lost else {}
    if not case.check(not lost, "the text parses back to the same tree", wrong and wrong.cause, **evidence):
        return

    cause, evidence = None, {}
    if s2 != trip.s1:
        evidence = trip.evidence(source)
        cause, trip = _blame(trip, library.drifts, _Trip.drifts, _Trip.drifts_as_known)
        if trip.drifts():
            cause, evidence = _drift(trip.s1, trip.second_pass()[1], trip.tree), trip.evidence(source)
    if not case.check(cause is None, "a second pass is stable", cause, **evidence):
        return

    for _ in range(passes - 2):
        later = library.serialize(library.parse(s2))
        case.check(later == s2, "later passes are stable", source=source, s1=s2, s2=later)


def _blame(
    trip: _Trip,
    triggers: Triggers[Resource],
    fails: Callable[[_Trip], object],
    is_known: Callable[[_Trip], bool],
) -> tuple[str | None, _Trip]:
    """Take out known triggers until the failure goes. Returns the last one's cause, and the last trip.

    It stops, with no cause, at a trip whose text is not exactly what the known bugs give.
    """
    for cause, tree in triggers.removals(trip.tree):
        if not is_known(trip):
            break
        trip = _Trip(trip.library, tree)
        if not fails(trip):
            return cause, trip
    return None, trip


def _drift(s1: str, s2: str, tree: Resource) -> str:
    if s1.split() != s2.split():
        change = "text changes"
    else:
        change = "blanks grow" if len(s2) > len(s1) else "blanks shrink or move"
    return f"{change}, {'with' if has_junk(tree) else 'without'} junk"
