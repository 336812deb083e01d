"""Trees drawn from an input. Each is valid Fluent, and few bytes give a small one."""

import string

from fuzz_atheris.support.fluent.syntax import tree
from fuzz_common import Draws
from fuzzloom.values import text

SYNTAX_CHARACTERS = '{}[]*.#-=$"\\,:()> '
PLURAL_CATEGORIES = ("other", "one", "zero", "two", "few", "many")

_NAME_CHARACTERS = string.ascii_letters + string.digits + "-_"
_FUNCTION_CHARACTERS = string.ascii_uppercase + string.digits + "-_"
_PLAIN_TEXT = string.ascii_letters + string.digits + "      ,!?'\xe9\u0436\u4e16\U0001f600"


def gen_ftl_identifier(draws: Draws, max_length: int = 8) -> str:
    """A name for a message, term, attribute, variable or variant."""
    more = min(max_length - 1, draws.choice((0, 1, 2, 0, 1, 3, 5, max_length)))
    return draws.choice(string.ascii_letters) + "".join([draws.choice(_NAME_CHARACTERS) for _ in range(more)])


def gen_ftl_value(draws: Draws, max_length: int = 12) -> str:
    """One line of text that needs no escape and is its own value: `f"key = {value}"` is a whole message."""
    return text.word(draws, max_length, _PLAIN_TEXT).strip(" ") or "a"


def any_text(draws: Draws, max_length: int = 8, special: str = SYNTAX_CHARACTERS + "\n\n  ") -> str:
    """At least one character of any kind."""
    return text.text(draws, max_length, special, min_length=1)


def function_name(draws: Draws) -> str:
    if name := draws.choice(("NUMBER", "DATETIME", "CURRENCY", "", "")):
        return name
    rest = "".join([draws.choice(_FUNCTION_CHARACTERS) for _ in draws.times(0, 4)])
    return draws.choice(string.ascii_uppercase) + rest


def number(draws: Draws) -> tree.NumberLiteral:
    shape = draws.integer(0, 15)
    digits = 30 if shape >= 12 else 3
    fraction = "." + text.word(draws, digits, string.digits) if shape & 2 else ""
    return tree.NumberLiteral("-" * (shape & 1) + text.word(draws, digits, string.digits) + fraction)


def string_literal(draws: Draws, max_length: int = 6) -> tree.StringLiteral:
    return tree.StringLiteral(text.text(draws, max_length, '"\\\\{}uU0 \n'))


def literal(draws: Draws) -> tree.StringLiteral | tree.NumberLiteral:
    return number(draws) if draws.boolean() else string_literal(draws)


def variable(draws: Draws) -> tree.VariableReference:
    return tree.VariableReference(gen_ftl_identifier(draws))


def message_reference(draws: Draws) -> tree.MessageReference:
    return tree.MessageReference(
        gen_ftl_identifier(draws), gen_ftl_identifier(draws) if draws.boolean() else None
    )


def term_reference(draws: Draws, depth: int = 1, *, attribute: bool = False) -> tree.TermReference:
    """Only a selector or an argument may have the `attribute`."""
    called = draws.boolean()
    return tree.TermReference(
        gen_ftl_identifier(draws),
        gen_ftl_identifier(draws) if attribute else None,
        arguments(draws, depth) if called else None,
    )


def function_call(draws: Draws, depth: int = 1) -> tree.FunctionReference:
    return tree.FunctionReference(function_name(draws), arguments(draws, depth))


def arguments(draws: Draws, depth: int = 1) -> tree.CallArguments:
    positional, named = draws.choice((1, 0, 1, 2, 3)) * (depth > 0), draws.choice((0, 1, 0, 2, 3))
    values = tuple([inline_expression(draws, depth - 1, is_argument=True) for _ in range(positional)])
    options = {gen_ftl_identifier(draws): literal(draws) for _ in range(named)}
    return tree.CallArguments(values, tuple([tree.NamedArgument(*option) for option in options.items()]))


def inline_expression(draws: Draws, depth: int = 1, *, is_argument: bool = False) -> tree.InlineExpression:
    match draws.integer(0, 7 if depth > 0 else 5):
        case 0:
            return variable(draws)
        case 1:
            return string_literal(draws)
        case 2:
            return number(draws)
        case 3:
            return message_reference(draws)
        case 4:
            return term_reference(draws, depth, attribute=is_argument and draws.boolean())
        case 5 | 6:
            return function_call(draws, depth)
    return tree.Placeable(expression(draws, depth - 1))


