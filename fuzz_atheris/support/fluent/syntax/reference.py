"""What a source means by the grammar of Fluent 1.0: the judge between the two libraries.

With no quirks it gives the trees of the specification's fixtures. With a library's quirks it gives that
library's tree exactly, so a known bug explains its own wrong answer and no other.
"""

import re
import sys
from typing import NamedTuple, cast

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.quirks import Quirk
from fuzz_atheris.support.fluent.syntax.scanner import LINE_END, NAME, SPACES, Broken, Rules, Scanner
from fuzz_common import Quirks

GRAMMAR_ONLY = Rules()

_BLANK_LINES = re.compile(r"(?: *\r?\n)*(?: *\Z)?")
_EMPTY_LINES = re.compile(r"(?:\r?\n)*")
_COMMENT = re.compile(r"(#{1,3})(?!#)( ?)([^\n]*?)(\r?\n|\Z)")
_ENTRY_START = re.compile(r"\n(?=[a-zA-Z#-])")
_OLD_ENTRY_START = re.compile(r"\n(?=//|\[\[)")
_EQUALS = re.compile(" *=")
_ATTRIBUTE_START = re.compile(r"\r?\n(?: |\r?\n)*\.")
_TEXT = re.compile(r"(?:[^{}\r\n]|\r(?!\n))+")
_NEXT_LINE = re.compile(r"((?: *\r?\n)+)( *)")
_NEXT_UNEMPTY_LINE = re.compile(r"((?:\r?\n)+)( *)")
_KEY_LOOKALIKE = re.compile(r"\*\[|\[ *\w[\w.-]*\] *(?=[}\[*]|\r?\n|\Z)", re.ASCII)
_KEY_LOOKAHEAD = 300
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_QUOTED_TEXT = re.compile(r'(?:[^"\\\r\n]|\r(?!\n))*')
_ESCAPE = re.compile(r'\\(?:(["\\nt])|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{6}))')
_CALL_START = re.compile(r"(?: |\r?\n)*\(")


class _Break(NamedTuple):
    """What lies between two lines of a pattern."""

    line_ends: int
    indent: int


def parse(source: str, rules: Rules = GRAMMAR_ONLY, quirks: Quirks | None = None) -> tree.Resource:
    return _Parser(source, rules, quirks or Quirks()).resource()


