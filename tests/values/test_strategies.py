import math
import re
from random import Random

import pytest
from hypothesis import assume
from hypothesis import strategies as st

from fuzz_common import Draws
from fuzzloom.errors import FuzzloomError
from fuzzloom.values.reader import Refused
from fuzzloom.values.spans import Role, splice


@st.composite
def ordered_pairs(draw):
    low = draw(st.integers())
    assume(low != 3)
    return low, draw(st.integers(min_value=low))


def values(strategy):
    rng, drawn = Random(0), []
    for size in (0, *[64] * 80):
        try:
            drawn.append(Draws(rng.randbytes(size)).draw(strategy))
        except Refused:
            continue
    return drawn


@pytest.mark.parametrize(
    ("strategy", "holds"),
    [
        (ordered_pairs(), lambda pair: 3 != pair[0] <= pair[1]),
        (st.floats(0, 1, exclude_max=True), lambda x: 0 <= x < 1 and math.copysign(1, x) == 1),
        (st.floats(allow_nan=False, allow_infinity=False), math.isfinite),
        (st.text("xyz", min_size=2, max_size=5), re.compile("[xyz]{2,5}").fullmatch),
        (st.binary(min_size=1, max_size=3), lambda data: 1 <= len(data) <= 3),
        (st.lists(st.integers(), min_size=2, unique=True), lambda xs: len(set(xs)) == len(xs) >= 2),
        (st.from_regex(r"a\d+", fullmatch=True), re.compile(r"a\d+").fullmatch),
        (st.builds(complex, st.integers(0, 99)), lambda z: 0 <= z.real < 100),
        (st.datetimes(), lambda moment: moment.tzinfo is None),
        (st.recursive(st.booleans(), st.lists), lambda value: type(value) in (bool, list)),
    ],
)
def test_a_strategy_gives_its_own_values(strategy, holds):
    drawn = values(strategy)
    assert all(map(holds, drawn))
    assert len(set(map(repr, drawn))) >= 10


def test_each_choice_and_each_item_has_a_span():
    strategy = st.lists(st.tuples(st.integers(), st.text()), min_size=1)
    draws = Draws(payload := b"\1\3ab\0\1\5c\0\0end")
    spans = draws.record_spans()
    assert draws.draw(strategy) == [(2, "ab"), (3, "c")]
    number = next(span for span in spans if span.value == 3)
    first = next(span for span in spans if span.role is Role.ITEM)
    changed = Draws(splice(splice(payload, number, number.encode(4711)), first, b""))
    assert (changed.draw(strategy), changed.rest()) == ([(4711, "c")], b"end")


def test_a_failed_filter_is_a_refusal_and_a_wrong_strategy_an_error():
    with pytest.raises(Refused):
        Draws(b"").draw(st.integers().filter(lambda n: n % 7 == 3))
    with pytest.raises(FuzzloomError, match="max_value"):
        Draws(b"").draw(st.integers(5, 1))
