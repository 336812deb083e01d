from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.findings.display import evidence_lines
from fuzzloom.findings.shrinking.sequences import delete_runs


@given(st.integers(0, 200).flatmap(lambda n: st.tuples(st.just(n), st.sets(st.integers(0, n), max_size=4))))
def test_deleting_leaves_exactly_what_is_needed(problem):
    last, needed = problem
    best = [list(range(last + 1))]

    def keeps(items):
        return needed <= set(items) and not best.append(items)

    delete_runs(best[0], keeps)
    assert best[-1] == sorted(needed)


@given(
    st.dictionaries(
        st.sampled_from(["s1.txt", "s2.txt", "other.txt"]), st.binary() | st.text().map(str.encode)
    )
)
def test_evidence_is_always_printable(evidence):
    assert all(line.isprintable() for line in evidence_lines(evidence))
