"""Python expressions with selectors. Each selector becomes a name, so that Python can parse the rest."""

import ast
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from keyword import iskeyword
from typing import Any

from fuzzloom.grammar.errors import GrammarError, Place, Snippet
from fuzzloom.grammar.limits import (
    MAX_EXPRESSION_CHARACTERS,
    MAX_EXPRESSION_DEPTH,
    MAX_NESTING,
    MAX_SELECTORS,
    Meter,
)
from fuzzloom.grammar.syntax.lexer import Cursor, Token, parse_python, spell, string_value, tokenize
from fuzzloom.grammar.syntax.selectors import Child, Descendant, Mode, Selector, Step
from fuzzloom.terminal import one_line

RESERVED = "_fan"
_INDEX = re.compile(r"\[(-?\d{1,9})\]|\[(\d{0,9}):(\d{0,9})(?::([1-9]\d{0,8})?)?\](?=\.\.?<)")
_FIELD = re.compile(r"\{\{|\{([^{}]*<[^\W\d]\w*>[^{}]*)")


@dataclass(eq=False)
class Expression:
    tree: ast.expr
    snippet: Snippet
    selectors: dict[str, Selector]
    _starts: list[tuple[int, Place]] = field(default_factory=list)

    def place_of(self, node: ast.AST) -> Place:
        index = bisect_right(self._starts, getattr(node, "col_offset", -1), key=lambda start: start[0])
        return self._starts[index - 1][1] if index else self.snippet.place


def parse_expression(cursor: Cursor) -> Expression:
    if cursor.done:
        raise cursor.unexpected("an expression")
    snippet = Snippet(cursor.peek().place, spell(cursor.tokens[:-1]))
    if len(snippet.text) > MAX_EXPRESSION_CHARACTERS:
        message = f"this expression is longer than the limit of {MAX_EXPRESSION_CHARACTERS:,} characters"
        raise GrammarError(snippet.place, message)
    cursor.meter.spend(100)
    selectors: dict[str, Selector] = {}
    starts, offset = [], 0
    words = _translate(cursor, selectors, 0)
    for word in words:
        starts.append((offset, word.place))
        offset += len(word.text.encode(errors="replace")) + 1
    expression = Expression(ast.Constant(None), snippet, selectors, starts)
    try:
        expression.tree = parse_python(" ".join(word.text for word in words))
    except SyntaxError as error:
        place = expression.place_of(ast.Pass(col_offset=(error.offset or 1) - 1))
        raise GrammarError(place, f"bad expression: {one_line(error.msg)}") from None
    except ValueError as error:
        raise GrammarError(snippet.place, f"bad expression: {one_line(str(error))}") from None
    except (RecursionError, MemoryError):
        raise _too_deep(snippet.place) from None
    level: list[ast.AST] = [expression.tree]
    for _ in range(MAX_EXPRESSION_DEPTH):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return expression
    raise _too_deep(snippet.place)


def copy_tree(tree: Any, replacements: Mapping[ast.AST, ast.AST] = {}) -> Any:
    """As `copy.deepcopy`, at several times its speed, and with some nodes replaced."""
    if type(tree) is list:
        return [copy_tree(item, replacements) for item in tree]
    if not (isinstance(tree, ast.AST) and tree._fields):
        return tree
    if tree in replacements:
        return replacements[tree]
    return type(tree)(*[copy_tree(getattr(tree, name, None), replacements) for name in tree._fields])


def whole_nodes(tree: ast.expr, names: Collection[str]) -> set[str]:
    """Those of the names that the expression uses other than in int(), str() or bytes()."""
    parts = list(ast.walk(tree))
    read = set()
    for part in parts:
        match part:
            case ast.Call(ast.Name("int" | "str" | "bytes"), arguments):
                read.update(arguments)
    return {part.id for part in parts if isinstance(part, ast.Name) and part.id in names and part not in read}


def _too_deep(place: Place) -> GrammarError:
    return GrammarError(place, f"this expression is nested more than {MAX_EXPRESSION_DEPTH} deep")


