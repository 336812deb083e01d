"""Handing a finding back to Hypothesis, so that the test fails under plain pytest too."""

import re
from collections.abc import Sequence
from typing import Any

from hypothesis import Phase, __version__
from hypothesis.core import decode_failure, encode_failure
from hypothesis.database import choices_to_bytes
from hypothesis.internal.reflection import function_digest

from fuzzloom.adapters.given.properties import Property

EVIDENCE = "reproduce"
_BLOB = re.compile(rb"^@reproduce_failure\('[^']*', b'([^']*)'\)$", re.MULTILINE)


def how_to_reproduce(test: Property, choices: Sequence[Any]) -> str:
    advice = (
        "This test reads no database. To see it fail under pytest, put this on it:"
        if test.settings.database is None or Phase.reuse not in test.settings.phases
        else "It fails under pytest too. Where Hypothesis's database lacks it, put this on the test:"
    )
    return f"# {advice}\n@reproduce_failure({__version__!r}, {encode_failure(choices)!r})\n"


def save(test: Property, evidence: bytes) -> None:
    """In the test's own database, which Hypothesis tries first and clears once the test passes."""
    database, blob = test.settings.database, _BLOB.search(evidence)
    if database is not None and blob:
        for key in _keys(test):
            database.save(key, choices_to_bytes(decode_failure(blob[1])))


def _keys(test: Property) -> list[bytes]:
    """Hypothesis's plugin adds a test's id to its key for most kinds of parameter, but not for all."""
    keys = [function_digest(test.inner)]
    if test.parameters:
        vars(test.inner)["_hypothesis_internal_add_digest"] = test.item.nodeid.encode()
        keys.append(function_digest(test.inner))
        del vars(test.inner)["_hypothesis_internal_add_digest"]
    return keys
