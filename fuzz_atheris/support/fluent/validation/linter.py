"""The diagnostics that a resource is due, worked out from its tree."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import NamedTuple

from fuzz_atheris.support import graphs
from fuzz_atheris.support.fluent.syntax import tree
from fuzz_atheris.support.fluent.validation.drafts import Place
from fuzz_common import Quirks

MAX_DEPTH = 100
# The library stops at 1,000 cycles, and which it has by then is left open.
_MAX_CYCLES = 500


class Due(NamedTuple):
    code: str
    subject: str
    line: int | None = None
    severity: str = ""
    mentions: tuple[str, ...] = ()  # What the message must say, in any case.


class Unsettled(Exception):
    """More than one set of diagnostics would be right."""


def place_of(entry: tree.Message | tree.Term) -> Place:
    return Place(isinstance(entry, tree.Term), entry.id)


def definitions(resource: Sequence[tree.Entry]) -> dict[Place, tree.Message | tree.Term]:
    """The last definition of each name."""
    return {place_of(entry): entry for entry in resource if isinstance(entry, tree.Message | tree.Term)}


def references(node: object) -> set[Place]:
    return {
        Place(isinstance(each, tree.TermReference), each.id, each.attribute)
        for each in tree.walk(node)
        if isinstance(each, tree.MessageReference | tree.TermReference)
    }


def lint(
    resource: tree.Resource,
    lines: Sequence[int | None],
    earlier: tree.Resource,
    one_node: bool,
    quirks: Quirks,
) -> list[Due]:
    """With `one_node`, an earlier entry and its attributes are one node by contract."""
    own, known = definitions(resource), definitions(earlier)
    graph = _graph(own, known, one_node or quirks.bug("an earlier entry's attributes count as its value"))
    return [
        *_of_entries(resource, lines, own, known),
        *_cycles(graph),
        *_long_chains(graph),
        *(due for node in tree.walk(resource) for due in _of_node(node, quirks)),
    ]


def _of_entries(
    resource: tree.Resource,
    lines: Sequence[int | None],
    own: dict[Place, tree.Message | tree.Term],
    known: dict[Place, tree.Message | tree.Term],
) -> Iterator[Due]:
    seen: set[Place] = set()
    last = {place_of(e): index for index, e in enumerate(resource) if isinstance(e, tree.Message | tree.Term)}
    for index, (entry, line) in enumerate(zip(resource, lines, strict=True)):
        if isinstance(entry, tree.Junk):
            yield Due("PARSE_JUNK", entry.content.rstrip("\n"), line)
        if isinstance(entry, tree.Junk | tree.Comment):
            continue
        place = place_of(entry)
        kind = "term" if place.is_term else "message"
        about = kind, f"'{entry.id}'"
        if place in seen:
            yield Due("DUPLICATE_ID", entry.id, line, "critical", about)
        seen.add(place)
        if place in known:
            yield Due("SHADOW_WARNING", entry.id, line, "critical", about)
        if entry.value is None and not entry.attributes and not place.is_term:
            yield Due("NO_VALUE_OR_ATTRS", entry.id, line, "warning", about)
        names = [attribute.id for attribute in entry.attributes]
        for name in _repeats(names):
            yield Due("DUPLICATE_ATTRIBUTE", f"{entry.id}.{name}", line, "critical", (*about, f"'{name}'"))
        for target in references(entry) if last[place] == index else ():
            if target.entry not in own and target.entry not in known:
                both = f"{kind} '{place}'", f"{'term' if target.is_term else 'message'} '{target.entry}'"
                yield Due("UNDEFINED_REFERENCE", str(target.entry), line, "critical", both)


def _repeats(names: list[str]) -> list[str]:
    return [name for index, name in enumerate(names) if name in names[:index]]


def _graph(
    own: dict[Place, tree.Message | tree.Term], known: dict[Place, tree.Message | tree.Term], one_node: bool
) -> graphs.Graph:
    """Which pattern refers to which. An entry takes the place of an earlier one of its name."""
    graph: graphs.Graph = {}
    defined = known | own
    for place, entry in (own if one_node else defined).items():
        for name, pattern in ({None: entry.value} | {a.id: a.value for a in entry.attributes}).items():
            if pattern is not None:
                targets = {str(target) for target in references(pattern) if target.entry in defined}
                graph[str(place._replace(attribute=name))] = targets
    for place, entry in known.items() if one_node else ():
        graph.setdefault(str(place), set(map(str, references(entry))))
    return graph


def _cycles(graph: graphs.Graph) -> Iterator[Due]:
    cycles = list(islice(graphs.cycles(graph), _MAX_CYCLES)) if _in_order(graph) is None else []
    if len(cycles) == _MAX_CYCLES or (cycles and len(graph) >= MAX_DEPTH):
        raise Unsettled
    for cycle in cycles:
        terms = {name.startswith("-") for name in cycle}
        kind = "cross" if len(terms) == 2 else "term" if True in terms else "message"
        yield Due("CIRCULAR_REFERENCE", " -> ".join(cycle), None, "critical", (f"circular {kind}", *cycle))


def _in_order(graph: graphs.Graph) -> list[str] | None:
    """Each node after those that it refers to; None if there is a cycle."""
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError:
        return None


def chain_depths(graph: graphs.Graph) -> dict[str, int]:
    """The references in the longest chain from each node, ends of chains first. Empty if there is a cycle."""
    depths: dict[str, int] = {}
    for node in _in_order(graph) or ():
        depths[node] = max((depths[target] + 1 for target in graph.get(node, ())), default=0)
    return depths


def _long_chains(graph: graphs.Graph) -> Iterator[Due]:
    depths = chain_depths(graph) if len(graph) >= MAX_DEPTH else {}
    starts: dict[str, list[list[str]]] = {}  # Up to two ways in which a node's longest chains begin.
    for node, depth in depths.items():
        ways = [
            way for target in graph.get(node, ()) if depths[target] == depth - 1 for way in starts[target]
        ]
        starts[node] = [list(way) for way in {(node, *way[:9]) for way in ways or [[]]}][:2]
        if depth > MAX_DEPTH:
            if len(starts[node]) > 1:
                raise Unsettled
            shown = " -> ".join([*starts[node][0], f"... ({depth + 1} total)"])
            yield Due("CHAIN_DEPTH_EXCEEDED", shown, None, "warning", (f"depth ({depth})", f"({MAX_DEPTH})"))


def _of_node(node: object, quirks: Quirks) -> Iterator[Due]:
    match node:
        case tree.Term(name, None):
            yield Due("TERM_NO_VALUE", name, mentions=("value",))
        case tree.TermReference(name, _, tree.CallArguments(positional)) if positional:
            yield Due("TERM_POSITIONAL_ARGS", f"-{name}", mentions=(f"'-{name}'", "positional"))
        case tree.CallArguments(_, named):
            for name in _repeats([argument.name for argument in named]):
                yield Due("NAMED_ARG_DUPLICATE", name, mentions=("argument",))
        case tree.SelectExpression(selector, variants):
            if isinstance(selector, tree.Placeable):
                yield Due("PLACEABLE_SELECTOR", "", mentions=("selector",))
            if not variants:
                yield Due("SELECT_NO_VARIANTS", "", mentions=("at least one",))
            elif (defaults := sum(variant.default for variant in variants)) != 1:
                yield Due("SELECT_NO_DEFAULT", "", mentions=(f"found {defaults}",))
            for key in _repeats([_key(variant.key, quirks) for variant in variants]):
                yield Due("VARIANT_DUPLICATE", key, mentions=("unique",))


def _key(key: str | tree.NumberLiteral, quirks: Quirks) -> str:
    """The shortest spelling, so that keys which match the same values are equal."""
    if isinstance(key, str):
        return key
    raw = f"{Decimal(key.raw) * 1:f}" if quirks.bug("numeric keys are rounded to 28 digits") else key.raw
    whole, _, fraction = raw.lstrip("-").partition(".")
    size = f"{whole.lstrip('0') or 0}.{fraction}".rstrip("0").rstrip(".")
    signed = raw.startswith("-") and (size != "0" or quirks.bug("the keys 0 and -0 count as different"))
    return "-" * signed + size
