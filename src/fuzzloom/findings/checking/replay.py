"""Running findings again, without Atheris."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from fuzzloom.errors import EXIT_ERROR, FuzzloomError
from fuzzloom.findings.accepted.excuses import Excuses, in_same_part
from fuzzloom.findings.accepted.recheck import Rechecker
from fuzzloom.findings.checking.triage import reproduce
from fuzzloom.findings.execution.executor import Executor, Reproducer, Result, run_last
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.folder import Finding, read_finding
from fuzzloom.findings.identity.symptoms import standing_for
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.store import waiting
from fuzzloom.findings.trust import by_process
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import started_in
from fuzzloom.harness.recording.fingerprints import same_values
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.isolation.sanitizer import sanitizers_by_library


@dataclass(frozen=True)
class Replay:
    path: Path
    outcome: Literal["fails", "differs", "passes", "unknown"]  # "differs": it fails in another way
    occurrence: Occurrence | None = None
    note: str = ""

    @property
    def summary(self) -> str:
        if self.outcome == "differs" and self.occurrence:
            return f"it fails in another way: {self.occurrence.message}"
        return "it still fails" if self.outcome == "fails" else self.note


def exit_code(outcomes: Sequence[str]) -> int:
    return 1 if {"fails", "differs"} & set(outcomes) else EXIT_ERROR if "unknown" in outcomes else 0


def tally(outcomes: Sequence[str], failing: str) -> str:
    passing, undecided = outcomes.count("passes"), outcomes.count("unknown")
    return f"{len(outcomes) - passing - undecided} {failing}, {passing} passing, {undecided} undecided"


def replay(
    findings: Iterable[Finding], harness: Path | None, limits: Limits, search_path: Sequence[str] = ()
) -> Iterator[Replay]:
    groups, refused = by_process(findings, harness)
    yield from (Replay(folder, "unknown", note=reason) for folder, reason in refused.items())
    for (path, interpreter), folders in groups.items():
        interpreter = replace(interpreter, search_path=tuple(search_path))
        yield from _each(InterpreterTask(path, interpreter, _replay_folders, folders, limits), folders)


def replay_files(files: Sequence[Path], harness: Path | None, limits: Limits) -> Iterator[Replay]:
    """Plain inputs, such as libFuzzer's crash-* files. Any failure counts."""
    if harness is None:
        note = "a plain input does not say which fuzzer it is for: name the fuzzer with --harness"
        yield from (Replay(file, "unknown", note=note) for file in files)
    elif files:
        yield from _each(InterpreterTask(harness, Interpreter.strict(), _replay_files, files, limits), files)


def _each(process: InterpreterTask[Replay], paths: Sequence[Path]) -> Iterator[Replay]:
    done = 0
    try:
        for result in process:
            yield Replay(paths[done], result.outcome, result.occurrence, result.note)
            done += 1
    except FuzzloomError as error:
        yield from (Replay(path, "unknown", note=str(error)) for path in paths[done:])


def _replay_folders(harness: Harness, folders: Sequence[Path], limits: Limits) -> Iterator[Replay]:
    executor = HarnessExecutor(harness)

    @cache
    def excuses() -> Excuses:
        rechecker = Rechecker(executor, harness.layout, limits)
        rechecker.run_quick_ones()
        return rechecker.excuses

    for folder in folders:
        try:
            yield replay_on(
                executor, read_finding(started_in() / folder), limits, lambda o: excuses().covers(o)
            )
        except FuzzloomError as error:
            yield Replay(folder, "unknown", note=str(error))


def replay_on(
    executor: Executor,
    finding: Finding,
    limits: Limits,
    is_known: Callable[[Occurrence], bool] = lambda _: False,
) -> Replay:
    """The verdict on one finding, for a harness and for a command."""
    reproducer = Reproducer.of(executor, finding, limits)
    result = reproducer.run()
    # A run that was killed has left its findings unchecked, with what ran before them in pending/.
    if same := standing_for(finding, result.occurrences) or reproduce(
        reproducer, waiting(finding.folder).values()
    ):
        return Replay(finding.folder, "fails", same)
    for other in result.occurrences:
        # A known bug of another part says nothing about this one.
        if in_same_part(finding, other) or not is_known(other):
            return Replay(finding.folder, "differs", other)
    doubt = _doubt(finding, result)
    return Replay(finding.folder, "unknown" if doubt else "passes", note=doubt)


def _doubt(finding: Finding, result: Result) -> str:
    """Why a run that passes does not show that the finding is fixed, if it does not."""
    pattern, stored = finding.meta["pattern"], finding.meta.get("draws")
    if finding.meta.get("flaky"):
        return "it is flaky: one pass does not show that it is fixed"
    for library, sanitizers in finding.meta.get("sanitized", {}).items() if finding.kind == "crash" else ():
        # A library that is no longer loaded may have been the fix.
        if missing := set(sanitizers) - set(sanitizers_by_library().get(library, sanitizers)):
            return f"{library} is no longer built with -fsanitize={min(missing)}, so the bug would not show"
    if pattern not in result.draws:
        return f"its input no longer runs in the pattern {pattern}"
    if stored and not same_values(stored, result.draws[pattern]):
        return f"the pattern {pattern} now draws other values from its input"
    return ""


def _replay_files(harness: Harness, files: Sequence[Path], limits: Limits) -> Iterator[Replay]:
    for file in files:
        seen = run_last(HarnessExecutor(harness), [(started_in() / file).read_bytes()], limits).occurrences
        others = "; ".join(other.message for other in seen[1:])
        yield Replay(file, "fails", seen[0], others and f"also: {others}") if seen else Replay(file, "passes")
