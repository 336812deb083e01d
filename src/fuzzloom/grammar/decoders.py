"""Asking a command whether it accepts an input. No shell is involved, and the input is never an argument."""

import os
import shlex
import shutil
import signal
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.terminal import one_line

_SHELL_SIGNS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", ">/dev/null", "2>/dev/null"}


class Decoder:
    def __init__(self, command: str, timeout: float) -> None:
        """Each {} in `command` stands for the input's file. Without one, the input comes on stdin."""
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise FuzzloomError(f"--check {command!r}: {error}") from None
        if not self._words or "{}" in self._words[0] or not shutil.which(self._words[0]):
            raise FuzzloomError(f"--check {command!r} does not start with a program that can be run")
        if _SHELL_SIGNS.intersection(self._words):
            raise FuzzloomError(
                f"--check {command!r} is not run by a shell: put pipes and redirections in a script"
            )
        self._command, self._timeout = command, timeout
        self._verdicts: Counter[str] = Counter()

    def check(self, file: Path) -> None:
        words = [word.replace("{}", str(file.absolute())) for word in self._words]
        quiet = subprocess.DEVNULL
        with (
            file.open("rb") as data,
            subprocess.Popen(
                words,
                stdin=data if words == self._words else quiet,
                stdout=quiet,
                stderr=quiet,
                process_group=0,
            ) as process,
        ):
            try:
                status = process.wait(self._timeout)
                verdict = "accepted" if status == 0 else "refused" if status > 0 else "crashed"
            except subprocess.TimeoutExpired:
                verdict = "timed out"
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
        self._verdicts[verdict] += 1

    def summary(self) -> str:
        share = self._verdicts["accepted"] / max(1, self._verdicts.total())
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in sorted(self._verdicts.items()))
        return f"{one_line(self._command)}: accepts {share:.1%} ({counts})"
