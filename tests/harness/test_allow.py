"""What a whole fuzzer allows, and how finely it tells exceptions apart."""

import pytest

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.harness import Harness
from fuzzloom.oracles.refusals import TooDeep


def _nested(data):
    return _nested(data[1:]) if data[:1] == b"[" else _nested(data) if data == b"loop" else None


@pytest.mark.parametrize(("data", "found"), [(b"[" * 5000, 0), (b"loop", 1), (b"[[[loop", 1)])
def test_deep_nesting_is_refused_and_an_endless_recursion_is_found(data, found):
    harness = Harness("toy", allow=[TooDeep])
    harness.pattern(name="nest")(lambda case: _nested(case.data))
    verdict = harness.run(data)
    assert (len(verdict.failures), verdict.refused) == (found, not found)


def test_what_a_machine_allows_ends_all_of_its_steps():
    harness, steps = Harness("toy"), []

    @harness.machine(allow=[KeyError])
    class Machine:
        def step(self):
            steps.append(1)
            raise KeyError

    assert harness.run(b"\1" * 9).refused
    assert steps == [1]


def test_allow_takes_a_list_of_classes():
    with pytest.raises(FuzzloomError, match="list of exception classes"):
        Harness("toy", allow=ValueError)


@pytest.mark.parametrize(
    ("by_caller", "body", "found"), [(True, "a[0]", 2), (False, "a[0]", 1), (False, "raise OSError", 2)]
)
def test_a_slip_may_be_one_finding_for_all_of_its_callers(by_caller, body, found):
    names = {}
    exec(compile(f"def first(a): {body}\ndef f(a): first(a)\ndef g(a): first(a)", "/toy.py", "exec"), names)
    harness = Harness("toy", by_caller=by_caller)
    harness.pattern(name="f")(lambda case: names["f"](""))
    harness.pattern(name="g")(lambda case: names["g"](""))
    assert len({failure.signature for failure in harness.run(b"").failures}) == found