def selector(draws: Draws, depth: int = 1) -> tree.InlineExpression:
    match draws.integer(0, 5):
        case 1:
            return function_call(draws, depth)
        case 2:
            return term_reference(draws, depth, attribute=True)
        case 3:
            return literal(draws)
    return variable(draws)


def variant_key(draws: Draws) -> str | tree.NumberLiteral:
    kind = draws.integer(0, 2)
    if kind == 0:
        return draws.choice(PLURAL_CATEGORIES)
    return number(draws) if kind == 1 else gen_ftl_identifier(draws)


def select_over(draws: Draws, values: list[tree.Pattern], depth: int = 0) -> tree.SelectExpression:
    """A select expression whose variants have these values."""
    default = draws.integer(0, len(values) - 1)
    variants = [
        tree.Variant(variant_key(draws), value, index == default) for index, value in enumerate(values)
    ]
    return tree.SelectExpression(selector(draws, depth), tuple(variants))


def select(draws: Draws, depth: int = 1) -> tree.SelectExpression:
    return select_over(draws, draws.many(1, 3, pattern, depth - 1), depth - 1)


def expression(draws: Draws, depth: int = 1) -> tree.Expression:
    return select(draws, depth) if depth > 0 and draws.one_in(4) else inline_expression(draws, depth)


def lines(draws: Draws, max_lines: int = 4) -> str:
    """Text of several lines, some indented and some empty."""
    result = gen_ftl_value(draws, 4)
    for _ in draws.times(1, max_lines - 1):
        result += draws.choice(("\n", "\n", "\n\n", "\n\n\n")) + draws.choice(("", "", " ", "  ", "     "))
        result += any_text(draws, 3) if draws.boolean() else gen_ftl_value(draws, 4)
    return result


def element(draws: Draws, depth: int = 1) -> str | tree.Placeable:
    match draws.integer(0, 7):
        case 0 | 1:
            return gen_ftl_value(draws, 6)
        case 2:
            return any_text(draws, 4)
        case 3:
            return draws.choice((" ", "\n", "\n  ", "  ", " \n", "\n\n"))
        case 4:
            return lines(draws, 3)
    return tree.Placeable(expression(draws, depth))


def pattern(draws: Draws, depth: int = 1) -> tree.Pattern:
    """Any text and placeables; `writer.spelled` gives the form that a parser returns."""
    return tree.joined([element(draws, depth) for _ in range(draws.choice((1, 2, 1, 3, 1, 2, 4)))])


def attributes(draws: Draws, count: int, depth: int = 1) -> tuple[tree.Attribute, ...]:
    return tuple([tree.Attribute(gen_ftl_identifier(draws), pattern(draws, depth)) for _ in range(count)])


def comment_text(draws: Draws) -> str:
    rows = [text.text(draws, 5, "#  =").replace("\n", " ").rstrip("\r") for _ in draws.times(1, 3)]
    return "\n".join(rows)


def comment(draws: Draws) -> tree.Comment:
    level = draws.integer(1, 3)
    return tree.Comment(comment_text(draws), level)


def _attached_comment(draws: Draws) -> str | None:
    return comment_text(draws) if draws.one_in(4) else None


def message(draws: Draws, depth: int = 1) -> tree.Message:
    count = draws.choice((0, 0, 1, 2))
    value = None if count and draws.boolean() else pattern(draws, depth)
    return tree.Message(
        gen_ftl_identifier(draws), value, attributes(draws, count, depth), _attached_comment(draws)
    )


def term(draws: Draws, depth: int = 1) -> tree.Term:
    count, value = draws.choice((0, 0, 1, 2)), pattern(draws, depth)
    return tree.Term(
        gen_ftl_identifier(draws), value, attributes(draws, count, depth), _attached_comment(draws)
    )


def entry(draws: Draws, depth: int = 1) -> tree.Entry:
    kind = draws.integer(0, 3)
    return comment(draws) if kind == 3 else term(draws, depth) if kind == 2 else message(draws, depth)


def resource(draws: Draws, max_entries: int = 3, depth: int = 1) -> tree.Resource:
    return tuple(draws.many(1, max_entries, entry, depth))
