"""Run a harness as usual, and note every few CPU milliseconds whose code its fuzzing process is in."""

import os
import runpy
import signal
import sys
import threading
import traceback
from pathlib import Path
from types import FrameType

from fuzzloom.harness.target.packages import targets_being_named

_SAMPLE_SECONDS = 0.005
_WAITING = (threading.__file__, str(Path(threading.__file__).with_name("queue.py")))


def owner(frame: FrameType) -> str:
    """`target` inside any call to a library under test; else our innermost function."""
    packages = tuple(f"/site-packages/{name.partition('.')[0]}" for name in targets_being_named().names)
    codes = [each.f_code for each, _ in traceback.walk_stack(frame)]
    files = [code.co_filename for code in codes]
    if any(
        targets_being_named().label(file) or any(part in file for part in packages) for file in set(files)
    ):
        return "target"
    ours = next(code for code in codes if "/fuzz" in code.co_filename)
    side = "kit" if targets_being_named().is_kit(ours.co_filename) else "harness"
    return f"{side} {Path(ours.co_filename).name}:{ours.co_name}"


def start_sampling() -> None:
    samples = Path("samples").open("ab", buffering=0)  # noqa: SIM115 - the process leaves through _exit

    def sample(number: int, frame: FrameType | None) -> None:
        try:
            others = [
                each for thread, each in sys._current_frames().items() if thread != threading.get_ident()
            ]
            busy = [each for each in (frame, *others) if each and each.f_code.co_filename not in _WAITING]
            samples.write(f"{owner(busy[0]) if busy else 'harness threads'}\n".encode())
        except (RecursionError, StopIteration):
            pass

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, _SAMPLE_SECONDS, _SAMPLE_SECONDS)


if __name__ == "__main__":
    os.register_at_fork(after_in_child=start_sampling)
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
