import re
from random import Random

import pytest

from fuzz_common import Draws
from fuzzloom.values.regexes import example


def examples(pattern, count=300):
    rng = Random(0)
    return [example(pattern, Draws(rng.randbytes(64))) for _ in range(count)]


@pytest.mark.parametrize(
    "pattern",
    [
        r"^v?(\d+)(\.\d+){0,3}(?:-[\w.]+)?$",
        r"(['\"])[^'\"]*\1",
        r"(<)?\w+(?(1)>|!)",
        r"(?ix) [^\W\d] \s+ [\u4e00-\u9fff]",
        r"(?i)^(?a:[a-z]\w+)$",
        r"(?s).\S\D",
        r"(?<=id=)\d+(?=;)",
        r"(?>a+)b*+c",
        rb"\xff[\x00-\x08][^a]+",
    ],
)
def test_each_example_matches(pattern):
    assert all(re.search(pattern, text) for text in [*examples(pattern), example(pattern, Draws(b""))])


def test_every_alternative_and_group_is_reached():
    pattern = re.compile(r"(?:(GET)|(PUT)|(P(?:OS|A)T(CH)?)) (/\w+)*(\?x)?")
    matches = [pattern.fullmatch(text) for text in examples(pattern)]
    assert all({match[group] is None for match in matches} == {False, True} for group in range(1, 7))


def test_no_bytes_give_the_simplest_match_and_a_huge_one_is_cut():
    assert example(r"[A-Z]{2}\d+(x|y)*", Draws(b"")) == "AA0"
    assert len(example(r"((a{1000}){1000}){1000}", Draws(b""))) < 100_000
