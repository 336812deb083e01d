import json
from difflib import SequenceMatcher
from random import Random
from statistics import median

import pytest

from fuzzloom.grammar import Grammar
from fuzzloom.values.draws import Draws
from tests.grammar.examples import SPECS, first


@pytest.mark.parametrize("rule", ["<start> <start> <start> | 'x'", "(((((((('x')+)+)+)+)+)+)+){9,99}"])
def test_an_explosive_grammar_stays_small(rule):
    grammar = Grammar(f"<start> ::= {rule}")
    assert all(0 < len(grammar.generate(Draws(bytes([byte]) * 9999))) < 1 << 20 for byte in (0, 1, 9, 255))


@pytest.mark.parametrize("path", sorted(SPECS.glob("*.fan")), ids=lambda path: path.stem)
def test_outputs_depend_on_the_seed_or_the_bytes_alone(path):
    fresh, used = (Grammar.load(path, allow_python=path.stem.startswith("python")) for _ in range(2))
    data = Random(0).randbytes(300)
    expected = fresh.generate(Draws(data))
    traced = used.traced_samples(1)
    assert [next(traced)[0] for _ in range(6)] == first(used, 6) == first(fresh, 6)
    assert used.generate(Draws(data)) == expected


def test_a_changed_byte_changes_little():
    grammar, rng = Grammar.load(SPECS / "length_fields.fan"), Random(0)
    near, far = [], []
    for _ in range(200):
        data = bytearray(rng.randbytes(32))
        output = grammar.generate(Draws(bytes(data)))
        data[rng.randrange(16)] ^= 1 << rng.randrange(8)
        near.append(SequenceMatcher(None, output, grammar.generate(Draws(bytes(data)))).ratio())
        far.append(SequenceMatcher(None, output, grammar.generate(Draws(rng.randbytes(32)))).ratio())
    assert median(far) < 0.5 < 0.8 < median(near)


def test_no_bytes_give_the_simplest_output():
    assert Grammar("<start> ::= '(' <start>+ ')' | ('a' | 'b') <digit>* 'c'?").generate(Draws(b"")) == b"a"


def test_json_is_json(shared):
    values = [json.loads(data) for data in first(Grammar.load(shared / "fanbase/json.fan"), 300)]
    assert {type(value) for value in values} >= {dict, list, str}
