import signal
from contextlib import suppress
from types import SimpleNamespace

import pytest

from bench.conditions.cases import all_conditions
from bench.hangs import Hang, HangGuard
from fuzzloom.values.draws import Draws


class Possible:
    """Each draw gives a test of whether it could have given a value."""

    data = staticmethod(lambda value: type(value) is bytes and len(value) < 4050)

    def text(self):
        return lambda value: self.data(value.encode())

    def string(self, max_bytes):
        return lambda value: len(value.encode()) <= max_bytes

    def integer(self, lo, hi):
        return lambda value: lo <= value <= hi

    def choice(self, options):
        return lambda value: value in options


def passes(condition, target, values):
    before = signal.getsignal(signal.SIGVTALRM)
    try:
        with suppress(Exception), HangGuard(0.2, ()):
            return bool(target["check"](*values))
    except Hang:
        return condition.slow
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    return False


@pytest.mark.parametrize("condition", all_conditions(), ids=lambda condition: condition.name)
def test_a_condition_is_passed_by_its_solution_and_not_by_any_input(condition):
    target = {}
    exec(condition.module, target)

    def drawn(case):
        return eval(f"[{condition.draws}]", {"case": case, "target": SimpleNamespace(**target)})

    possible = drawn(Possible())
    solution = eval(condition.solution, target)
    values = solution if len(possible) > 1 else [solution]
    assert all(could_give(value) for could_give, value in zip(possible, values, strict=True))
    assert passes(condition, target, values)
    for data in b"", bytes(range(256)):
        assert not passes(condition, target, drawn(Draws(data)))
