"""Where a command is stuck at its time limit. It is about to be killed, so it may be disturbed."""

import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from fuzzloom.blackbox.locating import cpython, dumps, native, ptrace
from fuzzloom.blackbox.locating.process import UNREADABLE, Process
from fuzzloom.findings.identity.naming import described, innermost, recursion, source_line

_SAMPLES, _SAMPLE_SECONDS = 40, 0.004
_MAX_PROCESSES, _MAX_THREADS = 32, 64
_SPINS, _SLEEPS, _WAITS_FOR_CHILD, _WRITES = "spins", "sleeps", "waits for a child", "waits to write"
_CALLS = {
    _SLEEPS: (35, 230),
    _WAITS_FOR_CHILD: (61, 247),
    _WRITES: (1, 18, 20, 44, 46),
    "waits for a lock": (65, 73, 202, 449),
    "waits to read": (0, 17, 19, 45, 47),
    "waits for an event": (7, 23, 232, 270, 271, 281, 441),
    "waits for a signal": (34, 128, 130),
    "waits to open": (2, 257),
    "waits for a connection": (42, 43, 288),
}
_STATES = {number: state for state, numbers in _CALLS.items() for number in numbers}


@dataclass
class _Thread:
    pid: int
    tid: int
    seen: Counter[str] = field(default_factory=Counter)

    def look(self) -> str:
        folder = Path(f"/proc/{self.pid}/task/{self.tid}")
        try:
            call = (folder / "syscall").read_text().split()[0]
        except PermissionError:
            return (
                _SPINS if (folder / "stat").read_bytes().rpartition(b")")[2].split()[0] == b"R" else "waits"
            )
        if call not in ("running", "-1"):
            return _STATES.get(int(call), "waits")
        # On a busy machine, a thread whose short sleep is over counts as running while it waits for its turn.
        with suppress(OSError), ptrace.stopped(self.tid):
            if (state := _STATES.get(ptrace.registers(self.tid).syscall)) in (_SLEEPS, _WAITS_FOR_CHILD):
                return state
        return _SPINS

    @property
    def state(self) -> str:
        """How often a loop is caught awake depends on the load, so one sleep makes it a sleeper."""
        for state in (_SLEEPS, _WAITS_FOR_CHILD):
            if self.seen[state]:
                return state
        if self.seen[_SPINS] * 5 >= self.seen.total() or (self.seen[_SPINS] and self.seen[_WRITES]):
            return _SPINS
        return self.seen.most_common(1)[0][0]


def locate_hang(leader: int, printed: Callable[[], str]) -> Generator[None, None, str]:
    """Yields whenever it has to wait, so that other commands go on."""
    if not ptrace.SUPPORTED:
        return ""
    threads: list[_Thread] = []
    parents: set[int] = set()
    with suppress(psutil.Error, OSError):
        threads, parents = _lasting_threads(leader)
    for _ in range(_SAMPLES):
        for thread in list(threads):
            try:
                thread.seen[thread.look()] += 1
            except UNREADABLE:
                threads.remove(thread)
        yield from _pause()
    places = set()
    with ExitStack() as stack:
        processes = {}
        for pid in {thread.pid for thread in threads}:
            with suppress(*UNREADABLE):
                processes[pid] = stack.enter_context(closing(Process(pid)))
        for thread in threads:
            if thread.pid in parents and thread.pid in processes and processes[thread.pid].is_shell:
                thread.seen[_WAITS_FOR_CHILD] += 1  # whether by `wait` or on a pipe
        # What spins is the cause, and the others wait for it. So does a parent for its child.
        stuck = (
            [thread for thread in threads if thread.state == _SPINS]
            or [thread for thread in threads if thread.state != _WAITS_FOR_CHILD]
            or threads
        )
        for pid, process in processes.items():
            if own := [thread for thread in stuck if thread.pid == pid]:
                found = yield from _places(process, own, printed)
                places |= {f"{process.program.rstrip('.0123456789')} {place}" for place in found}
    return "; ".join(sorted(places))


def _pause() -> Iterator[None]:
    until = time.monotonic() + _SAMPLE_SECONDS
    while time.monotonic() < until:
        yield


def _lasting_threads(leader: int) -> tuple[list[_Thread], set[int]]:
    """Also the processes that have children. One that a loop starts again and again is not itself stuck."""

    def started(pid: int) -> int:
        return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19])

    halfway = (started(leader) + 100 * time.clock_gettime(time.CLOCK_BOOTTIME)) / 2  # in clock ticks
    first, threads, parents = psutil.Process(leader), [], set()
    for process in [first, *first.children(recursive=True)][:_MAX_PROCESSES]:
        with suppress(psutil.Error, OSError):
            parents.add(process.ppid())
            if started(process.pid) <= halfway and process.status() != psutil.STATUS_ZOMBIE:
                threads += [_Thread(process.pid, thread.id) for thread in process.threads()[:_MAX_THREADS]]
    return threads, parents


def _places(
    process: Process, threads: list[_Thread], printed: Callable[[], str]
) -> Generator[None, None, set[str]]:
    places = set()
    spins = threads[0].state == _SPINS
    with suppress(*UNREADABLE):
        if dumps.gives_dumps(process):
            found = yield from dumps.dumped_places(process, spins, printed)
            return {described(_SPINS if spins else "waits", place) for place in found or [""]}
        python = cpython.interpreter_in(process)
        for thread in threads if python or not process.interprets else []:
            with suppress(*UNREADABLE):
                place = _python_place(python, thread) if python else _native_place(process, thread)
                functions, text = yield from place
                if functions:
                    places.add(described(thread.state, functions, text))
    # With no stack, the helper threads of a runtime say nothing.
    return places or {threads[0].state}


def _native_place(process: Process, thread: _Thread) -> Generator[None, None, tuple[str, str]]:
    if thread.state == _SPINS:
        return (yield from native.endless_call(process, thread.tid)), ""
    for _ in range(_SAMPLES):
        with ptrace.stopped(thread.tid):
            if _STATES.get(ptrace.registers(thread.tid).syscall, "waits") == thread.state:
                frames = native.stack(process, thread.tid)
                # A loop may sleep on several lines.
                text = "" if thread.state == _SLEEPS else native.statement(frames)
                return innermost(native.functions(frames)), text
        yield from _pause()
    return "", ""


def _python_place(python: cpython.Interpreter, thread: _Thread) -> Generator[None, None, tuple[str, str]]:
    samples: list[list[cpython.Frame]] = []
    for _ in range(_SAMPLES):
        # A thread that is stopped in the middle of a call may show half a frame.
        with ptrace.stopped(thread.tid), suppress(*UNREADABLE):
            if thread.state == _SPINS:
                frames = python.stack(thread.tid)
                if not samples:
                    python.mark(frames)
                if frames := python.lasting(frames):
                    samples.append(frames)
            elif _STATES.get(ptrace.registers(thread.tid).syscall, "waits") == thread.state:
                samples = [python.stack(thread.tid)]
                break
        yield from _pause()
    if not samples or not (frames := cpython.own(min(samples, key=len))):
        return "", ""
    top, functions = frames[0], [frame.function for frame in frames]
    lines = {frame.line for sample in samples for frame in sample if frame[:3] == top[:3]}
    if thread.state in (_SPINS, _SLEEPS) and (loop := cpython.loop_around(top.file, lines)):
        return innermost(functions), loop
    if thread.state == _SPINS and functions.count(top.function) > 1:
        return recursion(functions), ""
    return innermost(functions), source_line(top.file, top.line) if len(lines) == 1 else ""
