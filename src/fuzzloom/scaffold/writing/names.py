"""What a harness calls things, and what it must import for that."""

import builtins
import keyword
import re
import sys
from typing import Any

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import Kind
from fuzzloom.scaffold.reading.surface import Member, Surface

KIT = (
    *("BadGuess", "BadValue", "Case", "Fuzzer", "Json", "Refusal", "Release", "TooDeep"),
    *("instrument", "laws", "register_builder", "sandboxed"),
)
_LOCALS = ("case", "fuzzer", "options", "previous", "result", "self", "subject", "way", "l", "I", "O")
_MODULES = ("collections", "datetime", "decimal", "io", "math", "re")


class Names:
    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.imports: set[str] = set()  # modules from outside the package
        self.modules = {surface.target}
        self.words = {"Case", "Fuzzer", "instrument"}  # of the kit and of `typing`, and aliases
        self.drawn: list[Any] = []  # the classes and words that stand in annotations
        self._reserved = {*KIT, *dir(builtins), *_LOCALS, surface.top}
        self._taken = {*self._reserved, *(kind.head for kind in kinds.ALIASES)}

    def unique(self, *wishes: str) -> str:
        wishes = tuple(re.sub(r"\W", "_", wish, flags=re.ASCII)[:70] for wish in wishes)
        numbered = (f"{wishes[-1]}{number}" for number in range(2, 10_000))
        name = next((wish for wish in wishes if wish not in self._taken), None)
        self._taken.add(name := name or next(each for each in numbered if each not in self._taken))
        return name

    def snake(self, path: str) -> str:
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", path.removeprefix(self.surface.target + "."))
        return re.sub(r"[._]+", "_", words).strip("_").lower()

    def short(self, member: Member) -> str:
        return self.snake(member.path.removeprefix(member.module + "."))

    def variable(self, name: str) -> str:
        return f"{name}_" if name in self._reserved or name in _MODULES or keyword.iskeyword(name) else name

    def word(self, name: str) -> str:
        self.words.add(name)
        return name

    def law(self, name: str) -> str:
        return f"{self.word('laws')}.{name}"

    def path(self, member: Member) -> str:
        self.modules |= {member.module} - {"builtins"}
        return member.path

    def of(self, head: Any) -> str:
        """Of a class, or of a word that stands for a type."""
        if isinstance(head, str):
            return self.word(head)
        if member := self.surface.place_of(head):
            return self.path(member)
        if head is re.error:  # its own name differs between versions
            self.imports.add("re")
            return "re.error"
        if head.__module__.startswith("fuzzloom."):
            return self.word(head.__name__)
        # As in _io or pathlib._local, a class may be defined below its public module.
        public = head.__module__.lstrip("_").partition(".")[0]
        is_public = getattr(sys.modules.get(public), head.__name__, None) is head
        module = public if is_public and "_" in head.__module__ else head.__module__
        if module == "builtins":
            return str(head.__name__)
        self.imports.add(module)
        return f"{module}.{head.__name__}"

    def annotation(self, kind: Kind) -> str:
        self.drawn += dict.fromkeys(leaf.head for leaf in kinds.walk(kind) if leaf.head not in self.drawn)
        return kinds.spelled(kind, self.of)
