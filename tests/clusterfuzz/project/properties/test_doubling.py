import planted
from hypothesis import example, given
from hypothesis import strategies as st


@example(0)
@example(1)
@example(2**32 - 1)
@given(st.integers(0, 2**32 - 1))
def test_doubling_adds(number):
    assert planted.double(number) == number + number
