"""Entropy of inputs and outputs."""
