import abc
import datetime as dt
import math
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, make_dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Annotated, Generic, Literal, TypeVar

import annotated_types as at
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz_common import Draws, Json, register_builder
from fuzzloom.errors import FuzzloomError
from fuzzloom.values.edits import edit_value
from fuzzloom.values.kinds import builder_for
from fuzzloom.values.reader import Refused
from fuzzloom.values.spans import Role, splice
from fuzzloom.values.typed.composites import MAX_NESTING
from tests.values.kinds import KINDS, OTHERS, Colour, Leg, Negation, Nested, Options, Sum, Tree, spelled


def payloads(count=100, size=96):
    rng = Random(0)
    return [b"", *(rng.randbytes(size) for _ in range(count))]


def values(kind, count=300):
    return [Draws(payload).draw(kind) for payload in payloads(count)]


@pytest.mark.parametrize("name", KINDS)
def test_a_drawn_value_is_encoded_as_itself_and_shifts_nothing(name):
    builder, rng = builder_for(KINDS[name]), Random(0)
    for payload in payloads(60) + [builder.sample(rng, 3) for _ in range(20)]:
        value = Draws(payload).draw(KINDS[name])
        again = Draws(builder.encode(value) + b"end")
        assert (spelled(again.draw(KINDS[name])), again.rest()) == (spelled(value), b"end")


@pytest.mark.parametrize("kind", [*KINDS.values(), *OTHERS], ids=[*KINDS, *map(str, OTHERS)])
def test_a_sample_is_one_whole_value_and_missing_bytes_are_zeros(kind):
    for seed in range(20):
        draws = Draws(builder_for(kind).sample(Random(seed), 3) + b"end")
        draws.draw(kind)
        assert draws.rest() == b"end"
    empty, zeros = Draws(b""), Draws(bytes(99))
    assert (type(empty.draw(kind)), empty.appetite) == (type(zeros.draw(kind)), zeros.appetite)


@settings(max_examples=150)
@given(st.data())
def test_every_value_of_a_common_type_has_an_encoding(data):
    kind = data.draw(
        st.sampled_from([int, float, str, bytes, Fraction, dt.date, dt.timedelta, dict[str, int]])
    )
    value = data.draw(st.from_type(kind))
    assert repr(Draws(builder_for(kind).encode(value)).draw(kind)) == repr(value)


def test_no_bytes_give_the_simplest_value():
    kind = tuple[
        int,
        float,
        str,
        list[int],
        int | None,
        Decimal,
        dt.date,
        Options,
        Sum,
        Json,
        Annotated[int, at.Lt(-4)],
    ]
    simplest = (0, 0.0, "", [], None, Decimal(0), dt.date(2000, 1, 1), {"name": ""}, Sum(0, 0), None, -5)
    assert repr(Draws(b"").draw(kind)) == repr(simplest)


@pytest.mark.parametrize("kind", [int, KINDS["bounded"], KINDS["natural"], KINDS["small"]])
def test_smaller_bytes_are_a_simpler_integer(kind):
    builder, plain = builder_for(kind), {}
    for payload in payloads(3000, 20):
        draws = Draws(payload)
        value = draws.draw(kind)
        plain[value] = (len(builder.encode(value)), builder.encode(value))
        assert plain[value] <= (draws.appetite, payload[: draws.appetite].ljust(draws.appetite, b"\0"))
    assert sorted(plain, key=plain.get) == sorted(plain, key=lambda value: (abs(value), value < 0))


def test_random_bytes_lean_to_edges():
    assert {0, 1, -1, 255, 2**31, -(2**63), 2**64} <= set(values(int, 6000))
    assert {"nan", "inf", "-inf", "-0.0", "0.5", "5e-324"} <= set(map(repr, values(float, 3000)))
    assert set("\0\n\u0130\u2028\U0001f600a'") <= set("".join(values(str, 1000)))
    assert {-69, 10**6} <= set(values(KINDS["bounded"]))


def test_text_stands_in_the_payload_as_it_is():
    text = "naïve\t😀\r\n" * 500
    assert Draws(text.encode() + b"\0\3").draw(tuple[str, int]) == (text, 2)


