import copy
import pickle
from collections import OrderedDict
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.harness.evidence.equality import first_difference
from tests.harness.running import claims, run


@dataclass
class Leg:
    length: object


class Point(NamedTuple):
    x: object
    y: object


def nested(leaves):
    return st.recursive(
        leaves,
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.tuples(inner, inner)
            | st.dictionaries(leaves, inner, max_size=2)
            | st.frozensets(leaves, max_size=2)
            | st.builds(Leg, inner)
        ),
        max_leaves=6,
    )


@given(*[nested(st.sampled_from([0, 1, 1.0, True, "", None]))] * 2)
def test_without_nan_it_is_pythons_equality(one, other):
    assert (first_difference(one, other) is None) == (one == other)


@given(nested(st.floats() | st.complex_numbers() | st.just(Decimal("NaN"))))
def test_a_value_equals_its_copy_wherever_nan_lies(value):
    assert first_difference(value, pickle.loads(pickle.dumps(value))) is None


def nan():
    return float("nan")


@pytest.mark.parametrize(
    ("actual", "expected", "path", "cause"),
    [
        (1, 2, "", "another int"),
        (nan(), 1.0, "", "another float"),
        (complex(nan(), 1), complex(nan(), 2), "", "another complex"),
        ([Decimal("sNaN")], [Decimal(1)], "[0]", "another Decimal"),
        ([nan(), [1, "2"]], [nan(), [1, 2]], "[1][1]", "str in place of int"),
        ([1], (1,), "", "list in place of tuple"),
        ([Leg([1, 2])], [Leg([1])], "[0].length", "a longer list at Leg.length"),
        (Point(1, 2), Point(1, 3), ".y", "another int at Point.y"),
        ({"name": [0]}, {"name": [1]}, "['name'][0]", "another int at ['name']"),
        ({b"fuzzed_key".decode(): 0}, {b"fuzzed_key".decode(): 1}, "['fuzzed_key']", "another int"),
        ({1: 0}, {2: 0}, "", "a dict with other keys"),
        ({nan(): 0}, {nan(): 1}, "[nan]", "another int"),
        ({1}, {1, 2}, "", "a set with fewer members"),
        (OrderedDict(a=nan(), b=1), OrderedDict(b=1, a=nan()), "", "another order of keys"),
        (object(), object(), "", "another object"),
    ],
)
def test_the_first_difference_has_a_path_and_a_cause(actual, expected, path, cause):
    difference = first_difference(actual, expected)
    assert (difference.path, difference.cause) == (path, cause)


def test_cycles_and_deep_nesting():
    circle = [nan()]
    circle.append(circle)
    assert first_difference(circle, copy.deepcopy(circle)) is None
    one, other = 1, 2
    for _ in range(2000):
        one, other = [one], [other]
    assert first_difference(one, other).path == "[0]" * 2000


def test_arrays():
    numpy = pytest.importorskip("numpy")
    assert first_difference([numpy.array([1, nan()])], [numpy.array([1, nan()])]) is None
    assert first_difference(numpy.array([1, 2]), numpy.array([1, 3])).path == "[1]"
    assert first_difference(numpy.array([1]), numpy.array([[1]])).kind == "another shape of ndarray"


def test_equal_is_a_check_whose_evidence_has_the_path():
    def pattern(case):
        assert case.equal([nan()], [nan()], "NaN is itself")
        assert not case.equal([0, 10**5000], [0, 1], "they agree", "why", hint=3)

    verdict = run(pattern)
    (failure,) = verdict.failures
    assert (verdict.checks, failure.headline, failure.cause) == (2, "they agree", "why")
    assert list(failure.evidence) == ["difference", "hint", "expected", "actual"]
    assert repr(failure.evidence["difference"]).startswith("at [1]: another int\nactual:   0x")


def test_a_fault_in_the_targets_eq_is_its_finding():
    class Broken:
        def __eq__(self, other):
            return self.missing

    assert claims(lambda case: case.equal([Broken()], [Broken()], "equal"))[0][0] == "AttributeError"


def test_a_note_is_evidence_for_what_fails_later():
    def pattern(case):
        case.check(False, "before")
        case.note(a=1, b=1)
        case.note(b=2)
        case.check(False, "after", a=3)
        raise KeyError

    before, after, raised = (dict(failure.evidence) for failure in run(pattern).failures)
    assert (before, after, list(raised)) == ({}, {"a": 3, "b": 2}, ["a", "b", "traceback"])
