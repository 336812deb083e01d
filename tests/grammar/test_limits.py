"""A stranger's spec reads no file outside its folder, and cannot outlast the time limit."""

import os
from itertools import count

import pytest

from fuzzloom.grammar import Grammar, GrammarError, limits
from fuzzloom.grammar.tree.node import Node
from tests.grammar.examples import first


@pytest.fixture
def load(tmp_path):
    folder = tmp_path / "specs"
    (folder / "parts").mkdir(parents=True)
    (tmp_path / "private.fan").write_text("<a> ::= 'private'")
    (folder / "shared.fan").write_text("<a> ::= 'shared'")
    for name in ("private", "shared"):
        up = "../../" if name == "private" else "../"
        (folder / f"parts/{name}.fan").write_text(f"include('{up}{name}.fan')")
    for name, target in {"out": "../private.fan", "in": "shared.fan", "up": "..", "loop": "loop"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "fifo")
    (tmp_path / "linked").symlink_to(folder)

    def run(name, **options):
        (folder / "main.fan").write_text(f"include({name.format(tmp_path)!r})\n<start> ::= <a>")
        return first(Grammar.load(tmp_path / "linked/main.fan", **options), 1)

    return run


@pytest.mark.parametrize(
    "name", ["../private.fan", "{}/private.fan", "out", "up/private.fan", "parts/private.fan"]
)
def test_an_include_leaves_the_folder_only_with_python_allowed(load, name):
    with pytest.raises(GrammarError, match=r":1:1: .* out of the spec's folder.*--allow-python"):
        load(name)
    assert load(name, allow_python=True) == [b"private"]


@pytest.mark.parametrize("name", ["in", "parts/shared.fan", "parts/../shared.fan", "{}/specs/shared.fan"])
def test_any_way_to_a_file_inside_is_fine(load, name):
    assert load(name) == [b"shared"]


@pytest.mark.parametrize(
    ("name", "words"),
    [("fifo", "not a regular file"), ("loop", "cannot find"), ("\0", "cannot find"), ("../absent", "out of")],
)
def test_what_cannot_be_included(load, name, words):
    with pytest.raises(GrammarError, match=words):
        load(name)


LARGE = {
    "alternatives": lambda n: "<start> ::= " + "|".join(f"'{i}'" for i in range(n)),
    "rules": lambda n: "<start> ::= 'a'\n" + "<a>::=0\n" * n,
    "sequence": lambda n: "<start> ::= " + "<digit>" * n,
    "regex": lambda n: f"<start> ::= r'{'.' * n}'",
}


@pytest.mark.parametrize("shape", LARGE)
def test_a_large_spec_is_stopped_while_it_is_read(monkeypatch, shape):
    """Its last line is wrong, and is never reached. Each look at the clock takes a second."""
    monkeypatch.setattr(limits, "thread_time", count(1).__next__)
    with pytest.raises(GrammarError, match=r"limit of 4 s to load.*--give-up"):
        Grammar(LARGE[shape](100_000) + "\n<a> ::= <undefined>")


@pytest.mark.parametrize(
    "text",
    [
        "r'" + "a|" * 100_000 + "'",
        "'a'\nwhere " + "1234567890+" * 10_000 + "1",
        "r'[" + "".join(f"!-{chr(0xF000 + n)}" for n in range(20)) + "]'",
    ],
    ids=["regex", "expression", "class"],
)
def test_what_python_would_parse_in_one_go_is_bounded(text):
    with pytest.raises(GrammarError, match="than the limit of"):
        Grammar(f"<start> ::= {text}", seconds=60)


@pytest.mark.parametrize("rule", ["<a>{200000}", "<a>+\nwhere |<a>| == 200000"], ids=["fixed", "computed"])
def test_a_long_repetition_is_stopped_midway(monkeypatch, rule):
    """Each node takes a millisecond on the clock, so 4,000 of them fit into the limit."""
    grammar = Grammar(f"<start> ::= {rule}\n<a> ::= 'a'+\nwhere <start>[0] == 'a'")
    made, make = count(), Node.__init__

    def counted(*arguments):
        next(made)
        make(*arguments)

    monkeypatch.setattr(Node, "__init__", counted)
    monkeypatch.setattr(limits, "thread_time", lambda: 1 + next(made) / 1000)
    with pytest.raises(GrammarError, match="no output"):
        first(grammar, 1)
    assert next(made) < 10_000


def test_a_long_sequence_keeps_its_order():
    numbers = range(1000)
    spec = "<start> ::= " + " ".join(f"'{n}' ('' | ','+)" for n in numbers)
    (output,) = first(spec, 1, seconds=60)
    assert output.replace(b",", b"") == "".join(map(str, numbers)).encode()


def test_another_grammar_does_not_renew_the_time_limit():
    spec = """from fuzzloom.grammar import Grammar
other = Grammar("<start> ::= 'b'").samples()
<start> ::= 'a'+
where next(other) == bytes(<start>)"""
    with pytest.raises(GrammarError, match="found no output"):
        first(spec, 1, allow_python=True, seconds=0.15)
