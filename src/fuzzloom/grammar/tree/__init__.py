"""Derivation trees as constraints see them, and the Earley parser that derives a given value."""