class _Parser(Scanner):
    def resource(self) -> tree.Resource:
        if self.quirk(Quirk.ANY_LINE_END):
            self.source = self.source.replace("\r\n", "\n").replace("\r", "\n")
        entries: list[tree.Entry] = []
        comment_end, junk_count = -1, 0
        while junk_count < self.rules.max_junk:
            blank_start = self.position
            start = self.expect(_BLANK_LINES).end()
            if start == len(self.source):
                break
            last = entries[-1] if entries else None
            above = (
                last if isinstance(last, tree.Comment) and last.level == 1 and comment_end == start else None
            )
            try:
                entry = self._comment() if self.at("#") else self._definition(above)
            except Broken as error:
                junk_count += 1
                jumps = (
                    self.source[start] == "#"
                    and isinstance(last, tree.Comment)
                    and self.quirk(Quirk.JUNK_BEFORE_COMMENT)
                )
                entries.insert(len(entries) - jumps, self._junk(blank_start, start, error.position))
                continue
            if not isinstance(entry, tree.Comment):
                del entries[len(entries) - bool(above) :]
            else:
                comment_end = self.position
                # Only CRLF_COMMENT puts two plain comments in a row; the upper is lost if more follows.
                more_follows = comment_end < len(self.source) and not self._at_blank_line()
                del entries[len(entries) - bool(above and entry.level == 1 and more_follows) :]
            entries.append(entry)
        return tuple(entries)

    def _at_blank_line(self) -> bool:
        return bool((blank := self.peek(_BLANK_LINES)) and blank[0])

    def _junk(self, blank_start: int, start: int, error: int) -> tree.Junk:
        source = self.source
        end = self._next_line(_ENTRY_START, start)
        if (error_line := source.rfind("\n", 0, error)) >= end and self.quirk(Quirk.LONG_JUNK):
            end = self._next_line(_ENTRY_START, error_line)
        old_start = self._next_line(_OLD_ENTRY_START, max(start, error_line), end)
        if old_start < end and self.quirk(Quirk.OLD_ENTRY_STARTS):
            end = old_start
        self.position = end
        if source[start] == "#" and "\n" in source[start:end] and self.quirk(Quirk.SHORT_COMMENT_JUNK):
            self.position = source.index("\n", start) + 1
            return tree.Junk(source[start : self.position].rstrip("\r\n"))
        if source[start] == " " and blank_start < start and self.quirk(Quirk.JUNK_TAKES_BLANK_LINES):
            start = blank_start
        return tree.Junk(source[start:end])

    def _next_line(self, regex: re.Pattern[str], start: int, end: int = sys.maxsize) -> int:
        match = regex.search(self.source, start, end)
        return match.end() if match else len(self.source)

    def _comment(self) -> tree.Comment:
        signs = ""
        lines: list[str] = []
        while (line := self.peek(_COMMENT)) and signs in ("", line[1]):
            signs, space, content, line_end = line.groups()
            if content and not space and not self.quirk(Quirk.COMMENT_WITHOUT_SPACE):
                break
            if not (space or content or line_end) and self.quirk(Quirk.COMMENT_AT_END):
                break
            if lines and line[0] == signs + "\r\n" and self.quirk(Quirk.CRLF_COMMENT):
                break
            lines.append(content)
            self.position = line.end()
        self.require(lines)
        return tree.Comment("\n".join(lines), len(signs))

    def _definition(self, above: tree.Comment | None) -> tree.Message | tree.Term:
        is_term = self.skip("-")
        name = self.name()
        self.expect(_EQUALS)
        value = self._pattern(0)
        self.require(value is not None or not is_term)
        attributes = self._attributes()
        self.require(value is not None or attributes)
        self.expect(LINE_END)
        self.take(_EMPTY_LINES)
        comment = above.content if above else None
        if is_term and value is not None:
            return tree.Term(name, value, attributes, comment)
        return tree.Message(name, value, attributes, comment)

    def _attributes(self) -> tuple[tree.Attribute, ...]:
        attributes = []
        while start := self.take(_ATTRIBUTE_START):
            try:
                name = self.name()
                self.expect(_EQUALS)
                attributes.append(tree.Attribute(name, self._value(0)))
            except Broken as error:
                if error.after_text and not self.quirk(Quirk.HALF_ATTRIBUTE):
                    raise
                if not error.after_text and self.quirk(Quirk.BROKEN_ATTRIBUTE):
                    raise
                self.position = start.start()
                break
        return tuple(attributes)

    def _value(self, depth: int) -> tree.Pattern:
        value = self._pattern(depth)
        self.require(value is not None or self.quirk(Quirk.EMPTY_VALUE))
        return value or ()

    def _pattern(self, depth: int) -> tree.Pattern | None:
        """At depth 0 the pattern of an entry or attribute, deeper that of a variant."""
        source, line_start = self.source, self.expect(SPACES).end()
        items: list[str | tree.Placeable | _Break] = []
        breaks = 0
        while True:
            if text := _TEXT.match(source, self.position):
                end = self._text_end(text) if depth and "[" in text[0] else text.end()
                if end > self.position:
                    items.append(source[self.position : end])
                self.position = end
                if end < text.end():
                    break
            if (first := source[self.position : self.position + 1]) == "{":
                try:
                    items.append(self._placeable(depth))
                except Broken as error:
                    starts_line = depth == 0 and items and isinstance(items[-1], _Break)
                    if starts_line and not self.quirk(Quirk.BROKEN_LINE):
                        items.pop()
                        self.position, breaks = line_start, breaks - 1
                        break
                    error.after_text = len(items) > breaks
                    raise
            elif depth == 0 and first == "}" and self.quirk(Quirk.STRAY_BRACE):
                self.skip("}")
                items.append("}")
            elif gap := self._continuation():
                line_start, self.position = gap.span()
                items.append(_Break(gap[1].count("\n"), len(gap[2])))
                breaks += 1
            else:
                break
        if len(items) == breaks:
            return None
        return self._trimmed(self._dedented(items) if breaks else cast("list[str | tree.Placeable]", items))

    def _text_end(self, text: re.Match[str]) -> int:
        if Quirk.KEY_IN_TEXT in self.quirks.chosen:
            for start in range(*text.span()):
                key = _KEY_LOOKALIKE.match(self.source, start)
                if key and len(key[0]) <= _KEY_LOOKAHEAD + 1 and self.quirk(Quirk.KEY_IN_TEXT):
                    return start
        return text.end()

    def _continuation(self) -> re.Match[str] | None:
        gap = _NEXT_LINE.match(self.source, self.position)
        if not gap:
            return None
        first = self.source[gap.end() : gap.end() + 1]
        if (" " in gap[1] or (gap[2] and not first)) and self.quirk(Quirk.SPACE_LINES):
            gap = self.peek(_NEXT_UNEMPTY_LINE)
            return gap if gap and gap[2] and not self.source.startswith(tuple("[*.}"), gap.end()) else None
        if first == "{":
            return gap if gap[2] or not self.quirk(Quirk.FLUSH_PLACEABLE) else None
        return gap if gap[2] and first not in ("", "[", "*", ".", "}") else None

    def _dedented(self, items: list[str | tree.Placeable | _Break]) -> list[str | tree.Placeable]:
        indents = [item.indent for item in items if isinstance(item, _Break)]
        common = indents[0] if indents[0] > min(indents) and self.quirk(Quirk.FIRST_INDENT) else min(indents)
        pieces: list[str | tree.Placeable] = []
        indent = ""  # two breaks in a row, and so indents that add up, come only from SPACE_LINES
        for item in items:
            if not isinstance(item, _Break):
                pieces += indent, item
                indent = ""
            elif pieces:
                pieces.append(
                    "\n" if item.line_ends > 1 and self.quirk(Quirk.EMPTY_LINES) else "\n" * item.line_ends
                )
                indent += " " * (item.indent - common)
            elif item is items[0]:
                indent = " " * (item.indent - common)
        return [*pieces, indent]

    def _trimmed(self, pieces: list[str | tree.Placeable]) -> tree.Pattern:
        elements = tree.joined(pieces)
        if not isinstance(last := elements[-1], str) or last[-1] not in " \r\n":
            return elements
        last = last.rstrip("\n")
        if last.endswith(" ") and not self.quirk(Quirk.TRAILING_SPACES):
            last = last.rstrip(" ")
        if last.endswith("\r") and self.quirk(Quirk.TRAILING_CR):
            last = last.rstrip(" \r\n")
        return tree.joined([*elements[:-1], last])

    def _placeable(self, depth: int) -> tree.Placeable:
        self.require(depth < self.rules.max_depth)
        self.position += 1
        inline = self._inline(depth + 1)
        expression: tree.Expression = inline
        if self.skip_blank() == "-" and self.at("->"):
            expression = self._select(inline, depth + 1)
        elif isinstance(inline, tree.TermReference) and inline.attribute:
            self.require(self.quirk(Quirk.TERM_ATTRIBUTE))
        self.require(self.skip("}"))
        return tree.Placeable(expression)

    def _select(self, selector: tree.InlineExpression, depth: int) -> tree.SelectExpression:
        self.require(not isinstance(selector, tree.Placeable))
        if isinstance(selector, tree.MessageReference) or (
            isinstance(selector, tree.TermReference) and not selector.attribute
        ):
            self.require(self.quirk(Quirk.ANY_SELECTOR))
        self.skip("->")
        self.take(SPACES)
        variants: list[tree.Variant] = []
        has_default = False
        while True:
            self.require(self.take(LINE_END) or self.quirk(Quirk.ONE_LINE_SELECT))
            self.skip_blank()
            if not (self.at("[") or self.at("*[")):
                break
            default = self.skip("*")
            self.require(not (default and has_default))
            has_default |= default
            self.skip("[")
            self.skip_blank()
            key = self.name() if self.peek(NAME) else self._number()
            self.skip_blank()
            self.require(self.skip("]"))
            variants.append(tree.Variant(key, self._value(depth), default))
        self.require(has_default)
        return tree.SelectExpression(selector, tuple(variants))

    def _inline(self, depth: int) -> tree.InlineExpression:
        if (first := self.skip_blank()) == "{":
            return self._placeable(depth)
        if first == "$":
            self.position += 1
            return tree.VariableReference(self.name())
        if first == '"' or (first < "A" and self.peek(_NUMBER)):
            return self._literal()
        if first == "-":
            self.position += 1
            name = self.name()
            attribute = self.name() if self.skip(".") else None
            return tree.TermReference(
                name, attribute, self._arguments(depth) if self.peek(_CALL_START) else None
            )
        name = self.name()
        if self.peek(_CALL_START):
            self.require(name == name.upper() or self.quirk(Quirk.FUNCTION_CASE))
            return tree.FunctionReference(name, self._arguments(depth))
        if not self.skip(".") or (not self.peek(NAME) and self.quirk(Quirk.TRAILING_DOT)):
            return tree.MessageReference(name)
        return tree.MessageReference(name, self.name())

    def _arguments(self, depth: int) -> tree.CallArguments:
        self.require(depth < self.rules.max_depth)
        self.require("\n" not in self.expect(_CALL_START)[0] or not self.quirk(Quirk.CALL_ON_NEXT_LINE))
        positional: list[tree.InlineExpression] = []
        named: dict[str, tree.NamedArgument] = {}
        self.skip_blank()
        while not self.skip(")"):
            argument = self._inline(depth + 1)
            self.skip_blank()
            if isinstance(argument, tree.MessageReference) and self.at(":"):
                self.require(not argument.attribute or self.quirk(Quirk.DOTTED_ARGUMENT))
                self.skip(":")
                self.skip_blank()
                value = self._literal()
                self.require(argument.id not in named)
                named[argument.id] = tree.NamedArgument(argument.id, value)
                self.skip_blank()
            else:
                self.require(not named)
                positional.append(argument)
            self.require(self.skip(",") or self.at(")") or self.quirk(Quirk.MISSING_COMMA))
            self.skip_blank()
        return tree.CallArguments(tuple(positional), tuple(named.values()))

    def _literal(self) -> tree.StringLiteral | tree.NumberLiteral:
        if not self.skip('"'):
            return self._number()
        value = self.expect(_QUOTED_TEXT)[0]
        while not self.skip('"'):
            value += self._escape() + self.expect(_QUOTED_TEXT)[0]
        return tree.StringLiteral(value)

    def _escape(self) -> str:
        plain, short, long = self.expect(_ESCAPE).groups()
        if plain:
            self.require(plain in '"\\' or self.quirk(Quirk.C_ESCAPES))
            return {"n": "\n", "t": "\t"}.get(plain, plain)
        code = int(short or long, 16)
        if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode:
            self.require(not self.quirk(Quirk.NON_SCALAR_ESCAPE))
            return "\ufffd"
        return chr(code)

    def _number(self) -> tree.NumberLiteral:
        raw = self.expect(_NUMBER)[0]
        self.require(len(raw) <= self.rules.max_number)
        return tree.NumberLiteral(raw)
