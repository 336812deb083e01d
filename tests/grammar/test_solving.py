import json
import re
from difflib import SequenceMatcher
from random import Random
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.grammar import Grammar, GrammarError
from fuzzloom.grammar.compile.sizes import Sizes
from fuzzloom.values.draws import Draws
from tests.grammar.examples import SPECS, first

HEADER = re.compile(rb"(P[36])((?:\s|#[^\n]*\n)+\d+){3}")


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("<start> ::= <digit>\nwhere int(<start>) > 9", r"2:7: no output can meet `int\(<start>\) > 9`"),
        ("<start> ::= 'ab'+\nwhere len(str(<start>)) == 7", r"2:7: found no output that meets `len"),
        ("<start> ::= <digit>+\nwhere int(<start>) < 5\nwhere int(<start>) > 6", r"int\(<start>\) [<>]"),
        ("<start> ::= 'a'+\nwhere int(<start>) > 0", "it raised ValueError"),
        ("<start> ::= <a> <b>\n<a> ::= 'x'\n<b> ::= 'x'\nwhere <a> == <b>", "compare their str"),
        ("<start> ::= 'a'+\nwhere len(str(<start>)) == 10 ** 9", "2:7: found no output"),
        ("<start> ::= <digit>+ := 'x'", "1:25: .* gave 'x', which is no <start>"),
        ("<start> ::= 1 0 1", "whole bytes"),
    ],
)
def test_what_cannot_be_met_is_named(spec, words):
    with pytest.raises(GrammarError, match=words):
        first(spec, 1, seconds=0.15)


@pytest.mark.parametrize(
    ("rules", "measure", "count"),
    [
        ("<a> ::= <byte>*", "len(bytes(<a>))", len),
        ("<a> ::= r'[a-z]{10,12}' <a> | 'x'", "len(str(<a>))", len),
        ("<a> ::= <a> '+' <a> | '(' <a> ')' | <digit>+", "len(str(<a>))", len),
        ("<a> ::= <a> ', ' <digit>+ | '0'", "len(str(<a>).split(', '))", lambda data: data.count(b",") + 1),
        ("<a> ::= ('x' | 'yy')+", "len(<a>)", lambda data: len(data.replace(b"yy", b"y"))),
    ],
)
def test_large_parts_are_made_to_measure(rules, measure, count):
    spec = f"<start> ::= <a>\n{rules}\nwhere {measure.replace('<a>', '<start>.<a>')} == 5000"
    assert [count(data) for data in first(spec, 2)] == [5000] * 2


def test_a_rule_that_derives_itself_is_made_to_measure():
    spec = "<start> ::= <a>\n<a> ::= <b>+ | <a>*\n<b> ::= (<a> | 'x' | 'yy'+)*\nwhere len(str(<start>)) == 5"
    assert len(Grammar(spec, seconds=0.5).generate(Draws(b""))) == 5


def test_each_item_of_a_long_list_is_vetted():
    spec = """<start> ::= (r'[0-9]{3}' " ")+
where len(str(<start>).split()) == 500
where all(int(word) < 256 for word in str(<start>).split())"""
    numbers = [int(word) for word in first(spec, 1)[0].split()]
    assert len(numbers) == 500
    assert 200 < max(numbers) < 256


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


@given(st.integers(1, 9), st.integers(0, 3), st.integers(1, 4), st.integers(0, 3), st.integers(0, 3))
def test_sizes_add_up_as_sets_do(lo, steps, step, fewest, more):
    sizes, sums, totals = Sizes(lo, lo + steps * step, step if steps else 0), {0}, set()
    for turns in range(fewest + more + 1):
        totals |= sums if turns >= fewest else set()
        sums = {total + size for total in sums for size in range(sizes.lo, sizes.hi + 1, step)}
    assert {total for total in range(130) if sizes.add_up_to(total, fewest, fewest + more)} == totals


@pytest.mark.parametrize("size", [13, 24, 101])
def test_a_rule_that_may_be_empty_and_holds_itself_is_made_to_length(size):
    grammar = Grammar(
        "<start> ::= <a>\n"
        "<a> ::= 'abcde'* | (<a> | 'x') (<a> | <a>) <a>{,2} | r'[^\\n]'{,2}\n"
        f"where len(bytes(<start>)) == {size}"
    )
    inputs = [Random(seed).randbytes(seed) for seed in range(0, 40, 8)]
    assert {len(grammar.generate(Draws(data))) for data in inputs} == {size}


def test_ppm_boundary_covers_each_alternative_at_each_size(shared):
    seen = set()
    for data in first(Grammar.load(shared / "fanbase/ppm-boundary.fan"), 1000):
        header = HEADER.match(data)
        width, height, maxval = map(int, re.sub(rb"#[^\n]*", b"", header[0]).split()[1:])
        raster = data[header.end() + (header[1] == b"P6") :]
        samples = (
            re.sub(rb"#[^\n]*", b"", raster).split() if header[1] == b"P3" else raster[:: 1 + (maxval > 255)]
        )
        assert len(samples) == 3 * width * height
        assert header[1] == b"P6" or max(map(int, samples)) <= maxval
        seen.add((header[1], maxval, width, height))
    assert len(seen) == 54


def test_json_is_json(shared):
    values = [json.loads(data) for data in first(Grammar.load(shared / "fanbase/json.fan"), 300)]
    assert {type(value) for value in values} >= {dict, list, str}
