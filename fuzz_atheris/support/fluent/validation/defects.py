"""The defects that a draft can be given."""

from collections.abc import Callable
from dataclasses import replace

from fuzz_atheris.support.fluent.syntax import builders, tree
from fuzz_atheris.support.fluent.syntax.builders import gen_ftl_identifier, gen_ftl_value
from fuzz_atheris.support.fluent.syntax.writer import write
from fuzz_atheris.support.fluent.validation.drafts import Draft, Place, embedded
from fuzz_common import Draws

# Each breaks the grammar, and is one piece of junk.
_BROKEN = (
    *("ID", "ID TEXT", "ID =", "-ID =", "-ID =\n    .a = TEXT", "--ID = TEXT", "ID.a = TEXT", "ID : TEXT"),
    *("ID = { $x", "ID = TEXT { }", "ID = { $ }", "ID = { $1 }", "ID = { a b }", "ID = { 1. }", "ID = { - }"),
    *('ID = { "TEXT }', 'ID = { "\\q" }', 'ID = { "\\u12" }', "ID = { F(a: 1, 2) }", "ID = { F(a: $x) }"),
    *("ID = { F(1 }", "#### TEXT", "  ID = TEXT", "1ID = TEXT", "= TEXT", "\xe9ID = TEXT"),
    "@\n@TEXT\n  TEXT",
)


def junk(draws: Draws, draft: Draft) -> None:
    form, name, text = draws.choice(_BROKEN), gen_ftl_identifier(draws, 4), gen_ftl_value(draws, 3)
    head, *rest = form.replace("ID", name).split("TEXT")
    # A sanitised report cuts junk after 100 characters.
    text += "x" * (draws.choice((0, 0, 0, 0, 98, 99, 100, 150)) - len(text.join([head, *rest])))
    draft.extra.append((tree.Junk(text.join([head, *rest]) + "\n"),))


def as_junk(draws: Draws, draft: Draft, malformed: tree.Expression) -> None:
    """An entry that the parser must refuse, because of this expression."""
    entry = (tree.Term if draws.boolean() else tree.Message)(
        draft.unused(draws).id, (embedded(draws, malformed),)
    )
    draft.extra.append((tree.Junk(write((entry,))),))


def undefined_reference(draws: Draws, draft: Draft) -> None:
    missing = draft.unused(draws)._replace(attribute=draws.choice((None, None, "a")))
    for _ in range(draws.choice((1, 1, 2))):
        draft.put(draws, missing.reference)


def ring(draws: Draws, draft: Draft, length: int | None = None) -> None:
    outside = list(draft.patterns)
    places = [draft.add(draws) for _ in range(length or draws.integer(1, 4))]
    draft.link(draws, [*places, places[0]])
    if outside and draws.boolean():
        draft.link(draws, [draws.choice(outside), draws.choice(places)][:: draws.choice((1, -1))])


def duplicate_id(draws: Draws, draft: Draft) -> None:
    original = draws.choice(draft.entries())
    copy = replace(original, value=(gen_ftl_value(draws, 3),)) if draws.boolean() else original
    draft.extra += [(copy,)] * draws.choice((1, 1, 2))


def duplicate_attribute(draws: Draws, draft: Draft) -> None:
    place = draft.unused(draws)
    names = [draws.choice("abA") for _ in draws.times(2, 4)]
    attributes = [tree.Attribute(name, ("x",)) for name in names]
    # The last attribute of a name counts, so this is a cycle unless a later one has the name.
    attributes[0] = tree.Attribute(names[0], (embedded(draws, place._replace(attribute=names[0]).reference),))
    draft.extra.append(((tree.Term if place.is_term else tree.Message)(place.id, ("x",), tuple(attributes)),))


