"""Splits a spec and the files that it includes into rules, constraints and Python code."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fuzzloom.grammar.errors import GrammarError, Place
from fuzzloom.grammar.limits import MAX_FILES, Meter
from fuzzloom.grammar.syntax.expressions import Expression, parse_expression
from fuzzloom.grammar.syntax.files import SpecFile, check_size, find_include, main_file, read_file
from fuzzloom.grammar.syntax.ir import Counted, Generator, Rule
from fuzzloom.grammar.syntax.lexer import Cursor, Token, logical_lines, string_value
from fuzzloom.grammar.syntax.predefined import PREDEFINED
from fuzzloom.grammar.syntax.productions import parse_body
from fuzzloom.terminal import one_line

START = "<start>"
_BUILT_IN = "(predefined)"
_SOFT = {"maximizing": 1, "minimizing": -1}


class SoftConstraint(NamedTuple):
    expression: Expression
    sign: int  # 1 to maximize it, -1 to minimize it


@dataclass
class PythonBlock:
    """The Python of one file, with every other line left blank so that line numbers hold."""

    place: Place
    text: str


@dataclass
class Spec:
    file: str
    start: str  # the symbol of a whole output
    rules: dict[str, Rule] = field(default_factory=dict)
    constraints: list[Expression] = field(default_factory=list)
    soft_constraints: list[SoftConstraint] = field(default_factory=list)
    code: list[PythonBlock] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)  # of the main file, and then of all that it includes

    def all_rules(self) -> list[Rule]:
        """The named rules, and the transparent ones that their permutations consist of."""
        rules = list(self.rules.values())
        seen = set(rules)
        for rule in rules:
            for ref in rule.refs():
                if ref.rule.transparent and ref.rule not in seen:
                    seen.add(ref.rule)
                    rules.append(ref.rule)
        return rules

    def expressions(self) -> list[Expression]:
        rules = self.all_rules()
        bounds = [bound for rule in rules for count in rule.find(Counted) for bound in count.bounds.values()]
        generators = [rule.generator.expression for rule in rules if rule.generator]
        return [*bounds, *generators, *self.constraints, *(soft.expression for soft in self.soft_constraints)]

    def require(self, name: str, place: Place) -> None:
        if name in self.rules or name in PREDEFINED:
            return
        # Comparing names is slow, so only the first rules of a huge spec are candidates.
        close = get_close_matches(name[:100], [*islice(self.rules, 500), *PREDEFINED], n=1, cutoff=0.75)
        raise GrammarError(place, f"{name} is not defined" + "".join(f"; did you mean {c}?" for c in close))


def parse_spec(text: str, path: Path | None, start: str, confined: bool, meter: Meter) -> Spec:
    """A spec without a path can include nothing, and one that is `confined` only from the allowed folders."""
    parser = _Parser(Spec(str(path or "(spec)"), f"<{start.strip('<>')}>"), meter)
    parser.read(text, [main_file(path, confined)] if path else [])
    return parser.finish()


class _Parser:
    def __init__(self, spec: Spec, meter: Meter) -> None:
        self._spec, self._meter = spec, meter
        self._mentioned: dict[str, Rule] = {}
        self._files: set[Path] = set()
        self._size = 0

    def read(self, text: str, files: list[SpecFile]) -> None:
        """`files` leads from the main spec to this one."""
        file = str(files[-1].path) if files else self._spec.file
        self._spec.paths += [each.path for each in files[-1:]]
        self._size += len(text)
        check_size(self._size, file)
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
            elif first.text == "setting" and second.text not in ("=", "."):
                raise GrammarError(first.place, "grammar settings are not supported")
            elif (first.text == "where" or first.text in _SOFT) and second.text not in ("=", "."):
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
            self._include(Cursor(line, self._meter), files)
        if python:
            self._spec.code.append(_python_block(text, python))
        for line in statements:
            self._statements(Cursor(line, self._meter))

    def finish(self) -> Spec:
        spec = self._spec
        if spec.start not in spec.rules:
            raise GrammarError(
                Place(spec.file, 1, 1),
                f"the spec has no rule for {one_line(spec.start)}:"
                " add one, or name another symbol with --start (start=)",
            )
        for rule in spec.all_rules():
            for ref in rule.refs():
                if not ref.rule.transparent:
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

    def _include(self, cursor: Cursor, files: list[SpecFile]) -> None:
        place = cursor.take().place
        cursor.expect("(")
        if cursor.peek().kind != "string" or not isinstance(name := string_value(cursor.peek()), str):
            raise cursor.unexpected("the name of a file, in quotes")
        cursor.take()
        cursor.expect(")")
        cursor.skip(";")
        if not cursor.done:
            raise cursor.unexpected("the end of the line")
        self._meter.spend(1000)
        found = find_include(name, files, place)
        path = found.path
        if path.resolve() in [file.path.resolve() for file in files]:
            raise GrammarError(place, f"{name!r} includes itself")
        if len(self._files) >= MAX_FILES:
            raise GrammarError(place, f"a spec includes at most {MAX_FILES} files")
        if path.resolve() not in self._files:
            self._files.add(path.resolve())
            self.read(read_file(path, place), [*files, found])

    def _statements(self, cursor: Cursor) -> None:
        while not cursor.done:
            if cursor.skip("where"):
                self._spec.constraints.append(parse_expression(cursor.until(";")))
            elif cursor.peek().text in _SOFT:
                sign = _SOFT[cursor.take().text]
                self._spec.soft_constraints.append(SoftConstraint(parse_expression(cursor.until(";")), sign))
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
