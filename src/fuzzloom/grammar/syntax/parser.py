"""Parses a spec and the files that it includes."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from fuzzloom.grammar.errors import GrammarError, Place
from fuzzloom.grammar.limits import MAX_FILES, MAX_SPEC_BYTES, Meter
from fuzzloom.grammar.syntax.expressions import Expression, parse_expression
from fuzzloom.grammar.syntax.ir import Counted, Generator, Rule
from fuzzloom.grammar.syntax.lexer import Cursor, Token, logical_lines, string_value
from fuzzloom.grammar.syntax.predefined import PREDEFINED
from fuzzloom.grammar.syntax.productions import parse_body
from fuzzloom.terminal import one_line

START = "<start>"
_MAX_NAME = 4096
_BUILT_IN = "(predefined)"
_UNSUPPORTED = {
    "minimizing": "soft constraints are not supported",
    "maximizing": "soft constraints are not supported",
    "setting": "grammar settings are not supported",
}


@dataclass
class PythonBlock:
    """The Python of one file, with every other line left blank so that line numbers hold."""

    place: Place
    text: str


@dataclass
class Spec:
    file: str
    rules: dict[str, Rule] = field(default_factory=dict)
    constraints: list[Expression] = field(default_factory=list)
    code: list[PythonBlock] = field(default_factory=list)

    def expressions(self) -> list[Expression]:
        rules = self.rules.values()
        bounds = [bound for rule in rules for count in rule.find(Counted) for bound in count.bounds.values()]
        return [*bounds, *(rule.generator.expression for rule in rules if rule.generator), *self.constraints]

    def require(self, name: str, place: Place) -> None:
        if name in self.rules or name in PREDEFINED:
            return
        # Comparing names is slow, so only the first rules of a huge spec are candidates.
        close = get_close_matches(name[:100], [*islice(self.rules, 500), *PREDEFINED], n=1, cutoff=0.75)
        raise GrammarError(place, f"{name} is not defined" + "".join(f"; did you mean {c}?" for c in close))


def read_file(path: Path, place: Place | str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SPEC_BYTES + 1)
        _check_size(len(data), place)
        return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8")
    except OSError as error:
        raise GrammarError(place, f"cannot read the spec: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        column = error.start - data.rfind(b"\n", 0, error.start)
        raise GrammarError(
            Place(str(path), line, column), "this is not UTF-8; save the spec as UTF-8"
        ) from None


def parse_spec(text: str, path: Path | None, confined: bool, meter: Meter) -> Spec:
    """A spec without a path can include nothing, and one that is `confined` nothing outside its folder."""
    parser = _Parser(Spec(str(path or "(spec)")), _real(path.parent) if path and confined else None, meter)
    parser.read(text, [path] if path else [])
    return parser.finish()


def _real(path: Path) -> Path:
    """Before Python 3.13, `Path.resolve` raises on a loop of links."""
    return Path(os.path.realpath(path))


def _check_size(size: int, place: Place | str) -> None:
    if size > MAX_SPEC_BYTES:
        raise GrammarError(
            place, f"a spec, with all that it includes, holds at most {MAX_SPEC_BYTES:,} bytes"
        )


class _Parser:
    def __init__(self, spec: Spec, folder: Path | None, meter: Meter) -> None:
        self._spec, self._folder, self._meter = spec, folder, meter
        self._mentioned: dict[str, Rule] = {}
        self._files: set[Path] = set()
        self._size = 0

    def read(self, text: str, paths: list[Path]) -> None:
        """`paths` leads from the main spec to this one."""
        file = str(paths[-1]) if paths else self._spec.file
        self._size += len(text)
        _check_size(self._size, file)
        text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
        if "\0" in text:
            number = text.count("\n", 0, text.index("\0")) + 1
            raise GrammarError(Place(file, number, 1), "this line holds a NUL; save the spec as UTF-8")
        includes, statements, python = [], [], []
        lines = logical_lines(text, file, self._meter)
        for line in lines:
            first, second = line[:2]
            if first.text == "include" and second.text == "(":
                includes.append(line)
            elif first.text in _UNSUPPORTED and second.text not in ("=", "."):
                raise GrammarError(first.place, _UNSUPPORTED[first.text])
            elif first.text == "where" and second.text != "=":
                while line[-2].text == ":" and (more := next(lines, None)):
                    line[-1:] = more
                statements.append(line)
            elif first.text.startswith("<"):
                statements.append(line)
            elif first.text == "|":
                raise GrammarError(
                    first.place, "to continue a rule, end its line with \\ or put it in brackets"
                )
            else:
                python.append(line)
        # As in Fandango, a file overrides what it includes, and an earlier include overrides a later one.
        for line in reversed(includes):
            self._include(Cursor(line, self._meter), paths)
        if python:
            self._spec.code.append(_python_block(text, python))
        for line in statements:
            self._statements(Cursor(line, self._meter))

    def finish(self) -> Spec:
        spec = self._spec
        if START not in spec.rules:
            raise GrammarError(Place(spec.file, 1, 1), f"the spec has no rule for {START}")
        for rule in spec.rules.values():
            for ref in rule.refs():
                spec.require(ref.rule.name, ref.place)
        selectors = [selector for each in spec.expressions() for selector in each.selectors.values()]
        names = [name for selector in selectors for name in selector.symbols]
        names += self._mentioned
        for name in names:
            if name in PREDEFINED and name not in spec.rules:
                (line,) = logical_lines(f"{name} ::= {PREDEFINED[name]}", _BUILT_IN, self._meter)
                self._statements(Cursor(line, self._meter))
                names += [ref.rule.name for ref in spec.rules[name].refs()]
        return spec

    def _include(self, cursor: Cursor, paths: list[Path]) -> None:
        place = cursor.take().place
        cursor.expect("(")
        if cursor.peek().kind != "string" or not isinstance(name := string_value(cursor.peek()), str):
            raise cursor.unexpected("the name of a file, in quotes")
        cursor.take()
        cursor.expect(")")
        cursor.skip(";")
        if not cursor.done:
            raise cursor.unexpected("the end of the line")
        path = self._find(name, paths, place)
        if path.resolve() in map(Path.resolve, paths):
            raise GrammarError(place, f"{name!r} includes itself")
        if len(self._files) >= MAX_FILES:
            raise GrammarError(place, f"a spec includes at most {MAX_FILES} files")
        if path.resolve() not in self._files:
            self._files.add(path.resolve())
            self.read(read_file(path, place), [*paths, path])

    def _find(self, name: str, paths: list[Path], place: Place) -> Path:
        """The error does not tell whether a file outside the folder exists."""
        shown, problem = one_line(repr(name)), "cannot find {} beside the spec"
        self._meter.spend(1000)
        for spec in reversed(paths) if len(name) <= _MAX_NAME else ():
            path = spec.parent / name
            with suppress(OSError, ValueError):
                if self._folder and not _real(path).is_relative_to(self._folder):
                    problem = (
                        "{} leads out of the spec's folder: move the file into it, or use --allow-python"
                    )
                elif path.is_file():
                    return path
                elif path.exists():  # reading a FIFO or a device may never end
                    problem = "{} is not a regular file"
        raise GrammarError(place, problem.format(shown))

    def _statements(self, cursor: Cursor) -> None:
        while not cursor.done:
            if cursor.skip("where"):
                self._spec.constraints.append(parse_expression(cursor.until(";")))
            else:
                self._production(cursor)
            if not cursor.skip(";") and not cursor.done:
                raise cursor.unexpected("the end of the rule")

    def _production(self, cursor: Cursor) -> None:
        if cursor.peek().kind != "symbol":
            raise cursor.unexpected("a <symbol> whose name is letters, digits and _")
        head = cursor.take()
        cursor.expect("::=")
        body = parse_body(cursor, self._rule, marked=head.place.file != _BUILT_IN)
        rule = self._spec.rules[head.text] = self._rule(head)
        rule.place, rule.source, rule.body = head.place, body, body
        rule.generator = Generator(parse_expression(cursor.until(";"))) if cursor.skip(":=", "=") else None

    def _rule(self, token: Token) -> Rule:
        if token.text not in self._mentioned:
            self._mentioned[token.text] = Rule(token.text, token.place, self._meter)
        return self._mentioned[token.text]


def _python_block(text: str, lines: list[list[Token]]) -> PythonBlock:
    numbers = {number for line in lines for number in range(line[0].place.line, line[-1].place.line + 1)}
    kept = (line if number in numbers else "" for number, line in enumerate(text.split("\n"), 1))
    return PythonBlock(lines[0][0].place, "\n".join(kept))
