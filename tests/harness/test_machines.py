import pytest

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.calls.machine import MOST_STEPS
from fuzzloom.harness.harness import Harness
from tests.harness.running import claims, encoded, harness_of, run, step


def test_a_new_instance_takes_the_drawn_steps_and_is_closed():
    calls = []

    class Base:
        def inherited(self):
            calls.append("inherited")

    class Steps(Base):
        def __init__(self, size: int):
            calls.append(size)

        def __enter__(self):
            calls.append("enter")

        def __exit__(self, *ending):
            calls.append("exit")

        def put(self, case, word: str):
            calls.append(word)

        @staticmethod
        def static(number: int):
            calls.append(number)

        def _private(self):
            calls.append("never")

    assert claims(Steps, encoded(int, 9) + step(1, "a") + step(0) + step(2, 4) + step(3)) == []
    assert calls == [9, "enter", "a", "inherited", 4, "inherited", "exit"]


class Stacks:
    def __init__(self):
        self.stack, self.model = [], []

    def push(self, x: int):
        self.stack.insert(0, x)
        self.model.append(x)

    def pop(self, case):
        with case.allow(IndexError):
            top = self.stack.pop()
        case.equal(top, self.model.pop(), "last in, first out")


def test_a_refusal_ends_only_its_step():
    verdict = run(Stacks, step(1) + step(0, 1) + step(0, 2) + step(1))
    assert [failure.headline for failure in verdict.failures] == ["last in, first out"]
    assert (verdict.refused, verdict.counters) == (False, {"refused in only.pop": 1})


def test_a_run_has_a_bounded_number_of_steps():
    assert run(Stacks, step(1) * 1000).counters.total() == MOST_STEPS


def test_the_files_of_the_steps_are_the_harnesss():
    assert __file__ in harness_of(Stacks).files


class Idle:
    def _helper(self): ...


class Untyped:
    def push(self, x): ...


class Lazy:
    def walk(self):
        yield


@pytest.mark.parametrize(
    ("register", "cause"),
    [
        (lambda fuzzer: fuzzer.machine()(Idle), "machine Idle has no step"),
        (lambda fuzzer: fuzzer.machine()(Untyped), "parameter x of step Untyped.push has no type"),
        (lambda fuzzer: fuzzer.machine()(Lazy), "step Lazy.walk is a generator"),
        (lambda fuzzer: fuzzer.machine(Stacks), r"@fuzzer.machine\(weight=1\), with the parentheses"),
        (lambda fuzzer: fuzzer.pattern()(Stacks), "Stacks is a class: register it with @fuzzer.machine"),
        (lambda fuzzer: fuzzer.machine()(run), "run is no class"),
    ],
)
def test_a_mistake_is_refused_at_once(register, cause):
    with pytest.raises(FuzzloomError, match=cause):
        register(Harness("mistakes"))


def test_leaving_a_machine_hides_no_exception():
    class Plain:
        def __enter__(self): ...
        def __exit__(self, *details):
            return True

        def fail(self):
            raise KeyError

    class Async(Plain):
        async def __aenter__(self): ...
        async def __aexit__(self, *details):
            return True

    for machine in Plain, Async:
        assert [failure.headline for failure in run(machine, step(0)).failures] == ["KeyError"]
