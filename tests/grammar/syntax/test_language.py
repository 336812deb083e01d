import re

import pytest

from fuzzloom.grammar import Grammar, GrammarError
from fuzzloom.grammar.errors import GrammarWarning
from tests.grammar.examples import SPECS, first

DIGITS = "<start> ::= <a> <a>\n<a> ::= r'[1-3]'\n"


@pytest.mark.parametrize(
    ("spec", "language"),
    [
        ('<start> ::= "a" | "b" ("c" | "")', "a bc b"),
        ('<start> ::= "a"{2} "b"{,1} "c"{1,2}; <unused> ::= "x"', "aac aacc aabc aabcc"),
        ("<start> ::= ( # comment\n 'a#'\n | '''b''' ) \\\n '!'", "a#! b!"),
        ("<start> ::= 0 1 1 0 0 0 <bit> 1", "a c"),
        ("<start> ::= r'(?:x|y)\\.?' rb'[\\x41]'", "xA yA x.A y.A"),
        ("<start> ::= <digit>\n<digit> ::= <_digit>\nwhere int(<digit>) > 7", "8 9"),
        ('<start> ::= "old"\n<start> ::= "new"', "new"),
        ("<start> ::= <n> 'x'{int(<n>)}\n<n> ::= r'[0-2]'", "0 1x 2xx"),
        ("<start> ::= [[ 'a' 'b' 'c' ]]", "abc acb bac bca cab cba"),
        ("<start> ::= [[ 'a'? ('b' | <c>) ]] '.'\n<c> ::= 'c'", "b. c. ab. ac. ba. ca."),
        ("<start> ::= [[ 'a' 'b' 'c' ]]\nwhere <start>[1] == 'a'", "bac cab"),
        ("<start> ::= <n> [[ 'x'{int(<n>)} '.' ]]\n<n> ::= '1' | '2'", "1x. 1.x 2xx. 2.xx"),
        # Each mention of a symbol ranges over all its nodes, and so does each side of an `or`.
        (DIGITS + "where int(<a>) == int(<a>)", "11 22 33"),
        (DIGITS + "where <a> == 1 or <a> == 2", "11 22"),
        (DIGITS + "where forall <x> in <a>: <x> == 1 or <x> == 2", "11 12 21 22"),
        (DIGITS + "where exists <x> in <a>: <x> == '3'", "13 23 33 31 32"),
        (DIGITS + "where [int(x) for x in *<a>] == [3, 1]", "31"),
        (DIGITS + "where <start>[:1] == '2' and f'{<start>[1]!s:>2}' == ' 3'", "23"),
        (DIGITS + "where 6 // (int(<a>) - 1) > 0", "22 23 32 33"),
        ("<start> ::= 'x' <a>?\n<a> ::= <digit>\nwhere int(<a>) > 9", "x"),
        ("<start> ::= <a>\n<a> ::= 'x' | 'y' 'z'\nwhere <a>[1] != 'q'", "yz"),
    ],
)
def test_it_makes_exactly_the_language(spec, language):
    assert {output.decode() for output in first(spec, 150)} == set(language.split())


