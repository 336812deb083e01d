"""What the two reference resolvers share: finding a pattern, and the form of a result."""

from dataclasses import dataclass
from typing import NamedTuple

from babel import Locale

from fuzz_atheris.support.cldr.locales import load
from fuzz_atheris.support.fluent.runtime.programs import Definition, Program, Request
from fuzz_atheris.support.fluent.syntax.tree import MessageReference, Pattern, Term, TermReference
from fuzz_common import Quirks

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
    """Formats one request, as specified or with the library's known bugs."""

    def __init__(self, program: Program, quirks: Quirks | None = None) -> None:
        self.program = program
        self.locale: Locale = load(program.locale)
        self.entries: dict[str, Definition] = {
            "-" * isinstance(entry, Term) + entry.id: entry for entry in program.entries
        }
        self.problems: list[Problem] = []
        self.quirks = quirks or Quirks()

    def format(self, request: Request) -> Expected:
        raise NotImplementedError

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
