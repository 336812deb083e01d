"""Entropy of inputs and outputs, in bits."""

from fuzzloom.entropy.drift import chi_squared, jensen_shannon, kullback_leibler
from fuzzloom.entropy.scorer import Scorer

__all__ = ["Scorer", "chi_squared", "jensen_shannon", "kullback_leibler"]
