from hypothesis import given
from hypothesis import strategies as st

from fuzz_common import Draws
from fuzzloom.values import decimals, moments, text

any_draws = st.binary(max_size=40).map(Draws)


@given(any_draws, st.integers(1, 40), st.integers(0, 40))
def test_a_decimal_keeps_to_its_digits(draws, max_whole, max_fraction):
    whole, _, fraction = f"{decimals.decimal(draws, max_whole, max_fraction, signed=False):f}".partition(".")
    assert whole.isdigit()
    assert len(whole) <= max_whole
    assert len(fraction) <= max_fraction


@given(any_draws, st.integers(1, 9999), st.integers(1, 9999))
def test_a_moment_keeps_to_its_years(draws, one, other):
    first, last = sorted((one, other))
    assert first <= moments.moment(draws, first, last).year <= last


@given(any_draws, st.integers(0, 5), st.integers(5, 9))
def test_text_keeps_to_its_length_and_can_be_encoded(draws, least, most):
    assert least <= len(text.text(draws, most, min_length=least).encode().decode()) <= most