@pytest.mark.parametrize(
    ("kind", "holds"),
    [
        (Annotated[int, range(5, 100, 10)], lambda n: n in range(5, 100, 10)),
        (Annotated[int | None, at.Gt(2.5), at.Lt(900), at.Lt(2000)], lambda n: n is None or 2 < n < 900),
        (KINDS["multiple"], lambda n: n < -1 and n % 7 == 0),
        (KINDS["unit"], lambda x: 0 < x <= 1),
        (at.IsFinite[float], math.isfinite),
        (Annotated[float, at.Le(-2)], lambda x: x <= -2),
        (KINDS["price"], lambda x: 1 <= x < 100),
        (
            Annotated[Decimal, at.Ge(0), at.MultipleOf(Decimal("0.01"))],
            lambda x: x.as_tuple()[::2] == (0, -2),
        ),
        (Annotated[Fraction, at.Gt(0), at.Lt(1)], lambda x: 0 < x < 1),
        (Annotated[dt.date, at.Gt(dt.date(2024, 2, 28))], lambda day: day >= dt.date(2024, 2, 29)),
        (
            Annotated[dt.datetime, at.Le(dt.datetime(1970, 1, 1, tzinfo=dt.UTC))],
            lambda t: t.tzinfo and t.year < 1971,
        ),
        (
            Annotated[dt.timedelta, at.Gt(dt.timedelta(0)), at.Le(dt.timedelta(1))],
            lambda t: 0 < t.total_seconds() <= 86400,
        ),
        (KINDS["short"], lambda text: 2 <= len(text) <= 4),
        (Annotated[bytes, at.Len(3, 5)], lambda data: 3 <= len(data) <= 5),
        (KINDS["few"], lambda members: 3 <= len(members) <= 5),
        (Annotated[dict[bool, int], at.MinLen(2)], lambda table: len(table) == 2),
        (at.IsDigit[str], str.isdigit),
        (Annotated[bytes, re.compile(rb"\x89P[^a]+")], re.compile(rb"\x89P[^a]+").fullmatch),
        (Path, lambda path: path.resolve().is_relative_to("/proc/nowhere")),
    ],
)
def test_values_keep_to_their_bounds_and_vary(kind, holds):
    drawn = values(kind)
    assert all(map(holds, drawn))
    assert len(set(map(repr, drawn))) >= 10


def test_the_order_in_which_a_union_is_written_does_not_count():
    from fuzzloom.values.typed.compiler import compile_kind

    for one, other in ((int | Colour | str, str | Colour | int), (Literal["x", 1], Literal[1, "x"])):
        assert [compile_kind(one, {}).read(Draws(bytes([n, 7]))) for n in range(4)] == [
            compile_kind(other, {}).read(Draws(bytes([n, 7]))) for n in range(4)
        ]


def test_recursion_is_bounded_and_leaves_bytes_for_later_draws():
    nested, depth = Draws(b"\1" * 4000).draw(Nested), 0
    while isinstance(nested, list):
        nested, depth = nested[0], depth + 1
    assert MAX_NESTING <= depth <= MAX_NESTING + 2
    for kind in (Json, Tree[int], Sum):
        left = [(draws.draw(kind), draws.remaining)[1] for draws in map(Draws, payloads(100, 400))]
        assert sum(map(bool, left)) > 85
    endless = Negation(0)
    endless.inner = endless
    assert builder_for(Sum).encode(Sum(endless, 0)) is None


def test_type_variables_reach_bases_and_nested_arguments():
    T = TypeVar("T")

    @dataclass
    class Box(Generic[T]):
        item: T

    @dataclass
    class Crate(Box[list[T]]): ...

    @dataclass
    class Shelf(Generic[T]):
        box: Box[list[T]]

    crate, truths, words = Draws(b"\1a\0\0" + b"\1\1\0" + b"\1b").draw(
        tuple[Crate[str], Shelf[bool], Shelf[str]]
    )
    assert repr((crate.item, truths.box.item, words.box.item)) == "(['a'], [True], ['b'])"


def test_a_long_circle_of_classes_is_bounded_as_a_short_one_is(monkeypatch):
    for number in range(60):
        made = make_dataclass(f"Link{number}", [("rest", f"list[Link{(number + 1) % 60}]")])
        made.__module__ = __name__
        monkeypatch.setitem(globals(), made.__name__, made)
    draws = Draws(b"\1" * 2000)
    spans = draws.record_spans()
    draws.draw(made)
    assert max(span.depth for span in spans) < 4 * MAX_NESTING
    assert spans[0].builder.call == (made, ("rest",))


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the type statement is newer")
def test_the_type_statement():
    names = {"__name__": __name__}
    exec("type Rose[T] = T | list[Rose[T]]", names)
    assert Draws(b"\1\1\0\1\1\1\0\0").draw(names["Rose"][bool]) == [True, []]


