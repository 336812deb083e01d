from decimal import Decimal
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz_common import Case, Draws
from fuzzloom.values.edits import edit_value
from fuzzloom.values.spans import Role, splice, starved

DRAWS = (
    lambda d: d.integer(-5, 70_000),
    lambda d: d.integer(-900, -3),
    lambda d: d.integer_near(3, 10**9, 77),
    lambda d: d.boolean(),
    lambda d: d.choice(["a", (1, "b"), None, Decimal("1.50")]),
    lambda d: d.shuffled("abca"),
    lambda d: d.take(2),
    lambda d: d.string(300),
    lambda d: d.integer(0, 9),
    lambda d: d.text(),
)
WANTED = (-4, -500, 4711, True, (1, "b"), list("caab"), b"hi", "né", 7, "the end")


def run(payload, record=True):
    draws = Draws(payload)
    spans = draws.record_spans() if record else []
    return [draw(draws) for draw in DRAWS], spans, draws.appetite, draws.boundaries


@settings(max_examples=40)
@given(st.binary(max_size=40))
def test_recording_changes_no_draw(payload):
    values, spans, *rest = run(payload)
    assert (values, [], *rest) == run(payload, record=False)
    assert [span.value for span in spans] == values
    assert [span.start for span in spans[1:]] == [span.end for span in spans[:-1]]


@settings(max_examples=40)
@given(st.binary(max_size=40))
def test_each_draw_can_be_given_a_value(payload):
    for index, wanted in enumerate(WANTED):
        span = run(payload)[1][index]
        payload = splice(payload, span, span.encode(wanted))
    assert tuple(run(payload)[0]) == WANTED


def test_encoding_calls_nothing_of_the_target():
    class Touchy(int):
        __eq__ = __hash__ = __repr__ = __le__ = __ge__ = __index__ = lambda *_: pytest.fail("called")

    for span in run(b"")[1]:
        assert [span.encode(value) for value in (Touchy(), 10**30, "\ud800", [Touchy()] * 4)] == [None] * 4


def test_a_case_records_and_tells_a_listener():
    case, heard = Case(b"\x05abc", "p", None), []
    case.record_spans(heard.append)
    assert (case.integer(0, 9), case.data) == (5, b"\x05abc")
    assert [(s.start, s.end, s.role) for s in heard] == [(0, 1, Role.VALUE), (0, 4, Role.REST)]
    assert isinstance(case, Case)


def test_edits_drop_repeat_and_swap_items_and_leave_what_follows():
    def read(draws):
        return [draws.integer(0, 255) for _ in draws.items("number")], draws.take(3)

    draws = Draws(payload := b"\1\7\1\x08\1\x09\0end")
    spans, rng = draws.record_spans(), Random(0)
    read(draws)
    results = [read(Draws(edit_value(payload, spans, rng))) for _ in range(600)]
    for wanted in ([7, 9], [7, 8, 8, 9], [9, 8, 7], [7, 8, 9, 7]):
        assert (wanted, b"end") in results
    assert any(len(numbers) > 100 and tail == b"end" for numbers, tail in results)


def test_many_of_an_unbound_draw_each_have_a_span():
    draws = Draws(b"\2\7\x08")
    spans = draws.record_spans()
    assert draws.many(0, 5, Draws.integer, 0, 99) == [span.value for span in spans[1:]] == [7, 8]


def test_a_starved_draw_is_seen_and_never_padded_to():
    draws = Draws(b"abc")
    spans = draws.record_spans()
    draws.take(1 << 40)
    assert not starved(3, spans)
    draws.integer(200, 599)
    assert starved(3, spans)
    assert splice(b"abc", spans[1], b"x") == edit_value(b"abc", spans, Random(0)) == b"abc"
