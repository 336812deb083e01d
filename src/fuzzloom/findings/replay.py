"""Running findings again, without Atheris."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from fuzzloom.errors import EXIT_ERROR, FuzzloomError
from fuzzloom.findings.folder import META, Finding, finding_folders, read_finding
from fuzzloom.findings.fresh import Fresh
from fuzzloom.findings.known import known_findings
from fuzzloom.findings.sighting import Sighting
from fuzzloom.findings.store import waiting
from fuzzloom.findings.triage import reproduce
from fuzzloom.findings.trial import quarry_of, run_inputs
from fuzzloom.findings.trust import by_process
from fuzzloom.harness.failure import FATAL_KINDS, Signature
from fuzzloom.harness.harness import Harness
from fuzzloom.isolation.limits import Limits


@dataclass(frozen=True)
class Replay:
    path: Path
    outcome: Literal["fails", "passes", "unknown"]
    sighting: Sighting | None = None
    note: str = ""


def exit_code(outcomes: Sequence[str]) -> int:
    return 1 if "fails" in outcomes else EXIT_ERROR if "unknown" in outcomes else 0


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


def replay(findings: Iterable[Finding], harness: Path | None = None) -> Iterator[Replay]:
    groups, refused = by_process(findings, harness)
    yield from (Replay(folder, "unknown", note=reason) for folder, reason in refused.items())
    for (path, hash_seed), folders in groups.items():
        yield from _each(Fresh(path, hash_seed, _replay_folders, folders), folders)


def replay_files(files: Sequence[Path], harness: Path | None) -> Iterator[Replay]:
    """Plain inputs, such as libFuzzer's crash-* files. Any failure counts."""
    if harness is None:
        note = "a plain input does not say which fuzzer it is for: name the fuzzer with --harness"
        yield from (Replay(file, "unknown", note=note) for file in files)
    elif files:
        yield from _each(Fresh(harness, 0, _replay_files, files), files)


def _each(process: Fresh[Replay], paths: Sequence[Path]) -> Iterator[Replay]:
    done = 0
    try:
        for result in process:
            done += 1
            yield result
    except FuzzloomError as error:
        yield from (Replay(path, "unknown", note=str(error)) for path in paths[done:])


def _replay_folders(harness: Harness, folders: Sequence[Path]) -> Iterator[Replay]:
    for folder in folders:
        try:
            yield _replay_one(harness, read_finding(folder))
        except FuzzloomError as error:
            yield Replay(folder, "unknown", note=str(error))


def fixed_among_known(harness: Harness, still_failing: Container[Signature]) -> Iterator[Path]:
    """The known findings that no longer reproduce. A hang that lasts a second is taken to be there still."""
    for signature, finding in known_findings(harness.layout).items():
        if signature not in still_failing and _replay_one(harness, finding, seconds=1).outcome == "passes":
            yield finding.folder


def _replay_one(harness: Harness, finding: Finding, seconds: float | None = None) -> Replay:
    quarry = quarry_of(harness, finding)
    if seconds:
        quarry = replace(quarry, limits=replace(quarry.limits, seconds=seconds))
    seen = quarry.run([*finding.history, finding.input])
    # A run that was killed has left its findings unchecked, with what ran before them in pending/.
    if same := quarry.among(seen) or reproduce(quarry, waiting(finding.folder).values()):
        return Replay(finding.folder, "fails", same)
    if ended := next((other for other in seen if other.kind in FATAL_KINDS), None):
        return Replay(finding.folder, "unknown", note=f"the run did not get to its end: {ended.message}")
    if finding.meta.get("flaky"):
        return Replay(finding.folder, "unknown", note="it is flaky: one pass does not show that it is fixed")
    return Replay(
        finding.folder, "passes", note=f"it fails in another way: {seen[0].message}" if seen else ""
    )


def _replay_files(harness: Harness, files: Sequence[Path]) -> Iterator[Replay]:
    for file in files:
        seen = run_inputs(harness, [file.read_bytes()], Limits())
        others = "; ".join(other.message for other in seen[1:])
        yield Replay(file, "fails", seen[0], others and f"also: {others}") if seen else Replay(file, "passes")
