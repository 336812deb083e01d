"""Exceptions that Python only prints: those of threads, finalisers and asyncio tasks."""

import gc
import re
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from fuzzloom.harness.case import Abandoned, Refused

_LOOPS = "asyncio.base_events"
_THREAD_SECONDS = 2


class Strays(deque[BaseException]):
    """Collects them from the moment that it is made, for good. So it belongs in a child that runs inputs."""

    def __init__(self, harness_module: str) -> None:
        super().__init__(maxlen=100)
        self._earlier_threads = set(threading.enumerate())
        threading.excepthook = self._from_thread
        sys.unraisablehook = lambda details: self._add(details.exc_value)
        # Work that a harness forgets to await has not been tested.
        warnings.filterwarnings(
            "error", "coroutine .* was never awaited", RuntimeWarning, re.escape(harness_module) + "$"
        )
        if _LOOPS in sys.modules:
            self._watch_loops(sys.modules[_LOOPS])
        else:  # asyncio is slow to import, and few targets need it
            sys.meta_path.insert(0, self)

    def _add(self, error: BaseException | None) -> None:
        if error is not None and not isinstance(error, Abandoned | Refused):
            self.append(error)

    def _from_thread(self, details: threading.ExceptHookArgs) -> None:
        if details.exc_type is not SystemExit:  # a thread's ordinary way out
            self._add(details.exc_value)

    def _watch_loops(self, module: ModuleType) -> None:
        module.BaseEventLoop.default_exception_handler = lambda loop, context: self._add(
            context.get("exception")
        )

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name == _LOOPS else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_watch(module: ModuleType) -> None:
                execute(module)
                self._watch_loops(module)

            spec.loader.exec_module = execute_and_watch
        return spec or None

    def flush(self, time_limit: float) -> None:
        """After the last input: let the threads that it started finish, and its garbage be finalised."""
        deadline = time.monotonic() + min(_THREAD_SECONDS, time_limit / 2 or _THREAD_SECONDS)
        for thread in set(threading.enumerate()) - self._earlier_threads:
            # A pool's threads wait for ever, and keep their exceptions in futures.
            if not thread.name.startswith(("ThreadPoolExecutor", "Dummy")) and thread.is_alive():
                thread.join(max(0, deadline - time.monotonic()))
            self._earlier_threads.add(thread)
        gc.collect()
