"""The exact minimum of each problem, from several random starts."""

import datetime
import math
import re
from dataclasses import dataclass
from random import Random
from typing import Annotated, Literal

import pytest
from hypothesis import strategies as st

from fuzzloom.findings.shrinking.example import Example
from fuzzloom.findings.shrinking.passes import Shrinker
from fuzzloom.harness.case import Case
from fuzzloom.harness.verdict import Verdict
from fuzzloom.values.edits import edit_value
from tests.harness.running import harness_of

STARTS = 3
APRIL, HOURS = datetime.date(2000, 4, 10), datetime.timedelta(hours=5)


def minimum(body, seed):
    """The payload that the shrinker makes of one that a blind search finds."""
    harness, rng = harness_of(body), Random(seed)

    def attempt(payload):
        verdict = Verdict(harness.blame)
        case = Case(payload, "only", verdict)
        spans = case.record_spans()
        harness.patterns["only"].run(case)
        return Example(payload, spans, case.appetite, False), bool(verdict.failures)

    for count in range(100_000):
        if count % 20 == 0:
            payload = rng.randbytes(60)
        example, fails = attempt(payload)
        if fails:
            shrinker = Shrinker(example, attempt, lambda better: None)
            shrinker.run()
            return shrinker.best.payload
        payload = edit_value(payload, example.spans, rng)[:300]
    raise AssertionError("nothing failed")


@dataclass
class Leg:
    name: str
    length: int


@dataclass
class Tree:
    value: int
    children: list["Tree"]


def depth(tree):
    return 1 + max(map(depth, tree.children), default=0)


def typed(*kinds):
    return lambda case: tuple(map(case.draw, kinds))


def counted(case):
    return (case.many(0, 20, lambda case: case.integer(0, 1000)),)


PROBLEMS = {
    "threshold": (typed(int), lambda n: n >= 1000, (1000,)),
    "negative": (typed(int), lambda n: n <= -70_000, (-70_000,)),
    "either sign": (typed(int), lambda n: abs(n) > 500, (501,)),
    "stride": (typed(int), lambda n: n > 1000 and n % 7 == 3, (1004,)),
    "member": (typed(list[int], int), lambda xs, x: x >= 10 and x in xs, ([10], 10)),
    "sum of two": (typed(int, int), lambda a, b: min(a, b) >= 0 and a + b > 1000, (0, 1001)),
    "neighbours": (typed(int, int), lambda a, b: a >= 10 and b - a == 1, (10, 11)),
    "product": (typed(int, int), lambda a, b: min(a, b) > 1 and a * b > 500, (2, 251)),
    "sum of a list": (typed(list[Annotated[int, range(100)]]), lambda xs: sum(xs) >= 150, ([51, 99],)),
    "unsorted": (typed(list[int]), lambda xs: xs != xs[::-1], ([0, 1],)),
    "distinct": (typed(list[int]), lambda xs: len(set(xs)) >= 3, ([0, 1, -1],)),
    "repeated": (typed(list[int]), lambda xs: any(x > 5 and xs.count(x) > 1 for x in xs), ([6, 6],)),
    "index": (typed(list[int], int), lambda xs, i: 0 <= i < len(xs) and xs[i] > 100, ([101], 0)),
    "joined": (typed(list[list[int]]), lambda xss: sum(map(len, xss)) > 4, ([[0] * 5],)),
    "records": (typed(list[Leg]), lambda legs: any(x.name and x.length > 9 for x in legs), ([Leg("0", 10)],)),
    "tree": (typed(Tree), lambda tree: depth(tree) > 2, (Tree(0, [Tree(0, [Tree(0, [])])]),)),
    "mapping": (typed(dict[str, int]), lambda table: len(table) > 1, ({"": 0, "0": 0},)),
    "text": (typed(str), lambda text: len(text) > 2 and not text.isascii(), ("00\x80",)),
    "space": (typed(str), lambda text: text != text.strip(), (" ",)),
    "equal texts": (typed(str, str), lambda a, b: len(a) > 1 and a == b, ("00", "00")),
    "substring": (typed(str, str), lambda a, b: len(a) > 1 and a in b and a != b, ("00", "000")),
    "regex": (typed(Annotated[str, re.compile("[0-9]+x?")]), lambda text: len(text) > 2, ("000",)),
    "bytes": (typed(bytes), lambda data: len(data) > 1 and max(data) >= 100, (b"\0d",)),
    "float": (typed(float), lambda x: 1000.5 < x < math.inf, (1001.0,)),
    "fraction": (typed(float), lambda x: math.isfinite(x) and x > 1 and x != int(x), (1.5,)),
    "union": (typed(int | str | None), lambda value: value is not None, (0,)),
    "literal": (typed(Literal["a", "b", "c"]), lambda letter: letter != "a", ("b",)),
    "date": (typed(datetime.date), lambda day: day.day > 28, (datetime.date(2000, 1, 29),)),
    "late date": (typed(datetime.date), lambda day: day >= APRIL, (APRIL,)),
    "duration": (typed(datetime.timedelta), lambda span: span >= HOURS, (HOURS,)),
    "strategy": (typed(st.lists(st.integers())), lambda xs: max(xs, default=0) >= 1000, ([1000],)),
    "integer": (lambda case: (case.integer(-(10**6), 10**6),), lambda n: n <= -1000, (-1000,)),
    "integer_near": (lambda case: (case.integer_near(0, 10**9),), lambda n: n >= 1000, (1000,)),
    "counted list": (counted, lambda xs: max(xs, default=0) >= 900, ([900],)),
    "string": (lambda case: (case.string(20),), lambda text: len(text) > 1 and "!" in text, ("a!",)),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_minimum(name):
    draw, fails, expected = PROBLEMS[name]
    for seed in range(STARTS):
        payload = minimum(lambda case: case.check(not fails(*draw(case)), "it holds"), seed)
        assert draw(Case(payload, "only", None)) == expected


def test_a_machine_keeps_no_idle_step():
    calls = []

    class Stacks:
        def __init__(self):
            self.stack, self.model = [], []
            calls.clear()

        def peek(self):
            calls.append("peek")

        def push(self, x: int):
            calls.append(x)
            self.stack.append(x if len(self.stack) < 2 else 0)
            self.model.append(x)

        def pop(self, case):
            calls.append("pop")
            if self.model:
                case.equal(self.stack.pop(), self.model.pop(), "last in, first out")

    for seed in range(STARTS * 2):
        harness_of(Stacks).run(minimum(Stacks, seed))
        assert calls == [0, 0, 1, "pop"]
