"""Resources that are sound until a defect is put in, and source whose line numbers are known."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from fuzz_atheris.support import graphs
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.syntax.builders import gen_ftl_identifier, gen_ftl_value
from fuzz_atheris.support.fluent.syntax.writer import write
from fuzz_common import Draws

_GAPS = ("", "", "\n", "\n\n", "# note\n", "## \U0001f600\n\n")


class Place(NamedTuple):
    """One pattern of a resource: the value of a message or term, or an attribute."""

    is_term: bool
    id: str
    attribute: str | None = None

    def __str__(self) -> str:
        return "-" * self.is_term + self.id + (f".{self.attribute}" if self.attribute else "")

    @property
    def entry(self) -> "Place":
        return Place(self.is_term, self.id)

    @property
    def reference(self) -> tree.MessageReference | tree.TermReference:
        return (tree.TermReference if self.is_term else tree.MessageReference)(self.id, self.attribute)


def select(selector: tree.InlineExpression, *values: tree.Pattern) -> tree.SelectExpression:
    variants = [tree.Variant(f"k{index}", value, index == 0) for index, value in enumerate(values)]
    return tree.SelectExpression(selector, tuple(variants))


def embedded(draws: Draws, expression: tree.Expression) -> tree.Placeable:
    """The expression in any place that the grammar allows, up to three levels down."""
    for _ in range(draws.choice((0, 1, 0, 1, 2, 3))):
        expression = _wrapped(draws.integer(0, 5), expression)
    return tree.Placeable(_wrapped(0, expression) if _is_term_attribute(expression) else expression)


def _is_term_attribute(expression: tree.Expression) -> bool:
    return isinstance(expression, tree.TermReference) and expression.attribute is not None


def _wrapped(way: int, inner: tree.Expression) -> tree.Expression:
    inline = tree.Placeable(inner) if isinstance(inner, tree.SelectExpression) else inner
    call = tree.FunctionReference("F", tree.CallArguments((tree.NumberLiteral("1"), inline)[way != 1 :]))
    if way == 2:
        may_select = _is_term_attribute(inline) or isinstance(inline, tree.FunctionReference)
        return select(inline if may_select else call, ("x",))
    if way < 2 or _is_term_attribute(inner):
        return call
    if way == 3:
        return tree.Placeable(inner)
    values: list[tree.Pattern] = [(tree.Placeable(inner),), ("x",)]
    return select(tree.VariableReference("n"), *(values if way == 4 else reversed(values)))


@dataclass(slots=True)
class Draft:
    patterns: dict[Place, list[str | tree.Placeable]] = field(default_factory=dict)
    extra: list[tree.Resource] = field(default_factory=list)  # Runs of entries, to go in anywhere.

    def unused(self, draws: Draws, is_term: bool | None = None) -> Place:
        """An entry that is not there. Often one of the other kind has its name, or one has nearly."""
        style = draws.integer(0, 15)
        is_term = style % 4 == 3 if is_term is None else is_term
        taken = [place.entry for place in self.patterns]
        name = draws.choice(taken).id if style >= 10 and taken else gen_ftl_identifier(draws, 4)
        name = name.swapcase() if style >= 14 else name
        while Place(is_term, name) in taken:
            name += "x"
        return Place(is_term, name)

    def add(self, draws: Draws) -> Place:
        """A new pattern: an entry's value, an attribute of a new entry, or of one that is there."""
        style = draws.integer(0, 7)
        place = (
            draws.choice(list(self.patterns)).entry if style >= 6 and self.patterns else self.unused(draws)
        )
        if style >= 5:
            if place.is_term:
                self.patterns.setdefault(place, ["x"])
            place = place._replace(attribute=gen_ftl_identifier(draws, 2))
            while place in self.patterns:
                place = place._replace(attribute=f"{place.attribute}x")
        self.patterns[place] = [gen_ftl_value(draws, 3)]
        return place

    def put(self, draws: Draws, expression: tree.Expression, place: Place | None = None) -> None:
        self.patterns[place or draws.choice(list(self.patterns))].append(embedded(draws, expression))

    def link(self, draws: Draws, places: Sequence[Place]) -> None:
        """Each refers to the next."""
        for source, target in pairwise(places):
            self.put(draws, target.reference, source)

    def link_plainly(self, places: Sequence[Place]) -> None:
        for source, target in pairwise(places):
            self.patterns[source].append(tree.Placeable(target.reference))

    def add_many(self, draws: Draws, count: int) -> list[Place]:
        """Messages, with terms and attributes among them at drawn intervals, for few bytes."""
        terms, attributes = draws.choice((0, 1, 2, 7)), draws.choice((0, 1, 3))
        places = []
        for index, name in enumerate(graphs.names(draws, count, "c")):
            is_term = bool(terms) and (index + 1) % terms == 0
            in_attribute = not is_term and bool(attributes) and index % attributes == 0
            places.append(Place(is_term, name, "a" if in_attribute else None))
            self.patterns[places[-1]] = ["x"]
        return places

    def entries(self) -> list[tree.Message | tree.Term]:
        grouped: dict[Place, dict[str | None, tree.Pattern]] = {}
        for place, elements in self.patterns.items():
            grouped.setdefault(place.entry, {})[place.attribute] = tuple(elements)
        entries: list[tree.Message | tree.Term] = []
        for entry, patterns in grouped.items():
            attributes = tuple(tree.Attribute(name, value) for name, value in patterns.items() if name)
            if entry.is_term:
                entries.append(tree.Term(entry.id, patterns[None], attributes))
            else:
                entries.append(tree.Message(entry.id, patterns.get(None), attributes))
        return entries

    def resource(self, draws: Draws) -> tree.Resource:
        runs: list[tree.Resource] = [(entry,) for entry in self.entries()]
        if draws.boolean():
            runs.reverse()
        for run in self.extra:
            runs.insert(len(runs) - draws.integer(0, len(runs)), run)
        return tuple(entry for run in runs for entry in run)


