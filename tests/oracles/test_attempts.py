import re
from pathlib import Path

import pytest

from fuzz_common import attempt, raises
from fuzzloom.adapters.loading import load_harness


def run(project, patterns, data):
    source = f"from fuzz_common import Fuzzer\nfuzzer = Fuzzer('toy')\n{patterns}"
    return load_harness(project.write("fuzz_toy.py", source)).run(data).failures


def test_only_the_named_refusals_become_results():
    assert attempt(lambda: int("7"), ValueError) == 7
    assert isinstance(attempt(lambda: int("x"), ValueError), ValueError)
    assert [raises(lambda text=text: int(text), ValueError) for text in "7x"] == [False, True]
    with pytest.raises(ValueError):
        attempt(lambda: int("x"), KeyError)


def test_an_exception_of_a_c_function_is_a_finding_and_not_the_kits_fault(project):
    patterns = """
from functools import partial
from fuzz_common import attempt

@fuzzer.pattern()
def divides(case):
    attempt(partial(divmod, 1, case.integer(0, 9)), ValueError)
"""
    [failure] = run(project, patterns, b"\0")
    assert (failure.kind, failure.headline) == ("exception", "ZeroDivisionError")
    assert failure.cause.startswith("fuzz_toy.py:divides")


def test_a_harness_imports_only_the_oracles_that_it_uses(project):
    code = "import sys; from fuzz_common import attempt; print(*sys.modules)"
    loaded = project.run("-c", code).stdout.split()
    assert [name for name in loaded if name.startswith("fuzzloom.oracles.")] == ["fuzzloom.oracles.attempts"]


def test_the_manuals_harness_tells_the_known_bug_from_a_new_one(project):
    manual = (Path(__file__).parents[2] / "docs/oracles.md").read_text("utf-8")
    example = re.findall(r"```python\n(from fuzz_common.*?)```", manual, re.DOTALL)[0]
    for library, causes in [
        ("f'{n:,}'", []),
        ("f'{abs(n):,}'", ["the sign is lost"]),
        ("f'{abs(n)}'", ["other text"]),
    ]:
        failures = run(
            project, f"def grouped(n): return {library}\n{example}", (15_000).to_bytes(2, "little")
        )
        assert [failure.cause for failure in failures] == causes
