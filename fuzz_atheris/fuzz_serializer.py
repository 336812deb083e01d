"""The serializers of ftllexengine and fluent.syntax, on trees that are built by hand and never parsed."""

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.syntax", "ftllexengine.core", "fluent.syntax"):
    import fluent.syntax  # noqa: F401
    import ftllexengine.syntax  # noqa: F401

from fuzz_atheris.support.fluent.checks import serializer_options
from fuzz_atheris.support.fluent.checks.libraries import FTLLEXENGINE
from fuzz_atheris.support.fluent.checks.writing import check_serializers
from fuzz_atheris.support.fluent.syntax import builders, mutators, shapes, tree
from fuzz_atheris.support.fluent.syntax.builders import gen_ftl_identifier, gen_ftl_value
from fuzz_atheris.support.fluent.syntax.shapes import given_text, holding, spaces

fuzzer = Fuzzer("serializer", suffix=".ftl", warn_above={"junk": 0.5})
fuzzer.mutator()(mutators.inject_whitespace)
fuzzer.mutator()(mutators.inject_syntax)


@fuzzer.pattern(weight=18)
def leading_whitespace(case: Case) -> None:
    """A parser drops the spaces that start a pattern, so a serializer must protect them."""
    given = given_text(case)
    rest = builders.pattern(case, 0) if case.boolean() else ()
    check_serializers(case, holding(case, tree.joined([spaces(case), given, *rest])))


@fuzzer.pattern(weight=8)
def trailing_whitespace(case: Case) -> None:
    """The same goes for the spaces that end a pattern, after text, a placeable or a line break."""
    given = given_text(case)
    befores: tuple[str | tree.Placeable, ...] = ("", tree.Placeable(builders.variable(case)), "\n")
    check_serializers(case, holding(case, tree.joined([given, case.choice(befores), spaces(case)])))


@fuzzer.pattern(weight=15)
def syntax_chars_value(case: Case) -> None:
    """Braces are syntax anywhere, and dots, stars and brackets at the start of a line."""
    given = given_text(case)
    mark = case.choice(("", "\n", "\n ", " ")) + case.choice(builders.SYNTAX_CHARACTERS)
    value = case.choice((given + mark, mark + given, given + mark + gen_ftl_value(case, 3), given))
    check_serializers(case, holding(case, (value,)))


@fuzzer.pattern(weight=10)
def string_literal_placeable(case: Case) -> None:
    """A string literal can hold any character, as a placeable or as an argument."""
    literal = tree.StringLiteral(given_text(case)[case.integer(0, 1) :])
    call = tree.FunctionReference("F", tree.CallArguments((literal,), (tree.NamedArgument("a", literal),)))
    holders: tuple[tree.Expression, ...] = (literal, literal, tree.Placeable(literal), call)
    placeable = tree.Placeable(case.choice(holders))
    before = case.choice(("", "a", "a\n"))
    check_serializers(case, holding(case, tree.joined([before, placeable])))


@fuzzer.pattern(weight=8)
def simple_message(case: Case) -> None:
    """A message stays itself, and apart from the comments, junk and other entries around it."""
    value = (given_text(case),)
    others = case.choice((0, 1, 2, 3))
    entries: list[tree.Entry] = [tree.Message(gen_ftl_identifier(case), value)]
    for _ in range(others):
        kind = case.integer(0, 3)
        other = (
            shapes.junk(case)
            if kind == 0
            else builders.comment(case)
            if kind == 1
            else builders.entry(case, 0)
        )
        entries.insert(case.integer(0, len(entries)), other)
    check_serializers(case, tuple(entries))
    serializer_options.check_options_change_nothing_else(case, tuple(entries))


@fuzzer.pattern(weight=12)
def attribute_edge_cases(case: Case) -> None:
    """Attributes keep their order and their values, whether or not the message has a value of its own."""
    given = given_text(case)
    value = case.choice((("text",), None, (given,)))
    attributes = [
        tree.Attribute(gen_ftl_identifier(case), (given,)),
        *builders.attributes(case, case.integer(0, 2), 0),
    ]
    check_serializers(
        case, (tree.Message(gen_ftl_identifier(case), value, tuple(case.shuffled(attributes))),)
    )


@fuzzer.pattern(weight=8)
def term_edge_cases(case: Case) -> None:
    """A term keeps its dash, value, attributes and comment, and a reference to it its arguments."""
    given = given_text(case)
    drawn = builders.term(case, 0)
    attributes = (*drawn.attributes, tree.Attribute("a", (given,))) if case.boolean() else drawn.attributes
    user = tree.Message("a", (tree.Placeable(builders.term_reference(case)),))
    resource = (tree.Term(drawn.id, (given,), attributes, drawn.comment), user)
    check_serializers(case, resource)
    with case.part(FTLLEXENGINE.name):
        serializer_options.check_names_are_validated(case, resource)
        serializer_options.check_arguments_are_validated(case)


@fuzzer.pattern(weight=8)
def select_expression(case: Case) -> None:
    """Variants keep their keys, default and values; nesting is written up to the depth limit."""
    given = given_text(case)
    limit = FTLLEXENGINE.rules.max_depth if case.one_in(32) else case.integer(1, 8)
    nesting, validate = shapes.levels(case, max(1, limit + case.integer(-2, 1))), case.boolean()
    values = [(given,), (spaces(case) + given,), builders.pattern(case)][: case.integer(1, 3)]
    select = builders.select_over(case, case.shuffled(values), 1)
    before, after = case.choice((("", ""), (given, ""), ("", given)))
    check_serializers(case, holding(case, tree.joined([before, tree.Placeable(select), after])))
    with case.part(FTLLEXENGINE.name):
        serializer_options.check_depth_limit(case, nesting, limit, validate)
        serializer_options.check_default_is_validated(case, select)


@fuzzer.pattern(weight=8)
def mixed_elements(case: Case) -> None:
    """Text means the same beside any placeable, and however it is split into elements."""
    elements = [given_text(case), tree.Placeable(builders.expression(case, 2)), *builders.pattern(case)]
    resource = holding(case, shapes.split_anywhere(case, tree.joined(case.shuffled(elements))))
    check_serializers(case, resource)
    with case.part(FTLLEXENGINE.name):
        serializer_options.check_names_are_validated(case, resource)


@fuzzer.pattern(weight=5)
def multiline_value(case: Case) -> None:
    """Each line keeps its own indent, and empty lines stay."""
    given = given_text(case)
    indent = case.choice(("", " ", "    "))
    value = tree.joined([given, "\n" + indent, builders.element(case, 0), builders.lines(case)])
    check_serializers(case, holding(case, shapes.split_anywhere(case, value) if case.boolean() else value))


if __name__ == "__main__":
    fuzzer.main()
