import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.harness.harness import Harness
from fuzzloom.harness.tags import split_tag, tag_for
from fuzzloom.values.draws import Draws


@given(st.binary(), st.integers(), st.integers(0, 2**70))
def test_draws_stay_in_range(data, lo, span):
    draws = Draws(data)
    assert lo <= draws.integer(lo, lo + span) <= lo + span
    assert lo <= draws.integer_near(lo, lo + span, 5) <= lo + span


def test_every_value_can_be_drawn_and_the_simplest_comes_last():
    assert {Draws(bytes([byte])).integer(-3, 4) for byte in range(256)} == set(range(-3, 5))
    empty = Draws(b"")
    assert (empty.integer(-5, 5), empty.integer(3, 9), empty.boolean(), empty.choice("xy")) == (
        0,
        3,
        False,
        "x",
    )


@given(st.text())
def test_a_utf8_seed_arrives_unchanged(text):
    assert Draws(text.encode()).text() == text


@given(st.binary())
def test_a_tag_comes_off_as_it_went_on(payload):
    assert split_tag(tag_for("name") + payload) == ("name", payload)
    assert split_tag(b"\xef\xbb\xbf#pattern=name\r\n" + payload) == ("name", payload)


@pytest.mark.parametrize(
    ("data", "names"),
    [(b"x", ["raw"]), (b"#pattern=built\nx", ["built"]), (b"#pattern=gone\nx", ["raw", "built"])],
)
def test_routing(data, names):
    harness = Harness("routes")
    harness.pattern(raw=True, name="raw")(lambda case: None)
    harness.pattern(name="built")(lambda case: None)
    patterns, payload = harness.route(data)
    assert ([pattern.name for pattern in patterns], payload) == (names, b"x")


def test_allow_ends_only_its_part_and_swallows_no_check():
    harness = Harness("parts")

    @harness.pattern()
    def three(case):
        with case.part("refuses"), case.allow(KeyError):
            raise KeyError
        with case.part("fails"), case.allow(Exception):
            case.check(False, "claim")
        with case.part("raises"), case.allow(KeyError):
            raise ValueError

    verdict = harness.run(b"")
    assert [(f.part, f.headline) for f in verdict.failures] == [("fails", "claim"), ("raises", "ValueError")]
    assert not verdict.refused
