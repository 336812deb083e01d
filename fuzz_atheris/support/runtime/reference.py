"""What the two reference resolvers share: finding a pattern, and owning up to a library's known bugs."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from babel import Locale

from fuzz_atheris.support.fluent.tree import MessageReference, Pattern, Term, TermReference
from fuzz_atheris.support.runtime.programs import Definition, Program, Request

FSI, PDI = "\u2068", "\u2069"


class Problem(NamedTuple):
    """An error that formatting must report."""

    kind: str
    mentions: str = ""  # part of the error's message
    path: tuple[str, ...] | None = None  # the entries that were being resolved, where the error names them


@dataclass(slots=True)
class Expected:
    text: str
    problems: list[Problem]


class Unspecified(Exception):
    """Neither Fluent nor the library says what the result is."""


class Reference:
    """Formats one request. With `faithful`, it repeats the library's known bugs, and lists those that it met.

    So a wrong answer that the faithful run matches is caused by those bugs, and any other is new.
    """

    def __init__(self, program: Program, faithful: bool = False) -> None:
        self.program = program
        self.locale = babel_locale(program.locale)
        self.entries: dict[str, Definition] = {
            "-" * isinstance(entry, Term) + entry.id: entry for entry in program.entries
        }
        self.problems: list[Problem] = []
        self.bugs_met: set[str] = set()
        self._faithful = faithful

    def format(self, request: Request) -> Expected:
        raise NotImplementedError

    def repeats(self, bug: str) -> bool:
        """Asked only where the bug makes a difference."""
        if self._faithful:
            self.bugs_met.add(bug)
        return self._faithful

    def entry(self, reference: MessageReference | TermReference) -> Definition | None:
        return self.entries.get("-" * isinstance(reference, TermReference) + reference.id)

    def isolated(self, text: str) -> str:
        return FSI + text + PDI if self.program.isolating else text


def pattern_in(entry: Definition, attribute: str | None) -> Pattern | None:
    """Of attributes with one name, the last counts."""
    if attribute is None:
        return entry.value
    return {candidate.id: candidate.value for candidate in entry.attributes}.get(attribute)


def full_name(reference: MessageReference | TermReference) -> str:
    suffix = f".{reference.attribute}" if reference.attribute else ""
    return "-" * isinstance(reference, TermReference) + reference.id + suffix


@cache
def babel_locale(code: str) -> Locale:
    return Locale.parse(code)
