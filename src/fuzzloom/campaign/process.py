"""One fuzzing process of a campaign. It starts once, and is paused between its turns."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from fuzzloom.adapters.loading import fuzzing_command
from fuzzloom.engine.supervisor.coordination import Coordinator
from fuzzloom.errors import EXIT_FINDING
from fuzzloom.harness.layout import output_root
from fuzzloom.isolation.child import Child, Outbox
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import IMPORT_SECONDS
from fuzzloom.project.discovery import why_unusable
from fuzzloom.reports.counting.merging import Snapshot

_STOP_SECONDS = 10
_LOG_BYTES, _LOG_TAIL_BYTES = 1 << 20, 4096


class FuzzerProcess:
    def __init__(self, harness: Path, folder: Path, arguments: list[str]) -> None:
        self.harness, self._folder, self._arguments = harness, folder, arguments
        folder.mkdir()
        self._coordinator = Coordinator(folder)
        self._process: Child | None = None
        self._give_up_at = float("inf")
        self._asked = self._dismissed = False
        self.snapshots: list[Snapshot] = []
        self.turn_began: float | None = None
        self.turns = self.earned = 0
        self.clock = self.gain = 0.0
        self.finished = False
        self.error = why_unusable(harness)

    def begin_turn(self) -> None:
        self.turn_began, self._asked, self._dismissed = time.monotonic(), False, False
        self._coordinator.wake()
        if not self._runs():
            self._start()

    def _start(self) -> None:
        self._coordinator.lead()
        self._process = Child(self._become_fuzzer)
        self._give_up_at = time.monotonic() + IMPORT_SECONDS

    def _become_fuzzer(self, outbox: Outbox) -> None:
        with suppress(PermissionError):
            os.setsid()  # the terminal's signals are the campaign's to handle
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for stream in 1, 2:
            os.dup2(os.open(self._folder / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
        command = [*fuzzing_command(self.harness), f"--coordinator={self._folder}", "--managed"]
        environment = Interpreter.current().environment | {"FUZZLOOM_DIR": str(output_root())}
        os.execve(sys.executable, [*command, *self._arguments], environment)

    def _runs(self) -> bool:
        if self._process and self._process.exit_code is None:
            self._process.poll(0)
        return self._process is not None and self._process.exit_code is None

    @property
    def has_started(self) -> bool:
        """Whether it has got through its imports."""
        return bool(self.snapshots or self._coordinator.snapshots())

    def cut_off(self) -> None:
        """The campaign's time is up, and it has not ended its turn."""
        if not self.has_started:
            self.error = "it did not get through its imports before the campaign's time was up"
            self.kill()
        self.dismiss()

    def ask_to_pause(self) -> None:
        if not self._asked:
            self._asked = True
            self._coordinator.ask_to_pause()

    def dismiss(self) -> None:
        if not self._dismissed:
            self._dismissed = True
            self._coordinator.dismiss()
            self._give_up_at = time.monotonic() + _STOP_SECONDS

    @property
    def alive(self) -> bool:
        if not self._runs():
            return False
        if time.monotonic() > self._give_up_at:
            if self._dismissed or not self.has_started:
                stuck = (
                    "it did not stop when asked" if self.has_started else "it did not get through its imports"
                )
                self.error = self.error or stuck
                self.kill()
                return False
            self._give_up_at = float("inf")
        return True

    @property
    def turn_is_over(self) -> bool:
        return not self.alive or (self._asked and self._coordinator.paused)

    def read(self) -> None:
        self.snapshots = self._coordinator.snapshots() or self.snapshots
        log = self._folder / "log"
        # A crash that fires all night prints each time.
        if log.exists() and log.stat().st_size > _LOG_BYTES and self.alive:
            os.truncate(log, 0)

    def note_ending(self) -> None:
        """A process that ended by itself has used up a budget of its own, or has failed."""
        code = self._process.exit_code if self._process else None
        if code is None or self.finished or self.error:
            return
        errors = [error for snapshot in self.snapshots for error in snapshot["errors"]]
        if errors or not (self.snapshots or self._dismissed):
            self.error = (
                errors[0] if errors else self._last_words() or f"it exited with code {code} before fuzzing"
            )
        elif code not in (0, EXIT_FINDING) and not self._dismissed:
            self.error = f"it was ended from outside, with code {code}"
        self.finished = not self._dismissed

    def _last_words(self) -> str:
        with (self._folder / "log").open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
            lines = log.read().decode("utf-8", "replace").strip().splitlines()
        return "".join(lines[-1:]).removeprefix("fuzzloom: ")

    def kill(self) -> None:
        if self._process:
            self._process.close()

    def close(self) -> None:
        self.kill()
        self._coordinator.close()