def _look_alike(draws: Draws, key: str | tree.NumberLiteral) -> str | tree.NumberLiteral:
    """The same key, perhaps spelled another way, or one that differs a little."""
    if isinstance(key, str):
        return draws.choice((key, key.swapcase(), key + "0"))
    sign, digits = "-" * key.raw.startswith("-"), key.raw.lstrip("-")
    fraction = key.raw + "." * ("." not in digits)
    others = (key.raw + "0", fraction + "0" * draws.integer(0, 30) + "1", "-" * (not sign) + digits)
    return tree.NumberLiteral(draws.choice((key.raw, fraction + "0", f"{sign}0{digits}", *others)))


def select_with(draws: Draws, variants: int, defaults: int, *, alike: bool = False) -> tree.SelectExpression:
    keys: list[str | tree.NumberLiteral] = []
    for index in range(variants):
        if alike:
            repeat = keys and (index == 1 or draws.boolean())
            keys.append(_look_alike(draws, draws.choice(keys)) if repeat else builders.variant_key(draws))
        else:
            keys.append(f"k{index}")
    starred = draws.shuffled([index < defaults for index in range(variants)])
    made = [tree.Variant(key, ("x",), star) for key, star in zip(draws.shuffled(keys), starred, strict=True)]
    return tree.SelectExpression(tree.VariableReference("n"), tuple(made))


def wrong_defaults(draws: Draws) -> tree.SelectExpression:
    defaults = draws.choice((0, 2, 0, 3))
    return select_with(draws, draws.integer(max(1, defaults), 4), defaults)


def no_variants(draws: Draws) -> tree.SelectExpression:
    return tree.SelectExpression(builders.selector(draws, 0), ())


def placeable_selector(draws: Draws) -> tree.SelectExpression:
    inner = wrong_defaults(draws) if draws.boolean() else tree.VariableReference("n")
    return replace(select_with(draws, 1, 1), selector=tree.Placeable(inner))


def repeated_argument(draws: Draws) -> tree.Expression:
    names = [draws.choice(("a", "b", "A", "a-b")) for _ in draws.times(1, 3)]
    names.insert(draws.integer(0, len(names)), draws.choice(names))
    named = tuple(tree.NamedArgument(name, tree.NumberLiteral(str(draws.integer(0, 1)))) for name in names)
    arguments = tree.CallArguments((tree.VariableReference("n"),) * draws.integer(0, 1), named)
    return (
        tree.TermReference("t", None, arguments)
        if draws.boolean()
        else tree.FunctionReference("F", arguments)
    )


def duplicate_variant(draws: Draws, draft: Draft) -> None:
    draft.put(draws, select_with(draws, draws.integer(2, 4), 1, alike=True))


def term_call(draws: Draws, draft: Draft, positional: int | None = None) -> None:
    """A call of a new term. Positional arguments are the defect; references may hide in them."""
    callers = list(draft.patterns)
    term = draft.unused(draws, is_term=True)
    draft.patterns[term] = ["x"]
    if draws.boolean():
        term = term._replace(attribute="a")
        draft.patterns[term] = ["x"]
    count = draws.choice((1, 2, 0)) if positional is None else positional
    values = tuple(_argument(draws, callers, term) for _ in range(count))
    named = (tree.NamedArgument("case", tree.StringLiteral("x")),) * draws.integer(0, 1)
    call = tree.TermReference(term.id, term.attribute, tree.CallArguments(values, named))
    draft.put(draws, call, draws.choice(callers))


def _argument(draws: Draws, places: list[Place], term: Place) -> tree.InlineExpression:
    again = tree.TermReference(term.id, None, tree.CallArguments((tree.StringLiteral(""),)))
    return draws.choice(
        (tree.NumberLiteral("0"), again, draws.choice(places).reference, tree.MessageReference("q"))
    )


MALFORMED = (wrong_defaults, no_variants, repeated_argument, placeable_selector)
SEMANTIC: tuple[Callable[[Draws, Draft], None], ...] = (duplicate_variant, term_call)
ANY = (junk, undefined_reference, ring, duplicate_id, duplicate_attribute, *SEMANTIC)
