"""A failure as plain data, which can leave the process that met it."""

import pprint
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from fuzzloom.harness.failure import Failure, Kind, PatternName, Signature
from fuzzloom.harness.harness import Harness
from fuzzloom.isolation.limits import Death

MAX_EVIDENCE_BYTES = 1 << 20
_MAX_MESSAGE = 1000


@dataclass(frozen=True)
class Sighting:
    signature: Signature
    kind: Kind
    pattern: PatternName
    message: str
    input: bytes
    evidence: Mapping[str, bytes] = field(default_factory=dict)  # by file name
    history: tuple[bytes, ...] = ()  # earlier inputs that it is known to take
    recent: tuple[bytes, ...] = ()  # what ran before it, which it may or may not take


def sighting_of(failure: Failure, data: bytes, suffix: str, recent: tuple[bytes, ...] = ()) -> Sighting:
    evidence = dict(_evidence_file(name, value, suffix) for name, value in failure.evidence.items())
    message = failure.message[:_MAX_MESSAGE]
    return Sighting(
        failure.signature, failure.kind, failure.pattern, message, data, evidence, failure.needs, recent
    )


def fatal_failure(harness: Harness, death: Death, pattern: PatternName) -> Failure:
    """A hang, a memory blow-up or a crash, named after the innermost frame of the target."""
    if death.gradual:
        return Failure("memory", "memory leak", pattern=pattern)
    headline = {"timeout": "hang", "memory": "out of memory", "crash": death.cause}[death.kind]
    places = harness.places(death.stack)
    evidence = {"stack": _Plain("\n".join(places))} if places else {}
    return Failure(death.kind, headline, places[0] if places else "", pattern=pattern, evidence=evidence)


@dataclass
class _Plain:
    text: str

    def __repr__(self) -> str:
        return self.text


def _evidence_file(name: str, value: object, suffix: str) -> tuple[str, bytes]:
    stem = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:80] or "_"
    if isinstance(value, bytes | bytearray):
        content, suffix = bytes(value), ".bin" if suffix == ".txt" else suffix
    elif isinstance(value, str):
        content = value.encode("utf-8", "backslashreplace")
    else:
        content, suffix = _described(value).encode("utf-8", "backslashreplace") + b"\n", ".txt"
    file = stem + suffix
    return f"_{file}" if file == "meta.json" else file, content[:MAX_EVIDENCE_BYTES]


def _described(value: object) -> str:
    try:
        return pprint.pformat(value, width=100, sort_dicts=False)
    except Exception as error:
        return f"<a {type(value).__name__} that cannot be shown: {type(error).__name__}>"