def _translate(cursor: Cursor, selectors: dict[str, Selector], depth: int) -> list[Token]:
    if depth > MAX_NESTING:
        raise GrammarError(cursor.peek().place, f"quantifiers are nested more than {MAX_NESTING} deep")
    words: list[Token] = []
    while not cursor.done:
        token, before_symbol = cursor.peek(), cursor.peek(1).kind == "symbol"
        if token.text in ("forall", "exists") and cursor.peek(2).text == "in":
            words += _quantifier(cursor, selectors, depth)
        elif token.kind == "symbol":
            words.append(_selector(cursor, selectors, Mode.EACH))
        elif token.text in ("*", "|") and before_symbol and not (words and _ends_operand(words[-1])):
            cursor.take()
            word = _selector(cursor, selectors, Mode.LIST)
            if token.text == "|":
                cursor.expect("|")
                word = word._replace(text=f"len({word.text})")
            words.append(word)
        elif token.text == "->":
            raise GrammarError(token.place, "`A -> B` is not supported; write `not (A) or B`")
        else:
            words.append(token._replace(text=_python(cursor.take(), cursor.meter, selectors, depth)))
    return words


def _ends_operand(token: Token) -> bool:
    return token.text in ")]}" if token.kind == "sign" else not iskeyword(token.text)


def _python(token: Token, meter: Meter, selectors: dict[str, Selector], depth: int) -> str:
    """The token as Python source, with the selectors in the fields of an f-string replaced."""
    formatted = token.kind == "string" and "f" in token.prefix
    normal = unicodedata.normalize("NFKC", token.text)
    if normal.startswith(RESERVED) or (formatted and RESERVED in normal):
        raise GrammarError(token.place, f"names that start with {RESERVED} are reserved")
    if token.kind != "string":
        return "!=" if token.text == "<>" else token.text

    def translated(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        cursor = Cursor([*tokenize(found[1], token.place, meter), token], meter)
        words = " ".join(word.text for word in _translate(cursor.until(":", "!"), selectors, depth + 1))
        return "{" + words + spell(cursor.tokens[cursor.position : -1])

    return _FIELD.sub(translated, token.text) if formatted else ascii(string_value(token))


def _quantifier(cursor: Cursor, selectors: dict[str, Selector], depth: int) -> list[Token]:
    """`forall <x> in <a>: BODY` is short for `all(BODY for <x> in *<a>)`."""
    keyword = cursor.take()
    variable = _selector(cursor, selectors, Mode.EACH)
    cursor.expect("in")
    cursor.skip("*")
    domain = _selector(cursor, selectors, Mode.LIST)
    cursor.expect(":")
    body = _translate(cursor.until(")", "]", "}"), selectors, depth + 1)
    opening = keyword._replace(text="all((" if keyword.text == "forall" else "any((")
    return [opening, *body, domain._replace(text=f") for {variable.text} in {domain.text})")]


def _selector(cursor: Cursor, selectors: dict[str, Selector], mode: Mode) -> Token:
    if cursor.peek().kind != "symbol":
        raise cursor.unexpected("a <symbol>")
    root = cursor.take()
    steps: list[Step] = []
    while step := _step(cursor):
        steps += step
    if cursor.peek().text == "{":
        raise GrammarError(cursor.peek().place, "selection with {...} is not supported")
    if len(selectors) >= MAX_SELECTORS or len(steps) > MAX_NESTING:
        message = f"an expression holds at most {MAX_SELECTORS} selectors, each of {MAX_NESTING} steps"
        raise GrammarError(root.place, message)
    name = f"{RESERVED}{len(selectors)}"
    selectors[name] = Selector(root.text, tuple(steps), mode, root.place)
    return Token("name", name, root.place)


def _step(cursor: Cursor) -> list[Step]:
    """A slice at the end of a selector is left to Python, which gives the same answer."""
    if cursor.peek().text in (".", "..") and cursor.peek(1).kind == "symbol":
        kind = Child if cursor.take().text == "." else Descendant
        return [kind(cursor.take().text)]
    ahead = cursor.tokens[cursor.position : cursor.position + 9]
    found = _INDEX.match("".join(token.text for token in ahead))
    if not found or cursor.done:
        return []
    cursor.take()
    cursor.until("]")
    cursor.expect("]")
    return [int(found[1]) if found[1] else slice(*(int(end) if end else None for end in found.groups()[1:]))]
