"""Stopping a thread of a command and reading its registers. Every failure is an OSError."""

import ctypes
import os
import platform
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

SUPPORTED = sys.platform == "linux" and platform.machine() == "x86_64"

_CONT, _GETREGS, _SETREGS, _DETACH = 7, 12, 13, 17
_GETEVENTMSG, _GETSIGINFO, _SEIZE, _INTERRUPT = 0x4201, 0x4202, 0x4206, 0x4207
_FOLLOW_FORKS_AND_THREADS = 0x2 | 0x4 | 0x8
_EXITKILL = 0x100000
_WALL = 0x40000000
_STOP_SECONDS = 2

_libc = ctypes.CDLL(None, use_errno=True)


class Registers(ctypes.Structure):
    _fields_ = (
        ("_r15_to_r12", ctypes.c_uint64 * 4),
        ("bp", ctypes.c_uint64),
        ("_rbx_to_rdi", ctypes.c_uint64 * 10),
        ("syscall", ctypes.c_int64),
        ("pc", ctypes.c_uint64),
        ("_cs_and_flags", ctypes.c_uint64 * 2),
        ("sp", ctypes.c_uint64),
        ("_segments", ctypes.c_uint64 * 7),
    )


def _request(request: int, tid: int, data: int = 0) -> None:
    if _libc.ptrace(*map(ctypes.c_long, (request, tid, 0, data))) < 0:
        raise OSError(ctypes.get_errno(), "ptrace failed")


def follow(pid: int) -> None:
    """Trace it and all that it starts."""
    _request(_SEIZE, pid, _FOLLOW_FORKS_AND_THREADS | _EXITKILL)


def resume(tid: int, number: int = 0) -> None:
    _request(_CONT, tid, number)


def registers(tid: int) -> Registers:
    found = Registers()
    _request(_GETREGS, tid, ctypes.addressof(found))
    return found


def set_registers(tid: int, values: Registers) -> None:
    _request(_SETREGS, tid, ctypes.addressof(values))


def new_task(tid: int) -> int:
    """The process or thread whose start has stopped `tid`."""
    message = ctypes.c_ulong()
    _request(_GETEVENTMSG, tid, ctypes.addressof(message))
    return message.value


def fault_address(tid: int) -> int | None:
    """None if the signal that stopped it was sent, not raised by an instruction."""
    info = (ctypes.c_int64 * 16)()
    _request(_GETSIGINFO, tid, ctypes.addressof(info))
    return int(info[2]) if ctypes.c_int32(info[1]).value > 0 else None


def news(tid: int) -> int | None:
    """Its wait status, if it has stopped or ended."""
    found, status = os.waitpid(tid, os.WNOHANG | _WALL)
    return status if found else None


def signal_of(status: int) -> int:
    """The signal that a stopped thread was about to get; 0 if it stopped for the tracer."""
    return 0 if status >> 16 else os.WSTOPSIG(status)


def interrupt(tid: int) -> int:
    """Stop a traced thread, and give the signal that it is owed."""
    _request(_INTERRUPT, tid)
    deadline = time.monotonic() + _STOP_SECONDS
    while (status := news(tid)) is None and time.monotonic() < deadline:
        time.sleep(0.0002)
    if status is None or not os.WIFSTOPPED(status):
        raise ProcessLookupError(tid)
    return signal_of(status)


@contextmanager
def stopped(tid: int) -> Iterator[None]:
    """If the thread is not stopped at the end of the block, its process is killed."""
    _request(_SEIZE, tid)
    owed = 0
    try:
        owed = interrupt(tid)
        yield
    finally:
        try:
            _request(_DETACH, tid, owed)
        except OSError:
            kill({tid})


def kill(tids: set[int]) -> None:
    """A traced thread that is not collected would keep its process from ever being waited for."""
    left, deadline = set(tids), time.monotonic() + _STOP_SECONDS
    while left and time.monotonic() < deadline:
        for tid in list(left):
            try:
                # Waiting comes first: it raises if the number is no longer one of ours.
                status = news(tid)
                if status is not None and not os.WIFSTOPPED(status):
                    left.remove(tid)
                    continue
                with suppress(ProcessLookupError):
                    os.kill(tid, signal.SIGKILL)
            except OSError:
                left.remove(tid)
        time.sleep(0.0002)