@pytest.mark.parametrize(
    ("spec", "place", "words"),
    [
        ("<start> ::= <digt>", "1:13", "<digt> is not defined; did you mean <digit>?"),
        ("<start> ::= 'a'\nwhere int(<b>) > 0", "2:11", "<b> is not defined"),
        ("<start> ::= 'a'\nwhere <start>.<digit> == 1", "2:7", "never has a child <digit>"),
        ("<start> ::= 'a'\nwhere forall <x> in <b>: <x> == 1", "2:26", "<b> is not defined"),
        ("<a> ::= 'a'", "1:1", "no rule for <start>"),
        ("<start> ::= 'a' | <b>\n<b> ::= 'b' <b>", "2:1", "<b> cannot end"),
        ("<start> ::= 'a' |", "1:18", "found the end of the line"),
        ("<start> ::= 'a'\n  | 'b'", "2:3", "to continue a rule"),
        ("<start> ::= ('a'", "1:13", "never closed"),
        ("<start> ::= 'a", "1:13", "never closed"),
        ("<start> ::= 2", "1:13", "found `2`"),
        ("<start> ::= 'a'{3,2}", "1:16", "lower bound"),
        ("<start> ::= r'(a)\\1'", "1:13", "backreference is not supported"),
        ("<start> ::= r'(?=a)a'", "1:13", "lookaround is not supported"),
        ("<start> ::= <Client:a>", "1:13", "parties"),
        ("<start> ::= <Client:Server:a>", "1:13", "parties"),
        ("<start> ::= 'a'\nmaximizing DynamicAnalysis('a').Steps()", "2:12", "execution feedback"),
        ("<start> ::= 'a'\nmaximizing len(<b>)", "2:16", "<b> is not defined"),
        ("<start> ::= [[ 'a' <b> 'c' ]]", "1:20", "<b> is not defined"),
        ("<start> ::= [[" + " 'a'" * 9 + "]]", "1:13", "at most 8 items"),
        ("<start> ::= [[ 'a' <start> ]]", "1:1", "<start> cannot end"),
        ("<start> ::= [[ ]]", "1:16", "found `]`"),
        ("<start> ::= 'a'\nwhere 1 +* 2", "2:10", "bad expression"),
        ("include('other.fan')", "1:1", "cannot find"),
        ("<start> ::= " + "(" * 5000, "1:53", "nested more than 40"),
        ("<start> ::= 'a'\nwhere " + "-" * 5000 + "1", "2:7", "nested more than 100"),
        ("<start> ::= ('a'{9999}){9999}", "1:1", "limit of 16,777,216 bytes"),
    ],
    ids=lambda value: value[:40],
)
def test_a_refusal_names_its_place_and_cause(spec, place, words):
    with pytest.raises(GrammarError, match=rf"^\(spec\):{place}: .*{re.escape(words)}"):
        Grammar(spec)


@pytest.mark.parametrize(
    ("start", "clause", "language"),
    [
        ("<pair>", "", "aa ab ba bb"),
        ("pair", "where <pair>..<x> == 'a'", "aa"),
        ("pair", "where <start>..<x> == 'a'", "aa ab ba bb"),
        ("pair", "maximizing str(<pair>).count('b')", "bb"),
        ("x", "where <x> != 'a'", "b"),
    ],
)
def test_another_symbol_can_be_the_start(start, clause, language):
    spec = f"<start> ::= '(' <pair> ')'\n<pair> ::= <x> <x>\n<x> ::= 'a' | 'b'\n{clause}"
    assert {output.decode() for output in first(spec, start=start)} == set(language.split())


def test_the_longest_permutation_takes_many_orders():
    outputs = first("<start> ::= [[ 'a' 'b' 'c' 'd' 'e' 'f' 'g' 'h' ]]", 50)
    assert {bytes(sorted(output)) for output in outputs} == {b"abcdefgh"}
    assert len(set(outputs)) > 45


def test_an_undefined_child_of_a_quantified_variable_is_only_a_warning():
    with pytest.warns(GrammarWarning, match="<digt> is not defined; did you mean <digit>"):
        assert len(set(first(DIGITS + "where forall <x> in <a>: <x>.<digt> == 1", 99))) == 9


def test_bits_need_not_be_whole_bytes_if_they_are_written_out():
    assert set(first("<start> ::= 1 <bit> | 'a'", bits=True)) == {b"10", b"11", b"01100001"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_spec_as_windows_saves_it(tmp_path, encoding, newline):
    clean, saved = SPECS / "unicode.fan", tmp_path / "my spec.fan"
    saved.write_text(clean.read_text(encoding="utf-8"), encoding=encoding, newline=newline)
    assert first(Grammar.load(saved)) == first(Grammar.load(clean))


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "a.fan").write_text("include('b.fan')")
    (tmp_path / "b.fan").write_text("\ninclude('a.fan')")
    (tmp_path / "latin.fan").write_bytes(b"\n<start> ::= '\xe9'")
    (tmp_path / "huge.fan").write_bytes(b"#" * (2 << 20))
    causes = {
        "a": "b.fan:2:1: .* itself",
        "latin": ":2:14: .*UTF-8",
        "huge": "at most",
        "absent": "cannot read",
    }
    for name, cause in causes.items():
        with pytest.raises(GrammarError, match=cause):
            Grammar.load(tmp_path / f"{name}.fan")
