"""A failure as plain data, which can leave the process that met it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fuzzloom.harness.evidence.literals import pretty
from fuzzloom.harness.failure import Failure, Kind, PatternName, Signature
from fuzzloom.harness.target.blame import portable

MAX_EVIDENCE_BYTES = 1 << 20
_MAX_MESSAGE = 1000


@dataclass(frozen=True)
class Occurrence:
    signature: Signature
    kind: Kind
    pattern: PatternName
    message: str
    input: bytes
    evidence: Mapping[str, bytes] = field(default_factory=dict)  # by file name
    history: tuple[bytes, ...] = ()  # earlier inputs that it is known to take
    recent: tuple[bytes, ...] = ()  # what ran before it, which it may or may not take
    claim: str = ""  # the part, and the invariant or the exception's type
    cause: str = ""
    functions: frozenset[str] = frozenset()  # as in a Failure
    draws: Mapping[str, Any] | None = None
    drawn: str = ""  # the values and steps that led to it, as Python
    final_evidence: Mapping[str, bytes] = field(default_factory=dict)  # as it was when the case had ended


def occurrence_of(failure: Failure, data: bytes, suffix: str, recent: tuple[bytes, ...] = ()) -> Occurrence:
    evidence = dict(_evidence_file(name, value, suffix) for name, value in failure.evidence.items())
    return Occurrence(
        failure.signature,
        failure.kind,
        failure.pattern,
        portable(failure.message)[:_MAX_MESSAGE],
        data,
        evidence,
        failure.needs,
        recent,
        failure.claim[:_MAX_MESSAGE],
        failure.cause[:_MAX_MESSAGE],
        failure.functions,
    )


def _evidence_file(name: str, value: object, suffix: str) -> tuple[str, bytes]:
    stem = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:80] or "_"
    if isinstance(value, bytes | bytearray):
        content, suffix = bytes(value), ".bin" if suffix == ".txt" else suffix
    elif isinstance(value, str):
        content = value.encode("utf-8", "backslashreplace")
    else:
        content, suffix = pretty(value).encode("utf-8", "backslashreplace") + b"\n", ".txt"
    file = stem + suffix
    return f"_{file}" if file == "meta.json" else file, content[:MAX_EVIDENCE_BYTES]
