"""The oracle for parsers: the tree is the one that the grammar gives, or a known quirk explains it."""

import sys
from collections import Counter
from traceback import walk_stack, walk_tb
from typing import Any, NamedTuple

from fuzz_atheris.support.fluent.checks.libraries import FLUENT_SYNTAX, LIBRARIES, Library
from fuzz_atheris.support.fluent.checks.spans import span_fault
from fuzz_atheris.support.fluent.syntax import reference
from fuzz_atheris.support.fluent.syntax.compare import difference
from fuzz_atheris.support.fluent.syntax.quirks import Quirk
from fuzz_atheris.support.fluent.syntax.tree import Resource, has_junk
from fuzz_atheris.support.fluent.syntax.writer import spelled, write
from fuzz_common import Case, Quirks

# The most frames that lie above the first level of nesting and below the last.
_OTHER_FRAMES = 40
# These move or drop a whole entry, so the spans cannot add up.
_SPAN_SPOILERS = {Quirk.JUNK_BEFORE_COMMENT, Quirk.CRLF_COMMENT}


class Misreading(NamedTuple):
    cause: str
    is_known: bool
    quirks: list[str]
    evidence: dict[str, object]


class Reading(NamedTuple):
    native: Any  # the library's own AST
    is_right: bool


def check_parsers(case: Case, source: str, expected: Resource | None = None) -> None:
    """Both libraries read the source as `expected`, or else as the reference does, with sound spans."""
    for library in LIBRARIES:
        with case.part(library.name):
            check_parser(case, library, source, expected)


def check_parsers_on_tree(case: Case, resource: Resource) -> None:
    """The tree, written in a layout that the rest of the input picks, comes back from both libraries."""
    check_parsers(case, write(resource, case), spelled(resource))


def check_parser(
    case: Case, library: Library, source: str, expected: Resource | None = None, *, count_quirks: bool = False
) -> Reading | None:
    native = parse_within_stack(case, library, source)
    if native is None:
        return None
    return check_reading(case, library, source, native, expected, count_quirks=count_quirks)


def check_reading(
    case: Case,
    library: Library,
    source: str,
    native: Any,
    expected: Resource | None = None,
    *,
    count_quirks: bool = False,
) -> Reading:
    """With `count_quirks`, a wrong tree that known quirks explain exactly is left for the parser fuzzer."""
    tree = library.to_tree(native)
    case.share("junk", has_junk(tree))
    wrong = None if tree == expected else misreading(library, source, tree)
    cause, is_known, quirks, evidence = wrong or (None, False, [], {})
    if is_known and count_quirks:
        case.count("misread through a known quirk")
    else:
        case.check(
            not wrong,
            "the source parses to the tree that the grammar gives",
            cause,
            source=source,
            **evidence,
        )
    complete, in_order = library.name == FLUENT_SYNTAX.name, _SPAN_SPOILERS.isdisjoint(quirks)
    fault = span_fault(native, source, complete=complete, in_order=in_order)
    case.check(not fault, "spans lie in order and hold their node's text", fault, source=source)
    return Reading(native, not wrong)


def parse_within_stack(case: Case, library: Library, source: str) -> Any:
    """The library's AST, or None after a RecursionError: its frames would split one bug many ways."""
    try:
        return library.parse(source)
    except RecursionError as error:
        cause = "deep nesting" if _nesting_filled_stack(library, source, error) else "not through nesting"
        case.check(False, "parsing stays within Python's stack", cause, source=source)
        return None


def _nesting_filled_stack(library: Library, source: str, error: RecursionError) -> bool:
    """Whether the stack was full of levels that the source opens, each at its known cost in frames."""
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    calls = Counter([frame.f_code.co_name for frame in frames])
    room = sys.getrecursionlimit() - len(list(walk_stack(frames[0])))
    used = sum([calls[name] * cost for name, (_, cost) in library.levels.items()])
    are_opened = all(calls[name] <= source.count(sign) for name, (sign, _) in library.levels.items())
    return are_opened and abs(room - used) <= _OTHER_FRAMES


def misreading(library: Library, source: str, tree: Resource) -> Misreading | None:
    """None if `tree` is right. A known quirk is blamed only if imitating the quirks gives this very tree."""

    def imitated(chosen: frozenset[str]) -> Resource:
        return reference.parse(source, library.rules, Quirks(chosen))

    # `explain` would try every subset of some twenty quirks, so this starts from all of them.
    quirks = Quirks(library.quirks)
    quirky, used = reference.parse(source, library.rules, quirks), quirks.met
    expected = reference.parse(source, library.rules) if used else quirky
    wrong = difference(expected, tree)
    if wrong is None:
        return None
    suspects = used
    if tree != quirky:
        # A release may have fixed one of them.
        fixed = next((quirk for quirk in used if imitated(library.quirks - {quirk}) == tree), None)
        suspects = [quirk for quirk in used if quirk != fixed] if fixed else []
    if not suspects:
        wrong = difference(quirky, tree) or wrong
        return Misreading(wrong.cause, False, used, {"expected": wrong.expected, "actual": wrong.actual})
    # Blame the first that is enough on its own.
    enough = (quirk for quirk in suspects[:-1] if imitated(frozenset({quirk})) != expected)
    cause = str(next(enough, suspects[-1]))
    return Misreading(cause, True, used, {"expected": wrong.expected, "actual": wrong.actual})
