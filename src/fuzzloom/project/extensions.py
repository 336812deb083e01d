"""Checking that native code is built so that the fuzzer sees into it, and that the tools for that work."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fuzzloom.findings.identity.symbols import symbolizer
from fuzzloom.isolation.sanitizer import COVERAGE, built_with, holds

_INSTALL_CLANG = "apt-get install clang libclang-rt-dev llvm, or the like"


class Check(NamedTuple):
    subject: str
    found: str
    remedy: str = ""  # empty where all is well


def flags_for(sanitizer: str) -> str:
    """Atheris's runtimes lack the two checks of C++ that are left out."""
    return f"-g -O1 -fno-omit-frame-pointer -fsanitize={sanitizer},fuzzer-no-link -fno-sanitize=function,vptr"


def check_library(file: Path, sanitizer: str) -> Check:
    """With no `sanitizer` asked for, a library that is built as usual is no problem."""
    label, has = file.name, built_with(file)
    lacks = [
        *(["clang's coverage"] if COVERAGE not in has else []),
        *([f"the {sanitizer} sanitizer"] if sanitizer and sanitizer not in has else []),
    ]
    if not (has or sanitizer):
        return Check(
            label, "has no coverage, so the fuzzer is blind in it: `doctor --sanitizer address` says more"
        )
    if lacks:
        flags = flags_for(sanitizer or min(has))
        return Check(
            label,
            f"is built without {' and '.join(lacks)}",
            f'export CC=clang CXX=clang++ CFLAGS="{flags}"; CXXFLAGS="$CFLAGS"'
            " pip install --force-reinstall --no-deps --no-cache-dir --no-binary PACKAGE PACKAGE",
        )
    found = f"is built with {', '.join(sorted(has))}"
    if not holds(file, b".debug_line\0"):
        remedy = "build it with -g, and keep its build from stripping it"
        return Check(label, f"{found}, but has no debug information for reports to name lines by", remedy)
    return Check(label, found)


def check_symbolizer() -> Check:
    if program := symbolizer():
        return Check("symbolizer", program)
    return Check(
        "symbolizer", "there is no llvm-symbolizer or addr2line, so reports name no function", _INSTALL_CLANG
    )


def check_compiler(sanitizer: str) -> Iterator[Check]:
    headers = Path(sysconfig.get_path("include"))
    if not (headers / "Python.h").is_file():
        yield Check("Python.h", f"is not in {headers}", "apt-get install python3-dev, or the like")
    if not (clang := shutil.which("clang")):
        yield Check("clang", "is not on the PATH", _INSTALL_CLANG)
        return
    with tempfile.TemporaryDirectory(prefix="fuzzloom-") as scratch:
        done = subprocess.run(
            [
                clang,
                *flags_for(sanitizer).split(),
                "-shared",
                "-fPIC",
                "-x",
                "c",
                os.devnull,
                "-o",
                "trial.so",
            ],
            cwd=scratch,
            capture_output=True,
            text=True,
            errors="replace",
        )
    if done.returncode:
        yield Check(
            "clang", f"cannot build with the {sanitizer} sanitizer: {done.stderr.strip()}", _INSTALL_CLANG
        )
    else:
        yield Check("clang", f"{clang} builds with the {sanitizer} sanitizer")
