"""The rules for files: only those in the scratch folder may change."""

import os
import shutil
import stat
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

import psutil

from fuzzloom.isolation import injection
from fuzzloom.isolation.sandbox.rule import TERMINAL, WRITE, Blocked, Rule, caller_of, module_of, text_of

_SCRATCH = "fuzzloom-scratch-"
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_HARMLESS_DEVICES = frozenset({os.devnull, "/dev/random", "/dev/urandom"})
# For each event, the places among its arguments of the paths that it changes, and of their `dir_fd`.
_CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    "os.chmod": ((0, 2),),
    "os.chown": ((0, 3),),
    "os.link": ((0, 2), (1, 3)),
    "os.mkdir": ((0, 2),),
    "os.mkfifo": ((0, None),),
    "os.mknod": ((0, None),),
    "os.remove": ((0, 1),),
    "os.removexattr": ((0, None),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.setxattr": ((0, None),),
    "os.symlink": ((1, 2),),
    "os.truncate": ((0, None),),
    "os.utime": ((0, 3),),
    "_dbm.open": ((0, None),),
    "_gdbm.open": ((0, None),),
}
DESCRIPTOR_WRITES = ("os.write", "os.writev", "os.pwrite", "os.pwritev", "os.sendfile")


class Files:
    def __init__(self, payload: Callable[[], bytes]) -> None:
        self._payload = payload
        self.root = _new_folder()
        self.scratch = tempfile.mkdtemp(dir=self.root)
        self._inherited: set[tuple[int, tuple[int, int] | None]] = set()

    def rules(self) -> dict[str, Rule]:
        return {
            **{event: partial(self._change, places) for event, places in _CHANGES.items()},
            **dict.fromkeys(("os.listdir", "os.scandir"), lambda args, frame: self._climb(args[0], frame)),
            **dict.fromkeys(DESCRIPTOR_WRITES, lambda args, frame: self._write(args[0])),
            "open": self._open,
            "sqlite3.connect": self._database,
        }

    def note_descriptors(self) -> None:
        """Those that are open now are not the target's."""
        self._inherited = {(number, _inode(number)) for number in map(int, os.listdir("/dev/fd"))}  # noqa: PTH208

    def _write(self, descriptor: object) -> Blocked | None:
        """It may write to its own pipes, and to files in the scratch folder."""
        if not isinstance(descriptor, int):
            return None  # an error follows
        file = Path(f"/dev/fd/{descriptor}")
        if os.path.realpath(file) == os.devnull or self._holds(file):
            return None
        is_foreign = file.is_file() or (descriptor, _inode(descriptor)) in self._inherited
        return Blocked(WRITE, f"descriptor {descriptor}") if is_foreign else None

    def _open(self, arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
        path, _, flags = arguments
        if isinstance(path, int):
            if flags & _WRITING and not module_of(frame).startswith("importlib._bootstrap"):
                return self._write(path)
            inherited = (path, _inode(path)) in self._inherited
            return Blocked(WRITE if path else TERMINAL, f"descriptor {path}") if inherited else None
        if (name := text_of(path)) in _HARMLESS_DEVICES:
            return None
        if flags & _WRITING:
            return self._change(((0, None),), arguments, frame)
        if blocked := self._climb(name, frame):
            return blocked
        return Blocked(TERMINAL, name) if _is_device(name) else None

    def _database(self, arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
        in_memory = text_of(arguments[0]) in ("", ":memory:")
        return None if in_memory else self._change(((0, None),), arguments, frame)

    def _climb(self, path: object, frame: FrameType) -> Blocked | None:
        name = text_of(path)
        climbs = injection.CANARY in name and injection.in_path(
            name, self._payload(), caller_of(frame).f_code
        )
        return Blocked("leave its folder", name, injection.PATH) if climbs else None

    def _change(
        self, places: tuple[tuple[int, int | None], ...], arguments: tuple[Any, ...], frame: FrameType
    ) -> Blocked | None:
        if module_of(frame).startswith("importlib._bootstrap") and "__pycache__" in text_of(arguments[0]):
            return None
        for place, folder_place in places:
            path, folder = arguments[place], -1 if folder_place is None else arguments[folder_place]
            name = f"/dev/fd/{path}" if isinstance(path, int) else text_of(path)
            if blocked := self._climb(name, frame):
                return blocked
            whole = Path(f"/dev/fd/{folder}" if (folder or 0) > 0 else "", name)
            # A call may act on a link or on what it points to, so both must be inside.
            if "\0" in name or not (
                self._holds(whole) and (isinstance(path, int) or self._holds(whole.parent))
            ):
                return Blocked(WRITE, name)
        return None

    def _holds(self, path: Path) -> bool:
        return (os.path.realpath(path) + os.sep).startswith(self.root + os.sep)


def _inode(descriptor: int) -> tuple[int, int] | None:
    try:
        status = os.fstat(descriptor)
    except (OSError, OverflowError):
        return None
    return status.st_dev, status.st_ino


def _is_device(name: str) -> bool:
    """A terminal, or a pipe such as the supervisor's, under any of its names."""
    try:
        mode = Path(name).stat().st_mode
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)) or name in ("/dev/stdin", "/dev/fd/0")


def _new_folder() -> str:
    """A fuzzing process is killed, and cannot clear up. The next one does that for it."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_SCRATCH}*-*"):
        pid = folder.name.removeprefix(_SCRATCH).partition("-")[0]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)
    return os.path.realpath(tempfile.mkdtemp(prefix=f"{_SCRATCH}{os.getpid()}-"))