def sound(draws: Draws, max_places: int = 3, max_references: int = 2) -> Draft:
    """References only lead forward, to patterns that exist."""
    draft = Draft()
    places = draws.many(1, max_places, draft.add)
    for _ in range(draws.integer(0, max_references) if len(places) > 1 else 0):
        source = draws.integer(0, len(places) - 2)
        draft.link(draws, [places[source], draws.choice(places[source + 1 :])])
    return draft


def split(draws: Draws, draft: Draft) -> tuple[tree.Resource, tree.Resource]:
    """The entries as an earlier and a later resource."""
    entries = draws.shuffled(draft.entries())
    cut = len(entries) - draws.integer(1, max(1, len(entries) - 1))
    return tuple(entries[:cut]), tuple(entries[cut:])


class Source(NamedTuple):
    text: str
    resource: tree.Resource
    lines: Sequence[int | None]  # Where each entry starts.


def written(draws: Draws, resource: tree.Resource) -> Source:
    """Plain source, with drawn line ends, and blank lines and comments between the entries."""
    line_end, gaps = draws.choice(("\n", "\n", "\r\n")), draws.take(min(len(resource), 6))
    parts: list[str] = []
    lines, line = [], 1
    for index, entry in enumerate(resource):
        gap = _GAPS[gaps[index % len(gaps)] % len(_GAPS)] if gaps else ""
        text = write((entry,))
        if text.startswith(" "):
            gap = "# note\n"  # Without it, an indented line would continue the entry above.
        elif isinstance(entry, tree.Junk) and not (
            text[0] in "#-" or (text[0].isascii() and text[0].isalpha())
        ):
            gap += "# note\n"  # Without it, junk above would take this in.
        lines.append(line + gap.count("\n"))
        line = lines[-1] + text.count("\n")
        parts += gap, text
    source = "".join(parts)
    source = source.removesuffix("\n") if draws.boolean() else source
    return Source(source.replace("\n", line_end), resource, lines)
