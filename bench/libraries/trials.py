"""One contender on one release, until it has found the bug or used its CPU time."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench.bugs.watch import running, watch
from bench.libraries.manifest import HANG_SECONDS, HOME, Bug, installed
from bench.measure import environment
from fuzzloom.findings.folder import read_finding
from fuzzloom.harness.layout import OUTPUT_FOLDER
from fuzzloom.harness.tags import split_tag

FINDINGS = Path(OUTPUT_FOLDER, "trial", "findings")
_FUZZ = ["fuzz_trial.py", "--keep-going", "-seed=1", f"-timeout={HANG_SECONDS}"]


class Result(NamedTuple):
    name: str
    contender: str
    limit: float
    seconds: float  # of CPU, when it found the bug or gave up
    findings: list[str]  # the bug's, or on a latest release all


def _project(name: str) -> Path:
    """It is kept, so that its harness and findings can be read."""
    folder = HOME / "projects" / name
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "tmp").mkdir(parents=True)
    (folder / "pyproject.toml").touch()
    return folder


def _settings(project: Path, release: Path) -> dict[str, str]:
    return environment(release) | {"TMPDIR": str(project / "tmp"), "PYTHONHASHSEED": "0"}


def _fuzzloom(project: Path, release: Path, *arguments: object) -> subprocess.CompletedProcess[bytes]:
    command = [sys.executable, "-m", "fuzzloom", *map(str, arguments)]
    return subprocess.run(command, cwd=project, env=_settings(project, release), capture_output=True)


def _fuzz(
    project: Path, release: Path, init: list[object], is_wanted: Callable[[Path], bool], limit: float
) -> tuple[float, Path | None]:
    """The time of `init` is part of the budget."""
    before = os.times()
    written = _fuzzloom(project, release, "init", "trial", *init)
    (project / "init.log").write_bytes(written.stdout + written.stderr)
    spent = sum(os.times()[2:4]) - sum(before[2:4])
    if written.returncode:
        return spent, None
    try:
        with running(project.name, _FUZZ, project, _settings(project, release)) as process:
            seconds, folder = watch(process, project / FINDINGS, is_wanted, limit - spent)
    except ChildProcessError as error:
        print(error, file=sys.stderr)
        return spent, None
    return spent + seconds, folder


def hunt(bug: Bug, limit: float) -> Result:
    project, broken, symptom = _project(bug.name), bug.release(bug.broken), bug.symptom(bug.broken)

    def is_the_bug(folder: Path) -> bool:
        meta = read_finding(folder).meta
        if bug.kind == "exception":
            error, _, place = symptom.partition(" ")
            trace = folder / "traceback.txt"
            text = trace.read_text(errors="replace") if trace.exists() else ""
            alike = error in meta["message"] and f"{place}\n" in text
        elif bug.kind == "hang":
            alike = meta["kind"] == "timeout" and bool(
                re.search(bug.holds.encode(), (folder / "input").read_bytes())
            )
        else:
            alike = meta["kind"] == "invariant" and bool(re.search(bug.shows, meta["message"]))
        return alike and replays(folder, broken) and not replays(folder, bug.release(bug.fixed))

    def replays(folder: Path, release: Path) -> bool:
        """Anything but a clean pass counts, so a harness that the fixed release cannot load is a miss."""
        done = _fuzzloom(project, release, "replay", folder)
        # An input with no tag goes through every pattern, and may meet another bug in another one.
        elsewhere = split_tag((folder / "input").read_bytes())[0] is None and b"ANOTHER WAY" in done.stdout
        return done.returncode != 0 and not elsewhere

    init: list[object] = ["--target", bug.target, *(["--against", bug.release(bug.good)] if bug.good else [])]
    seconds, folder = _fuzz(project, broken, init, is_the_bug, limit)
    # A finding is first judged before it is shrunk, when its input may still hold another bug too.
    folder = folder or next(filter(is_the_bug, sorted((project / FINDINGS).glob("[!.]*"))), None)
    found = [read_finding(folder).meta["message"][:200]] if folder else []
    return Result(bug.name, "fuzzloom", limit, round(seconds, 1), found)


def peer_hunt(bug: Bug, peer: str, limit: float) -> Result:
    project, symptom = _project(f"{bug.name}-{peer}"), bug.symptom(bug.broken)
    symptom = "AssertionError" if bug.kind == "wrong" else symptom  # of the test, and not of the library
    command = ["-m", "bench.libraries.peers", peer, bug.name, symptom, str(FINDINGS)]
    try:
        with running(peer, command, project, _settings(project, bug.release(bug.broken))) as process:
            seconds, folder = watch(process, project / FINDINGS, bool, limit)
    except ChildProcessError:
        if process.returncode:  # else it had no test that could run
            print(f"{peer} failed: see {project / 'log'}", file=sys.stderr)
        seconds, folder = 0, None
    return Result(bug.name, peer, limit, round(seconds, 1), [symptom] if folder else [])


def survey(requirement: str, target: str, limit: float) -> Result:
    """All that a run finds on a release with no known bug."""
    project = _project(requirement.replace("==", "-"))
    seconds, _ = _fuzz(project, installed(requirement), ["--target", target], lambda _: False, limit)
    found = [folder.name for folder in sorted((project / FINDINGS).glob("[!.]*"))]
    return Result(requirement, "survey", limit, round(seconds, 1), found)
