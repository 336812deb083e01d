"""From a module's source to its rewritten functions, through a cache."""

import ast
import gc
import hashlib
import marshal
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from fuzzloom.files import write_atomically
from fuzzloom.harness.layout import FROZEN
from fuzzloom.tracing.counters import CounterRewriter
from fuzzloom.tracing.probes import ProbeRewriter, SiteSpec

_CACHED_MODULES = 4096
_RECURSION_LIMIT = 10_000  # each `elif` is a level of the tree


class Compiled(NamedTuple):
    plain: list[CodeType]  # as Python compiles them, to recognise the functions that this source made
    rewritten: list[CodeType]  # in the same order, not yet linked
    lines: list[list[int]]  # of each counter
    sites: list[SiteSpec]


def compiled(source: str, probes: bool) -> Compiled:
    rewriter = ProbeRewriter if probes else CounterRewriter
    return Compiled(*cached(rewriter.__name__, source, lambda: tuple(rewritten(source, rewriter()))))


def cached(kind: str, source: str, make: Callable[[], tuple[Any, ...]]) -> Any:
    """What `make` derives from the source, in types that marshal can store."""
    key = hashlib.sha256(f"{_version()} {kind} {source}".encode(errors="surrogatepass")).hexdigest()
    file = _cache_folder() / key
    with suppress(OSError, EOFError, ValueError, TypeError):
        return marshal.loads(file.read_bytes())
    result = make()
    with suppress(OSError):  # without a cache, each start is only slower
        _prepare_cache()
        write_atomically(file, marshal.dumps(result))
    return result


def rewritten(source: str, rewriter: CounterRewriter) -> Compiled:
    """Empty if the source cannot be rewritten."""
    try:
        with room_to_compile():
            return _compile(source, rewriter)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Compiled([], [], [], [])


def _compile(source: str, rewriter: CounterRewriter) -> Compiled:
    tree = ast.parse(source)
    rewriter.rewrite(tree)
    before, after = (_by_name(compile(each, "", "exec", dont_inherit=True)) for each in (source, tree))
    names = [name for name in before if len(before[name]) == len(after[name])]
    plain, traced = ([code for name in names for code in each[name]] for each in (before, after))
    return Compiled(plain, traced, rewriter.lines, getattr(rewriter, "sites", []))


def _by_name(module: CodeType) -> dict[tuple[str, int], list[CodeType]]:
    found = defaultdict(list)
    for code in code_tree(module):
        found[code.co_qualname, code.co_firstlineno].append(code)
    del found["<module>", module.co_firstlineno]
    return found


def code_tree(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from code_tree(constant)


@contextmanager
def room_to_compile() -> Iterator[None]:
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()  # a tree has no cycles, and looking for them takes as long as building it
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()


@cache
def _version() -> str:
    """Changes with whatever else decides the compiled code."""
    if FROZEN:
        rewriters = str(Path(sys.executable).stat().st_mtime_ns).encode()
    else:
        rewriters = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    flags = sys.flags.optimize, "no_debug_ranges" in sys._xoptions or os.environ.get("PYTHONNODEBUGRANGES")
    return f"{sys.version} {flags} {hashlib.sha256(rewriters).hexdigest()}"


@cache
def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "fuzzloom", "code")  # noqa: PTH111


@cache
def _prepare_cache() -> None:
    _cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    if len(files := list(_cache_folder().iterdir())) > _CACHED_MODULES:
        for file in sorted(files, key=lambda file: file.stat().st_atime)[: -_CACHED_MODULES // 2]:
            file.unlink(missing_ok=True)
