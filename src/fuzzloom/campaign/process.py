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
        self._kill_at = float("inf")
        self._pause_requested = self._stop_requested = False
        self.snapshots: list[Snapshot] = []
        self.turn_began: float | None = None
        self.turns = self.corpus_added = 0
        self.corpus_rate = 0.0
        self.virtual_time = 0.0  # its seconds, each divided by its weight then. The lowest runs next
        self.finished = False
        self.error = why_unusable(harness)

    def begin_turn(self) -> None:
        self.turn_began, self._pause_requested, self._stop_requested = time.monotonic(), False, False
        self._coordinator.wake()
        if not self._is_running():
            self._start()

    def _start(self) -> None:
        self._coordinator.lead()
        self._process = Child(self._exec_fuzzer)
        self._kill_at = time.monotonic() + IMPORT_SECONDS

    def _exec_fuzzer(self, outbox: Outbox) -> None:
        with suppress(PermissionError):
            os.setsid()  # the terminal's signals are the campaign's to handle
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for stream in 1, 2:
            os.dup2(os.open(self._folder / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
        command = [*fuzzing_command(self.harness), f"--coordinator={self._folder}", "--managed"]
        environment = Interpreter.current().environment | {"FUZZLOOM_DIR": str(output_root())}
        os.execve(sys.executable, [*command, *self._arguments], environment)

    def _is_running(self) -> bool:
        if self._process and self._process.exit_code is None:
            self._process.poll(0)
        return self._process is not None and self._process.exit_code is None

    @property
    def has_started(self) -> bool:
        """Whether it has got through its imports."""
        return bool(self.snapshots or self._coordinator.snapshots())

    def stop_overdue(self) -> None:
        """The campaign's time is up, and it has not ended its turn."""
        if not self.has_started:
            self.error = "it did not get through its imports before the campaign's time was up"
            self.kill()
        self.ask_to_stop()

    def ask_to_pause(self) -> None:
        if not self._pause_requested:
            self._pause_requested = True
            self._coordinator.ask_to_pause()

    def ask_to_stop(self) -> None:
        if not self._stop_requested:
            self._stop_requested = True
            self._coordinator.dismiss()
            self._kill_at = time.monotonic() + _STOP_SECONDS

    @property
    def alive(self) -> bool:
        if not self._is_running():
            return False
        if time.monotonic() > self._kill_at:
            if self._stop_requested or not self.has_started:
                stuck = (
                    "it did not stop when asked" if self.has_started else "it did not get through its imports"
                )
                self.error = self.error or stuck
                self.kill()
                return False
            self._kill_at = float("inf")
        return True

    @property
    def turn_is_over(self) -> bool:
        return not self.alive or (self._pause_requested and self._coordinator.paused)

    def read(self) -> None:
        self.snapshots = self._coordinator.snapshots() or self.snapshots
        log = self._folder / "log"
        # A crash that fires all night prints each time.
        if log.exists() and log.stat().st_size > _LOG_BYTES and self.alive:
            os.truncate(log, 0)

    def check_exit(self) -> None:
        """A process that ended by itself has used up a budget of its own, or has failed."""
        code = self._process.exit_code if self._process else None
        if code is None or self.finished or self.error:
            return
        errors = [error for snapshot in self.snapshots for error in snapshot["errors"]]
        if errors or not (self.snapshots or self._stop_requested):
            self.error = (
                errors[0] if errors else self._last_log_line() or f"it exited with code {code} before fuzzing"
            )
        elif code not in (0, EXIT_FINDING) and not self._stop_requested:
            self.error = f"it was ended from outside, with code {code}"
        self.finished = not self._stop_requested

    def _last_log_line(self) -> str:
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
