"""What the benchmarks share: CPU time of a command, and a project to run it in."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
SUITE = ROOT / "fuzz_atheris"


def cpu_seconds(folder: Path, *arguments: object) -> float:
    """Of a Python command and all its processes, with `folder` as the current one."""
    before = os.times()
    environment = {name: value for name, value in os.environ.items() if name != "FUZZLOOM_DIR"}
    with (folder / "log").open("wb") as log:
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, env=environment, stdout=log, stderr=log)
    if done.returncode not in (0, 1, 77):
        sys.exit((folder / "log").read_text(errors="replace")[-2000:])
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def environment(copy: Path) -> dict[str, str]:
    """For a process that imports `copy` in place of the installed library."""
    kept = {name: value for name, value in os.environ.items() if name != "FUZZLOOM_DIR"}
    return kept | {"PYTHONPATH": f"{copy}{os.pathsep}{ROOT}"}


def family_cpu_seconds(pid: int) -> float:
    """So far, of a running process and all that it has started."""
    import psutil  # here, so that the peers' start-up does not pay for it

    total, parent = 0.0, psutil.Process(pid)
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def report_in(folder: Path, fuzzer: str) -> Any:
    return json.loads((folder / ".fuzz_atheris_corpus" / fuzzer / "report.json").read_bytes())


def seeds_only_project(folder: Path, fuzzer: str, with_known: bool = True) -> Path:
    """A copy of one of the suite's harnesses, in a project that has no committed corpus."""
    (folder / "pyproject.toml").touch()
    for name in ("seeds", "known") if with_known else ("seeds",):
        (folder / name).symlink_to(ROOT / name)
    return Path(shutil.copy(SUITE / f"fuzz_{fuzzer}.py", folder))


def write_harness(folder: Path, body: str, library: str = "def work(data): pass") -> Path:
    """A fuzzer named `bench`, with one pattern, on a library named `target`."""
    (folder / "pyproject.toml").touch()
    (folder / "target.py").write_text(library)
    harness = folder / "fuzz_bench.py"
    harness.write_text(
        "from fuzz_common import Fuzzer, instrument\n"
        "with instrument('target'): import target\n"
        "fuzzer = Fuzzer('bench')\n"
        f"@fuzzer.pattern(raw=True)\ndef only(case): {body}\n"
        "if __name__ == '__main__': fuzzer.main()\n"
    )
    return harness
