"""The one import that a harness needs."""

from typing import TYPE_CHECKING

from fuzzloom.api import Fuzzer, instrument
from fuzzloom.harness.case import Case
from fuzzloom.reports.counting.state import BaseFuzzerState
from fuzzloom.values.draws import Draws

__all__ = ["BaseFuzzerState", "Case", "Draws", "Fuzzer", "Grammar", "instrument"]

if TYPE_CHECKING:
    from fuzzloom.grammar import Grammar
else:

    def __getattr__(name: str) -> object:
        # Only a harness that has a grammar pays for importing the compiler.
        if name != "Grammar":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from fuzzloom.grammar import Grammar

        return Grammar
