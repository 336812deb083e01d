"""Writes a tree as Fluent source, in a plain layout or in any layout that the grammar allows."""

import re

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_common import Draws

# What text cannot hold: braces, a CR that would join a line end, a line of spaces, syntax after an indent.
_NEVER_TEXT = re.compile(r"[{}]|\r(?=\n)|(?<=\n) +(?=\n)|(?<=\n) *[\[*.]")
_NOT_IN_A_PLAIN_LINE = re.compile(r"[{}\r\n]")
_LINE_STARTERS = ("[", "*", ".")
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\u000A", "\r": "\\u000D"}


def write(resource: tree.Resource, layout: Draws | None = None) -> str:
    """Source that parses to `spelled(resource)`. `layout` varies blanks, indents, escapes and line ends."""
    return (_Writer(layout) if layout else _PLAIN).resource(resource)


def write_placeable(expression: tree.Expression) -> str:
    return _PLAIN.expression(tree.Placeable(expression), 4)


def spelled(resource: tree.Resource) -> tree.Resource:
    """The same resource, with the characters that Fluent cannot write as text moved into string literals."""
    return tree.rewrite_patterns(resource, spelled_pattern)


def spelled_pattern(pattern: tree.Pattern) -> tree.Pattern:
    if (pattern := tree.joined(pattern)) and _is_one_plain_line(pattern):
        return pattern
    elements: list[str | tree.Placeable] = []
    for element in pattern:
        if isinstance(element, str):
            start = 0
            for match in _NEVER_TEXT.finditer(element):
                elements += element[start : match.start()], _quoted(match[0])
                start = match.end()
            element = element[start:]
        elements.append(element)
    elements = list(tree.joined(elements)) or [_quoted("")]

    if isinstance(last := elements[-1], str) and last[-1] in " \n\r":
        kept = last.rstrip(" \n\r")
        elements[-1:] = [kept, _quoted(last[len(kept) :])] if kept else [_quoted(last)]
    if isinstance(first := elements[0], str) and not any(_possible_starts(tuple(elements))):
        elements[:1] = _quoted(first[0]), first[1:]
    return tree.joined(elements)


def _is_one_plain_line(pattern: tree.Pattern) -> bool:
    """Most patterns are, and need no closer look."""
    line = _outline(pattern)
    return line[0] != " " != line[-1] and not _NOT_IN_A_PLAIN_LINE.search(line)


def _outline(pattern: tree.Pattern) -> str:
    return "".join([element if isinstance(element, str) else "x" for element in pattern])


def _quoted(text: str) -> tree.Placeable:
    return tree.Placeable(tree.StringLiteral(text))


def _possible_starts(pattern: tree.Pattern) -> tuple[bool, bool]:
    """Whether the pattern keeps its text when it starts on the line of its name, and on the next line."""
    first, *later = _outline(pattern).split("\n")
    if not later:
        words = first.lstrip(" ")
        return (flush := words == first != ""), flush and not words.startswith(_LINE_STARTERS)
    # The indent that all lines share is dropped, so some line that counts must have none of its own.
    later_is_flush = any(line[:1] not in ("", " ") for line in later)
    inline = first[:1] not in ("", " ") and later_is_flush
    words = first.lstrip(" ")
    block = bool(words) and not words.startswith(_LINE_STARTERS) and (later_is_flush or words == first)
    return inline, block


