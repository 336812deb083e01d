"""Inputs from constrained grammars in Fandango's .fan language."""

from fuzzloom.grammar.errors import GrammarError
from fuzzloom.grammar.grammar import Grammar

__all__ = ["Grammar", "GrammarError"]
