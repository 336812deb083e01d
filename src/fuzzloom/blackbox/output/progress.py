"""Progress: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from fuzzloom.terminal import say

Show: TypeAlias = Callable[[float, str], None]  # the share that is done, and the figures

_LOG_SECONDS = 5


@contextmanager
def progress() -> Iterator[Show]:
    if not sys.stderr.isatty():
        yield _log_lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    # With no thread to refresh it, since the runners fork.
    columns = BarColumn(12), TaskProgressColumn(), "{task.description}"
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, figures: bar.update(task, completed=share, description=figures, refresh=True)


def _log_lines() -> Show:
    due = 0.0

    def show(share: float, figures: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LOG_SECONDS
            say(f"fuzzloom: {share:4.0%} {figures}")

    return show
