"""Where a command gets its fatal signal, seen by tracing a second run of the same input."""

import os
import signal
from collections.abc import Generator
from contextlib import closing, suppress

from fuzzloom.blackbox.locating import cpython, native, ptrace
from fuzzloom.blackbox.locating.process import UNREADABLE, Process
from fuzzloom.blackbox.outcome import FATAL_SIGNALS
from fuzzloom.findings.identity.naming import described, innermost, recursion, source_line

_STARTED_TASK = (1, 2, 3)  # the events of fork, vfork and clone
_STACK_EDGE_BYTES = 1 << 16
_RUNAWAY_FRAMES = 100


def locate_crash(leader: int) -> Generator[None, None, str]:
    """Follows a process that `ptrace.follow` was called on until it ends. Yields whenever it has to wait."""
    tasks, last = {leader}, ""
    faults: dict[int, str] = {}
    sent: dict[int, str] = {}
    try:
        while leader in tasks:
            for tid in list(tasks):
                try:
                    status = ptrace.news(tid)
                except ChildProcessError:
                    tasks.remove(tid)
                    continue
                if status is None:
                    continue
                if not os.WIFSTOPPED(status):
                    tasks.remove(tid)
                    # A runtime may handle a fault and go on, or send a signal of its own from the handler.
                    if os.WIFSIGNALED(status) and os.WTERMSIG(status) in FATAL_SIGNALS:
                        last = faults.get(tid) or sent.get(tid) or last
                    continue
                number = ptrace.signal_of(status)
                with suppress(*UNREADABLE):
                    if status >> 16 in _STARTED_TASK:
                        tasks.add(ptrace.new_task(tid))
                    elif number in FATAL_SIGNALS:
                        address = ptrace.fault_address(tid)
                        if address is not None or tid not in sent:
                            (sent if address is None else faults)[tid] = _place(tid, number, address)
                with suppress(OSError):
                    ptrace.resume(tid, number)
            yield
    finally:
        ptrace.kill(tasks)
    return last


def _place(tid: int, number: int, address: int | None) -> str:
    with closing(Process(tid)) as process:
        program = process.program.rstrip(".0123456789")
        if python := cpython.interpreter_in(process):
            calls = cpython.own(python.stack(tid))
            functions = [call.function for call in calls]
            text = source_line(calls[0].file, calls[0].line) if calls else ""
        elif process.interprets:
            return "" if process.is_shell else program
        else:
            frames = native.stack(process, tid)
            functions, text = native.functions(frames), native.statement(frames)
        at_edge = address is not None and abs(address - ptrace.registers(tid).sp) < _STACK_EDGE_BYTES
        if number == signal.SIGSEGV and at_edge and len(functions) > _RUNAWAY_FRAMES:
            return described(f"{program} overflows its stack", recursion(functions))
        return described(program, innermost(functions), text)
