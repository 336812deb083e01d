import tomllib

import pytest

from fuzz_common import same_outcome
from fuzzloom.errors import FuzzloomError
from tests.harness.running import claims


def refuse():
    raise ValueError("no")


def refuse_late():
    yield 1
    raise KeyError


def causes(actual, expected):
    found = claims(lambda case: same_outcome(case, actual, expected, "they agree", ValueError, KeyError))
    return [cause if headline == "they agree" else headline for headline, cause in found]


@pytest.mark.parametrize(
    ("actual", "expected"),
    [(lambda: [float("nan")],) * 2, (refuse, refuse_late), (lambda: iter("ab"), lambda: ["a", "b"])],
)
def test_the_same_value_or_two_refusals_pass(actual, expected):
    assert causes(actual, expected) == []


def test_the_cause_is_the_kind_and_the_place_of_the_difference():
    assert causes(lambda: {"size": [1.5]}, lambda: {"size": [1]}) == ["float in place of int at ['size']"]
    (first,), (second,) = causes(refuse, int), causes(int, refuse_late)
    assert first.startswith(
        "only the first refuses, with ValueError in tests/oracles/test_outcomes.py:refuse "
    )
    assert second.startswith("only the second refuses, with KeyError in ")


def test_the_standard_librarys_refusals_are_told_apart_by_their_reason():
    texts = "a = {b = 1", "c = {d = 2", "a = 1\na = 2"
    first, same, other = (causes(dict, lambda text=text: tomllib.loads(text)) for text in texts)
    assert first == same != other


def test_any_other_exception_is_a_finding_even_if_both_raise_it():
    assert causes(lambda: 1 / 0, lambda: 1 / 0) == ["ZeroDivisionError"]


def test_values_in_place_of_calls_are_a_mistake():
    with pytest.raises(FuzzloomError, match="takes two functions"):
        causes(1, 1)
