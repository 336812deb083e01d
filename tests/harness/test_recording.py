from collections.abc import Generator

from fuzzloom.harness.recording.fingerprints import same_values, summary_of
from fuzzloom.harness.recording.recorder import RecordingCase
from fuzzloom.harness.recording.transcript import Log
from fuzzloom.harness.verdict import Verdict
from tests.harness.running import encoded, harness_of, step


def transcript(body, data):
    harness, log = harness_of(body), Log()
    pattern = harness.patterns["only"]
    pattern.run(RecordingCase(data, pattern, Verdict(harness.blame), log))
    return log.read()


def lines(body, data):
    return "".join(transcript(body, data).lines()).splitlines()


class Basket:
    def __init__(self, size: int, /, items: list[int]):
        self.share = 1 // (size - 7)
        items.clear()


def test_values_are_written_as_they_were_drawn():
    def pattern(case, numbers: list[int], basket: Basket, lazy: Generator[int, None, None]):
        numbers.clear()
        digit = case.integer(0, 9)
        case.check(case.boolean() or digit, "one is set", text=case.text(), again=case.text())

    numbers = encoded(list[int], [1, 2])
    assert lines(pattern, numbers + b"\0" + numbers + numbers + b"\5\1rest") == [
        "numbers = [1, 2]",
        "basket = Basket(0, items=[1, 2])",
        "lazy = (item for item in [1, 2])",
        "digit = 5",
        "boolean = True",
        "text = 'rest'",
    ]


def test_a_constructor_that_fails_is_shown_with_its_arguments():
    def pattern(baskets: list[Basket]): ...

    assert lines(pattern, b"\1" + encoded(int, 7)) == ["being_built = Basket(7, items=[])"]


def test_each_step_of_a_machine_is_a_call():
    class Queue:
        def __init__(self, size: int): ...

        def put(self, case, word: str):
            return case.boolean()

        def get(self, case):
            with case.allow(IndexError):
                [].pop()

    assert lines(Queue, encoded(int, 2) + step(0, "a") + b"\1" + step(1)) == [
        "machine = Queue(size=2)",
        "machine.put(word='a')",
        "    boolean = True",
        "machine.get()",
        "    # get was refused",
    ]


def test_a_note_is_kept_as_it_was():
    def pattern(case):
        case.note(items=(items := [1]))
        items.clear()

    assert repr(transcript(pattern, b"").notes) == "{'items': [1]}"


def test_hashes_tell_whether_typed_values_are_still_the_same():
    def before(table: dict[str, int]): ...
    def renamed(mapping: dict[str, int]): ...
    def changed(table: dict[int, int]): ...

    data = encoded(dict[str, int], {"a": 1})
    stored = summary_of(transcript(before, data).draws)
    assert [same_values(stored, transcript(body, data).draws) for body in (renamed, changed)] == [True, False]


def test_an_endless_run_of_draws_is_cut_off():
    def pattern(case):
        for _ in range(17_000):
            case.boolean()

    assert lines(pattern, b"")[-1] == "# ... and more, which were not written down"
