"""Checking the set-up, and saying how to fix it."""

import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence

from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.harness.layout import output_root
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.sanitizer import needed_by, wanted
from fuzzloom.project.discovery import Entry, describe, harness_paths
from fuzzloom.project.extensions import Check, check_compiler, check_library, check_symbolizer

_LEAST_FREE_MB = 200
_TRIAL = """
import atheris
run = atheris.instrument_func(lambda data: len(data) > 1 and None)
atheris.Setup(["", "-runs=2", "-detect_leaks=0"], run)
atheris.Fuzz()
"""


def examine(fuzzers: Sequence[str]) -> Iterator[Check]:
    yield Check("Python", f"{platform.python_version()} at {sys.executable}")
    yield _atheris()
    yield _output_folder()
    asked = wanted()
    # Without its runtime, every harness would fail for that one reason.
    if asked and (runtime := _atheris(asked)).remedy:
        yield runtime
        return
    entries = describe(harness_paths(fuzzers))
    libraries = list(dict.fromkeys(file for entry in entries for file in entry.libraries))
    if sanitizer := asked or needed_by(libraries):
        yield runtime if asked else _atheris(sanitizer)
        yield check_symbolizer()
    if asked:
        yield from check_compiler(asked)
    yield from (check_library(file, asked) for file in libraries)
    yield from _harnesses(entries)


def _harnesses(entries: Sequence[Entry]) -> Iterator[Check]:
    for entry in entries:
        yield from (Check(entry.name, caution) for caution in entry.cautions)
        if entry.error:
            remedy = (
                "install the library in this environment" if entry.missing_library else "correct the harness"
            )
            yield Check(entry.name, entry.error, remedy)
        elif not entry.targets:
            yield Check(
                entry.name, "nothing is instrumented", 'import the target inside `with instrument("name"):`'
            )
        else:
            try:
                known = len(known_findings(entry.layout))
                yield Check(
                    entry.name,
                    f"{len(entry.weights)} patterns, {known} known findings, on {', '.join(entry.targets)}",
                )
            except FuzzloomError as error:
                yield Check(
                    entry.name, str(error), "restore the file, or remove the folder of that known finding"
                )


def _atheris(sanitizer: str = "") -> Check:
    subject = f"Atheris's {sanitizer} sanitizer" if sanitizer else "Atheris"
    remedy = "pip install atheris. It has wheels for Linux on x86-64; replay and reports work without it"
    try:
        environment = Interpreter(sanitizer=sanitizer).environment if sanitizer else None
    except FuzzloomError as error:
        return Check(subject, str(error), remedy)
    done = subprocess.run(
        [sys.executable, "-P", "-c", _TRIAL],
        env=environment,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode == 0:
        return Check(subject, "loads and fuzzes" if sanitizer else "instruments and fuzzes")
    if sanitizer:
        remedy = "ASan needs terabytes of address space: lift `ulimit -v`, and set vm.mmap_rnd_bits to 28"
    return Check(subject, "".join(done.stderr.strip().splitlines()[-1:]) or f"exit {done.returncode}", remedy)


def _output_folder() -> Check:
    root, remedy = output_root(), "set FUZZLOOM_DIR to a folder that you can write to, with room in it"
    existed = root.exists()
    try:
        ensure_writable(root)
    except FuzzloomError as error:
        return Check("output", str(error), remedy)
    free = shutil.disk_usage(root).free >> 20
    if not existed:
        root.rmdir()
    return Check("output", f"{root}, {free:,} MB free", remedy if free < _LEAST_FREE_MB else "")
