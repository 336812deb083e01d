import re
import zlib
from random import Random

import pytest

from fuzzloom.grammar import Grammar, GrammarError
from fuzzloom.values.draws import Draws
from tests.grammar.examples import first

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


def test_each_item_of_a_long_list_meets_its_clause():
    spec = """<start> ::= (r'[0-9]{3}' " ")+
where len(str(<start>).split()) == 500
where all(int(word) < 256 for word in str(<start>).split())"""
    numbers = [int(word) for word in first(spec, 1)[0].split()]
    assert len(numbers) == 500
    assert 200 < max(numbers) < 256


@pytest.mark.parametrize("size", [13, 24, 101])
def test_a_rule_that_may_be_empty_and_holds_itself_is_made_to_length(size):
    grammar = Grammar(
        "<start> ::= <a>\n"
        "<a> ::= 'abcde'* | (<a> | 'x') (<a> | <a>) <a>{,2} | r'[^\\n]'{,2}\n"
        f"where len(bytes(<start>)) == {size}"
    )
    inputs = [Random(seed).randbytes(seed) for seed in range(0, 40, 8)]
    assert {len(grammar.generate(Draws(data))) for data in inputs} == {size}


def test_an_equation_on_a_recursive_rule_does_not_run_away():
    spec = """<start> ::= <sum>
<sum> ::= <term> "+" <sum> | <term> "+" <sum> | <term>
<term> ::= r'[0-9]{1,3}' | "(" <sum> ")" | "(" <sum> ")"
where eval(str(<sum>).lstrip("0")) == 12"""
    (output,) = first(spec, 1, allow_python=True)
    assert eval(output.lstrip(b"0")) == 12


def test_an_equation_over_many_large_generated_parts_is_met_by_having_few():
    spec = """import random, zlib
<start> ::= <block>{1,7}
<block> ::= <data> <sum>
<data> ::= <byte>* := random.randbytes(5000)
<sum> ::= <byte>{4}
where bytes(<sum>) == zlib.crc32(bytes(<data>)).to_bytes(4)"""
    for output in first(spec, 3, allow_python=True):
        assert output[5000:] == zlib.crc32(output[:5000]).to_bytes(4)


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
