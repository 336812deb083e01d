"""ftllexengine's dependency graphs, against an independent cycle finder."""

from itertools import islice
from unittest.mock import patch

from fuzz_common import Case, Fuzzer, instrument

with instrument("ftllexengine.analysis", "ftllexengine.core.reference_graph"):
    from ftllexengine.analysis import graph as target
    from ftllexengine.analysis.graph import (
        _canonicalize_cycle,
        detect_cycles,
        entry_dependency_set,
        make_cycle_key,
    )
    from ftllexengine.core import reference_graph

from fuzz_atheris.support import graphs
from fuzzloom.values import text

fuzzer = Fuzzer("graph")

MAX_CYCLES = 1000  # The documented limit, and not the library's constant: that could be the fault.
SYNTAX = ":-> "


def odd_names(case: Case, most: int) -> list[str]:
    return list(dict.fromkeys(text.text(case, 3, SYNTAX) for _ in case.times(1, most)))


def some_names(case: Case, most: int) -> list[str]:
    return odd_names(case, most) if case.boolean() else graphs.names(case, case.integer(1, most))


def compare_cycles(case: Case, graph: graphs.Graph, limit: int = MAX_CYCLES) -> list[list[str]]:
    """What the library finds is what the independent finder does, up to the limit."""
    given = {node: set(targets) for node, targets in graph.items()}
    found = detect_cycles(given)
    case.check(given == graph, "the graph is left as it was", graph=graph, after=given)
    case.count("cycles", len(found))
    case.share("cyclic", found)
    real = all(graphs.is_cycle_of(graph, cycle) for cycle in found)
    if case.check(real, "each reported cycle is a cycle of the graph", graph=graph, found=found):
        distinct = {graphs.closed(cycle[:-1]) for cycle in found}
        case.check(len(distinct) == len(found), "no cycle is reported twice", graph=graph, found=found)
        expected = list(islice(graphs.cycles(graph), limit))
        case.check(
            len(distinct) == len(expected),
            "every cycle is reported, up to the limit",
            cause="too few" if len(distinct) < len(expected) else "too many",
            graph=graph,
            found=found,
            expected=expected,
        )
    return found


@fuzzer.pattern(weight=12)
def canonicalize_idempotence(case: Case) -> None:
    """The canonical form is the rotation that starts at the least node, so a second pass changes nothing."""
    nodes = some_names(case, 12)
    cycle = [*nodes, nodes[0]]
    once = _canonicalize_cycle(tuple(cycle) if case.boolean() else cycle)
    case.check(once == graphs.closed(nodes), "a cycle is rotated to its least node", cycle=cycle, once=once)
    twice = _canonicalize_cycle(once)
    case.check(twice == once, "canonicalising twice is canonicalising once", once=once, twice=twice)
    case.equal(cycle, [*nodes, nodes[0]], "the cycle is left as it was", nodes=nodes)


@fuzzer.pattern(weight=10)
def canonicalize_direction(case: Case) -> None:
    """Two orders of the same nodes are one cycle only if they have the same edges."""
    nodes = some_names(case, 7)
    other = case.shuffled(nodes) if case.boolean() else nodes[::-1]
    merged = _canonicalize_cycle([*nodes, nodes[0]]) == _canonicalize_cycle([*other, other[0]])
    same_edges = graphs.ring(nodes) == graphs.ring(other)
    case.check(merged == same_edges, "cycles share a form only if they share edges", one=nodes, other=other)


@fuzzer.pattern(weight=8)
def make_cycle_key_consistency(case: Case) -> None:
    """A key is the canonical form joined by arrows, wherever the cycle was entered."""
    nodes = some_names(case, 10)
    start = case.integer(0, len(nodes) - 1)
    cycle = [*nodes[start:], *nodes[: start + 1]]
    key = make_cycle_key(cycle)
    case.equal(key, " -> ".join(graphs.closed(nodes)), "a key spells the canonical form", cycle=cycle)
    case.observe(graphs.closed(nodes), key)


