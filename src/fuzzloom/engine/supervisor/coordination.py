"""The processes of one run: a campaign's, and those that libFuzzer starts for -jobs, -fork and -merge.

Locks on files tie each participant to the coordinator, so that it stops however that ends. Each leaves its
counts in their shared folder.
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
from fuzzloom.reports.counting.merging import Snapshot, merge

_PATIENCE_SECONDS = 10


def _can_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Coordinator:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._leading = os.open(folder / "leading", os.O_CREAT | os.O_RDONLY)
        self._working = os.open(folder / "working", os.O_CREAT | os.O_RDONLY)
        self._pausing = os.open(folder / "pausing", os.O_CREAT | os.O_RDONLY)
        self._finished: list[Snapshot] = []
        self.lead()

    def lead(self) -> None:
        fcntl.flock(self._leading, fcntl.LOCK_EX)

    def snapshots(self) -> list[Snapshot]:
        # -fork starts a worker every few seconds all night, so finished ones are folded into one.
        for file in self._folder.glob("*.done"):
            self._finished = [reduce(merge, self._finished, json.loads(file.read_bytes()))]
            file.unlink()
        running = []
        for file in self._folder.glob("*.running"):
            with suppress(FileNotFoundError):
                running.append(json.loads(file.read_bytes()))
        return self._finished + running

    def ask_to_pause(self) -> None:
        fcntl.flock(self._pausing, fcntl.LOCK_EX)

    @property
    def paused(self) -> bool:
        return (self._folder / "paused").exists()

    def wake(self) -> None:
        (self._folder / "paused").unlink(missing_ok=True)
        fcntl.flock(self._pausing, fcntl.LOCK_UN)

    def dismiss(self) -> None:
        fcntl.flock(self._leading, fcntl.LOCK_UN)

    def close(self) -> None:
        for descriptor in (self._leading, self._working, self._pausing):
            os.close(descriptor)

    def wait(self) -> None:
        """For the last counts of workers that have been dismissed."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not _can_lock(self._working, fcntl.LOCK_EX) and time.monotonic() < deadline:
            time.sleep(0.02)
        fcntl.flock(self._working, fcntl.LOCK_UN)


class Participant:
    def __init__(self, folder: Path) -> None:
        self._file = folder / f"{uuid.uuid4().hex}.running"
        self._leading = os.open(folder / "leading", os.O_RDONLY)
        self._pausing = os.open(folder / "pausing", os.O_RDONLY)
        fcntl.flock(os.open(folder / "working", os.O_RDONLY), fcntl.LOCK_SH)

    @property
    def dismissed(self) -> bool:
        return _can_lock(self._leading, fcntl.LOCK_SH)

    @property
    def asked_to_pause(self) -> bool:
        free = _can_lock(self._pausing, fcntl.LOCK_SH)
        fcntl.flock(self._pausing, fcntl.LOCK_UN)
        return not free

    def confirm_pause(self) -> None:
        self._file.with_name("paused").touch()

    def hand_in(self, snapshot: Snapshot, last: bool) -> None:
        with suppress(FileNotFoundError):  # the coordinator has gone, and its folder with it
            write_json(self._file, snapshot)
            if last:
                self._file.rename(self._file.with_suffix(".done"))
