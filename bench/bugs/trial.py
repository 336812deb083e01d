"""One contender on one broken copy, until it has found the bug or used its CPU time."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bench.bugs.judge import HANG_SECONDS, Judge, environment
from bench.bugs.manifest import Bug
from bench.measure import ROOT, family_cpu_seconds, seeds_only_project
from fuzzloom.findings.folder import read_finding
from fuzzloom.harness.project import OUTPUT_FOLDER

OURS = {"fuzzloom": "auto", "fuzzloom-full": "full", "fuzzloom-lean": "lean"}
PEERS = ("crash-only", "atheris", "hypothesis")
HYPOTHESIS_CACHE = ROOT / ".bench" / "hypothesis"
_LOOK_SECONDS = 0.03


class Result(NamedTuple):
    bug: str
    contender: str
    seed: int
    seconds: float  # of CPU, when it found the bug or gave up
    finding: str  # empty for a miss


def warm_hypothesis() -> None:
    """Its users wait for its Unicode tables once, not in every run."""
    settings = os.environ | {"HYPOTHESIS_STORAGE_DIRECTORY": str(HYPOTHESIS_CACHE)}
    code = "from hypothesis import find, strategies; find(strategies.text(), bool)"
    subprocess.run([sys.executable, "-c", code], env=settings, check=True)


def run_trial(bug: Bug, broken: Path, judge: Judge, contender: str, seed: int, limit: float) -> Result:
    with tempfile.TemporaryDirectory(prefix="fuzzloom-bench-", ignore_cleanup_errors=True) as scratch:
        project = Path(scratch)
        # A real bug is hunted as it was before anyone knew of it. A planted one may hide behind a known one.
        harness = seeds_only_project(project, bug.fuzzer, with_known=bug.group == "planted")
        settings = environment(broken) | {"TMPDIR": scratch}
        if contender in OURS:
            flags = [
                "--keep-going",
                f"--trace={OURS[contender]}",
                f"-seed={seed}",
                f"-timeout={HANG_SECONDS}",
            ]
            command = [str(harness), *flags]
        else:
            command = ["-m", "bench.bugs.peers", contender, bug.fuzzer, str(seed), str(HANG_SECONDS)]
            settings |= {"PYTHONHASHSEED": "0", "HYPOTHESIS_STORAGE_DIRECTORY": str(HYPOTHESIS_CACHE)}
        with (project / "log").open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, *command], cwd=project, env=settings, stdout=log, stderr=log, process_group=0
            )
        try:
            seconds, finding = _watch(
                process, project / OUTPUT_FOLDER / bug.fuzzer / "findings", judge, limit
            )
        except ChildProcessError:
            ending = (project / "log").read_text(errors="replace")[-2000:]
            raise ChildProcessError(f"{contender} ended early on {bug.name}:\n{ending}") from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    return Result(bug.name, contender, seed, round(seconds, 2), finding)


def _watch(process: subprocess.Popen[bytes], findings: Path, judge: Judge, limit: float) -> tuple[float, str]:
    judged: set[Path] = set()
    seconds = 0.0
    while process.poll() is None:
        time.sleep(_LOOK_SECONDS + seconds / 100)
        fresh = sorted(set(findings.glob("[!.]*")) - judged)
        seconds = family_cpu_seconds(process.pid)
        if seconds > limit:
            return limit, ""
        if fresh:
            os.killpg(process.pid, signal.SIGSTOP)
            for folder in fresh:
                if judge.is_the_bug(folder):
                    return seconds, read_finding(folder).meta["message"][:200]
            judged.update(fresh)
            os.killpg(process.pid, signal.SIGCONT)
    raise ChildProcessError
