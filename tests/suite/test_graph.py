from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzz_atheris.support import graphs
from tests.suite.planting import finds, plant

core = pytest.importorskip("ftllexengine.core.reference_graph")
facade = pytest.importorskip("ftllexengine.analysis.graph")

CANONICAL, VISIT, QUEUE = core._canonicalize_cycle, core._visit_entering_node, core._queue_neighbor
ALL = "every cycle is reported, up to the limit"
ROTATION = "nodes[min_idx:] + nodes[:min_idx]"

FAULTS = [
    (
        CANONICAL,
        "min(nodes)",
        "max(nodes)",
        "a cycle is rotated to its least node",
        "canonicalize_idempotence",
    ),
    (
        CANONICAL,
        "nodes.index(min(nodes))",
        "1",
        "canonicalising twice is canonicalising once",
        "canonicalize_idempotence",
    ),
    (
        CANONICAL,
        "min_idx =",
        "isinstance(cycle, list) and cycle.pop(); min_idx =",
        "the cycle is left as it was",
        "canonicalize_idempotence",
    ),
    (
        CANONICAL,
        ROTATION,
        "sorted(nodes)",
        "cycles share a form only if they share edges",
        "canonicalize_direction",
    ),
    (
        CANONICAL,
        "return tuple(cycle)",
        "return ()",
        "a walk with one rotation is kept",
        "canonicalize_edge_cases",
    ),
    (
        core.make_cycle_key,
        "join(canonical)",
        "join(cycle)",
        "a key spells the canonical form",
        "make_cycle_key_consistency",
    ),
    (
        core._append_cycle,
        "path[cycle_start:]",
        "path",
        "each reported cycle is a cycle of the graph",
        "written_graph",
    ),
    (
        core._append_cycle,
        "seen_canonical.add(canonical)",
        "pass",
        "no cycle is reported twice",
        "detect_dense_mesh",
    ),
    (
        VISIT,
        "if neighbor in rec_stack",
        "if neighbor in rec_stack and neighbor != node",
        "a self-loop is a cycle of length two",
        "detect_self_loops",
    ),
    (VISIT, "if neighbor in rec_stack", "if neighbor in rec_stack and neighbor", ALL, "adversarial_graph"),
    (
        VISIT,
        "if neighbor in rec_stack",
        "if neighbor in path[-9:]",
        "a ring is reported with all its nodes",
        "detect_simple_cycles",
    ),
    (
        VISIT,
        "if neighbor in rec_stack",
        "if neighbor in path[-150:]",
        "a back edge closes one cycle",
        "detect_deep_chain",
    ),
    (VISIT, ">= MAX_DETECTED_CYCLES", "> MAX_DETECTED_CYCLES", ALL, "cycle_limit"),
    (
        VISIT,
        "path.append(node)",
        "path.append(node); dependencies.get(node, set()).discard(node)",
        "the graph is left as it was",
        "detect_self_loops",
    ),
    (
        core._finish_node,
        "path.pop()\n    rec_stack.discard(node)",
        "pass",
        "a DAG has no cycles",
        "detect_dag_no_cycles",
    ),
    (core.detect_cycles, "continue", "break", ALL, "detect_disconnected"),
    (
        core.detect_cycles,
        "start_node in globally_visited",
        "False",
        "work on a DAG is in proportion to its size",
        "bounded_work",
    ),
    (QUEUE, ">= MAX_GRAPH_DFS_STACK", "> MAX_GRAPH_DFS_STACK", "the stack limit is exact", "stack_limit"),
    (
        core.entry_dependency_set,
        '"term", term_refs',
        '"term", term_refs - message_refs',
        "dependencies are a frozenset of prefixed references",
        "entry_dependency_set",
    ),
    (
        facade.detect_cycles,
        "= original_max_cycles\n",
        "= MAX_DETECTED_CYCLES\n",
        "a limit lasts for one call",
        "cycle_limit",
    ),
]


@pytest.mark.parametrize(("function", "old", "new", "invariant", "pattern"), FAULTS)
def test_a_planted_fault_is_found(monkeypatch, function, old, new, invariant, pattern):
    monkeypatch.setattr(core, "MAX_DETECTED_CYCLES", core.MAX_DETECTED_CYCLES)
    plant(monkeypatch, function, old, new)
    assert finds("graph", invariant, pattern)


@given(st.dictionaries(st.sampled_from("abcde"), st.sets(st.sampled_from("abcdef"))))
def test_the_reference_finder_lists_what_trying_every_walk_does(graph):
    walks = ((*nodes, nodes[0]) for size in range(1, 6) for nodes in permutations(graph, size))
    expected = [walk for walk in walks if walk[0] == min(walk) and graphs.is_cycle_of(graph, walk)]
    assert sorted(graphs.cycles(graph)) == sorted(expected)


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    (
        QUEUE,
        "if neighbor in rec_stack or",
        "if len(rec_stack) > 7 or neighbor in rec_stack or",
        "work on a DAG is in proportion to its size",
        "bounded_work",
    ),
]


@pytest.mark.parametrize(("function", "old", "new", "headline", "pattern"), BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, function, old, new, headline, pattern):
    plant(monkeypatch, function, old, new)
    assert finds("graph", headline, pattern)
