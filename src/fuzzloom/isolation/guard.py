"""A guard: a process that stands between a parent and its child, and ends all that the child has started."""

import ctypes
import os
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NoReturn

import psutil

_SET_PDEATHSIG, _SET_CHILD_SUBREAPER = 1, 36
_guarded = False


def is_guarded() -> bool:
    return _guarded


def note_guard() -> None:
    global _guarded
    _guarded = True


def die_with_parent(parent: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(2)


def guard(parent: int) -> None:
    """Return in a fork. This process stays behind, passes signals on, and ends as the fork does.

    Once the fork or `parent` has ended, it kills every descendant, even one that has made itself a daemon.
    """
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    prctl, me = ctypes.CDLL(None).prctl, os.getpid()
    prctl(_SET_CHILD_SUBREAPER, 1)
    prctl(_SET_PDEATHSIG, signal.SIGCHLD)  # any signal will do to wake it
    if child := os.fork():
        try:
            _stand_guard(parent, child)
        finally:
            os._exit(2)
    note_guard()
    die_with_parent(me)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _stand_guard(parent: int, child: int) -> NoReturn:
    with suppress(PermissionError):  # it leads a session already
        os.setpgid(0, 0)  # so that it outlives a kill of the parent's whole group
    os.closerange(0, os.sysconf("SC_OPEN_MAX"))
    code = None
    while code is None and os.getppid() == parent:
        if (number := signal.sigwait(signal.valid_signals())) != signal.SIGCHLD:
            os.kill(child, number)
        code = dict(_reaped()).get(child)
    _kill_descendants()
    if code is not None and code >= 0:
        os._exit(code)
    fatal = signal.SIGKILL if code is None else -code
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        signal.signal(fatal, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [fatal])
    os.kill(os.getpid(), fatal)
    os._exit(128 + fatal)


def _reaped() -> Iterator[tuple[int, int]]:
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            yield ended[0], os.waitstatus_to_exitcode(ended[1])


def _kill_descendants() -> None:
    """The children of each one that dies become this process's own."""
    with suppress(ChildProcessError, PermissionError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for child in psutil.Process().children():
                    os.kill(child.pid, signal.SIGKILL)
                os.waitpid(-1, 0)
