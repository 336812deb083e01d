from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzz_atheris.support import graphs
from tests.suite.planting import Fault

core = pytest.importorskip("ftllexengine.core.reference_graph")
facade = pytest.importorskip("ftllexengine.analysis.graph")

CANONICAL, VISIT, QUEUE = core._canonicalize_cycle, core._visit_entering_node, core._queue_neighbor
ALL = "every cycle is reported, up to the limit"
ROTATION = "nodes[min_idx:] + nodes[:min_idx]"

FAULTS = [
    Fault(
        CANONICAL,
        "min(nodes)",
        "max(nodes)",
        "a cycle is rotated to its least node",
        "canonicalize_idempotence",
    ),
    Fault(
        CANONICAL,
        "nodes.index(min(nodes))",
        "1",
        "canonicalising twice is canonicalising once",
        "canonicalize_idempotence",
    ),
    Fault(
        CANONICAL,
        "min_idx =",
        "isinstance(cycle, list) and cycle.pop(); min_idx =",
        "the cycle is left as it was",
        "canonicalize_idempotence",
    ),
    Fault(
        CANONICAL,
        ROTATION,
        "sorted(nodes)",
        "cycles share a form only if they share edges",
        "canonicalize_direction",
    ),
    Fault(
        CANONICAL,
        "return tuple(cycle)",
        "return ()",
        "a walk with one rotation is kept",
        "canonicalize_edge_cases",
    ),
    Fault(
        core.make_cycle_key,
        "join(canonical)",
        "join(cycle)",
        "a key spells the canonical form",
        "make_cycle_key_consistency",
    ),
    Fault(
        core._append_cycle,
        "path[cycle_start:]",
        "path",
        "each reported cycle is a cycle of the graph",
        "written_graph",
    ),
    Fault(
        core._append_cycle,
        "seen_canonical.add(canonical)",
        "pass",
        "no cycle is reported twice",
        "detect_dense_mesh",
    ),
    Fault(
        VISIT,
        "if neighbor in rec_stack",
        "if neighbor in rec_stack and neighbor != node",
        "a self-loop is a cycle of length two",
        "detect_self_loops",
    ),
    Fault(
        VISIT, "if neighbor in rec_stack", "if neighbor in rec_stack and neighbor", ALL, "adversarial_graph"
    ),
    Fault(
        VISIT,
        "if neighbor in rec_stack",
        "if neighbor in path[-9:]",
        "a ring is reported with all its nodes",
        "detect_simple_cycles",
    ),
    Fault(
        VISIT,
        "if neighbor in rec_stack",
        "if neighbor in path[-150:]",
        "a back edge closes one cycle",
        "detect_deep_chain",
    ),
    Fault(VISIT, ">= MAX_DETECTED_CYCLES", "> MAX_DETECTED_CYCLES", ALL, "cycle_limit"),
    Fault(
        VISIT,
        "path.append(node)",
        "path.append(node); dependencies.get(node, set()).discard(node)",
        "the graph is left as it was",
        "detect_self_loops",
    ),
    Fault(
        core._finish_node,
        "path.pop()\n    rec_stack.discard(node)",
        "pass",
        "a DAG has no cycles",
        "detect_dag_no_cycles",
    ),
    Fault(core.detect_cycles, "continue", "break", ALL, "detect_disconnected"),
    Fault(
        core.detect_cycles,
        "start_node in globally_visited",
        "False",
        "work on a DAG is in proportion to its size",
        "bounded_work",
    ),
    Fault(
        QUEUE, ">= MAX_GRAPH_DFS_STACK", "> MAX_GRAPH_DFS_STACK", "the stack limit is exact", "stack_limit"
    ),
    Fault(
        core.entry_dependency_set,
        '"term", term_refs',
        '"term", term_refs - message_refs',
        "dependencies are a frozenset of prefixed references",
        "entry_dependency_set",
    ),
    Fault(
        facade.detect_cycles,
        "= original_max_cycles\n",
        "= MAX_DETECTED_CYCLES\n",
        "a limit lasts for one call",
        "cycle_limit",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    monkeypatch.setattr(core, "MAX_DETECTED_CYCLES", core.MAX_DETECTED_CYCLES)
    assert fault.is_found(monkeypatch, "graph")


@given(st.dictionaries(st.sampled_from("abcde"), st.sets(st.sampled_from("abcdef"))))
def test_the_reference_finder_lists_what_trying_every_walk_does(graph):
    walks = ((*nodes, nodes[0]) for size in range(1, 6) for nodes in permutations(graph, size))
    expected = [walk for walk in walks if walk[0] == min(walk) and graphs.is_cycle_of(graph, walk)]
    assert sorted(graphs.cycles(graph)) == sorted(expected)


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        QUEUE,
        "if neighbor in rec_stack or",
        "if len(rec_stack) > 7 or neighbor in rec_stack or",
        "work on a DAG is in proportion to its size",
        "bounded_work",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "graph")
