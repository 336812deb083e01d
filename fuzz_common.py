"""The one import that a harness needs."""

from importlib import import_module
from typing import TYPE_CHECKING

from fuzzloom.api import Fuzzer, instrument
from fuzzloom.harness.case import Case
from fuzzloom.reports.counting.state import BaseFuzzerState
from fuzzloom.values.draws import Draws
from fuzzloom.values.kinds import register_builder

__all__ = [
    "BadGuess",
    "BadValue",
    "BaseFuzzerState",
    "Case",
    "Draws",
    "Fuzzer",
    "Grammar",
    "Json",
    "Quirks",
    "Refusal",
    "Release",
    "TooDeep",
    "Triggers",
    "assert_passes",
    "attempt",
    "explain",
    "instrument",
    "laws",
    "raises",
    "register_builder",
    "same_outcome",
    "sandboxed",
]

if TYPE_CHECKING:
    from fuzzloom.findings.export.rerun import assert_passes
    from fuzzloom.grammar import Grammar
    from fuzzloom.harness.sandboxed import sandboxed
    from fuzzloom.oracles import laws
    from fuzzloom.oracles.attempts import attempt, raises
    from fuzzloom.oracles.outcomes import same_outcome
    from fuzzloom.oracles.quirks import Quirks, explain
    from fuzzloom.oracles.refusals import BadGuess, BadValue, Refusal, TooDeep
    from fuzzloom.oracles.releases import Release
    from fuzzloom.oracles.triggers import Triggers
    from fuzzloom.values.typed.aliases import Json
else:
    # Only a harness that uses one of these pays for importing it.
    _LAZY = {
        "BadGuess": "fuzzloom.oracles.refusals",
        "BadValue": "fuzzloom.oracles.refusals",
        "Grammar": "fuzzloom.grammar",
        "Json": "fuzzloom.values.typed.aliases",
        "Quirks": "fuzzloom.oracles.quirks",
        "Refusal": "fuzzloom.oracles.refusals",
        "Release": "fuzzloom.oracles.releases",
        "TooDeep": "fuzzloom.oracles.refusals",
        "Triggers": "fuzzloom.oracles.triggers",
        "assert_passes": "fuzzloom.findings.export.rerun",
        "attempt": "fuzzloom.oracles.attempts",
        "explain": "fuzzloom.oracles.quirks",
        "raises": "fuzzloom.oracles.attempts",
        "same_outcome": "fuzzloom.oracles.outcomes",
        "sandboxed": "fuzzloom.harness.sandboxed",
    }

    def __getattr__(name: str) -> object:
        if name == "laws":
            return import_module("fuzzloom.oracles.laws")
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
