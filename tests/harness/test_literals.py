import collections
import datetime
import enum
import math
import pickle
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.harness.evidence.equality import first_difference
from fuzzloom.harness.evidence.literals import Writer


def read_back(value, names=None):
    literal, names = Writer(names).write(value), dict(names or {})
    assert literal.is_exact
    assert literal.text.isprintable()
    exec("\n".join(literal.imports), names)
    return eval(literal.text, names)


KEYS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.text(st.characters()),
    st.binary(),
    st.fractions(),
    st.decimals(allow_nan=False),
    st.dates(),
    st.timedeltas(),
    st.datetimes(timezones=st.none() | st.timezones() | st.just(datetime.UTC)),
    st.times(),
    st.uuids(),
    st.ip_addresses(),
)
VALUES = st.recursive(
    KEYS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner)
        | st.dictionaries(KEYS, inner, max_size=2)
        | st.sets(KEYS, max_size=2)
        | st.frozensets(KEYS, max_size=2)
        | st.lists(inner, max_size=2).map(collections.deque)
    ),
    max_leaves=5,
)


@given(VALUES)
def test_a_value_reads_back_as_itself(value):
    back = read_back(value)
    assert (type(back), first_difference(back, value)) == (type(value), None)


class Perm(enum.Flag):
    READ = 1
    WRITE = 2


class Point(NamedTuple):
    x: int


class Hostile(str):
    def __repr__(self):
        return "__import__('os').abort()"

    __str__ = __repr__


@dataclass
class Record:
    text: str

    def __repr__(self):
        raise SystemExit


Odd = enum.Enum("Odd", {"class": 1, "a b\n": 2})


@pytest.mark.parametrize(
    "value",
    [
        *(-(10**5000), -0.0, Decimal("-sNaN"), "\ud800\x1b[2J\u202e'''\"\"\"\\\r\n", bytearray(b"\0")),
        *(
            Perm.READ,
            Perm(3),
            Perm(0),
            Odd(1),
            Odd(2),
            Point(1),
            Hostile("x"),
            Record(Hostile("y")),
            range(3),
        ),
        collections.defaultdict(list, a=[1]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_whatever_it_holds_stays_data(value):
    assert pickle.dumps(read_back(value, globals())) == pickle.dumps(value)


def test_nan_keeps_its_sign():
    assert math.copysign(1, read_back(-math.nan)) == -1


def test_a_name_that_is_taken_is_not_used():
    names = {"datetime": datetime.datetime, "Decimal": float}
    value = [datetime.date(2000, 1, 2), datetime.datetime(2000, 1, 2), Decimal(1)]
    assert read_back(value, names) == value


class Opaque:
    def __init__(self):
        self.size = 3

    def __getattribute__(self, name):
        raise SystemExit


def test_what_cannot_be_written_is_described_and_marked():
    circle, deep = [1], []
    circle.append(circle)
    for _ in range(10_000):
        deep = [deep]
    strange = type("a\nb", (), {})()
    literals = [
        Writer().write(value) for value in (circle, Opaque(), strange, deep, [["x" * 1000] * 999] * 999)
    ]
    assert [literal.text for literal in literals[:3]] == ["[1, ...]", "<Opaque size=3>", "<'a\\nb'>"]
    assert not any(literal.is_exact or len(literal.text) > 2 << 20 for literal in literals)


@dataclass
class Cents:
    amount: int

    def __post_init__(self):
        self.amount *= 100


class Tagged(str):
    def __new__(cls, text):
        return super().__new__(cls, "#" + text)


@pytest.mark.parametrize(
    ("value", "text"), [(Cents(3), "<Cents amount=300>"), (Tagged("a"), "<Tagged '#a'>")]
)
def test_no_call_is_written_that_would_give_another_value(value, text):
    assert Writer().write(value)[:2] == (text, False)
