"""Atheris's sanitizer runtimes: which one a library needs, and starting a process with it."""

import ctypes
import mmap
import os
import re
from collections.abc import Callable, Iterable
from functools import cache, wraps
from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

from fuzzloom.errors import FuzzloomError

# Each has libFuzzer in it, which a library's counters need. The first can do all that the second does.
RUNTIMES = {"address": "asan_with_fuzzer.so", "undefined": "ubsan_with_fuzzer.so"}
VARIABLE = "FUZZLOOM_SANITIZER"
COVERAGE = "coverage"

# An allocation that is too large fails as it would without ASan. A small quarantine stays in the cache.
ASAN_DEFAULTS = "allocator_may_return_null=1:quarantine_size_mb=16:detect_odr_violation=0:print_legend=0"
# The first report ends the process, through SIGABRT, so that Python shows its own stack too. Looking up
# symbols takes longer than a restart, so the parent does it, once for each address. Python always leaks.
NEEDED_OPTIONS = (
    "halt_on_error=1:abort_on_error=1:handle_segv=1:handle_abort=0:symbolize=0:color=never"
    ":strip_path_prefix=:dedup_token_length=0:detect_leaks=0:print_summary=1"
)
UBSAN_DEFAULTS = "halt_on_error=1:abort_on_error=1:print_stacktrace=1"

_MARKS = {"address": b"__asan_init", "undefined": b"__ubsan_handle_", COVERAGE: b"__sanitizer_cov_"}
_MISSING_SYMBOL = re.compile(r"(.+): undefined symbol: (__(?:asan|ubsan|sancov|sanitizer)_\w+)")
_RAW_DOMAIN, *_POOLED_DOMAINS = range(3)


class _Allocator(ctypes.Structure):
    """Python's PyMemAllocatorEx."""

    _fields_ = tuple((name, ctypes.c_void_p) for name in ("context", "malloc", "calloc", "realloc", "free"))


@cache
def loaded() -> str:
    """The runtime that this process has, if any."""
    process = ctypes.CDLL(None)
    if not (hasattr(process, "LLVMFuzzerRunDriver") and hasattr(process, "__sanitizer_set_report_fd")):
        return ""
    return "address" if hasattr(process, "__asan_init") else "undefined"


def strongest(*names: str) -> str:
    return next((name for name in RUNTIMES if name in names), "")


def wanted() -> str:
    """The runtime for the processes that this one starts."""
    if (name := os.environ.get(VARIABLE, "")) not in ("", *RUNTIMES):
        raise FuzzloomError(f"{VARIABLE} must be {' or '.join(RUNTIMES)}, not {name!r}")
    return strongest(name, loaded())


def runtime_file(name: str) -> Path:
    spec = find_spec("atheris")
    if not (spec and spec.origin and (file := Path(spec.origin).parents[1] / RUNTIMES[name]).is_file()):
        raise FuzzloomError(
            f"the {name} sanitizer needs {RUNTIMES[name]}, which comes with Atheris's wheels for Linux"
            " on x86-64: pip install atheris"
        )
    return file


def settings_for(needed: str) -> dict[str, str]:
    """The variables for the runtime that is `needed` or wanted. They keep the user's own, and never grow."""
    if not (name := strongest(needed, wanted())):
        return {}
    given = os.environ
    preloaded = re.findall(r"[^ :]+", given.get("LD_PRELOAD", ""))
    others = [file for file in preloaded if Path(file).name not in RUNTIMES.values()]
    # LD_PRELOAD cannot hold a path with a space in it, so the folder is given apart.
    folders = [*filter(None, given.get("LD_LIBRARY_PATH", "").split(":")), str(runtime_file(name).parent)]
    settings = {
        VARIABLE: name,
        "LD_PRELOAD": ":".join([RUNTIMES[name], *others]),
        "LD_LIBRARY_PATH": ":".join(dict.fromkeys(folders)),
    }
    for variable, defaults in ("ASAN_OPTIONS", ASAN_DEFAULTS), ("UBSAN_OPTIONS", UBSAN_DEFAULTS):
        own = given.get(variable, "").removeprefix(defaults).removesuffix(NEEDED_OPTIONS).strip(":")
        settings[variable] = f"{defaults}:{own}:{NEEDED_OPTIONS}"
    if name == "address":  # ASan sees no error inside a block of Python's own allocator
        settings["PYTHONMALLOC"] = given.get("PYTHONMALLOC") or "malloc"
    return settings


