"""What the benchmarks share: CPU time of a command, and a project to run it in."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
SUITE = ROOT / "fuzz_atheris"


def cpu_seconds(folder: Path, *arguments: object, settings: Mapping[str, str] = os.environ) -> float:
    """Of a Python command and all its processes, with `folder` as the current one."""
    environment = {name: value for name, value in settings.items() if name != "FUZZLOOM_DIR"}
    with (folder / "log").open("wb") as log:
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1, 77):
        sys.exit((folder / "log").read_text(errors="replace")[-2000:])
    return usage.ru_utime + usage.ru_stime


def uv() -> str:
    """`make setup` installs one of its own where there is none."""
    return os.environ.get("UV") or shutil.which("uv") or str(ROOT / ".tools" / "bin" / "uv")


def installed(requirements: Sequence[str]) -> Path:
    """A folder for the module path that holds exactly these pinned releases. It is kept for the next run."""
    key = hashlib.sha256(repr(requirements).encode()).hexdigest()[:12]
    folder = ROOT / ".tools" / "releases" / f"{sys.implementation.cache_tag}-{key}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        install = [uv(), "pip", "install", "--quiet", "--python", sys.executable, "--no-deps"]
        subprocess.run([*install, "--compile-bytecode", "--target", draft, *requirements], check=True)
        draft.rename(folder)
    return folder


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


def write_harness(
    folder: Path, body: str, library: str = "def work(data): pass", traced: str = "target"
) -> Path:
    """A fuzzer named `bench`, with one pattern, on a library named `target`."""
    (folder / "pyproject.toml").touch()
    (folder / "target.py").write_text(library, "utf-8")
    harness = folder / "fuzz_bench.py"
    harness.write_text(
        "from fuzz_common import Fuzzer, instrument\n"
        f"with instrument({traced!r}): import target\n"
        "fuzzer = Fuzzer('bench')\n"
        f"@fuzzer.pattern(raw=True)\ndef only(case): {body}\n"
        "if __name__ == '__main__': fuzzer.main()\n"
    )
    return harness
