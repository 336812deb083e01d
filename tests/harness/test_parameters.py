from __future__ import annotations

import functools
import socket
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pytest

from fuzz_common import register_builder
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.harness import Harness
from tests.harness.running import claims, encoded, harness_of, run

if TYPE_CHECKING:
    from fuzz_common import Case


def test_parameters_are_drawn_in_order_and_a_default_stays():
    seen = []

    def pattern(case: Case, numbers: list[int], /, word: str, kept: int = 7, *, flag: bool) -> Case:
        seen.append((numbers, word, kept, flag, case.integer(0, 9)))

    assert claims(pattern, encoded(list[int], [5, -3]) + encoded(str, "hi") + b"\1\4") == []
    assert seen == [([5, -3], "hi", 7, True, 4)]


def test_the_case_may_be_left_out_and_a_decorator_may_stand_between():
    seen = []

    def plain(number: int):
        seen.append(number)

    run(functools.wraps(plain)(lambda *arguments: plain(*arguments)), encoded(int, 1000))
    run(functools.partial(plain), encoded(int, -1))
    assert seen == [1000, -1]


def test_an_annotation_may_name_a_local_class():
    harness = Harness("local")

    @dataclass
    class Leg:
        length: int

    @harness.pattern()
    def legs(case, leg: Leg):
        case.equal(leg, Leg(0), "it is empty")

    assert [len(harness.run(data).failures) for data in (b"", encoded(int, 3))] == [0, 1]


def test_a_type_that_is_defined_later_is_waited_for(monkeypatch):
    def pattern(case, later: Later):  # noqa: F821
        case.check(later is False, "the simplest")

    harness = harness_of(pattern)
    with pytest.raises(FuzzloomError, match=r"parameter later of pattern only .* 'Later' is not defined"):
        harness.prepare()
    monkeypatch.setitem(globals(), "Later", bool)
    assert len(harness.run(b"\1").failures) == 1


def test_a_registered_builder_has_a_case_at_any_depth():
    class Chain: ...

    def chain(case):
        with case.allow(KeyError):
            return case.boolean() and case.draw(Chain)

    register_builder(Chain, chain)
    assert claims(lambda case: case.draw(Chain), b"\1" * 100) == []


def untyped(case, number): ...
def unbuildable(case, peer: socket.socket): ...
def nonsense(case, number: 1 / 0): ...
def empty(): ...
def defaulted(text: str = ""): ...
def lazy(case):
    yield


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        (untyped, "parameter number of pattern only has no type"),
        (unbuildable, "parameter peer of pattern only cannot be drawn: .*socket"),
        (nonsense, "parameter number of pattern only has an annotation that is no type"),
        (empty, "takes nothing from the input"),
        (defaulted, "takes nothing from the input"),
        (lazy, "is a generator"),
    ],
)
def test_what_cannot_be_called_is_refused_at_once(pattern, cause):
    with pytest.raises(FuzzloomError, match=cause):
        harness_of(pattern)


def test_hypothesis_makes_its_tables_before_the_first_run(project, tmp_path):
    project.library("")
    project.harness(
        f"""
from pathlib import Path
from hypothesis import strategies

@fuzzer.pattern()
def text(case):
    assert list(Path({str(tmp_path / "tables")!r}).rglob("*utf-8*"))
    case.draw(strategies.text())
"""
    )
    done = project.fuzz("-runs=2", env={"HYPOTHESIS_STORAGE_DIRECTORY": str(tmp_path / "tables")})
    assert done.returncode == 0, done.stderr
