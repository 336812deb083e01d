"""Finding out where a child process is stuck, or where it died."""

import ctypes
import faulthandler
import json
import os
import re
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

from fuzzloom.isolation.child import Child, drain
from fuzzloom.isolation.sampler import Frame, Sampler, Stack, calls_from
from fuzzloom.isolation.sanitizer import loaded
from fuzzloom.isolation.sharing import pipe

# Ignored by default, so a sample that comes too early or too late harms nothing.
SAMPLE_SIGNAL = signal.SIGURG
_DUMP_SIGNAL = signal.SIGIO
# A sample that stays unanswered for this much CPU time, or this long, has met native code.
_NATIVE_CPU_SECONDS = 0.025
_NATIVE_SECONDS = 0.5

_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d*)\S* in (.*)$', re.MULTILINE)
EXITED = "the process exited"

_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
_STRUCT_BYTES = 256  # room for C's sigaction or stack_t
_MAX_REPORT = 1 << 18
# An allocation that fails is the target's to handle. The stack of a sanitizer's own abort says nothing.
_NO_NEWS = re.compile(
    r"^.*Sanitizer failed to allocate .*\n|(^SUMMARY: .*\n|ABORTING\n)(?: +#.*\n)+", re.MULTILINE
)


class StackWatch:
    """Made before the fork; the child calls `answer`, and the parent calls `sample`.

    A Python handler answers, and knows which calls outlast several samples: the loop, not its latest callee.
    Only where native code keeps it from running is faulthandler asked, because faulthandler can crash a
    process that it catches between two Python frames.
    """

    def __init__(self) -> None:
        self._dump_pipe, self._age_pipe, self._report_pipe = pipe(), pipe(), pipe()
        for descriptor in (*self._dump_pipe, *self._age_pipe, *self._report_pipe):
            os.set_blocking(descriptor, False)
        self._sampler = Sampler()
        self._dumps = self._aged_samples = self._dumps_at_last_answer = 0
        self._asked: tuple[float, float] | None = None  # when, and at what CPU time of the child
        self._dump = ""
        self._aged: list[Stack] = []
        self.fatal_error = ""
        self._printed = b""

    def answer(self, after_sample: Callable[[list[FrameType]], None] = lambda stack: None) -> None:
        """In the child, after any other handlers of fatal signals have been set."""

        def on_sample(number: int, frame: FrameType | None) -> None:
            # Not `suppress`: near the end of the stack, that call would itself raise into the target.
            try:
                os.write(self._age_pipe[1], b"\n")  # an answer, even if the stack has no room for more
                calls = calls_from(frame)
                # On a busy machine, the next signal may come before this one has been dealt with.
                for call in calls:
                    if call.f_code is on_sample.__code__:
                        return
                os.write(self._age_pipe[1], json.dumps(self._sampler.sample(calls)).encode() + b"\n")
                after_sample(calls)
            except (BlockingIOError, RecursionError):
                pass

        def exit_with_last_words(status: int) -> NoReturn:
            if os.getpid() == child:  # and not a fork of the target's own
                os.write(self._dump_pipe[1], f"Fatal Python error: {EXITED}\n".encode())
                faulthandler.dump_traceback(self._dump_pipe[1], all_threads=False)
            plain_exit(status)

        child, plain_exit, os._exit = os.getpid(), os._exit, exit_with_last_words
        signal.signal(SAMPLE_SIGNAL, on_sample)
        with _beside_sanitizer(self._report_pipe[1]):
            faulthandler.register(_DUMP_SIGNAL, self._dump_pipe[1], all_threads=False)
            faulthandler.enable(self._dump_pipe[1], all_threads=False)

    def release_frames(self) -> None:
        """In the child, after a run."""
        self._sampler.forget()

    def restart(self) -> None:
        """Forget the samples so far, but not the last words of a dying process."""
        self.read()
        if "Fatal Python error" not in self._dump:
            self._dumps = self._aged_samples = self._dumps_at_last_answer = 0
            self._dump, self._aged, self._asked = "", [], None

    @property
    def samples(self) -> int:
        return self._dumps + self._aged_samples

    @property
    def died_of_sampling(self) -> bool:
        """Native code may return just as the dump begins. A crash inside a dump has no dump of its own."""
        last_words = self._dump.partition("Fatal Python error")[2]
        return self._dumps > 0 and bool(last_words) and "Stack (" not in last_words

    @property
    def report(self) -> str:
        """What a sanitizer has printed. Of an abort it prints only the stack."""
        text = _NO_NEWS.sub(r"\1", self._printed.decode(errors="replace"))
        if self.fatal_error == "Aborted" and text.lstrip().startswith("#0 "):
            tool = "UndefinedBehaviorSanitizer" if loaded() == "undefined" else "AddressSanitizer"
            return f"==0==ERROR: {tool}: ABRT on unknown address\n{text}"
        return text

    def sample(self, child: Child) -> None:
        self.read()
        now, cpu = time.monotonic(), child.cpu_seconds()
        if self._asked is None:
            self._asked = now, cpu
            child.signal(SAMPLE_SIGNAL)
        elif cpu - self._asked[1] >= _NATIVE_CPU_SECONDS or (
            now - self._asked[0] >= _NATIVE_SECONDS and child.sleeps()
        ):
            self._asked = now, cpu
            child.signal(_DUMP_SIGNAL)

    def read(self) -> None:
        dumps = drain(self._dump_pipe[0]).decode("ascii", "replace")
        self._dumps += dumps.count("Stack (")
        # A dump is written in pieces, so the one before the last is kept in case the last is cut off.
        self._dump = "Stack (".join((self._dump + dumps).split("Stack (")[-3:])
        if fatal := re.search(r"Fatal Python error: (.*)\n", self._dump):
            self.fatal_error = fatal[1]
        self._printed = (self._printed + drain(self._report_pipe[0]))[-_MAX_REPORT:]
        for line in drain(self._age_pipe[0]).splitlines():
            self._asked = None
            with suppress(ValueError):
                self._aged = [[Frame(*frame) for frame in stack] for stack in json.loads(line)]
                self._aged_samples += 1
                self._dumps_at_last_answer = self._dumps

    def stacks(self) -> list[Stack]:
        """The calls that the samples share: the stuck or dying thread's, then those of other threads."""
        # Dumps know one thread and one moment, so they count only if Python has stopped answering.
        if not self.fatal_error and self._aged_samples and self._dumps <= 2 * self._dumps_at_last_answer:
            return self._aged
        dumps = self._dump.split("Stack (")
        dump = dumps[-1] if self.fatal_error else max(reversed(dumps[-2:]), key=lambda d: d.count("\n"))
        found = _DUMPED_FRAME.findall(dump)
        return [[Frame(_unescape(file), _unescape(name), (int(line or 0),)) for file, line, name in found]]

    def close(self) -> None:
        for descriptor in (*self._dump_pipe, *self._age_pipe, *self._report_pipe):
            os.close(descriptor)


