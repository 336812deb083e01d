"""Running findings again, without Atheris."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from fuzzloom.errors import EXIT_ERROR, FuzzloomError
from fuzzloom.findings.accepted.excuses import Excuses, in_same_part
from fuzzloom.findings.accepted.known import Rechecker
from fuzzloom.findings.checking.triage import reproduce
from fuzzloom.findings.execution.harness_executor import Trial, reproducer_of, run_inputs
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.folder import META, Finding, finding_folders, read_finding
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.findings.store import waiting
from fuzzloom.findings.trust import by_process
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import started_in
from fuzzloom.harness.recording import same_values
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits

FLAKY = "it is flaky: one pass does not show that it is fixed"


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


def gather(paths: Iterable[Path]) -> tuple[list[Finding], list[Path], dict[Path, str]]:
    """Sort paths into findings, plain input files, and what cannot be read."""
    findings, files, unreadable = {}, [], {}
    for path in paths:
        if path.is_file() and not (path.parent / META).is_file():
            files.append(path)
            continue
        folders = [path.parent] if path.is_file() else list(finding_folders(path))
        if not path.exists():
            unreadable[path] = "there is no such file or folder"
        elif not folders and (path / "input").exists():
            unreadable[path] = f"it has no {META}"
        for folder in folders:
            try:
                findings[folder.resolve()] = read_finding(folder)
            except FuzzloomError as error:
                unreadable[folder] = str(error)
    return list(findings.values()), files, unreadable


def only_findings(paths: Sequence[Path]) -> list[Finding]:
    findings, files, unreadable = gather(paths)
    for path, reason in (unreadable | dict.fromkeys(files, "it is a plain file, not a finding")).items():
        raise FuzzloomError(f"{path}: {reason}")
    if not findings:
        raise FuzzloomError(f"there is no finding in {', '.join(map(str, paths))}")
    return findings


def replay(
    findings: Iterable[Finding], harness: Path | None, limits: Limits, search_path: Sequence[str] = ()
) -> Iterator[Replay]:
    groups, refused = by_process(findings, harness)
    yield from (Replay(folder, "unknown", note=reason) for folder, reason in refused.items())
    for (path, interpreter), folders in groups.items():
        interpreter = Interpreter(interpreter.hash_seed, interpreter.flags, tuple(search_path))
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
    @cache
    def excuses() -> Excuses:
        rechecker = Rechecker(harness, limits)
        rechecker.run_quick_ones()
        return rechecker.excuses

    for folder in folders:
        try:
            yield _replay_one(harness, read_finding(started_in() / folder), limits, excuses)
        except FuzzloomError as error:
            yield Replay(folder, "unknown", note=str(error))


def _replay_one(harness: Harness, finding: Finding, limits: Limits, excuses: Callable[[], Excuses]) -> Replay:
    reproducer = reproducer_of(harness, finding, limits)
    trial = reproducer.run([*finding.history, finding.input])
    # A run that was killed has left its findings unchecked, with what ran before them in pending/.
    if same := reproducer.among(trial.occurrences) or reproduce(reproducer, waiting(finding.folder).values()):
        return Replay(finding.folder, "fails", same)
    for other in trial.occurrences:
        # A known bug of another part says nothing about this one.
        if in_same_part(finding, other) or not excuses().covers(other):
            return Replay(finding.folder, "differs", other)
    doubt = _doubt(finding, trial)
    return Replay(finding.folder, "unknown" if doubt else "passes", note=doubt)


def _doubt(finding: Finding, trial: Trial) -> str:
    """Why a run that passes does not show that the finding is fixed, if it does not."""
    pattern, stored = finding.meta["pattern"], finding.meta.get("draws")
    if finding.meta.get("flaky"):
        return FLAKY
    if pattern not in trial.draws:
        return f"its input no longer runs in the pattern {pattern}"
    if stored and not same_values(stored, trial.draws[pattern]):
        return f"the pattern {pattern} now draws other values from its input"
    return ""


def _replay_files(harness: Harness, files: Sequence[Path], limits: Limits) -> Iterator[Replay]:
    for file in files:
        seen = run_inputs(harness, [(started_in() / file).read_bytes()], limits).occurrences
        others = "; ".join(other.message for other in seen[1:])
        yield Replay(file, "fails", seen[0], others and f"also: {others}") if seen else Replay(file, "passes")
