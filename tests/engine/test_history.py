from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.engine.history import KEPT_INPUTS, History


@given(st.lists(st.integers(0, 900_000), min_size=1, max_size=8), st.integers(1, 10**6))
def test_it_returns_a_whole_suffix_of_what_was_pushed(sizes, first):
    history = History(first, 0)
    inputs = [bytes([number]) * size for number, size in enumerate(sizes)]
    for number, data in enumerate(inputs):
        assert history.push(data) == first + number
    kept = history.up_to(first + len(inputs) - 1)
    assert len(kept) >= min(2, len(inputs))
    assert list(kept) == inputs[-len(kept) :]


def test_it_is_bounded():
    history = History(1, 0)
    for number in range(1, 10_001):
        history.push(b"%d" % number)
    assert history.up_to(10_000) == tuple(b"%d" % number for number in range(10_001 - KEPT_INPUTS, 10_001))
