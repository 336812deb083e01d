"""The workers that libFuzzer starts for -jobs, -fork, -merge and -minimize_crash, through a shell.

They are not the leader's children, so locks on two files tie them to it.
Each leaves its counts in the folder.
"""

import fcntl
import json
import os
import time
import uuid
from contextlib import suppress
from functools import reduce
from pathlib import Path

from fuzzloom.files import write_json
from fuzzloom.metrics.merging import Snapshot, merge

_PATIENCE_SECONDS = 10


def _can_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Leader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._leading = os.open(folder / "leading", os.O_CREAT | os.O_RDONLY)
        self._working = os.open(folder / "working", os.O_CREAT | os.O_RDONLY)
        self._finished: list[Snapshot] = []
        fcntl.flock(self._leading, fcntl.LOCK_EX)

    def with_workers(self, own: Snapshot) -> Snapshot:
        # -fork starts a worker every few seconds all night, so finished ones are folded into one.
        for file in self._folder.glob("*.done"):
            self._finished = [reduce(merge, self._finished, json.loads(file.read_bytes()))]
            file.unlink()
        running = []
        for file in self._folder.glob("*.running"):
            with suppress(FileNotFoundError):
                running.append(json.loads(file.read_bytes()))
        return reduce(merge, self._finished + running, own)

    def dismiss(self) -> None:
        """Tell the workers to stop, and wait for their last counts."""
        fcntl.flock(self._leading, fcntl.LOCK_UN)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not _can_lock(self._working, fcntl.LOCK_EX) and time.monotonic() < deadline:
            time.sleep(0.02)
        fcntl.flock(self._working, fcntl.LOCK_UN)


class Worker:
    def __init__(self, folder: Path) -> None:
        self._file = folder / f"{uuid.uuid4().hex}.running"
        self._leading = os.open(folder / "leading", os.O_RDONLY)
        fcntl.flock(os.open(folder / "working", os.O_RDONLY), fcntl.LOCK_SH)

    @property
    def dismissed(self) -> bool:
        return _can_lock(self._leading, fcntl.LOCK_SH)

    def hand_in(self, snapshot: Snapshot, last: bool) -> None:
        with suppress(FileNotFoundError):  # the leader has gone, and its folder with it
            write_json(self._file, snapshot)
            if last:
                self._file.rename(self._file.with_suffix(".done"))
