"""Checking stored findings in a fresh process: which input shows each, and what must run before it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.execution.executor import Executor, Reproducer
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.folder import Finding, read_finding
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.shrinking.search import shrink
from fuzzloom.findings.store import Candidate, note_drawn, settle, waiting
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import started_in
from fuzzloom.isolation.limits import Limits

_HISTORY_SECONDS = 10
_RECENT_TRIED = (32, 512, None)


def reproduce(reproducer: Reproducer, candidates: Iterable[Candidate]) -> Occurrence | None:
    """Try the smallest first, and only then with more and more of what ran before."""
    ordered = sorted(candidates, key=lambda c: (len(c.history), len(c.input)))
    tries = [(*c.history, c.input) for c in ordered]
    for count in _RECENT_TRIED:
        tries += [(*c.history, *c.recent[-count if count else 0 :], c.input) for c in ordered if c.recent]
    return next(filter(None, map(reproducer.shown_by, dict.fromkeys(tries))), None)


def candidates_of(finding: Finding) -> list[Candidate]:
    return [Candidate(finding.input, finding.history), *waiting(finding.folder).values()]


def triage(executor: Executor, folders: Sequence[Path], limits: Limits) -> None:
    """Settle each finding's pending inputs. The results are on disk."""
    for folder in folders:
        finding, tried = read_finding(folder), waiting(folder)
        if tried:
            reproducer = Reproducer.of(executor, finding, limits)
            best = reproduce(reproducer, candidates_of(finding))
            if best and len(best.history) > (best.kind == "entropy"):  # an alarm takes two inputs anyway
                # Stored first, so that an interrupted search leaves a finding that replays.
                settle(finding, best, {})
                best = shrink(reproducer, best, _HISTORY_SECONDS, history_only=True)
            changes = executor.origin(reproducer.limits)
            if best and best.input != finding.input and finding.meta.get("minimized"):
                changes["minimized"] = False  # fewer bytes need not mean simpler values
            settle(read_finding(folder), best, tried, **changes)
            _tell_harness(executor, best)
            if not best:  # a flaky finding has values too
                note_drawn(folder, reproducer.run().drawn.get(finding.meta["pattern"], ""))


def _tell_harness(executor: Executor, shown: Occurrence | None) -> None:
    if shown and isinstance(executor, HarnessExecutor):
        executor.harness.confirmed(shown.pattern, shown.evidence)


class Minimized(NamedTuple):
    folder: Path
    before: int = 0
    after: int = 0
    error: str = ""


def minimize(
    executor: Executor, folder: Path, seconds: float, limits: Limits, brief: bool = False
) -> Minimized:
    """Shrink a finding in place, for up to `seconds`. After a `brief` go, a campaign will have another."""
    try:
        finding, tried = read_finding(started_in() / folder), waiting(started_in() / folder)
        reproducer = Reproducer.of(executor, finding, limits)
        before = len(finding.input) + sum(map(len, finding.history))
        seen = reproduce(reproducer, candidates_of(finding))
        if seen is None:
            if tried:
                settle(finding, None, tried)
            raise FuzzloomError("it does not reproduce, so there is nothing to keep while shrinking")
        # Shrunk, a regression would be no more than the known finding.
        best = shrink(reproducer, seen, seconds) if finding.signature == finding.plain_signature else seen
        settle(finding, best, tried, minimized=not brief)
        _tell_harness(executor, best)
    except FuzzloomError as error:
        return Minimized(folder, error=str(error))
    return Minimized(folder, before, len(best.input) + sum(map(len, best.history)))


def minimize_each(
    harness: Harness, folders: Sequence[Path], seconds: float, limits: Limits
) -> Iterator[Minimized]:
    return (minimize(HarnessExecutor(harness), folder, seconds, limits) for folder in folders)