@contextmanager
def _beside_sanitizer(descriptor: int) -> Iterator[None]:
    """Around the start of faulthandler. A sanitizer then reports to `descriptor`, and both see each crash.

    The sanitizer keeps the faults, since only the first handler learns the address. It ends in an abort, and
    that is faulthandler's.
    """
    process = ctypes.CDLL(None)
    if not hasattr(process, "__sanitizer_set_report_fd"):
        yield
        return
    report_to = process["__sanitizer_set_report_fd"]
    report_to(ctypes.c_void_p(descriptor))
    os.register_at_fork(after_in_child=lambda: report_to(ctypes.c_void_p(2)))  # or it would open a file
    action, stack = ctypes.create_string_buffer(_STRUCT_BYTES), ctypes.create_string_buffer(_STRUCT_BYTES)
    process.sigaction(signal.SIGABRT, None, action)
    if not ctypes.c_void_p.from_buffer(action):  # libFuzzer's handler does the same
        process.signal(signal.SIGABRT, process["__sanitizer_print_stack_trace"])
    process.sigaction(signal.SIGSEGV, None, action)
    process.sigaltstack(None, stack)
    yield
    process.sigaltstack(stack, None)
    for number in _FAULTS:
        process.sigaction(number, action, None)


def _unescape(text: str) -> str:
    return text.encode().decode("unicode_escape", "replace")
