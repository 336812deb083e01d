"""A spec's text as logical lines of tokens. Strings, comments and line breaks follow Python's rules."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from fuzzloom.grammar.errors import GrammarError, Place
from fuzzloom.grammar.limits import MAX_NESTING, Meter
from fuzzloom.terminal import one_line

_TOKEN = re.compile(
    r"""
      (?P<space>   [^\S\n]+ | \\[^\S\n]*\n | \#[^\n]* )
    | (?P<newline> \n )
    | (?P<string>  (?i:[rbf]|u|rb|br|rf|fr)?
                   (?: '''(?:[^'\\]|\\.|'(?!''))*+''' | \"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\"
                     | '(?:[^'\\\n]|\\.)*+' | "(?:[^"\\\n]|\\.)*+" ) )
    | (?P<symbol>  <[^\W\d]\w*+> )
    | (?P<number>  0[xXoObB]\w+ | (?: \d[\d_]*(?:\.[\d_]*)? | \.\d[\d_]* ) (?:[eE][-+]?\d+)? )
    | (?P<name>    \w+ )
    | (?P<sign>    ::= | := | \.\.\.? | \*\* | // | << | >> | -> | <> | [<>=!]= | . )
    """,
    re.VERBOSE | re.DOTALL,
)
BRACKETS = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    kind: str
    text: str
    place: Place
    spaced: bool = False

    @property
    def prefix(self) -> str:
        """The letters before a string's opening quote."""
        return self.text[: self.text.index(self.text[-1])].lower()


def tokenize(text: str, start: Place, meter: Meter) -> Iterator[Token]:
    line, line_start, spaced = start.line, 1 - start.column, False
    for found in _TOKEN.finditer(text):
        meter.spend(3)
        kind, word = found.lastgroup or "", found.group()
        if kind != "space":
            yield Token(kind, word, Place(start.file, line, found.start() - line_start + 1), spaced)
        spaced = kind in ("space", "newline")
        if "\n" in word:
            line += word.count("\n")
            line_start = found.start() + word.rindex("\n") + 1


def logical_lines(text: str, file: str, meter: Meter) -> Iterator[list[Token]]:
    """Each line ends with its newline token, and its brackets are balanced."""
    line: list[Token] = []
    opened: list[Token] = []
    for token in tokenize(text + "\n\n", Place(file, 1, 1), meter):
        if token.text in BRACKETS:
            opened.append(token)
            if len(opened) > MAX_NESTING:
                raise GrammarError(token.place, f"brackets are nested more than {MAX_NESTING} deep")
        elif token.text in BRACKETS.values():
            if not opened or BRACKETS[opened.pop().text] != token.text:
                raise GrammarError(token.place, f"this {token.text} closes nothing")
        elif token.text in ("'", '"'):
            raise GrammarError(token.place, "this string is never closed")
        if token.kind != "newline":
            line.append(token)
        elif line and not opened:
            yield [*line, token]
            line = []
    if opened:
        raise GrammarError(opened[-1].place, f"this {opened[-1].text} is never closed")


def spell(tokens: list[Token]) -> str:
    """The tokens on one line, spaced as they were written."""
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


def parse_python(source: str) -> ast.expr:
    # An unknown escape such as "\d" stands for itself, as it does for Fandango.
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source, mode="eval").body


def string_value(token: Token) -> str | bytes:
    if "f" in token.prefix:
        raise GrammarError(token.place, "an f-string is not supported here")
    if (
        token.text[0] in "'\""
        and "\\" not in token.text
        and token.text.isascii()
        and token.text[1] != token.text[0]
    ):
        return token.text[1:-1]
    try:
        value: str | bytes = ast.literal_eval(parse_python(token.text))
    except (SyntaxError, ValueError) as error:
        raise GrammarError(token.place, f"bad string: {one_line(str(error.args[0]))}") from None
    return value


class Cursor:
    """Reads tokens from the front. The last token only marks the end."""

    def __init__(self, tokens: list[Token], meter: Meter) -> None:
        self.tokens, self.meter = tokens, meter
        self.position, self._last = 0, len(tokens) - 1

    def peek(self, ahead: int = 0) -> Token:
        at = self.position + ahead
        return self.tokens[at if at < self._last else -1]

    @property
    def done(self) -> bool:
        return self.position >= self._last

    def take(self) -> Token:
        if self.done:
            raise self.unexpected("more")
        self.meter.spend(10)
        self.position += 1
        return self.tokens[self.position - 1]

    def skip(self, *texts: str) -> bool:
        if self.position >= self._last or self.tokens[self.position].text not in texts:
            return False
        self.meter.spend(10)
        self.position += 1
        return True

    def expect(self, text: str) -> None:
        if not self.skip(text):
            raise self.unexpected(text)

    def until(self, *texts: str) -> "Cursor":
        """Takes the tokens up to the end, or up to one of `texts` outside brackets, as a new cursor."""
        start, depth = self.position, 0
        while not self.done and (depth or self.peek().text not in texts):
            text = self.take().text
            depth += (text in BRACKETS) - (text in BRACKETS.values())
        return Cursor(self.tokens[start : self.position + 1], self.meter)

    def unexpected(self, wanted: str) -> GrammarError:
        token = self.peek()
        found = "the end of the line" if token.kind == "newline" else f"`{one_line(token.text, 40)}`"
        return GrammarError(token.place, f"expected {wanted}, found {found}")
