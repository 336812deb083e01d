"""Runs real libraries' own tests plain, with counters and with probes. Each test must end the same way."""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.contest import print_table
from bench.measure import ROOT, installed
from tools.rewritten_plugin import MODES

SOURCES = ROOT / ".tools" / "sources"
PIP = ("pip==26.3.1",)  # uv has no command that downloads a source distribution
FOR_TESTS = ("trio==0.35.0", "idna==3.22", "outcome==1.3.0.post0", "sniffio==1.3.1")


class Library(NamedTuple):
    release: str
    code: str
    tests: str


LIBRARIES = {
    # Coroutines, asynchronous generators and context managers.
    "asyncstdlib": Library("3.14.0", ".", "unittests"),
    # `match`, and classes whose closure cells are replaced under `super()`.
    "attrs": Library("26.1.0", "src", "tests --ignore=tests/test_pyright.py"),
    # Tracebacks, frames, the garbage collector and threads.
    "boltons": Library("26.2.0", ".", "tests --ignore=tests/test_socketutils.py"),
    # `locals()`, generators, and the line numbers in tracebacks.
    "jinja2": Library("3.1.6", "src", "tests"),
    # Nesting under a lowered recursion limit.
    "sqlparse": Library("0.6.1", ".", "tests"),
    # Decorators, closures, signatures and pickled functions.
    "toolz": Library("1.2.0", ".", "toolz"),
}


class Run(NamedTuple):
    outcomes: dict[str, str]
    counters_hit: int
    tests_probed: int

    @property
    def passed(self) -> int:
        return sum(test.endswith("(call)") and outcome == "passed" for test, outcome in self.outcomes.items())


def source_of(name: str, release: str = "") -> Path:
    release = release or LIBRARIES[name].release
    folder = SOURCES / f"{name}-{release}"
    if not folder.exists():
        SOURCES.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=SOURCES) as draft:
            pip = [sys.executable, "-m", "pip", "download", "-qq", "--no-deps", f"--no-binary={name}"]
            settings = os.environ | {"PYTHONPATH": str(installed(PIP))}
            subprocess.run([*pip, f"{name}=={release}"], cwd=draft, env=settings, check=True)
            with tarfile.open(Path(draft, f"{folder.name}.tar.gz")) as archive:
                archive.extractall(draft, filter="data")
            Path(draft, folder.name).rename(folder)
    return folder


def run_tests(name: str, mode: str) -> Run:
    folder, library = source_of(name), LIBRARIES[name]
    outcomes, log = folder / f"{mode}.json", folder / f"{mode}.log"
    outcomes.unlink(missing_ok=True)
    settings = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, (folder / library.code, installed(FOR_TESTS), ROOT))),
        "PYTHONHASHSEED": "0",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "CI": "1",  # Hypothesis then draws the same examples each time, and sets no deadline
    }
    # Without --assert=plain a test's code would not match its source.
    pytest = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-c",
        "pyproject.toml",
        "--assert=plain",
        "-p",
        "tools.rewritten_plugin",
    ]
    command = [*pytest, f"--rewritten={mode}", f"--outcomes={outcomes}", *library.tests.split()]
    with log.open("wb") as stream:
        code = subprocess.run(command, cwd=folder, env=settings, stdout=stream, stderr=stream).returncode
    if code not in (0, 1) or not outcomes.exists():
        sys.exit(f"The tests of {name} did not run to their end: see {log}")
    return Run(*json.loads(outcomes.read_bytes()))


def problems(runs: dict[str, Run]) -> Iterator[str]:
    for test in sorted({test for run in runs.values() for test in run.outcomes}):
        outcomes = {mode: run.outcomes.get(test, "not run") for mode, run in runs.items()}
        if len(set(outcomes.values())) > 1:
            yield f"{test}: {outcomes}"
    if not runs["plain"].passed:
        yield "no test passed"
    if not runs["counters"].counters_hit:
        yield "no counter was hit"
    if not runs["probes"].tests_probed:
        yield "no operand was logged"


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.rewritten", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=LIBRARIES, default=list(LIBRARIES))
    rows, found = [], list[str]()
    for name in parser.parse_args().only:
        runs = {mode: run_tests(name, mode) for mode in MODES}
        figures = (
            *(run.passed for run in runs.values()),
            runs["counters"].counters_hit,
            runs["probes"].tests_probed,
        )
        rows.append([f"{name} {LIBRARIES[name].release}", *(f"{figure:,}" for figure in figures)])
        found += [f"{name}: {problem}" for problem in problems(runs)]
    print_table(["Library", *(f"Passed, {mode}" for mode in MODES), "Counters hit", "Tests probed"], rows)
    if found:
        sys.exit("\n".join([*found, f"pytest's output is in {SOURCES}/*/*.log"]))


if __name__ == "__main__":
    main()
