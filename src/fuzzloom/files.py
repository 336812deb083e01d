"""File operations that survive a kill at any moment."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fuzzloom.errors import FuzzloomError

_MARKED_BYTES = 2048


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(value, indent=2).encode() + b"\n")


def refuse_foreign(file: Path, mark: bytes) -> None:
    """Before a file is replaced: fuzzloom's own have `mark` near their start."""
    if file.is_file():
        with file.open("rb") as content:
            start = content.read(_MARKED_BYTES)
        if start.strip() and mark not in start:
            raise FuzzloomError(
                f"{file} was not written by fuzzloom, and would be replaced: move it, or choose another place"
            )


def ensure_writable(folder: Path) -> None:
    """Create the folder, or say why nothing can be written there."""
    trial = folder / f".{os.getpid()}.tmp"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        trial.touch()
        trial.unlink()
    except OSError as error:
        raise FuzzloomError(f"cannot write to the folder {folder}: {error.strerror}") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder against other processes. The kernel lets go if this one dies."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
