"""One way in which a target went wrong."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["invariant", "exception", "timeout", "memory", "crash", "entropy"]
Signature: TypeAlias = str
PatternName: TypeAlias = str

FATAL_KINDS: frozenset[Kind] = frozenset({"timeout", "memory", "crash"})
SLOW_KINDS: frozenset[Kind] = frozenset({"timeout", "memory"})  # they show only at a limit

LEFT_PENDING = "no task is left pending"  # the invariant that every async pattern has


@dataclass(slots=True)
class Failure:
    """`kind`, `part`, `headline` and `cause` identify it. The pattern does not: many can meet one bug."""

    kind: Kind
    headline: str
    cause: str = ""
    part: str = ""
    pattern: PatternName = ""
    detail: str = ""
    evidence: Mapping[str, object] = field(default_factory=dict)
    needs: tuple[bytes, ...] = ()  # earlier inputs that it is known to take
    functions: frozenset[str] = frozenset()  # those of the file in which it failed, to tell a renamed one

    @property
    def signature(self) -> Signature:
        return _signature(self.kind, self.part, self.headline, self.cause)

    @property
    def claim(self) -> str:
        return f"{self.part}: {self.headline}" if self.part else self.headline

    @property
    def message(self) -> str:
        cause = f" ({self.cause})" if self.cause else ""
        detail = f": {self.detail}" if self.detail else ""
        return f"{self.claim}{cause}{detail}"


@lru_cache(maxsize=1024)
def _signature(kind: Kind, part: str, headline: str, cause: str) -> Signature:
    """A readable name that is safe as a folder name.

    Stored findings depend on this recipe: an accepted invariant or alarm is recognised by it alone.
    """
    identity = "\0".join((kind, part, headline, cause)).encode("utf-8", "backslashreplace")
    words = re.sub(r"[^a-z0-9]+", "-", f"{kind} {part} {headline}".lower())[:60].strip("-")
    return f"{words}-{hashlib.sha256(identity).hexdigest()[:10]}"
