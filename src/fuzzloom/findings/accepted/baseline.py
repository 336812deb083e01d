"""Which seeds and corpus entries passed when they were last looked at. One that fails later is news."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from fuzzloom.errors import FuzzloomError
from fuzzloom.files import locked, write_atomically
from fuzzloom.harness.failure import PatternName
from fuzzloom.harness.layout import Layout

Key: TypeAlias = str

_HEADING = "# fuzzloom baseline 1"
_ROW = re.compile(r"([0-9a-f]{12}) (pass|fail)")


def key_of(pattern: PatternName, data: bytes) -> Key:
    return hashlib.sha1(pattern.encode(errors="replace") + b"\0" + data).hexdigest()[:12]


def read_baseline(layout: Layout) -> dict[Key, bool]:
    """True for an input that passed. What is committed overrules what earlier runs saw on this machine."""
    return {key: passed for file in (_local(layout), *layout.baselines) for key, passed in _rows(file)}


def note_locally(layout: Layout, results: Mapping[Key, bool]) -> None:
    """Remember inputs that were added after the committed baseline was written."""
    with suppress(OSError):
        layout.output.mkdir(parents=True, exist_ok=True)
        with locked(layout.output):
            _write(_local(layout), dict(_rows(_local(layout))) | dict(results))


def commit_baseline(layout: Layout, results: Mapping[Key, bool]) -> None:
    layout.baselines[-1].parent.mkdir(parents=True, exist_ok=True)
    _write(layout.baselines[-1], results)


def _local(layout: Layout) -> Path:
    return layout.output / "seen.baseline"


def _rows(file: Path) -> Iterable[tuple[Key, bool]]:
    lines = file.read_text("utf-8-sig", "replace").splitlines() if file.exists() else []
    if lines and lines[0].strip() != _HEADING:
        raise FuzzloomError(f"{file} does not begin with {_HEADING!r}: upgrade fuzzloom, or remove the file")
    for number, line in enumerate(lines[1:], 2):
        if row := _ROW.fullmatch(line.strip()):
            yield row[1], row[2] == "pass"
        elif line.strip():
            raise FuzzloomError(f"{file}, line {number} is damaged: each line is a hash, then pass or fail")


def _write(file: Path, results: Mapping[Key, bool]) -> None:
    rows = (f"{key} {'pass' if passed else 'fail'}" for key, passed in sorted(results.items()))
    write_atomically(file, "\n".join([_HEADING, *rows, ""]).encode())
