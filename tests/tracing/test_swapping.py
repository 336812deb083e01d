"""A function that was given other code is called as fast as before, and runs that code."""

import dis
import sys

import pytest

from fuzzloom.tracing.swapping import Swapper

SOURCE = """
class Box:
    @property
    def size(self): return 1

def double(x): return 2 * x
def total(): return sum([double(Box().size) for _ in range(500)])
"""


@pytest.mark.skipif(sys.version_info < (3, 12), reason="comprehensions are functions of their own")
@pytest.mark.parametrize("how", ["plain", "counters", "probes", "retired"])
def test_calls_and_properties_keep_their_fast_paths(load, how):
    total = load(SOURCE, how)[0]["total"]
    assert total() == 1000
    names = {each.opname for each in dis.get_instructions(total, adaptive=True)}
    assert {"CALL_PY_EXACT_ARGS", "LOAD_ATTR_PROPERTY"} <= names


def test_a_fast_path_does_not_outlast_the_code_that_it_was_made_for():
    def callee(x):
        return x

    swapper, versions = Swapper(), {1: callee, (1,): lambda *x: x, 2: lambda x, /: x + 1}
    for expected, code in 2 * [(expected, each.__code__) for expected, each in versions.items()]:
        swapper.give(callee, code)
        assert {callee(1) for _ in range(500)} == {expected}
