"""Inputs from constrained grammars in Fandango's .fan language."""

from fuzzloom.grammar.grammar import Grammar
from fuzzloom.grammar.problems import GrammarError

__all__ = ["Grammar", "GrammarError"]
