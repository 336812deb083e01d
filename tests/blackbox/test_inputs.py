import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import h3
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openlocationcode import openlocationcode as olc

from fuzzloom.blackbox.inputs.c_mutators import c_parser
from fuzzloom.blackbox.inputs.mutators import MUTATORS, Mutators
from fuzzloom.blackbox.inputs.schedule import MAX_OFFSPRING, EntropyWindow, Queue
from fuzzloom.blackbox.inputs.seeds import locate
from fuzzloom.blackbox.plugins import generate
from fuzzloom.errors import MissingLibraryError


@pytest.mark.parametrize(
    ("name", "data", "results"),
    [
        ("bit_flip", b"\0", {bytes([1 << bit]) for bit in range(8)}),
        ("delete_char", b"ab", {b"a", b"b"}),
        ("duplicate_char", b"ab", {b"aab", b"abb"}),
        ("delete_line", b"a\nb", {b"a\n", b"b"}),
        ("duplicate_line", b"a\nb", {b"a\na\nb", b"a\nb\nb"}),
        ("add_one", b"9 -1", {b"10 -1", b"9 0"}),
        ("sub_one", b"0,5", {b"-1,5", b"0,4"}),
        ("equilateral", b"1 2 3\n", {b"1 1 1\n", b"2 2 2\n", b"3 3 3\n"}),
        ("isosceles", b"1 2 3", {b"1 1 3", b"2 2 3", b"1 2 2", b"1 3 3"}),
    ],
)
def test_what_a_mutator_makes(name, data, results):
    assert {MUTATORS[name](data, Random(seed)) for seed in range(100)} == results


@settings(max_examples=200)
@given(st.binary(max_size=40) | st.text("{}();=+-x1 \n", max_size=40).map(str.encode), st.integers())
def test_mutators_take_any_bytes_and_keep_to_the_length(data, seed):
    mutated, used = Mutators(list(MUTATORS), 40).mutate(data, Random(seed))
    assert len(mutated) <= 40
    assert used or mutated == data


@pytest.mark.parametrize("name", [name for name in MUTATORS if name.startswith("cmutation")])
def test_c_mutators_make_c_that_compiles(name, tmp_path):
    source = (locate(Path("clang-format-seeds")) / "loops.c").read_bytes()
    mutants = {MUTATORS[name](source, Random(seed)) for seed in range(8)} - {source}
    assert len(mutants) >= 3
    for number, mutant in enumerate(mutants):
        (tmp_path / f"{number}.c").write_bytes(mutant)
    subprocess.run(["cc", "-fsyntax-only", *tmp_path.iterdir()], check=True)


def test_c_mutators_name_their_extra(monkeypatch):
    c_parser.cache_clear()
    monkeypatch.setitem(sys.modules, "tree_sitter", None)
    with pytest.raises(MissingLibraryError, match=r"fuzzloom\[c\]"):
        Mutators(["cmutation_unary"], 10)


def on_the_map(text):
    latitude, longitude = map(float, text.split(",")[:2])
    return abs(latitude) <= 90 and abs(longitude) <= 180


@pytest.mark.parametrize(
    ("name", "holds"),
    [
        ("olc_encoder_generator_legal", on_the_map),
        ("olc_encoder_generator_illegal", lambda text: not on_the_map(text)),
        ("olc_decoder_generator", olc.isFull),
        ("h3_encode_generator", on_the_map),
        ("h3_decode_generator", h3.is_valid_cell),
    ],
)
def test_generators(name, holds):
    seeds = generate([name], 200, Random(0))
    assert len(set(seeds)) > 150
    assert all(holds(seed.decode()) for seed in seeds)


def test_ratings():
    window = EntropyWindow(window=16, epsilon=0.05, sliding=True)
    ratings = [window.add(b"%d" % number, b"same")[0] for number in range(20)]
    assert ratings == ["interesting", *["plain"] * 14, *["dead end"] * 5]
    assert window.add(b"x", b"rare") == ("interesting", True)
    assert window.add(b"y", b"rare") == ("interesting", False)


def test_parents_are_picked_by_their_rating():
    queue, random = Queue([b"interesting", b"plain", b"failed", b"dead end"], 1024), Random(0)
    for parent in queue.parents:
        queue.learn(parent, parent.data, parent.data.decode())
    picks = Counter(queue.pick(random).data for _ in range(6600))
    assert [picks[parent.data] for parent in queue.parents] == pytest.approx([4000, 2000, 400, 200], rel=0.15)


def test_dead_ends_retire_offspring_but_no_seed():
    queue = Queue([b"seed"], window=4)
    (seed,) = queue.parents
    for number in range(3 * MAX_OFFSPRING):
        queue.learn(seed, b"%d" % number, "plain")
    size, last = len(queue.parents), queue.parents[-1]
    assert size <= MAX_OFFSPRING + 1
    for parent in (seed, *[last] * 4):
        queue.learn(parent, b"dull", "dead end")
    assert len(queue.parents) == size - (size - 1) // 10
    assert (seed in queue.parents, last in queue.parents) == (True, False)


def test_a_seed_repeats_a_run(blackbox):
    def inputs():
        return [step["input"] for step in blackbox("--executor", "triangle", seeds=["5 4 3"], n=100).steps]

    assert inputs() == inputs()
