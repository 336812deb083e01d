"""Fandango's parser judges the outputs, against the rules and the constraints."""

import logging

import pytest

from fuzzloom.grammar import Grammar
from fuzzloom.harness.draws import Draws
from tests.grammar.examples import SPECS, first

fandango = pytest.importorskip("fandango")

TEXT = {"unicode", "regexes"}  # given bytes, Fandango would read them as Latin-1


@pytest.mark.parametrize("path", sorted(SPECS.glob("*.fan")), ids=lambda path: path.stem)
def test_fandango_accepts_the_outputs(path, monkeypatch, tmp_path_factory):
    # The cache spares Fandango a second of reading its predefined symbols for each spec.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp()))
    monkeypatch.chdir(SPECS)
    grammar = Grammar.load(path, allow_python=path.stem.startswith("python"))
    judge = fandango.Fandango(path.read_text(encoding="utf-8"), logging_level=logging.ERROR)

    def accepts(output):
        return any(True for _ in judge.parse(output.decode() if path.stem in TEXT else output))

    outputs = [*first(grammar, 4), grammar.generate(Draws(b""))]
    assert [output for output in outputs if not accepts(output)] == []
    assert not accepts(outputs[0][:1])
