from random import Random

import pytest

from fuzzloom.grammar import Grammar, GrammarError
from fuzzloom.values.draws import Draws
from tests.grammar.examples import first

RULES = """<start> ::= <word> ":" <n>
<word> ::= <letter>+
<letter> ::= r'[a-f]'
<n> ::= r'[1-9][0-9]{0,4}'
"""


def parts(clauses, count=6, **options):
    split = [output.decode().split(":") for output in first(RULES + clauses, count, **options)]
    return [(word, int(number)) for word, number in split]


@pytest.mark.parametrize(
    ("clauses", "good"),
    [
        ("maximizing int(<n>)", lambda word, n: n > 90_000),
        ("minimizing <n>", lambda word, n: n < 5),
        ("maximizing int(<n>)\nwhere int(<n>) < 700", lambda word, n: 680 < n < 700),
        ("minimizing abs(int(<n>) - 500)", lambda word, n: abs(n - 500) < 20),
        ("maximizing len(str(<word>))", lambda word, n: 1000 < len(word) <= 4096),
        ("maximizing |<letter>|\nwhere len(str(<word>)) <= 30", lambda word, n: 25 <= len(word) <= 30),
        ("maximizing int(<n>)\nwhere int(<n>) == len(str(<word>))", lambda word, n: 100 < n == len(word)),
        ("maximizing <word>.startswith('fade')", lambda word, n: word.startswith("fade")),
        ("minimizing 'a' in str(<word>)", lambda word, n: "a" not in word),
        ("maximizing all(x == 'b' for x in *<letter>)", lambda word, n: set(word) == {"b"}),
        ("maximizing len(set(str(<word>)))", lambda word, n: len(set(word)) >= 5),
        ("maximizing int(<n>); minimizing len(str(<word>))", lambda word, n: n > 90_000 and len(word) == 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_outputs_come_near_the_best(clauses, good):
    assert [each for each in parts(clauses, 3) if not good(*each)] == []


def test_a_wish_that_a_clause_forbids_is_dropped():
    assert all(n < 50 for _, n in parts("where int(<n>) < 50\nmaximizing int(<n>) == 99"))


@pytest.mark.parametrize(
    ("expression", "words"),
    [("str(<n>)", "must be a number or a condition, not str"), ("int(<word>)", "Value")],
)
def test_an_objective_that_never_has_a_value_is_an_error(expression, words):
    with pytest.raises(GrammarError, match=f"5:12: .*{words}"):
        parts(f"maximizing {expression}", 1, seconds=0.1)


def test_a_search_without_end_names_its_objective():
    with pytest.raises(GrammarError, match=r"3:12: .*search for a better value"):
        first("<start> ::= <a>+\n<a> ::= ''\nmaximizing |<a>|", 1, seconds=0.1)


def test_the_bytes_decide_the_output_and_no_more_are_read():
    plain, soft = Grammar(RULES), Grammar(RULES + "maximizing int(<n>) % 1000")
    data = Random(1).randbytes(200)
    draws = [Draws(data) for _ in range(3)]
    plain.generate(draws[0])
    assert soft.generate(draws[1]) == soft.generate(draws[2])
    assert draws[0].take(8) == draws[1].take(8)