class _Writer:
    def __init__(self, layout: Draws) -> None:
        self._layout = layout
        self._line_ends = layout.choice(("\n", "\n", "\n", "\n", "\n", "\n", "\r\n", ""))

    def _pick(self, plain: str, *others: str) -> str:
        """`plain` for half of all bytes, so that odd layouts mostly come one at a time."""
        drawn = self._layout.integer(0, 255)
        return plain if drawn < 128 else others[drawn % len(others)]

    def _blank(self, plain: str) -> str:
        return self._pick(plain, "", " ", "", " ", "   ", "\n", "\n  ", " \n\n ")

    def _line_break(self) -> str:
        return self._pick("\n", "\n", "\n", "\n\n", "\n  \n", "\n\n\n")

    def resource(self, resource: tree.Resource) -> str:
        parts = [self._pick("", "", "", "\n", "  \n\n")]
        for index, entry in enumerate(resource):
            parts.append(self._entry(entry))
            if isinstance(entry, tree.Junk):
                continue
            if index + 1 == len(resource):
                parts.append(self._pick("\n", "", "", "\n\n", "\n  ", "\n \n"))
            elif isinstance(entry, tree.Comment) and _would_join(entry, resource[index + 1]):
                parts.append(self._pick("\n\n", "\n\n", "\n \n", "\n\n\n"))
            else:
                parts.append(self._line_break())
        source = "".join(parts)
        if self._line_ends == "\n":
            return source
        return re.sub("\n", lambda _: self._line_ends or self._pick("\n", "\r\n"), source)

    def _entry(self, entry: tree.Entry) -> str:
        if isinstance(entry, tree.Junk):
            return entry.content
        if isinstance(entry, tree.Comment):
            return self._comment(entry.content, entry.level)
        text = "" if entry.comment is None else self._comment(entry.comment, 1) + "\n"
        text += ("-" if isinstance(entry, tree.Term) else "") + self._definition(entry.id, entry.value, 4)
        for attribute in entry.attributes:
            indent = self._pick("    ", "", " ", "  ", "         ")
            text += f"{self._line_break()}{indent}.{self._definition(attribute.id, attribute.value, 8)}"
        return text

    def _comment(self, content: str, level: int) -> str:
        lines = content.split("\n")
        return "\n".join(["#" * level + (f" {line}" if line else self._pick("", " ")) for line in lines])

    def _definition(self, name: str, value: tree.Pattern | None, indent: int) -> str:
        head = f"{name}{self._pick(' ', '', '   ')}="
        return head + (self._pick("", " ") if value is None else self._pattern(value, indent))

    def _pattern(self, pattern: tree.Pattern, indent: int) -> str:
        pattern = spelled_pattern(pattern)
        inline, block = _possible_starts(pattern)
        margin = self._pick(" " * indent, " ", "  ", "   ", " " * 5, " " * 11)
        if inline and not (block and self._layout.one_in(4)):
            parts = [self._pick(" ", "", "   ")]
        else:
            parts = [self._pick("", "", "  ") + self._line_break() + margin]
        for element in pattern:
            if isinstance(element, tree.Placeable):
                parts.append(self.expression(element, indent))
                continue
            first, *later = element.split("\n")
            parts.append(first)
            for number, line in enumerate(later, 1):
                is_blank = not line and number < len(later)
                parts.append("\n" + (self._pick("", " ", margin + "  ") if is_blank else margin + line))
        return "".join(parts) + self._pick("", "", "", " ", "   ")

    def expression(self, node: tree.Expression, indent: int) -> str:
        match node:
            case tree.Placeable():
                text = "{" + self._blank(" ") + self.expression(node.expression, indent)
                return text + (
                    "}" if type(node.expression) is tree.SelectExpression else self._blank(" ") + "}"
                )
            case tree.VariableReference():
                return "$" + node.id
            case tree.StringLiteral():
                return '"' + "".join([self._string_character(character) for character in node.value]) + '"'
            case tree.NumberLiteral():
                return node.raw
            case tree.MessageReference():
                return node.id + (f".{node.attribute}" if node.attribute else "")
            case tree.TermReference():
                call = "" if node.arguments is None else self._arguments(node.arguments, indent)
                return "-" + node.id + (f".{node.attribute}" if node.attribute else "") + call
            case tree.FunctionReference():
                return node.id + self._arguments(node.arguments, indent)
            case tree.SelectExpression():
                return self._select(node, indent)

    def _select(self, node: tree.SelectExpression, indent: int) -> str:
        text = self.expression(node.selector, indent)
        # A name would swallow the dash of the arrow.
        gap = self._blank(" ") or (
            "" if text[-1] in '")}' or type(node.selector) is tree.NumberLiteral else " "
        )
        text += gap + "->" + self._pick("", "", "  ")
        for variant in node.variants:
            key = variant.key if isinstance(variant.key, str) else variant.key.raw
            text += self._line_break() + self._pick(" " * (indent - variant.default), "", " ", " " * 13)
            text += "*" * variant.default + f"[{self._blank('')}{key}{self._blank('')}]"
            text += self._pattern(variant.value, indent + 4)
        return text + self._line_break() + self._pick(" " * (indent - 4), "", " ", " " * 9)

    def _arguments(self, node: tree.CallArguments, indent: int) -> str:
        items = [self.expression(argument, indent) for argument in node.positional]
        items += [
            f"{named.name}{self._blank('')}:{self._blank(' ')}{self.expression(named.value, indent)}"
            for named in node.named
        ]
        text = self._blank("") + "(" + self._blank("")
        for number, item in enumerate(items, 1):
            comma = "," + self._blank(" ") if number < len(items) else self._pick("", "", ",", ", ")
            text += item + self._blank("") + comma
        return text + ")"

    def _string_character(self, character: str) -> str:
        code, style = ord(character), self._layout.integer(0, 255)
        if style < 208:
            return _ESCAPES.get(character, character)
        digits = f"{code:04X}" if code <= 0xFFFF and style % 2 else f"{code:06X}"
        return ("\\u" if len(digits) == 4 else "\\U") + (digits.lower() if style & 2 else digits)


class _PlainWriter(_Writer):
    """What no bytes at all would give, without the cost of drawing."""

    def _pick(self, plain: str, *others: str) -> str:
        return plain


_PLAIN = _PlainWriter(Draws(b""))


def _would_join(comment: tree.Comment, following: tree.Entry) -> bool:
    """Whether only a blank line keeps the comment apart from the next entry."""
    if isinstance(following, tree.Comment):
        return following.level == comment.level
    return comment.level == 1
