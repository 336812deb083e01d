"""How a place in a program is named: by its functions and its source text, which survive edits elsewhere."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

# One frame would merge all the bugs that pass through a shared helper; three would split a bug by caller.
_FRAMES_IN_CAUSE = 2
_MAX_SOURCE_BYTES = 16 << 20
_SOURCE = re.compile(r".*\.(?:c|cc|cpp|cxx|h|hh|hpp|inc|rs|go|py|[cm]?js|ts)")
# Functions of a language's runtime, which all bugs of one kind pass through.
_RUNTIME = re.compile(
    r"[<&]*(?:std|core|alloc)::|__|_IO_|_start$|rust_|pthread_|start_thread$|clone3?$|operator (?:new|delete)"
    r"|(?:abort|raise|gsignal|syscall|[cm]alloc|realloc|free|mem(?:cpy|move|set|cmp)|str(?:n?cpy|len|dup))$"
    r"|(?:(?:clock_)?nanosleep|u?sleep|pause|poll|select|read|write|waitpid)$"  # as linked statically
)
_PYTHON_LIBRARY = re.compile(r"<frozen |.*/lib(?:64)?/python3[\d.]*t?/(?!(?:site|dist)-packages/)")


def is_runtime(function: str) -> bool:
    return bool(_RUNTIME.match(function))


def is_python_library(file: str) -> bool:
    return bool(_PYTHON_LIBRARY.match(file))


def innermost(functions: Sequence[str], count: int = _FRAMES_IN_CAUSE) -> str:
    """Of a stack that starts with its innermost call. How deep a function recursed makes no difference."""
    return " < ".join(list(dict.fromkeys(functions))[:count])


def recursion(functions: Sequence[str]) -> str:
    """The functions of a runaway recursion. Which of them, or of their callees, is on top is chance."""
    counts = Counter(functions)
    least = max(2, max(counts.values(), default=0) / 4)
    return ", ".join(sorted(name for name, count in counts.items() if count >= least)) or innermost(functions)


def described(what: str, functions: str, text: str = "") -> str:
    return ": ".join(filter(None, (" in ".join(filter(None, (what, functions))), text)))


def source_of(file: str) -> str:
    """Empty unless it is a source file: the name comes from a fuzzed program."""
    try:
        path = Path(file)
        if _SOURCE.fullmatch(file) and path.is_file() and path.stat().st_size <= _MAX_SOURCE_BYTES:
            return path.read_text(encoding="utf-8", errors="replace")
    except (OSError, ValueError):
        pass
    return ""


def source_line(file: str, number: int) -> str:
    lines = source_of(file).split("\n")
    return " ".join(lines[number - 1].split()) if 0 < number <= len(lines) else ""
