"""Running a fuzzer until it has made the finding that is wanted, or used its CPU time."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from bench.measure import family_cpu_seconds

_LOOK_SECONDS = 0.03


@contextmanager
def running(
    title: str, arguments: Sequence[str], folder: Path, settings: Mapping[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    """A Python command in `folder`, which is killed with all its processes on the way out."""
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=settings, stdout=log, stderr=log, process_group=0
        )
    try:
        yield process
    except ChildProcessError:
        ending = (folder / "log").read_text(errors="replace")[-2000:]
        raise ChildProcessError(f"{title} ended early:\n{ending}") from None
    finally:
        _send(process, signal.SIGKILL)
        process.wait()


def watch(
    process: subprocess.Popen[bytes], findings: Path, is_wanted: Callable[[Path], bool], limit: float
) -> tuple[float, Path | None]:
    """The CPU time used, and the finding if there is one. The fuzzer is paused while findings are judged."""
    judged: set[Path] = set()
    seconds, alive = 0.0, True
    while alive:
        time.sleep(_LOOK_SECONDS + seconds / 100)
        alive = process.poll() is None
        fresh = sorted(set(findings.glob("[!.]*")) - judged)
        if alive:
            seconds = family_cpu_seconds(process.pid)
        if seconds > limit:
            return limit, None
        if fresh:
            _send(process, signal.SIGSTOP)
            for folder in fresh:
                if is_wanted(folder):
                    return seconds, folder
            judged.update(fresh)
        # In every round, since a process that was being forked can get the stop late.
        _send(process, signal.SIGCONT)
    raise ChildProcessError


def _send(process: subprocess.Popen[bytes], number: signal.Signals) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, number)
