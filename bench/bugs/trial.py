"""One contender on one broken copy, until it has found the bug or used its CPU time."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench.bugs.judge import HANG_SECONDS, Judge
from bench.bugs.manifest import Bug
from bench.bugs.watch import running, watch
from bench.measure import ROOT, environment, seeds_only_project
from fuzzloom.findings.folder import read_finding
from fuzzloom.harness.layout import OUTPUT_FOLDER

OURS = {"fuzzloom": "auto", "fuzzloom-full": "full", "fuzzloom-lean": "lean"}
PEERS = ("crash-only", "atheris", "hypothesis")
HYPOTHESIS_CACHE = ROOT / ".bench" / "hypothesis"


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
        findings = project / OUTPUT_FOLDER / bug.fuzzer / "findings"
        with running(f"{contender} on {bug.name}", command, project, settings) as process:
            seconds, folder = watch(process, findings, judge.is_the_bug, limit)
        finding = read_finding(folder).meta["message"][:200] if folder else ""
    return Result(bug.name, contender, seed, round(seconds, 2), finding)
