import pytest

from tools.rewritten import Run, problems

PASSING = Run({"one (call)": "passed", "two (call)": "failed"}, 10, 2)
ALIKE = {"plain": PASSING, "counters": PASSING, "probes": PASSING}


def test_runs_that_end_alike_are_no_problem():
    assert not list(problems(ALIKE))


@pytest.mark.parametrize(
    ("mode", "change", "words"),
    [
        ("probes", {"outcomes": {"one (call)": "failed", "two (call)": "failed"}}, "one (call)"),
        ("counters", {"outcomes": {"one (call)": "passed"}}, "not run"),
        ("counters", {"counters_hit": 0}, "no counter"),
        ("probes", {"tests_probed": 0}, "no operand"),
    ],
)
def test_a_changed_outcome_or_an_untraced_run_is_a_problem(mode, change, words):
    [problem] = problems(ALIKE | {mode: PASSING._replace(**change)})
    assert words in problem
