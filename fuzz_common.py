"""The one import that a harness needs."""

from fuzzloom.api import Fuzzer, instrument
from fuzzloom.harness.case import Case
from fuzzloom.harness.draws import Draws

__all__ = ["Case", "Draws", "Fuzzer", "instrument"]
