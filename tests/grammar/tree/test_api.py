"""Specs that walk their trees."""

import pytest

from fuzzloom.grammar import GrammarError
from tests.grammar.examples import first

PAIR = """<start> ::= <key> "=" <value>
<key> ::= "k"
<value> ::= <part> <part> b"!" := str(<seed>) * 2 + "!"
<part> ::= "v"
<seed> ::= "v"
"""
LIST = """<start> ::= <n> ":" <item>{int(<n>)} [[ <x> <y> ]]
<n> ::= "2"; <item> ::= "i"; <x> ::= ""; <y> ::= ""
"""


@pytest.mark.parametrize("allow_python", [False, True])
@pytest.mark.parametrize(
    ("rules", "expression", "expected"),
    [
        (PAIR, "[str(c.symbol) for c in <start>.children]", "['<key>', \"'='\", '<value>']"),
        (PAIR, "[c.is_terminal + 2 * c.symbol.is_non_terminal for c in <start>.children]", "[2, 1, 2]"),
        (PAIR, "[str(v) for v in <start>.children_values()]", "['k', '=', 'vv!']"),
        (PAIR, "[str(v) for v in <value>.descendant_values()]", "['v', 'v', 'v', 'v', '!']"),
        (PAIR, "[s.symbol.name() for s in <value>.sources]", "['<seed>']"),
        (PAIR, "(<key>.symbol == NonTerminal('<key>'), <key>.symbol == '<key>')", "(True, False)"),
        (PAIR, "(<start>.size(), <start>.count_terminals(), len(<start>.descendants()))", "(10, 5, 9)"),
        (PAIR, "[len(list(<start>.find_subtrees(s))) for s in ('<part>', '<seed>', '<x>')]", "[2, 1, 0]"),
        (PAIR, "(is_before(<start>, <key>, <value>), is_after(<start>, <key>, <value>))", "(True, False)"),
        (PAIR, "get_index_within(<value>, <start>, ['<key>', '<part>'])", "1"),
        (PAIR, "(<key>.contains_bytes(), <value>.contains_bytes())", "(False, True)"),
        (PAIR, "(str(<key>.parent), <key>.parent.parent)", "('k=vv!', None)"),
        (LIST, "[str(n.symbol) for n in <item>.get_path()]", "['<start>', '<item>']"),
        (LIST, "(len(<x>.parent.find_direct_trees('<item>')), len(<x>.get_root().children))", "(2, 6)"),
    ],
)
def test_what_a_spec_sees(rules, expression, expected, allow_python):
    assert first(
        f"{rules}where repr({expression}) == {expected!r}", 1, allow_python=allow_python, seconds=0.5
    )


def test_a_wrong_expectation_is_not_met():
    with pytest.raises(GrammarError, match="found no output"):
        first(f"{PAIR}where is_before(<start>, <value>, <key>)", 1, seconds=0.05)


@pytest.mark.parametrize("call", ["render(<plan>)", "TABLE['go'](<plan>)", "Renderer().run(<plan>)"])
def test_a_generator_sees_which_of_two_ambiguous_alternatives_was_taken(call):
    spec = f"""
def render(node):
    return "".join(str(each.symbol)[1] for each in node.descendants() if each.is_non_terminal)
TABLE = {{"go": render}}
class Renderer:
    def run(self, node):
        return render(node)
<start> ::= r'[a-z]+' := {call}
<plan> ::= (<up> | <down>){{2}}
<up> ::= "."
<down> ::= "."
"""
    assert set(first(spec, 40, allow_python=True)) == {b"uu", b"ud", b"du", b"dd"}


def test_a_walker_that_is_never_called_changes_no_output():
    spec = """def size(node): return len(str(node))
<start> ::= <a> <a>
<a> ::= ("x" | "y"){1,3}
where size(<a>) > 1"""
    unused = "def kind(node): return node.symbol\n"
    assert first(unused + spec, allow_python=True) == first(spec, allow_python=True)


@pytest.mark.parametrize(
    ("rule", "language"),
    [("'a' 'b' | 'ab' 'c' | 'c'", {b"abc"}), ("0{4} 'ab' 0{4} | 'c'", {b"\x06\x16\x20"})],
    ids=["text", "bits"],
)
def test_a_value_below_is_a_whole_node_wherever_it_begins(rule, language):
    assert set(first(f"<start> ::= {rule}\nwhere 'ab' in <start>.descendant_values()")) == language


def test_a_list_of_values_may_hold_bits_and_text():
    spec = "<start> ::= 0 1 1 0 0 0 0 1 ('x' | 'y')\nwhere 'y' in <start>.children_values()"
    assert set(first(spec)) == {b"ay"}
