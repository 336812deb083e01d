import tracemalloc
from collections import Counter
from math import log2
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.entropy import Scorer
from fuzzloom.errors import FuzzloomError

STEPS = st.lists(st.tuples(st.integers(-2, 5), st.sampled_from([None, "", b"", 0, (0,)])), max_size=60)


def entropy(symbols):
    return -sum(count / len(symbols) * log2(count / len(symbols)) for count in Counter(symbols).values())


def fed(steps, *args, **options):
    scorer = Scorer(*args, **options)
    for step in steps:
        scorer.add(*step)
    return scorer


def figures(scorer):
    return scorer.input_entropy, scorer.output_entropy, scorer.output_given_input, scorer.input_given_output


def recounted(steps):
    h_in, h_out = entropy([a for a, _ in steps]), entropy([b for _, b in steps])
    return pytest.approx((h_in, h_out, entropy(steps) - h_in, entropy(steps) - h_out), abs=1e-11)


@given(STEPS, st.none() | st.integers(1, 20))
def test_it_agrees_with_a_recount(steps, window):
    scorer, held = fed(steps, window), steps[-window:] if window else steps
    assert figures(scorer) == recounted(held)
    assert len(scorer) == len(held)
    assert scorer.input_counts == Counter(a for a, _ in held)
    assert scorer.output_counts == Counter(b for _, b in held)
    assert scorer.distinct_inputs == len({a for a, _ in held})
    assert scorer.distinct_outputs == len({b for _, b in held})
    assert scorer.exact


@pytest.mark.parametrize("window", [None, 5000])
def test_large_counts_agree_too(window):
    rng = Random(0)
    steps = [(rng.randrange(3), rng.random() < step / 20_000) for step in range(20_000)]
    assert figures(fed(steps, window)) == recounted(steps[-(window or 0) :])


def test_what_has_left_the_window_leaves_no_rounding_error():
    rng = Random(0)
    steps = [(rng.randrange(40), rng.randrange(3)) for _ in range(20_000)]
    assert figures(fed(steps, 100)) == figures(fed(steps[-100:]))


def test_a_function_and_a_constant_give_exact_zeros():
    assert fed([(n % 7, n % 7 % 3) for n in range(999)], 100).output_given_input == 0
    assert fed([(n % 7, -(n % 7)) for n in range(999)], 100).input_given_output == 0
    assert figures(fed([("a", "b")] * 3000)) == (0, 0, 0, 0)


def test_a_symbol_that_is_not_equal_to_itself_still_leaves():
    scorer = fed([(float("nan"), float("nan")) for _ in range(5)] + [(1, 1)] * 2, 2)
    assert (scorer.distinct_inputs, scorer.distinct_outputs) == (1, 1)


@pytest.mark.parametrize("window", [None, 2, 3])
def test_an_unhashable_symbol_changes_nothing(window):
    scorer = fed([(1, 1), (1, 2)], window)
    with pytest.raises(TypeError):
        scorer.add(3, [])
    scorer.add(1, 1)
    assert figures(scorer) == figures(fed([(1, 1), (1, 2), (1, 1)], window))


@pytest.mark.parametrize("options", [{"window": 100}, {"max_distinct": 100}])
def test_memory_is_bounded(options):
    tracemalloc.start()
    scorer = fed(((n, -n) for n in range(20_000)), **options)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert scorer.distinct_inputs >= 100
    assert held < 100_000


@given(STEPS, st.integers(1, 8))
def test_past_its_limit_it_says_so_and_overestimates(steps, limit):
    capped, full = fed(steps, max_distinct=limit), fed(steps)
    assert capped.exact == (len(set(steps)) <= limit)
    assert capped.input_entropy >= full.input_entropy
    assert capped.distinct_outputs >= full.distinct_outputs
    assert min(figures(capped)) >= 0
    assert figures(capped) == figures(full) or not capped.exact


@pytest.mark.parametrize("bad", [0, -1, 1.5, "8", True])
def test_a_bad_size_is_refused(bad):
    with pytest.raises(FuzzloomError, match="window"):
        Scorer(bad)
    with pytest.raises(FuzzloomError, match="max_distinct"):
        Scorer(max_distinct=bad)