@fuzzer.pattern(weight=6)
def canonicalize_edge_cases(case: Case) -> None:
    """An empty walk, a lone node and a self-loop have only one rotation."""
    walk = [text.text(case, 4, SYNTAX)] * case.integer(0, 2)
    form, key = _canonicalize_cycle(walk), make_cycle_key(walk)
    unchanged = (form, key) == (tuple(walk), " -> ".join(walk))
    case.check(unchanged, "a walk with one rotation is kept", cause=len(walk), walk=walk, form=form, key=key)


@fuzzer.pattern(weight=10)
def detect_self_loops(case: Case) -> None:
    """Self-loops added to an acyclic graph are its only cycles."""
    nodes = some_names(case, 10)
    looped = {case.choice(nodes) for _ in case.times(1, 4)}
    graph = graphs.forward_only(case, nodes, max_edges=12)
    for node in looped:
        graph[node].add(node)
    found = compare_cycles(case, graphs.reordered(case, graph))
    expected = [[node, node] for node in sorted(looped)]
    case.check(sorted(found) == expected, "a self-loop is a cycle of length two", graph=graph, found=found)


@fuzzer.pattern(weight=12)
def detect_simple_cycles(case: Case) -> None:
    """A ring is one cycle, whatever leads into it or out of it; chords add more."""
    nodes = graphs.names(case, case.integer(2, 16))
    graph = graphs.ring(nodes)
    for _ in case.times(0, 3):
        graph[case.choice(nodes)].add(case.choice(nodes))
    for outsider in graphs.names(case, case.integer(0, 3), prefix="x"):
        if case.boolean():
            graph[outsider] = {case.choice(nodes)}
        else:
            graph[case.choice(nodes)].add(outsider)  # referred to, and never defined
    found = compare_cycles(case, graphs.reordered(case, graph))
    whole = any(set(cycle) == set(nodes) for cycle in found)
    case.check(whole, "a ring is reported with all its nodes", graph=graph, found=found)


@fuzzer.pattern(weight=10)
def detect_dag_no_cycles(case: Case) -> None:
    """Edges that only point forward cannot close a cycle."""
    graph = graphs.forward_only(case, graphs.names(case, case.integer(0, 24)), max_edges=30)
    found = detect_cycles(graphs.reordered(case, graph))
    case.equal(found, [], "a DAG has no cycles", graph=graph)


@fuzzer.pattern(weight=8)
def detect_disconnected(case: Case) -> None:
    """Components that share no node have their own cycles, and together no others."""
    graph: graphs.Graph = {}
    for prefix in "abcde"[: case.integer(2, 5)]:
        nodes = graphs.names(case, case.integer(1, 4), prefix)
        graph |= graphs.arbitrary(case, nodes, max_edges=6) if case.boolean() else graphs.ring(nodes)
    compare_cycles(case, {node: graph[node] for node in case.shuffled(list(graph))})


@fuzzer.pattern(weight=8)
def detect_dense_mesh(case: Case) -> None:
    """From seven nodes on, a complete graph has more cycles than the limit, and the search stops there."""
    # Reaching the limit costs a hundred small meshes.
    size = case.integer(6, 12) if case.integer(0, 255) >= 250 else case.integer(2, 5)
    nodes = graphs.names(case, size)
    graph = graphs.complete(nodes)
    for _ in case.times(0, 5):
        graph[case.choice(nodes)] ^= {case.choice(nodes)}
    case.share("at the cycle limit", len(compare_cycles(case, graph)) == MAX_CYCLES)


@fuzzer.pattern(weight=8)
def detect_deep_chain(case: Case) -> None:
    """The search is iterative, so a back edge is found even past Python's recursion limit."""
    longest = 1500 if case.integer(0, 255) >= 250 else 200
    nodes = graphs.names(case, case.integer_near(2, longest, 100, 1000))
    graph = graphs.chain(nodes)
    back_to = case.integer_near(0, len(nodes))
    graph[nodes[-1]].update(nodes[back_to : back_to + 1])
    found = [graphs.closed(cycle[:-1]) for cycle in detect_cycles(graph)]
    expected = [graphs.closed(nodes[back_to:])] if back_to < len(nodes) else []
    case.equal(found, expected, "a back edge closes one cycle", graph=graph)


