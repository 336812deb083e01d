"""Directed graphs of known shape, and a cycle finder that shares nothing with the target's."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise
from typing import Any, TypeAlias

from fuzz_common import Draws

Graph: TypeAlias = dict[str, set[str]]
Edges: TypeAlias = Mapping[str, Set[str]]
# A closed walk from its least node: ("a", "b", "a").
Cycle: TypeAlias = tuple[str, ...]


def names(draws: Draws, count: int, prefix: str = "n") -> list[str]:
    """Distinct names that are Fluent identifiers too. Their order says nothing of how they sort."""
    first, step = draws.integer(0, 255), draws.integer(1, 256)
    return [f"{prefix}{(first + index * step) % 10_007}" for index in range(count)]


def chain(nodes: Sequence[str]) -> Graph:
    return {node: set(nodes[index + 1 : index + 2]) for index, node in enumerate(nodes)}


def ring(nodes: Sequence[str]) -> Graph:
    return {source: {target} for source, target in pairwise([*nodes, nodes[0]])}


def complete(nodes: Sequence[str]) -> Graph:
    """Every edge but the self-loops."""
    return {node: set(nodes) - {node} for node in nodes}


def forward_only(draws: Draws, nodes: Sequence[str], max_edges: int) -> Graph:
    """Edges go from earlier nodes to later ones, so there is no cycle."""
    graph: Graph = {node: set() for node in nodes}
    for _ in range(draws.integer(0, max_edges) if len(nodes) > 1 else 0):
        source = draws.integer(0, len(nodes) - 2)
        graph[nodes[source]].add(nodes[draws.integer(source + 1, len(nodes) - 1)])
    return graph


def arbitrary(draws: Draws, nodes: Sequence[str], max_edges: int) -> Graph:
    """Any edges, self-loops included."""
    graph: Graph = {node: set() for node in nodes}
    for _ in draws.times(0, max_edges):
        graph[draws.choice(nodes)].add(draws.choice(nodes))
    return graph


def read(source: str, max_nodes: int, max_targets: int) -> Graph:
    """Each line names a node, and then the nodes that it points to."""
    rows = [line.split() for line in source.splitlines()[:max_nodes]]
    return {row[0]: set(row[1 : 1 + max_targets]) for row in rows if row}


def reordered(draws: Draws, graph: Graph) -> Graph:
    """The same graph, listed from another node on and perhaps backwards."""
    nodes = list(graph)
    start = draws.integer(0, max(0, len(nodes) - 1))
    nodes = nodes[start:] + nodes[:start]
    return {node: graph[node] for node in (reversed(nodes) if draws.boolean() else nodes)}


def closed(nodes: Sequence[str]) -> Cycle:
    """The cycle through these distinct nodes, in this direction."""
    twice = [*nodes, *nodes]
    least = min(nodes)
    return next(tuple(twice[at : at + len(nodes) + 1]) for at, node in enumerate(nodes) if node == least)


def is_cycle_of(graph: Edges, walk: Sequence[str]) -> bool:
    """Whether the walk follows edges, ends where it began, and meets no other node twice."""
    return (
        len(walk) > 1
        and walk[0] == walk[-1]
        and len(set(walk)) == len(walk) - 1
        and all(target in graph.get(source, ()) for source, target in pairwise(walk))
    )


def cycles(graph: Edges) -> Iterator[Cycle]:
    """Every elementary cycle, once. A dense graph has very many: take only as many as you need."""
    sources: dict[str, set[str]] = {}
    for source, targets in graph.items():
        for target in targets:
            sources.setdefault(target, set()).add(source)
    left = set(graph)
    for least in sorted(graph):
        # Only nodes that lead back to the start can be on one of its cycles.
        useful = reachable(sources, least, within=left)
        paths: list[Cycle] = [(least,)] if least in useful else []
        while paths:
            path = paths.pop()
            for target in sorted(graph[path[-1]] & useful):
                if target == least:
                    yield (*path, least)
                elif target not in path:
                    paths.append((*path, target))
        left.remove(least)


def reachable(graph: Edges, start: str, within: Set[str] | None = None) -> set[str]:
    """The nodes one or more edges away from `start`: itself, only if it is on a cycle."""
    found: set[str] = set()
    frontier = [start]
    while frontier:
        for target in graph.get(frontier.pop(), ()):
            if target not in found and (within is None or target in within):
                found.add(target)
                frontier.append(target)
    return found


def layered(nodes: Sequence[str], width: int) -> Graph:
    """Each node points to the whole of the next layer: no cycle, and `width ** layers` paths."""
    return {node: set(nodes[(index // width + 1) * width :][:width]) for index, node in enumerate(nodes)}


class CountingGraph(dict[str, set[str]]):
    """Counts how often a node's edges are asked for: a measure of work that needs no clock."""

    lookups = 0

    def __getitem__(self, node: str) -> set[str]:
        self.lookups += 1
        return super().__getitem__(node)

    def get(self, node: str, default: Any = None) -> Any:
        self.lookups += 1
        return super().get(node, default)
