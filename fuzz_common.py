"""The one import that a harness needs."""

from fuzzloom.api import Fuzzer, instrument
from fuzzloom.harness.case import Case
from fuzzloom.harness.draws import Draws
from fuzzloom.metrics.state import BaseFuzzerState

__all__ = ["BaseFuzzerState", "Case", "Draws", "Fuzzer", "instrument"]
