"""What accepted findings excuse: only what their own inputs still do today."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from fuzzloom.findings.accepted.baseline import Key, key_of
from fuzzloom.findings.folder import REGRESSED, Finding
from fuzzloom.findings.identity.symptoms import is_same_bug
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.harness.failure import FATAL_KINDS, Signature


@dataclass(frozen=True)
class Recheck:
    """What an accepted finding's input does today."""

    finding: Finding
    same: list[Occurrence]
    others: list[Occurrence]


def regression(occurrence: Occurrence, why: str = "this input used to pass") -> Occurrence:
    """News under a signature that is known, so it needs a name of its own."""
    return replace(
        occurrence, signature=occurrence.signature + REGRESSED, message=f"{why}: {occurrence.message}"
    )


class Excuses:
    def __init__(self, accepted: Iterable[Finding], baseline: Mapping[Key, bool]) -> None:
        self.accepted, self.baseline = list(accepted), baseline
        self.known: dict[Signature, Finding] = {}  # by the signature that each has today
        self._rechecks: list[Recheck] = []
        # These do not show on demand, so one pass does not tell that they are fixed.
        self._flaky = [finding for finding in self.accepted if finding.meta.get("flaky")]

    def take(self, result: Recheck) -> None:
        self._rechecks.append(result)
        for occurrence in result.same:
            self.known.setdefault(occurrence.signature, result.finding)
            if occurrence.kind != result.finding.kind:  # a runaway loop meets either limit first
                self.known.setdefault(result.finding.plain_signature, result.finding)

    def covers(self, occurrence: Occurrence) -> bool:
        if occurrence.signature not in self.known and not occurrence.signature.endswith(REGRESSED):
            for finding in self._flaky:
                if is_same_bug(finding, occurrence):
                    self.known[occurrence.signature] = finding
        return occurrence.signature in self.known

    def used_to_pass(self, signature: Signature, pattern: str, data: bytes) -> bool:
        """Whether a known failure of this input is news all the same."""
        finding = self.known.get(signature)
        if finding is None or not self.baseline.get(key_of(pattern, data)):
            return False
        # One that depends on chance, or on what ran before, can strike any input.
        return not (finding in self._flaky or (finding.folder / "history").is_dir())

    def as_news(self, occurrence: Occurrence) -> Occurrence | None:
        """None if it is excused."""
        if not self.covers(occurrence):
            return occurrence
        return (
            regression(occurrence)
            if self.used_to_pass(occurrence.signature, occurrence.pattern, occurrence.input)
            else None
        )

    def news_in(self, result: Recheck) -> list[Occurrence]:
        """The other ways in which an accepted finding's input fails."""
        news = []
        for occurrence in result.others:
            if not self.covers(occurrence):
                news.append(occurrence)
            elif (
                not result.same
                and in_same_part(result.finding, occurrence)
                and not self._is_pinned(occurrence)
            ):
                name = result.finding.signature
                news.append(regression(occurrence, f"the input of {name} now fails in another way"))
        return news

    def _is_pinned(self, occurrence: Occurrence) -> bool:
        pinned = (same for result in self._rechecks for same in result.same)
        return any(
            (same.signature, same.input) == (occurrence.signature, occurrence.input) for same in pinned
        )

    @property
    def silent(self) -> Sequence[Finding]:
        """Those that no longer show."""
        return [result.finding for result in self._rechecks if not result.same]


def in_same_part(finding: Finding, occurrence: Occurrence) -> bool:
    """Whether `occurrence` may have taken the finding's place. A death ends every part."""
    part = occurrence.claim.rpartition(": ")[0]
    if occurrence.kind in FATAL_KINDS or finding.kind in FATAL_KINDS:
        return True
    return occurrence.pattern == finding.meta["pattern"] and (
        not part or f"{part}: " in finding.meta["message"]
    )
