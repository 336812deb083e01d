"""The source text at a place in the code. Findings are told apart by it, since line numbers drift."""

import ast
import io
import linecache
import re
import sys
import warnings
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import decode_source
from itertools import islice
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from fuzzloom.harness.layout import FROZEN

if TYPE_CHECKING:
    from zipfile import ZipFile

SOURCES_ARCHIVE = "sources.zip"  # in a built target
_MAX_TEXT = 160
_WAITS = re.compile(r"\b(sleep|wait|join|acquire|select)\(")

Span: TypeAlias = tuple[int | None, int | None, int | None, int | None]
Loop: TypeAlias = ast.While | ast.For | ast.AsyncFor


def source_lines(file: str) -> list[str]:
    return _carried_lines(file) if FROZEN and not Path(file).is_absolute() else linecache.getlines(file)


@cache
def _carried_lines(file: str) -> list[str]:
    try:
        return io.StringIO(decode_source(_archive().read(file))).readlines()
    except (KeyError, SyntaxError, UnicodeError):
        return []


@cache
def _archive() -> "ZipFile":
    """In memory, since forks would share the position in a file."""
    from zipfile import ZipFile

    return ZipFile(io.BytesIO(Path(getattr(sys, "_MEIPASS", ""), SOURCES_ARCHIVE).read_bytes()))


@cache
def functions_defined(file: str) -> frozenset[str]:
    return frozenset(re.findall(r"\bdef (\w+)", "".join(source_lines(file))))


def _numbered(text: str, place: int) -> str:
    """A function may hold the same text twice."""
    return f"`{text}`" + (f" #{place + 1}" if place else "")


@lru_cache(maxsize=4096)
def expression_at(file: str, code: CodeType, offset: int) -> str:
    """The expression of the instruction at `offset`. Equal code can lie in two files, so `file` is asked."""
    lines = source_lines(file)
    span = next(islice(code.co_positions(), max(0, offset) // 2, None))
    if not (text := _text_of(lines, span)):
        return f"+{(span[0] or 0) - code.co_firstlineno}:{span[2]}"  # no source: the place in its function
    starts = {
        (other[0], other[2] or 0) for other in set(code.co_positions()) if _text_of(lines, other) == text
    }
    return _numbered(text, sorted(starts).index((span[0], span[2] or 0)))


def _text_of(lines: Sequence[str], span: Span) -> str:
    first, last, start, end = span
    if not first or not last or not first <= last <= len(lines):
        return ""
    rows = [line.encode(errors="replace") for line in lines[first - 1 : last]]  # columns count bytes
    rows[-1] = rows[-1][:end]
    rows[0] = rows[0][start:]
    if rows[0].startswith((b"for ", b"with ", b"async ")):
        del rows[1:]
    return " ".join(b"".join(rows).decode(errors="replace").split())[:_MAX_TEXT]


class Site(NamedTuple):
    function: str  # qualified
    text: str  # of the loop or the statement; empty where there is no single one
    waits: bool  # perhaps for another thread


@cache
def _tree(file: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("".join(source_lines(file)))
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


@lru_cache(maxsize=1024)
def site_of(file: str, function: str, lines: tuple[int, ...]) -> Site:
    """The statement that holds all of `lines`, if one does; else the innermost loop that does."""
    path: list[ast.AST] = [_tree(file)]
    while lines and (inner := _holder(path[-1], min(lines), max(lines))):
        path.append(inner)
    scopes = [
        node for node in path if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    ]
    if not scopes:
        return Site(function, "", len(lines) == 1)
    name, within = ".".join(scope.name for scope in scopes), path[path.index(scopes[-1]) + 1 :]
    loop = next((node for node in reversed(within) if isinstance(node, Loop)), None)
    simple = within and not hasattr(within[-1], "body") and not isinstance(within[-1], ast.Match)
    node: ast.AST | None = within[-1] if simple and not (loop and loop.body == within[-1:]) else loop
    if node is None:
        return Site(name, "", False)
    text = _heading(node)
    twins = [other for other in ast.walk(scopes[-1]) if type(other) is type(node) and _heading(other) == text]
    place = sorted(twins, key=lambda twin: getattr(twin, "lineno", 0)).index(node)
    return Site(name, _numbered(text, place), bool(_WAITS.search(ast.unparse(node))) or node is not loop)


def _holder(node: ast.AST, first: int, last: int) -> ast.AST | None:
    for inner in ast.iter_child_nodes(node):
        if isinstance(inner, ast.match_case) and (found := _holder(inner, first, last)):
            return found
        if isinstance(inner, ast.stmt | ast.ExceptHandler) and inner.lineno <= first <= last <= (
            inner.end_lineno or 0
        ):
            return inner
    return None


def _heading(node: ast.AST) -> str:
    rows = ast.unparse(node).splitlines()
    # `while True` says nothing by itself.
    endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant)
    return " ".join(row.strip() for row in rows[: 2 if endless else 1]).removesuffix(":")[:_MAX_TEXT]
