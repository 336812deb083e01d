"""Trying a call in a fork, to learn whether the process would outlive it."""

import faulthandler
import inspect
import os
import resource
import signal
import warnings
from collections.abc import Callable

_FATAL = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT)
_WAIT_FACTOR = 3  # on the wall clock, for one that sleeps
_exit = os._exit  # a worker replaces it
_set_timer = inspect.unwrap(signal.setitimer)  # the sandbox keeps it from targets


def survives(call: Callable[[], object], seconds: float) -> bool:
    """Whether it returns or raises within `seconds` of CPU time."""
    with warnings.catch_warnings(action="ignore"):  # of threads
        pid = os.fork()
    if pid:
        return os.waitpid(pid, 0)[1] == 0
    try:
        # Nothing may report this process's death as a finding.
        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for number in *_FATAL, signal.SIGVTALRM, signal.SIGALRM:
            signal.signal(number, signal.SIG_DFL)
        _set_timer(signal.ITIMER_VIRTUAL, seconds)
        _set_timer(signal.ITIMER_REAL, seconds * _WAIT_FACTOR)
        call()
    finally:
        _exit(0)
