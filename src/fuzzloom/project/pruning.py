"""A second look at the inputs that libFuzzer's merge would drop.

It cuts long inputs short, and its counters miss code that is imported late or could not be instrumented.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any, TypeAlias

from fuzzloom.harness.harness import Harness
from fuzzloom.isolation.limits import Limits
from fuzzloom.isolation.steps import run_limited

Arc: TypeAlias = tuple[str, int, int]  # a file, a line, and the line that ran next


def with_lines_of_their_own(
    harness: Harness, kept: Sequence[Path], dropped: Sequence[Path]
) -> Iterator[Path]:
    """Those of `dropped` that take a step from line to line that no other input takes."""
    files, seen = [*kept, *sorted(dropped, key=lambda file: file.stat().st_size)], set[Arc]()
    done = 0
    while done < len(files):
        arcs, _ = run_limited(partial(_new_arcs, harness, files[done:], seen), Limits(), harness.relaunch)
        # An input that ends the process has none: it is a finding, and is stored as one.
        for file, new in zip(files[done:], [*arcs, set[Arc]()], strict=False):
            done += 1
            seen |= new
            if new and done > len(kept):
                yield file


def _new_arcs(harness: Harness, files: Sequence[Path], seen: set[Arc]) -> Iterator[set[Arc]]:
    arcs: set[Arc] = set()

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        file, last = frame.f_code.co_filename, 0

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal last
            line = frame.f_lineno if event == "line" else 0
            arcs.add((file, last, line))
            last = line
            return on_line

        return on_line if harness.targets.label(file) else None

    for file in files:
        sys.settrace(on_call)
        harness.run(file.read_bytes())
        sys.settrace(None)
        yield arcs - seen
        seen |= arcs
        arcs.clear()
