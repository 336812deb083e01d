import math
import re
from dataclasses import dataclass
from random import Random

import pytest
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.errors import StopTest, UnsatisfiedAssumption

from fuzz_common import Draws
from fuzzloom.errors import FuzzloomError
from fuzzloom.values.reader import Refused
from fuzzloom.values.spans import Role, splice
from fuzzloom.values.typed.strategies import builders, data
from fuzzloom.values.typed.strategies.provider import ReferenceData
from fuzzloom.values.typed.strategies.strategy import Strategy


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
        (st.lists(st.floats(allow_nan=False), min_size=4), lambda xs: not any(map(math.isnan, xs))),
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


@dataclass
class Leg:
    start: str
    metres: int


@st.composite
def endless(draw):
    return draw(st.lists(st.tuples(endless()), min_size=1, max_size=2) | st.none())


TREES = st.deferred(lambda: st.tuples(TREES, TREES).map(list) | st.integers(0, 9))
LEGS = st.builds(Leg, st.text(), metres=st.integers(0, 10**6))
EVERY_KIND = [
    st.lists(st.booleans(), min_size=2, max_size=4),
    st.lists(st.binary(), min_size=2, max_size=2),
    st.lists(st.nothing()) | st.sampled_from(range(10**6)) | st.sampled_from("abc").map(str.upper),
    st.text(st.sampled_from("xy") | st.just("z").map(str.upper)),
    st.dictionaries(st.text("ab", max_size=1), st.lists(ordered_pairs()), min_size=2),
    st.sets(st.booleans().map(int), max_size=5),
    st.lists(st.tuples(st.booleans(), st.integers()), unique_by=(lambda t: t[0], lambda t: t[1])),
    st.integers().map(lambda n: assume(n % 2) and n).filter(lambda n: n % 3),
    st.fixed_dictionaries({"a": st.floats(), "b": st.characters()}, optional={"c": st.dates()}),
    st.recursive(st.none() | st.floats(width=32), lambda inner: st.lists(inner) | st.tuples(inner)),
    st.from_regex(r"(a|bc)+\d?"),
    st.tuples(st.shared(st.integers(), key="k"), st.shared(st.integers(), key="k"), st.decimals()),
    st.integers(0, 3).flatmap(lambda size: st.permutations(range(size))),
    st.randoms().map(lambda rng: rng.sample(range(9), 3)),
    endless(),
    TREES,
    LEGS,
]


@pytest.mark.parametrize("strategy", EVERY_KIND, ids=range(len(EVERY_KIND)))
def test_a_fuzzing_run_draws_what_hypothesis_does_from_the_same_bytes(strategy):
    def outcome(kind, payload, recorded=False):
        draws = Draws(payload)
        if recorded:
            draws.record_spans()
        try:
            with kind(draws) as source:
                return repr(source.draw(strategy)), draws.appetite
        except (Refused, StopTest, UnsatisfiedAssumption):
            return None

    rng = Random(0)
    payloads = [b"", *(bytes(rng.choices(range(top), k=60)) for top in (3, 256) for _ in range(10))]
    expected = [outcome(ReferenceData, payload) for payload in payloads]
    assert len(set(expected)) > 3
    assert [outcome(data.Data, payload) for payload in payloads] == expected
    assert [outcome(data.Data, payload, recorded=True) for payload in payloads] == expected


def test_a_release_of_hypothesis_that_draws_differently_is_left_to_draw_for_itself(monkeypatch):
    assert type(data.data_for(Draws(b""))) is data.Data
    monkeypatch.setattr(builders, "_TRIES", range(1))
    monkeypatch.setattr(data, "is_faithful", data.is_faithful.__wrapped__)
    assert type(data.data_for(Draws(b""))) is ReferenceData


@pytest.mark.parametrize(
    ("strategy", "value"),
    [
        (st.lists(LEGS), [Leg("here", 4711), Leg("", 0)]),
        (st.dictionaries(st.text(), st.none() | st.floats(0, 9)), {"a": None, "b": 2.5}),
        (st.tuples(st.sampled_from(["get", "put"]), st.frozensets(st.binary())), ("put", frozenset([b"k"]))),
    ],
)
def test_a_value_can_be_written_back(strategy, value):
    assert Draws(Strategy(strategy).write(value)).draw(strategy) == value


def test_data_draws_on_from_the_input():
    source = Draws(b"\3\2").draw(st.data())
    low = source.draw(st.integers(0, 9))
    assert (low, source.draw(st.integers(low, 9), label="high")) == (3, 5)
