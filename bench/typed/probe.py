"""Runs inside either tool, and notes the CPU time that it took to reach the first failure."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path

NOTES = "notes.json"


class Probe:
    def __init__(self, check: Callable[..., object], seconds: float, *refusals: type[Exception]) -> None:
        self._check, self._seconds, self._refusals = check, seconds, refusals
        self._began: float | None = None
        self._noted = Path(NOTES).exists()  # by an earlier process, if this one replays or shrinks
        self._runs = self._items = 0

    def __call__(self, *arguments: object) -> None:
        if not self._noted:
            now = time.process_time()
            self._began = self._began or now
            if now - self._began > self._seconds:
                self._note(found=False)
                os._exit(0)
            self._runs += 1
            self._items += len(arguments[0]) if isinstance(arguments[0], list) else 1
        try:
            self._check(*arguments)
        except Exception as error:
            if not (self._noted or isinstance(error, self._refusals)):
                self._note(found=True)
            raise

    def _note(self, found: bool) -> None:
        own = time.process_time()
        import psutil  # only now, so that neither tool pays for it

        above, process = 0.0, psutil.Process().parent()
        while process and process.pid != int(os.environ["BENCH_PID"]):
            above += sum(process.cpu_times()[:4])
            process = process.parent()
        notes = {"found": found, "search": own - (self._began or own), "whole": own + above}
        Path(NOTES).write_text(json.dumps(notes | {"runs": self._runs, "items": self._items}))
        self._noted = True
