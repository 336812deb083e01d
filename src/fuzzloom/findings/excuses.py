"""What accepted findings excuse: only what their own inputs still do today."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from fuzzloom.findings.baseline import Key, key_of
from fuzzloom.findings.folder import REGRESSED, Finding
from fuzzloom.findings.sighting import Sighting
from fuzzloom.findings.symptoms import changed_parts, is_same_bug, symptom_of
from fuzzloom.harness.failure import FATAL_KINDS, Signature

# A race need not show at the first try.
_TRIES = 3


@dataclass(frozen=True)
class Recheck:
    """What an accepted finding's input does today."""

    finding: Finding
    same: list[Sighting]
    others: list[Sighting]


def recheck(
    finding: Finding, run: Callable[[], list[Sighting]], seen: list[Sighting] | None = None
) -> Recheck:
    """`seen` is the result of a quick run, if there was one. `run` makes a thorough one."""
    earlier: dict[Signature, dict[str, bytes]] = {}
    for _ in range(_TRIES):
        seen = run() if seen is None else seen
        same = []
        for sighting in seen:
            if is_same_bug(finding, sighting):
                now = symptom_of(sighting)
                # A part of the symptom that differs from run to run says nothing.
                unsteady = {
                    name for name, old in earlier.get(sighting.signature, {}).items() if now.get(name) != old
                }
                if changed_parts(finding, sighting) <= unsteady:
                    same.append(sighting)
                earlier[sighting.signature] = now
        result = Recheck(finding, same, [sighting for sighting in seen if sighting not in same])
        if same or any(sighting.kind == "timeout" for sighting in seen):
            break
        seen = None
    return result


def regression(sighting: Sighting, why: str = "this input used to pass") -> Sighting:
    """News under a signature that is known, so it needs a name of its own."""
    return replace(sighting, signature=sighting.signature + REGRESSED, message=f"{why}: {sighting.message}")


class Excuses:
    def __init__(self, accepted: Iterable[Finding], baseline: Mapping[Key, bool]) -> None:
        self.accepted, self.baseline = list(accepted), baseline
        self.known: dict[Signature, Finding] = {}  # by the signature that each has today
        self._rechecks: list[Recheck] = []
        # These do not show on demand, so one pass does not tell that they are fixed.
        self._flaky = [finding for finding in self.accepted if finding.meta.get("flaky")]

    def take(self, result: Recheck) -> None:
        self._rechecks.append(result)
        for sighting in result.same:
            self.known.setdefault(sighting.signature, result.finding)
            if sighting.kind != result.finding.kind:  # a runaway loop meets either limit first
                self.known.setdefault(result.finding.plain_signature, result.finding)

    def covers(self, sighting: Sighting) -> bool:
        if sighting.signature not in self.known and not sighting.signature.endswith(REGRESSED):
            for finding in self._flaky:
                if is_same_bug(finding, sighting):
                    self.known[sighting.signature] = finding
        return sighting.signature in self.known

    def used_to_pass(self, signature: Signature, pattern: str, data: bytes) -> bool:
        """Whether a known failure of this input is news all the same."""
        finding = self.known.get(signature)
        if finding is None or not self.baseline.get(key_of(pattern, data)):
            return False
        # One that depends on chance, or on what ran before, can strike any input.
        return not (finding in self._flaky or (finding.folder / "history").is_dir())

    def as_news(self, sighting: Sighting) -> Sighting | None:
        """None if it is excused."""
        if not self.covers(sighting):
            return sighting
        return (
            regression(sighting)
            if self.used_to_pass(sighting.signature, sighting.pattern, sighting.input)
            else None
        )

    def news_in(self, result: Recheck) -> list[Sighting]:
        """The other ways in which an accepted finding's input fails."""
        news = []
        for sighting in result.others:
            if not self.covers(sighting):
                news.append(sighting)
            elif not result.same and in_same_part(result.finding, sighting) and not self._is_pinned(sighting):
                name = result.finding.signature
                news.append(regression(sighting, f"the input of {name} now fails in another way"))
        return news

    def _is_pinned(self, sighting: Sighting) -> bool:
        pinned = (same for result in self._rechecks for same in result.same)
        return any((same.signature, same.input) == (sighting.signature, sighting.input) for same in pinned)

    @property
    def silent(self) -> Sequence[Finding]:
        """Those that no longer show."""
        return [result.finding for result in self._rechecks if not result.same]


def in_same_part(finding: Finding, sighting: Sighting) -> bool:
    """Whether `sighting` may have taken the finding's place. A death ends every part."""
    part = sighting.claim.rpartition(": ")[0]
    if sighting.kind in FATAL_KINDS or finding.kind in FATAL_KINDS:
        return True
    return sighting.pattern == finding.meta["pattern"] and (
        not part or f"{part}: " in finding.meta["message"]
    )
