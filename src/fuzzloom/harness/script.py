"""A harness that is run as a script: its hash seed and sanitizer, and mistakes shown without a traceback."""

import os
import re
import sys
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any, NoReturn

from fuzzloom.errors import EXIT_ERROR, FuzzloomError, MissingLibraryError
from fuzzloom.harness.layout import FROZEN, make_importable, started_in, suite_folder
from fuzzloom.isolation.interpreter import halting_sanitizer, hash_seed
from fuzzloom.isolation.sanitizer import on_missing_runtime, settings_for, strongest
from fuzzloom.terminal import say


def missing_library(error: ModuleNotFoundError, harness: Path) -> MissingLibraryError:
    advice = "install it, or correct its name"
    if harness.resolve().parent == suite_folder():
        advice = "it comes with fuzzloom's `suite` extra, on Python 3.13: pip install '.[suite]' in a clone"
    return MissingLibraryError(
        f"{harness.name} needs the library {error.name}, which is not installed: {advice}"
    )


def prepare_script(file: str) -> None:
    show_mistakes_plainly()
    make_importable((started_in() / file).parent)
    is_the_script = file == getattr(sys.modules["__main__"], "__file__", None) and Path(file).is_file()
    if is_the_script:
        restart_with_fixed_settings()


def restart_with_fixed_settings() -> None:
    """The order of sets depends on the hash seed, and a finding must replay with its own.

    A sanitizer, whether it is asked for or needed by an import, can only be loaded as a process starts.
    """
    started_as_script = sys.argv[0] in sys.orig_argv or "-m" in sys.orig_argv[1:4]
    if not started_as_script or FROZEN or sys.flags.ignore_environment:
        on_missing_runtime(None)
        return
    on_missing_runtime(_restart)
    sanitizer = strongest(*re.findall(r"\0--sanitizer[=\0](\w+)", "\0".join(sys.argv)))
    maps = Path("/proc/self/maps")
    lax_sanitizer = halting_sanitizer() and maps.exists() and b"ubsan" in maps.read_bytes()
    if hash_seed() is None or lax_sanitizer or settings_for(sanitizer).items() - os.environ.items():
        _restart(sanitizer)


def _restart(sanitizer: str) -> NoReturn:
    sys.stdout.flush()
    os.chdir(started_in())
    settings = halting_sanitizer() | settings_for(sanitizer) | {"PYTHONHASHSEED": str(hash_seed() or 0)}
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | settings)


def show_mistakes_plainly() -> None:
    if getattr(sys.excepthook, "func", None) is not _on_uncaught:
        sys.excepthook = partial(_on_uncaught, sys.excepthook)


def _on_uncaught(
    earlier: Any, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    if isinstance(error, ModuleNotFoundError):
        error = missing_library(error, Path(sys.argv[0]))
    if isinstance(error, KeyboardInterrupt):
        return
    if isinstance(error, FuzzloomError):
        say(f"fuzzloom: {error}")
        sys.exit(EXIT_ERROR)
    earlier(kind, error, trace)
