"""Checking the set-up, and saying how to fix it."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fuzzloom.errors import FuzzloomError
from fuzzloom.files import ensure_writable
from fuzzloom.findings.accepted.known import known_findings
from fuzzloom.harness.layout import output_root
from fuzzloom.project.discovery import describe, harness_paths

_LEAST_FREE_MB = 200
_TRIAL = """
import atheris
atheris.Setup(["", "-runs=2"], atheris.instrument_func(lambda data: len(data) > 1 and None))
atheris.Fuzz()
"""


class Check(NamedTuple):
    subject: str
    found: str
    remedy: str = ""  # empty where all is well


def examine(fuzzers: Sequence[str]) -> Iterator[Check]:
    yield Check("Python", f"{platform.python_version()} at {sys.executable}")
    yield _atheris()
    if os.environ.get("LD_PRELOAD"):
        yield Check(
            "LD_PRELOAD",
            "is set, which can turn the mutator off",
            "unset it, unless you fuzz with a sanitizer",
        )
    yield _output_folder()
    for entry in describe(harness_paths(fuzzers)):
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


def _atheris() -> Check:
    done = subprocess.run(
        [sys.executable, "-P", "-c", _TRIAL], capture_output=True, text=True, errors="replace"
    )
    if done.returncode == 0:
        return Check("Atheris", "instruments and fuzzes")
    remedy = "pip install atheris. It has wheels for Linux on x86-64; replay and reports work without it"
    return Check("Atheris", "".join(done.stderr.strip().splitlines()[-1:]), remedy)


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
