from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.grammar.compile.sizes import Sizes


@given(st.integers(1, 9), st.integers(0, 3), st.integers(1, 4), st.integers(0, 3), st.integers(0, 3))
def test_sizes_add_up_as_sets_do(lo, steps, step, fewest, more):
    sizes, sums, totals = Sizes(lo, lo + steps * step, step if steps else 0), {0}, set()
    for turns in range(fewest + more + 1):
        totals |= sums if turns >= fewest else set()
        sums = {total + size for total in sums for size in range(sizes.lo, sizes.hi + 1, step)}
    assert {total for total in range(130) if sizes.add_up_to(total, fewest, fewest + more)} == totals
