"""Parses the right side of a rule."""

import ast
from collections.abc import Callable
from functools import cache

from fuzzloom.grammar.errors import GrammarError, Place, Snippet
from fuzzloom.grammar.limits import MAX_PERMUTED, Meter
from fuzzloom.grammar.pieces import Trace
from fuzzloom.grammar.syntax.expressions import Expression, parse_expression
from fuzzloom.grammar.syntax.ir import (
    Choice,
    Counted,
    Expr,
    Kind,
    Literal,
    Mark,
    Ref,
    Repeat,
    Rule,
    Seq,
    sequence,
)
from fuzzloom.grammar.syntax.lexer import Cursor, Token, spell, string_value
from fuzzloom.grammar.syntax.regexes import parse_regex

_SUFFIXES = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_ENDS = ("|", ")", ";", ":=", "=")

# Fandango's parser reads {n,} as {n,20}, and with a computed n as {n,5}.
_OPEN_END = 20
_OPEN_COMPUTED_END = 5


def parse_body(cursor: Cursor, rule_for: Callable[[Token], Rule], *, marked: bool) -> Expr:
    def alternatives() -> Expr:
        options = [(cursor.peek().place, concatenation())]
        while cursor.skip("|"):
            options.append((cursor.peek().place, concatenation()))
        if len(options) == 1:
            return options[0][1]
        return Choice(tuple(mark(at, option) if marked else option for at, option in options))

    def mark(place: Place, option: Expr) -> Expr:
        trace = Trace()
        trace.place = place
        return sequence([Mark(trace), option], cursor.meter)

    def concatenation() -> Expr:
        items = [_repeated(cursor, symbol())]
        while not cursor.done and cursor.peek().text not in _ENDS:
            items.append(_repeated(cursor, symbol()))
        return sequence(items, cursor.meter)

    def symbol() -> Expr:
        token = cursor.peek()
        if cursor.skip("("):
            group = alternatives()
            cursor.expect(")")
            return group
        if token.text == "[" == cursor.peek(1).text:
            return permutation()
        if cursor.skip("0", "1"):
            return Literal(token.text, Kind.BITS)
        if token.kind == "symbol":
            return Ref(rule_for(cursor.take()), token.place)
        if token.kind == "string":
            return _terminal(cursor.take(), cursor.meter)
        if token.text == "<" and cursor.peek(2).text == ":":
            raise GrammarError(
                token.place,
                "protocol parties, as in <sender:symbol>, are not supported: fuzzloom makes inputs and holds"
                " no dialogue. Write <symbol> for each message that you send, and leave out the replies",
            )
        raise cursor.unexpected("a <symbol>, a string, a bit or a group")

    def permutation() -> Expr:
        place = cursor.take().place
        cursor.take()
        items = [_repeated(cursor, symbol())]
        while not cursor.skip("]"):
            if len(items) == MAX_PERMUTED:
                raise GrammarError(
                    place, f"a permutation holds at most {MAX_PERMUTED} items; group some in ( )"
                )
            items.append(_repeated(cursor, symbol()))
        cursor.expect("]")
        return _any_order(items, place, cursor.meter)

    return alternatives()


def _any_order(items: list[Expr], place: Place, meter: Meter) -> Expr:
    """One of the items, and then the others in any order. Each subset is a rule, so that it is shared."""

    def rule_of(body: Expr) -> Ref:
        return Ref(Rule("[[ ]]", place, meter, body, body, transparent=True), place)

    @cache
    def arranged(left: tuple[Expr, ...]) -> Expr:
        meter.spend(10 * len(left))
        if len(left) == 1:
            return left[0]
        ways = [Seq((first, arranged(left[:at] + left[at + 1 :]))) for at, first in enumerate(left)]
        return rule_of(Choice(tuple(ways)))

    return arranged(tuple(item if isinstance(item, Ref | Literal) else rule_of(item) for item in items))


def _terminal(token: Token, meter: Meter) -> Expr:
    value = string_value(token)
    if "r" in token.prefix:
        return parse_regex(value, token.place, meter)
    if isinstance(value, bytes):
        return Literal(value, Kind.BYTES)
    try:
        return Literal(value.encode(), Kind.ASCII if value.isascii() else Kind.UNICODE)
    except UnicodeEncodeError:
        raise GrammarError(token.place, "a lone surrogate cannot be written as UTF-8") from None


def _repeated(cursor: Cursor, item: Expr) -> Expr:
    token, start = cursor.peek(), cursor.position
    if cursor.skip(*_SUFFIXES):
        return Repeat(item, *_SUFFIXES[token.text])
    if not cursor.skip("{"):
        return item
    lower = cursor.until(",", "}")
    upper = cursor.until("}") if cursor.skip(",") else None
    cursor.expect("}")
    ends = {"==": lower} if upper is None else {">=": lower, "<=": upper}
    bounds = {sign: parse_expression(end) for sign, end in ends.items() if sign == "==" or not end.done}
    numbers = {sign: _number(bound) for sign, bound in bounds.items()}
    if None in numbers.values():
        if numbers.keys() == {">="}:
            default = [token._replace(text=str(_OPEN_COMPUTED_END)), token]
            bounds["<="] = parse_expression(Cursor(default, cursor.meter))
        return Counted(item, bounds, Snippet(token.place, spell(cursor.tokens[start : cursor.position])))
    lo = numbers.get("==") or numbers.get(">=") or 0
    hi = numbers.get("==", numbers.get("<=", _OPEN_END if lo <= _OPEN_END else None))
    if hi is not None and hi < lo:
        raise GrammarError(token.place, "the lower bound of this repetition is above the upper one")
    return Repeat(item, lo, hi)


def _number(bound: Expression) -> int | None:
    match bound.tree:
        case ast.Constant(int(number)):
            if number >> 63:
                raise GrammarError(bound.snippet.place, "this count does not fit in 63 bits")
            return int(number)
    return None