def allocate_with_malloc() -> None:
    """What PYTHONMALLOC=malloc does, from now on, for a built target: PyInstaller's Python ignores that.

    Python's allocator goes on freeing and resizing, since it passes on each block that is not its own.
    """
    if os.environ.get("PYTHONMALLOC", "malloc") not in ("", "malloc"):
        return
    raw, hybrid = _Allocator(), _Allocator()
    ctypes.pythonapi.PyMem_GetAllocator(_RAW_DOMAIN, ctypes.byref(raw))
    for domain in _POOLED_DOMAINS:
        ctypes.pythonapi.PyMem_GetAllocator(domain, ctypes.byref(hybrid))
        hybrid.malloc, hybrid.calloc = raw.malloc, raw.calloc
        ctypes.pythonapi.PyMem_SetAllocator(domain, ctypes.byref(hybrid))


def holds(library: Path, mark: bytes) -> bool:
    if not library.stat().st_size:
        return False
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(mark) >= 0


@cache
def built_with(library: Path) -> frozenset[str]:
    """The sanitizers that it calls, and COVERAGE if it has clang's counters."""
    return frozenset(name for name, mark in _MARKS.items() if holds(library, mark))


def needed_by(libraries: Iterable[Path]) -> str:
    """Counters alone need only libFuzzer, and UBSan's runtime costs nothing."""
    found = {name for library in libraries for name in built_with(library)}
    return strongest(*found, "undefined" if found else "")


def loaded_libraries() -> list[Path]:
    """Without the fuzzer's own."""
    mapped = re.findall(r" r-xp [^/\n]*(/.*)", Path("/proc/self/maps").read_text(errors="surrogateescape"))
    return [file for file in map(Path, sorted(set(mapped))) if file.is_file() and not is_fuzzers_own(file)]


def sanitizers_by_library() -> dict[str, list[str]]:
    """Of the loaded ones, by their names without version or ending."""
    return {file.name.partition(".")[0]: sorted(built_with(file) - {COVERAGE}) for file in loaded_libraries()}


def is_fuzzers_own(library: Path) -> bool:
    return library.parent.name == "atheris" or library.name.endswith("_with_fuzzer.so")


def on_missing_runtime(restart: Callable[[str], NoReturn] | None) -> None:
    """From now on, call `restart(name)` if a library cannot be loaded for want of a runtime.

    With none, that is an error. Many packages would catch an ImportError, and leave their C code out.
    """

    def refuse(library: str, symbol: str) -> NoReturn:
        needed = needed_by([Path(library)])
        if strongest(needed, loaded()) == loaded():
            raise FuzzloomError(
                f"{library} needs {symbol}, which Atheris's runtime lacks: build it with the flags that"
                " docs/c-extensions.md gives, or with an older clang"
            )
        if restart and os.getpid() == process:
            restart(needed)
        raise FuzzloomError(
            f"{library} needs a sanitizer: add --sanitizer {needed}, or set {VARIABLE}={needed}"
        )

    def watched(load: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(load)
        def load_or_restart(*arguments: Any, **settings: Any) -> Any:
            try:
                return load(*arguments, **settings)
            except (ImportError, OSError) as error:
                if missing := _MISSING_SYMBOL.fullmatch(str(error)):
                    refuse(*missing.groups())
                raise

        return load_or_restart

    process = os.getpid()
    for loader, method in (ExtensionFileLoader, "create_module"), (ctypes.CDLL, "__init__"):
        current = getattr(loader, method)
        setattr(loader, method, watched(getattr(current, "__wrapped__", current)))
