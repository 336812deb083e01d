"""Typed properties, beside Hypothesis."""