@fuzzer.pattern(weight=10, name="entry_dependency_set")
def dependency_set(case: Case) -> None:
    """Each reference gets its namespace as a prefix, so a message and a term of one name stay apart."""
    names = [*some_names(case, 8), "msg:a", "term:a"]
    messages, terms = (frozenset(case.choice(names) for _ in case.times(0, 6)) for _ in range(2))
    result = entry_dependency_set(messages, terms)
    expected = {"msg:" + name for name in messages} | {"term:" + name for name in terms}
    case.check(
        isinstance(result, frozenset) and result == expected,
        "dependencies are a frozenset of prefixed references",
        messages=messages,
        terms=terms,
        result=result,
    )


@fuzzer.pattern(weight=5)
def adversarial_graph(case: Case) -> None:
    """Names are opaque: empty, blank and look-alike ones are nodes like any other."""
    nodes = odd_names(case, 5)
    joined = f"{case.choice(nodes)} -> {case.choice(nodes)}"
    alike = (joined, nodes[0].swapcase(), f"{nodes[0]} ", f"term:{nodes[0]}")
    nodes = list(dict.fromkeys([*nodes, case.choice(alike)]))
    graph = graphs.arbitrary(case, nodes, max_edges=14)
    if case.boolean():
        del graph[case.choice(nodes)]
    compare_cycles(case, graph)


@fuzzer.pattern(weight=5, raw=True)
def written_graph(case: Case) -> None:
    """Any graph at all, written as one line a node, has the cycles that the independent finder lists."""
    compare_cycles(case, graphs.read(case.text(), max_nodes=8, max_targets=3))


@fuzzer.pattern(weight=6)
def cycle_limit(case: Case) -> None:
    """The search stops at exactly MAX_DETECTED_CYCLES, which callers may set on the module."""
    limit = case.integer(1, 12)
    graph = graphs.arbitrary(case, graphs.names(case, case.integer(1, 5)), max_edges=20)
    with patch.object(target, "MAX_DETECTED_CYCLES", limit):
        compare_cycles(case, graph, limit)
    after = reference_graph.MAX_DETECTED_CYCLES
    case.check(after == MAX_CYCLES, "a limit lasts for one call", cause="cycles", after=after)


@fuzzer.pattern(weight=3)
def stack_limit(case: Case) -> None:
    """A ring needs one stack entry a node, so it is found exactly if it fits in MAX_GRAPH_DFS_STACK."""
    limit = case.integer(1, 20)
    graph = graphs.ring(graphs.names(case, case.integer_near(1, 24, limit)))
    with patch.object(target, "MAX_GRAPH_DFS_STACK", limit):
        found = detect_cycles(graph)
    fits = len(graph) <= limit
    case.check(len(found) == fits, "the stack limit is exact", graph=graph, limit=limit, found=found)
    after = reference_graph.MAX_GRAPH_DFS_STACK
    case.check(after == 100_000, "a limit lasts for one call", cause="stack", after=after)


@fuzzer.pattern(weight=2)
def bounded_work(case: Case) -> None:
    """The search is documented as bounded; with no cycle to list, a few looks at each edge are enough."""
    width = case.integer(1, 3)
    nodes = graphs.names(case, width * case.integer(1, (40, 9, 5)[width - 1]))
    graph = graphs.CountingGraph(graphs.layered(nodes, width))
    found, lookups = detect_cycles(graph), graph.lookups
    paths = sum(width**length for length in range(1, len(nodes) // width + 1))  # from the first layer
    case.check(
        lookups <= 4 * (len(graph) + sum(map(len, graph.values()))),
        "work on a DAG is in proportion to its size",
        cause="walks every path" if (found, lookups) == ([], paths) else "other",
        nodes=nodes,
        width=width,
        lookups=lookups,
        found=found,
    )


if __name__ == "__main__":
    fuzzer.main()
