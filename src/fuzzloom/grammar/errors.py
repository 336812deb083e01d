"""What can go wrong with a spec, and where."""

from typing import NamedTuple

from fuzzloom.errors import FuzzloomError
from fuzzloom.terminal import one_line


class Place(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


NOWHERE = Place("", 0, 0)


class GrammarError(FuzzloomError):
    """A spec cannot be read, is not supported, or cannot be satisfied."""

    def __init__(self, place: Place | str, message: str) -> None:
        super().__init__(place, message)
        self.place = place

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


class GrammarWarning(UserWarning):
    """A spec works, but probably not as its author meant."""


class Snippet(NamedTuple):
    """The text and place of a constraint, a count or a generator, for error messages."""

    place: Place
    text: str

    def __str__(self) -> str:
        return f"`{one_line(self.text)}`"


class Backtrack(Exception):
    """This attempt at an output or a part has failed, and the caller should try other choices."""


# Not an Exception, since an expression that raises one merely counts as false.
class OutOfTime(BaseException):
    """The time for one output, or for loading, is used up."""


class Runaway(BaseException):
    """Searches keep starting inside one another, and the output should be made again with less recursion."""


def describe(error: BaseException) -> str:
    return one_line(f"{type(error).__name__}: {error}")


def unsatisfied(snippets: list[Snippet], verdict: str, note: str = "") -> GrammarError:
    first, *others = list(dict.fromkeys(snippets))[:4]
    also = "".join(f"\n  together with {other} ({other.place})" for other in others)
    return GrammarError(first.place, f"{verdict} {first}{note}{also}")
