"""What the benchmarks share: CPU time of a command, and a project to run it in."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

SUITE = Path(__file__).parents[1] / "fuzz_atheris"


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


def report_in(folder: Path, fuzzer: str) -> Any:
    return json.loads((folder / ".fuzz_atheris_corpus" / fuzzer / "report.json").read_bytes())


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
