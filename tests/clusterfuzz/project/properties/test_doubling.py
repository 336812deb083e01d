import planted
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(0, 2**32 - 1))
def test_doubling_adds(number):
    assert planted.double(number) == number + number
