import random

import pytest

from fuzzloom.grammar import Grammar, GrammarError
from fuzzloom.grammar.sandbox.guards import TooCostly
from fuzzloom.grammar.streams import seeded
from tests.grammar.examples import SPECS, first

RULE = "<start> ::= 'a'\n"


@pytest.mark.parametrize(
    "text",
    [
        "import os",
        "<b> ::= 'b' := random.choice('b')",
        "<b> ::= 'b'{open('f')}",
        "where open('f')",
        "where __import__('os')",
        "where ().__class__",
        "where <start>.rule",
        "where getattr(<start>, 'rule')",
        "where (x for x in 'a').gi_frame",
        "where [f(f) for f in [lambda g: g(g)]]",
        "where (lambda: 1)()",
        "where (x := 1)",
        "where [1 for <start>.children[0] in 'a']",
        "where f'{open}'",
        "maximizing open('f')",
        "<b> ::= [[ 'a' 'b'{open('f')} ]]",
        "where <start>.holder",
        "where <start>.symbol._value",
        "where <start>.descendants",
        "where str.parent",
        "where is_before.func",
    ],
)
def test_python_is_refused_with_the_flag_that_allows_it(text):
    with pytest.raises(GrammarError, match=r"^\(spec\):2:\d+: .*--allow-python"):
        Grammar(RULE + text)


@pytest.mark.parametrize(
    "expression",
    [
        "9 ** 9 ** 9",
        "pow(9, 10 ** 9)",
        "1 << 10 ** 10",
        "'a' * 10 ** 10",
        "<start> * 10 ** 10",
        "[[[0] * 999] * 999] * 999",
        "bytes(10 ** 10)",
        "list(map(bytes, [10 ** 10]))",
        "int.to_bytes(1, 10 ** 10)",
        "'a'.ljust(10 ** 10)",
        "<start>.zfill(10 ** 10)",
        "'%9999999999d' % 1",
        "f'{1:9999999999}'",
        "'{:9999999999}'.format(1)",
        "'{0.rule}'.format(<start>)",
        "round(1, -10 ** 9)",
        "('a' * 99999).replace('a', 'a' * 99999)",
        "('a' * 99999).join('a' * 99999)",
        "sum([[0] * 9] * 99999, [])",
        "max(range(10 ** 12))",
        "0.5 not in range(10 ** 12)",
        "all(1 for a in range(9999) for b in range(9999) for c in range(9999))",
        "[a + a + a + a for a in " * 30 + "['x']" + "]" * 30,
        "[[a, a, a, a] for a in " * 30 + "['x']" + "]" * 30,
        "'a'.encode('punycode')",
        "'a'.parent",
        "'{0._value}'.format(<start>.symbol)",
        "is_before('a', 'b', 'c')",
        "get_index_within(<start>, <start>, range(10 ** 12))",
        "all(<start>.descendants() for a in range(9999) for b in range(9999))",
    ],
    ids=lambda text: text[:40],
)
def test_a_costly_expression_ends_in_an_error(expression):
    with pytest.raises(GrammarError):
        first(f"{RULE}where {expression}", 1, seconds=0.05)


@pytest.mark.parametrize(
    "expression",
    [
        "sorted(map(str.upper, 'ba'), key=lambda c: ord(c)) == ['A', 'B']",
        "{k: v for k, v in zip('ab', range(2))}.get('b') == 1",
        "'%02x' % 10 + '{:>2}'.format(1) + f'{3:02}' == '0a 103'",
        "2 ** 40 in range(2 ** 50) and list(reversed(range(2))) == [1, 0]",
        "int.from_bytes(bytes.fromhex('0102'), 'little').to_bytes(2) == b'\\x02\\x01'",
        "<start>.upper() == 'A' and <start>.startswith('a') and <start> + 'b' == 'ab'",
        "{c for c in 'aab'} == {'a', 'b'} and pow(2, 10, 7) == 2",
    ],
)
def test_harmless_python_means_what_it_does_in_python(expression):
    assert first(f"{RULE}where {expression}", 1) == [b"a"]
    with pytest.raises(GrammarError):
        first(f"{RULE}where not ({expression})", 1, seconds=0.05)


@pytest.mark.parametrize("call", ["descendant_values()", "children[-1].get_path()", "get_index(<start>)"])
def test_the_values_in_a_deep_tree_are_paid_for(call):
    """The output is 2 MB, but each of the 60 levels has that much as its value."""
    rules = "".join(f"<a{n}> ::= <a{n + 1}>\n" for n in range(60))
    spec = f"<start> ::= <a0>\n{rules}<a60> ::= '{'x' * 1000}'{{2000}}\nwhere <start>.{call} == 1"
    grammar = Grammar(spec)
    (clause,) = grammar._plan.constraints[grammar._plan.top].clauses
    assert not clause.formula.test([tree(grammar)] * len(clause.formula.names))
    assert isinstance(clause.formula.error, TooCostly)


def tree(grammar):
    return grammar._solver._builder.make(grammar._plan.top, seeded(0), satisfied=False)


def test_python_runs_only_when_allowed(tmp_path):
    spec = f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{RULE}"
    with pytest.raises(GrammarError):
        Grammar(spec)
    assert not (tmp_path / "ran").exists()
    Grammar(spec, allow_python=True)
    assert (tmp_path / "ran").exists()


def test_random_generators_repeat_and_leave_the_callers_state():
    state = random.getstate()
    runs = [first(Grammar.load(SPECS / "python_generators.fan", allow_python=True), 5) for _ in range(2)]
    assert runs[0] == runs[1]
    assert len({output.split(b",")[0] for output in runs[0]}) > 1
    assert random.getstate() == state


def test_failing_python_is_placed():
    with pytest.raises(GrammarError, match=r":3:1: .*ZeroDivisionError"):
        Grammar(f"{RULE}x = 0\ny = 1 / x", allow_python=True)