def test_a_value_deep_inside_another_can_be_replaced():
    kind = dict[str, list[Leg]]
    payload = builder_for(kind).encode({"k": [Leg("a", 17, dt.date(2001, 2, 3))], "z": []})
    for old, new in ((17, 4711), ("k", "clé"), (2001, 1999), ("a", "")):
        draws = Draws(payload)
        spans = draws.record_spans()
        draws.draw(kind)
        span = next(span for span in spans if span.role is Role.VALUE and span.value == old)
        payload = splice(payload, span, span.encode(new))
    assert Draws(payload).draw(kind) == {"clé": [Leg("", 4711, dt.date(1999, 2, 3))], "z": []}


def test_an_enum_is_encoded_from_a_member_or_its_value():
    assert [builder_for(Colour).encode(value) for value in (Colour.GREEN, "g", "x")] == [b"\1", b"\1", None]


def test_edits_leave_later_values_whole():
    kind = tuple[list[Leg], Json, str]
    payload = builder_for(kind).encode(([Leg("a", 17, dt.date(2001, 2, 3))] * 2, {"a": [1.5, [2]]}, "text"))
    draws, rng = Draws(payload + b"end"), Random(0)
    spans = draws.record_spans()
    draws.draw(kind)
    edited = [Draws(edit_value(payload + b"end", spans, rng)) for _ in range(300)]
    assert len({repr(draws.draw(kind)) for draws in edited}) > 200
    assert sum(draws.rest() == b"end" for draws in edited) > 295


class Even:
    def __init__(self, number: Annotated[int, range(10)]):
        if number % 2:
            raise ValueError("odd")
        self.third = [1, 2, 3, 4, 5, 6, 7][number]


def test_a_constructor_may_refuse_but_its_bug_is_not_hidden():
    assert Draws(b"\1\3\2").draw(Even).third == 3
    with pytest.raises(Refused):
        Draws(b"\1" * 9).draw(Even)
    with pytest.raises(IndexError):
        Draws(b"\x08").draw(Even)


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...


class Bare:
    def __init__(self, size=0):
        self.size = size


@dataclass
class Holder:
    bare: list[Bare]


@dataclass
class Loop:
    again: "Loop"


@dataclass
class Dangling:
    other: "Missing"  # noqa: F821


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (
            Holder,
            r"in Holder.bare, Bare does not annotate its parameter `size`. Write register_builder\(Bare",
        ),
        (Shape, "Shape is abstract"),
        (Literal[()], "name at least one"),
        (Loop, "Loop | None"),
        (Dangling, "'Missing' cannot be read"),
        (Callable[[], int], "case.choice"),
        (set[list[int]], "cannot be hashed"),
        (Annotated[int, at.Gt(3), at.Lt(4)], "no value lies within"),
        (Annotated[int, at.MinLen(1)], "cannot have the bound `min_length`"),
        (Annotated[dt.date, at.Gt(3)], "write a date"),
        (Annotated[str, re.compile(b"a")], "write a str pattern"),
        (set[make_dataclass("Frozen", [("items", list[int])], frozen=True)], "cannot be hashed"),
        (re.Pattern, "has no annotated constructor"),
        (tuple[int, *tuple[str, ...]], "cannot be unpacked"),
        (5, "5 is not a type"),
        ([int], "is not a type"),
    ],
)
def test_a_type_that_cannot_be_built_is_refused_by_name(kind, words):
    with pytest.raises(FuzzloomError, match=words):
        builder_for(kind)


def test_registered_builders():
    class Drawn(Bare): ...

    class Typed(Bare): ...

    class Either(Shape): ...

    def typed(size: Annotated[int, range(5, 9)]):
        return Typed(size)

    register_builder(Drawn, lambda draws: Drawn(draws.draw(list[Drawn])))
    register_builder(Typed, typed)
    register_builder(Either, Typed | Colour)
    assert [item.size for item in Draws(b"\1\2\1\0").draw(list[Typed])] == [7, 5]
    assert {type(value) for value in values(Either, 20)} == {Typed, Colour}
    assert Draws(b"\1" * 4000).draw(Drawn).size[0].size


def test_combinators_read_the_bytes_of_what_they_abbreviate():
    for payload in payloads(50):
        short, long = Draws(payload), Draws(payload)
        assert short.many(1, 4, Draws.integer, 0, 999) == [
            long.integer(0, 999) for _ in range(long.integer(1, 4))
        ]
        assert (short.one_in(4), short.times(2, 5)) == (long.integer(0, 3) == 3, range(long.integer(2, 5)))


def test_types_need_neither_atheris_nor_hypothesis():
    code = "import sys, fuzz_common as f; f.Draws(b'').draw(f.Json)\n"
    code += "print({'atheris', 'hypothesis'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
