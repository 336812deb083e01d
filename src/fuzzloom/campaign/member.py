"""One fuzzing process of a campaign. It starts once, and rests between its turns."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from fuzzloom.engine.crew import Leader
from fuzzloom.harness.script import hash_seed
from fuzzloom.metrics.merging import Snapshot

_START_SECONDS = 120
_STOP_SECONDS = 10
_LOG_BYTES, _LOG_TAIL_BYTES = 1 << 20, 4096


class Member:
    def __init__(self, harness: Path, folder: Path, arguments: list[str]) -> None:
        self.harness, self._folder, self._arguments = harness, folder, arguments
        folder.mkdir()
        self._leader = Leader(folder)
        self._process: subprocess.Popen[bytes] | None = None
        self._give_up_at = float("inf")
        self._asked = self._dismissed = False
        self.snapshots: list[Snapshot] = []
        self.turn_began: float | None = None
        self.turns = self.earned = 0
        self.clock = self.gain = 0.0
        self.finished = False
        self.error = ""

    def begin_turn(self) -> None:
        self.turn_began, self._asked, self._dismissed = time.monotonic(), False, False
        self._leader.wake()
        if self._process is None or self._process.poll() is not None:
            self._start()

    def _start(self) -> None:
        self._leader.lead()
        command = [sys.executable, str(self.harness), f"--crew={self._folder}", "--managed", *self._arguments]
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"PYTHONHASHSEED": str(hash_seed() or 0)},
                start_new_session=True,  # Ctrl-C is the campaign's to handle
            )
        self._give_up_at = time.monotonic() + _START_SECONDS

    def ask_to_rest(self) -> None:
        if not self._asked:
            self._asked = True
            self._leader.ask_to_rest()

    def dismiss(self) -> None:
        if not self._dismissed:
            self._dismissed = True
            self._leader.dismiss()
            self._give_up_at = time.monotonic() + _STOP_SECONDS

    @property
    def alive(self) -> bool:
        if self._process is None or self._process.poll() is not None:
            return False
        if time.monotonic() > self._give_up_at:
            if self._dismissed or not self._leader.snapshots():
                self.error = self.error or ("" if self.snapshots else "it did not get through its imports")
                self.kill()
                return False
            self._give_up_at = float("inf")
        return True

    @property
    def turn_is_over(self) -> bool:
        return not self.alive or (self._asked and self._leader.rests)

    def read(self) -> None:
        self.snapshots = self._leader.snapshots() or self.snapshots
        log = self._folder / "log"
        # A crash that fires all night prints each time.
        if log.exists() and log.stat().st_size > _LOG_BYTES and self.alive:
            os.truncate(log, 0)

    def note_ending(self) -> None:
        """A process that ended by itself has used up a budget of its own, or has failed."""
        code = self._process.returncode if self._process else None
        if code is None or self.finished or self.error:
            return
        errors = [error for snapshot in self.snapshots for error in snapshot["errors"]]
        if errors or not (self.snapshots or self._dismissed):
            self.error = (
                errors[0] if errors else self._last_words() or f"it exited with code {code} before fuzzing"
            )
        elif code and not self._dismissed:
            self.error = f"it was ended from outside, with code {code}"
        self.finished = not self._dismissed

    def _last_words(self) -> str:
        with (self._folder / "log").open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
            lines = log.read().decode("utf-8", "replace").strip().splitlines()
        return "".join(lines[-1:]).removeprefix("fuzzloom: ")

    def kill(self) -> None:
        if self._process and self._process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def close(self) -> None:
        self.kill()
        self._leader.close()
