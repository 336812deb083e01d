"""Rewriting one draw of a FuzzedDataProvider, with Atheris's own provider as the judge."""

import sys

import atheris
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.adapters.plain.provider import recording_providers
from fuzzloom.values.draws import Draws
from fuzzloom.values.spans import splice

WORDS = ["a", "b", "c"]
# Each draw, with values that it can give.
DRAWS = {
    "bool": (lambda p: p.ConsumeBool(), st.booleans()),
    "int": (lambda p: p.ConsumeInt(3), st.integers(-(1 << 23), (1 << 23) - 1)),
    "uint": (lambda p: p.ConsumeUInt(10), st.integers(0, (1 << 80) - 1)),
    "range": (lambda p: p.ConsumeIntInRange(-5, 70000), st.integers(-5, 70000)),
    "wide": (lambda p: p.ConsumeIntInRange(0, (1 << 80) - 1), st.integers(0, 1 << 78)),
    "pick": (lambda p: p.PickValueInList(WORDS), st.sampled_from(WORDS)),
    "counted": (lambda p: p.ConsumeUnicodeNoSurrogates(p.ConsumeIntInRange(0, 300)), st.text(max_size=20)),
    "counted bytes": (lambda p: p.ConsumeBytes(p.ConsumeIntInRange(0, 40)), st.binary(max_size=40)),
    "fixed": (lambda p: p.ConsumeString(6), st.text(max_size=6)),
}
WHOLE = {"rest": (lambda p: p.ConsumeUnicode(sys.maxsize), st.text(max_size=50))}


def drawn(names, payload):
    provider = atheris.FuzzedDataProvider(payload)
    return [(DRAWS | WHOLE)[name][0](provider) for name in names]


def recorded(draw, payload):
    reader = Draws(payload)
    spans = reader.record_spans()
    with recording_providers(reader, payload):
        return draw(), spans


@given(st.lists(st.sampled_from(list(DRAWS)), max_size=4), st.binary(max_size=60), st.data())
def test_any_draw_can_be_given_any_value_even_past_the_end(before, payload, data):
    last = data.draw(st.sampled_from([*DRAWS, *WHOLE]))
    value = data.draw((DRAWS | WHOLE)[last][1])
    old, spans = recorded(lambda: drawn([*before, last], payload), payload)
    assert old == drawn([*before, last], payload)
    new = drawn([*before, last], splice(payload, spans[-1], spans[-1].encode(value)))
    assert new[-1] == value
    # A text of fixed length that ran out is padded, since that alone leaves bytes for a later draw.
    assert new[:-1] == [
        each.ljust(6) if name == "fixed" else each for name, each in zip(before, old, strict=False)
    ]


def test_a_longer_text_leaves_the_later_draws_as_they_were():
    names, payload = ["counted", "int", "pick"], b"\1ab" + b"\7\0\0" + b"unread" + b"\2" + b"\2\0"
    old, spans = recorded(lambda: drawn(names, payload), payload)
    assert old == ["ab", 7, "c"]
    assert drawn(names, splice(payload, spans[1], spans[1].encode("longer é"))) == ["longer é", 7, "c"]


def test_a_subclass_records_too_and_other_bytes_are_never_rewritten():
    class Mine(atheris.FuzzedDataProvider):
        def word(self):
            return self.ConsumeBytes(2)

    values, spans = recorded(lambda: [Mine(b"abcd").word(), Mine(b"other").word()], b"abcd")
    assert values == [span.value for span in spans] == [b"ab", b"ot"]
    assert [splice(b"abcd", span, b"xy") for span in spans] == [b"xycd", b"abcd"]


def test_a_mistake_of_the_harness_is_raised_as_it_is():
    with pytest.raises(TypeError):
        recorded(lambda: atheris.FuzzedDataProvider(b"a").PickValueInList(3), b"a")
