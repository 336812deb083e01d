"""What libFuzzer prints. The supervisor passes it on, but its last words only if they are news.

ClusterFuzz takes the first "Test unit written to" for the crash of the whole run, whatever comes after it.
"""

import os
import re
import sys
from contextlib import suppress

from fuzzloom.engine.options import Options
from fuzzloom.isolation.child import drain
from fuzzloom.isolation.sharing import pipe

_STDERR = 2  # its descriptor, and its bit in -close_fd_mask
_LAST_WORDS = re.compile(rb"^(?:==\d+==|ALARM: |MS: \d)", re.MULTILINE)
# libFuzzer takes the abort that follows a report of UBSan for another crash.
_SECOND_DEATH = re.compile(rb"(Test unit written to .*?\n)==\d+== ERROR: libFuzzer: deadly.*", re.DOTALL)


class Output:
    """With -close_fd_mask, libFuzzer prints to a copy of stderr. The target gets the real one back."""

    def __init__(self, options: Options) -> None:
        self._mask = options.number("close_fd_mask")
        self._diverts = options.job != "lead"  # whose workers have supervisors of their own
        self._reading, self._writing = pipe()
        os.set_blocking(self._reading, False)
        self._held, self._real = b"", _STDERR

    def divert(self) -> list[str]:
        """In the worker, before libFuzzer starts. Returns the flags to add."""
        if not self._diverts:
            return []
        self._real = os.dup(_STDERR)
        os.dup2(self._writing, _STDERR)
        return [f"-close_fd_mask={self._mask | _STDERR}"]

    def restore(self) -> None:
        """In the worker's first run."""
        if not self._mask & _STDERR:
            os.dup2(self._real, _STDERR)

    def pass_on(self) -> None:
        text = self._held + drain(self._reading)
        last_words = _LAST_WORDS.search(text)
        end = last_words.start() if last_words else text.rfind(b"\n") + 1
        self._held = text[end:]
        _write(text[:end])

    def finish(self, report: str | None) -> None:
        """Once the worker has ended: a sanitizer's report and libFuzzer's last words, or for None neither."""
        self.pass_on()
        if report is not None:
            _write(report.encode(errors="replace") + _SECOND_DEATH.sub(rb"\1", self._held))
        self._held = b""


def _write(text: bytes) -> None:
    if text:
        with suppress(OSError):  # the terminal has gone
            sys.stderr.flush()
            with open(_STDERR, "wb", closefd=False) as stream:
                stream.write(text)
