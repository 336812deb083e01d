"""The reference parser's position in a source, the limits that it applies and the quirks that it imitates."""

import re
import sys
from dataclasses import dataclass

from fuzz_atheris.support.fluent.syntax.quirks import Quirk
from fuzz_common import Quirks

SPACES = re.compile(" *")
_BLANK = re.compile(r"(?: |\r?\n)*")
LINE_END = re.compile(r"\r?\n|\Z")
NAME = re.compile("[a-zA-Z][a-zA-Z0-9_-]*")


@dataclass(frozen=True, slots=True)
class Rules:
    """What a library documents on top of the grammar. Following these is no finding."""

    max_depth: int = sys.maxsize  # of placeables and calls
    max_junk: int = sys.maxsize  # reading stops at this many
    max_name: int = sys.maxsize
    max_number: int = sys.maxsize
    dialect: frozenset[Quirk] = frozenset()


class Broken(Exception):
    """The grammar does not match at `position`."""

    def __init__(self, position: int) -> None:
        self.position = position
        self.after_text = False  # the enclosing pattern had begun, so the grammar cannot back out of it


class Scanner:
    def __init__(self, source: str, rules: Rules, quirks: Quirks) -> None:
        self.source = source
        self.position = 0
        self.rules = rules
        self.quirks = quirks

    def quirk(self, quirk: Quirk) -> bool:
        """Ask only where the quirk and the grammar part ways: a yes for a bug is remembered as a suspect."""
        return self.quirks.bug(quirk) or quirk in self.rules.dialect

    def peek(self, regex: re.Pattern[str]) -> re.Match[str] | None:
        return regex.match(self.source, self.position)

    def take(self, regex: re.Pattern[str]) -> re.Match[str] | None:
        match = regex.match(self.source, self.position)
        if match:
            self.position = match.end()
        return match

    def expect(self, regex: re.Pattern[str]) -> re.Match[str]:
        if match := regex.match(self.source, self.position):
            self.position = match.end()
            return match
        raise Broken(self.position)

    def at(self, text: str) -> bool:
        return self.source.startswith(text, self.position)

    def skip(self, text: str) -> bool:
        if found := self.source.startswith(text, self.position):
            self.position += len(text)
        return found

    def skip_blank(self) -> str:
        """Returns the character that follows."""
        if (first := self.source[self.position : self.position + 1]) in " \r\n":
            self.position += first == " "
            if (first := self.source[self.position : self.position + 1]) in " \r\n":
                self.expect(_BLANK)
                return self.source[self.position : self.position + 1]
        return first

    def require(self, condition: object) -> None:
        if not condition:
            raise Broken(self.position)

    def name(self) -> str:
        name = self.expect(NAME)[0]
        if len(name) > self.rules.max_name:
            raise Broken(self.position)
        return name
