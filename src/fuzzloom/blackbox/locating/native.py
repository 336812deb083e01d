"""The machine stack of a thread that is stopped."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from fuzzloom.blackbox.locating import ptrace, unwind
from fuzzloom.blackbox.locating.process import UNREADABLE, Module, Process
from fuzzloom.findings.identity.naming import innermost, is_runtime, recursion, source_line

_MAX_FRAMES = 200
_SYSTEM = re.compile(r"ld-|lib(?:c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+(?:abi)?|std|[almt]san|ubsan)[.-]")
_FRAME_POINTER = unwind.Rule(unwind.BP, 16, -16)
_TRAP = 0xF00  # an address at which nothing is ever mapped
_LASTING_CPU_SECONDS, _PATIENCE_SECONDS = 0.15, 3


class Frame(NamedTuple):
    function: str  # empty for one of the runtime
    module: Module | None
    address: int  # in its file
    return_slot: int  # where its return address is kept


def stack(process: Process, tid: int) -> list[Frame]:
    """Innermost first, as far as it can be read."""
    registers = ptrace.registers(tid)
    pc, pointers = registers.pc, {unwind.SP: registers.sp, unwind.BP: registers.bp}
    frames: list[Frame] = []
    with suppress(*UNREADABLE):
        while len(frames) < _MAX_FRAMES:
            module = process.module_at(pc)
            address = pc - module.shift if module else 0
            entry = unwind.describe(module.elf, address) if module else None
            # After a call of a null pointer, the return address is on top of the stack.
            rule = entry[1] if entry else unwind.Rule() if pc < _TRAP else _FRAME_POINTER
            top = pointers[rule.register] + rule.offset if rule.register in pointers else 0
            name = _name(module, address, entry[0] if entry else range(0)) if module else ""
            frames.append(Frame(name, module, address, top and top - 8))
            if top <= pointers[unwind.SP]:
                break
            if rule.saved_bp is not None:
                pointers[unwind.BP] = process.word(top + rule.saved_bp)
            pc, pointers[unwind.SP] = process.word(top - 8) - 1, top  # within the call
    return frames


def _name(module: Module, address: int, function: range) -> str:
    if _SYSTEM.match(module.path.name):
        return ""
    if name := module.elf.function_at(address):
        return "" if is_runtime(name) else name
    if not function:
        return ""
    # A stripped program has no names, so a function is known by its code.
    start = module.elf.offset_of(function.start)
    return "code-" + hashlib.sha256(module.elf.data[start : start + len(function)]).hexdigest()[:6]


def functions(frames: Sequence[Frame]) -> list[str]:
    return [frame.function for frame in frames if frame.function]


def statement(frames: Sequence[Frame]) -> str:
    """The source line of the program's innermost frame, if it was built with debugging information."""
    frame = next((frame for frame in frames if frame.function), None)
    if frame and frame.module and ".debug_line" in frame.module.elf.sections:
        return source_line(*_position(frame.module, frame.address))
    return ""


@lru_cache(maxsize=1024)
def _position(module: Module, address: int) -> tuple[str, int]:
    if program := shutil.which("addr2line"):
        with suppress(OSError, subprocess.TimeoutExpired):
            command = [program, "-i", "-e", str(module.path), hex(address)]
            printed = subprocess.run(command, capture_output=True, timeout=30).stdout
            for file, line in re.findall(r"^(.*):(\d+)", os.fsdecode(printed), re.MULTILINE):
                if not file.startswith(("/usr/include/", "/rustc/")):  # inlined from the runtime
                    return file, int(line)
    return "", 0


def endless_call(process: Process, tid: int) -> Generator[None, None, str]:
    """The innermost call of a spinning thread that does not return: the loop, not its latest callee.

    Samples cannot tell it from a callee that takes nearly all the time. So each return address in turn is
    replaced with one that traps, until the trap stays unsprung.
    """
    with ptrace.stopped(tid):
        frames = [frame for frame in stack(process, tid) if frame.function]
        returned = 0
        while returned < len(frames) - 1 and (yield from _returns(process, tid, frames[returned])):
            returned += 1
    names = functions(frames)
    if names and names[returned] in names[:returned]:
        return recursion(names)
    return innermost(names[returned:])


def _returns(process: Process, tid: int, frame: Frame) -> Generator[None, None, bool]:
    def cpu_seconds() -> float:
        fields = (process.folder / f"task/{tid}/stat").read_bytes().rpartition(b")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    caller = process.word(frame.return_slot)
    process.set_word(frame.return_slot, _TRAP)
    enough, deadline = cpu_seconds() + _LASTING_CPU_SECONDS, time.monotonic() + _PATIENCE_SECONDS
    ptrace.resume(tid)
    while cpu_seconds() < enough and time.monotonic() < deadline:
        yield
        if (status := ptrace.news(tid)) is None:
            continue
        registers = ptrace.registers(tid)
        if registers.pc == _TRAP:
            registers.pc = caller
            ptrace.set_registers(tid, registers)
            return True
        if ptrace.signal_of(status) in (signal.SIGABRT, signal.SIGSEGV):  # an exception met the trap
            return False
        ptrace.resume(tid, ptrace.signal_of(status))
    ptrace.interrupt(tid)
    if process.word(frame.return_slot) == _TRAP:
        process.set_word(frame.return_slot, caller)
    return False
