"""Fandango's parser judges the outputs, against the rules and the constraints."""

import logging
import re

import pytest

from fuzzloom.grammar import Grammar
from fuzzloom.values.draws import Draws
from tests.grammar.examples import SPECS, first

fandango = pytest.importorskip("fandango")
stdlib = pytest.importorskip("fandango.language.stdlib").stdlib

TEXT = {"unicode", "regexes"}  # given bytes, Fandango would read them as Latin-1


def with_predefined(spec):
    """Fandango's own rules for the symbols in use. Reading all would take it a second a spec."""
    names = "|".join(set(re.findall(r"<(\w+)>", spec)) - set(re.findall(r"<(\w+)> ::=", spec)))
    return "".join(re.findall(rf"(?m)^<_?(?:{names})> ::=.*\n", stdlib)) + spec


@pytest.mark.parametrize("path", sorted(SPECS.glob("*.fan")), ids=lambda path: path.stem)
def test_fandango_accepts_the_outputs(path, monkeypatch):
    monkeypatch.chdir(SPECS)
    grammar = Grammar.load(path, allow_python=path.stem.startswith("python"))
    spec = with_predefined(path.read_text(encoding="utf-8"))
    judge = fandango.Fandango(spec, use_stdlib=False, use_cache=False, logging_level=logging.ERROR)

    def accepts(output):
        return any(True for _ in judge.parse(output.decode() if path.stem in TEXT else output))

    outputs = [*first(grammar, 4), grammar.generate(Draws(b""))]
    assert [output for output in outputs if not accepts(output)] == []
    assert not accepts(outputs[0][:1])
