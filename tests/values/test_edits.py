from contextlib import suppress
from random import Random

import pytest
from hypothesis import strategies as st

from fuzz_common import Draws
from fuzzloom.values.edits import edit_value
from fuzzloom.values.reader import Refused
from tests.values.kinds import KINDS

ROUNDS = 25
STRATEGIES = {
    "strategy": st.lists(st.sets(st.floats(0, 1) | st.text("ab"), min_size=1) | st.binary(), max_size=5),
    "refusing": st.lists(st.integers().filter(lambda number: number % 5 == 1), min_size=3, max_size=3),
}


@pytest.mark.parametrize("name", [*KINDS, *STRATEGIES])
def test_edit_after_edit_gives_new_payloads_and_no_error(name):
    rng, payload, seen = Random(0), b"", set()
    for _ in range(ROUNDS):
        draws = Draws(payload)
        spans = draws.record_spans()
        with suppress(Refused):
            draws.draw((KINDS | STRATEGIES)[name])
        seen.add(payload := edit_value(payload, spans, rng)[:300])
    assert len(seen) > ROUNDS // 8


@pytest.mark.parametrize("kind", ["list[tuple[int, str]]", "st.lists(st.tuples(st.integers(), st.text()))"])
def test_a_run_reaches_values_deep_in_a_structure(project, kind):
    project.library(
        """
        def work(pairs):
            for number, word in pairs:
                if number == 4711 * 815 and word == "emases nepo"[::-1]:
                    raise KeyError
        """
    )
    project.harness(
        f"""
        from hypothesis import strategies as st
        KIND = {kind}

        @fuzzer.pattern()
        def pairs(case):
            toylib.work(case.draw(KIND))
        """
    )
    done = project.fuzz("-runs=30000", "-seed=1")
    assert done.returncode == 77
    assert "[(3839465, 'open sesame')]" in done.stdout + done.stderr
