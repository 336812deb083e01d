from itertools import islice
from pathlib import Path

from fuzzloom.grammar import Grammar

SPECS = Path(__file__).parent / "specs"


def first(spec, count=30, **options):
    grammar = spec if isinstance(spec, Grammar) else Grammar(spec, **options)
    return list(islice(grammar.samples(1), count))
