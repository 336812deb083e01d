"""A process for each input, in a process group and a temporary folder of its own."""

import os
import resource
import select
import shutil
import signal
import subprocess
import sysconfig
import tempfile
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import cast

import psutil

from fuzzloom.blackbox.locating import ptrace
from fuzzloom.blackbox.locating.crashes import locate_crash
from fuzzloom.blackbox.locating.hangs import locate_hang
from fuzzloom.blackbox.locating.stack_options import asking_for_stacks, lacks_stack
from fuzzloom.blackbox.outcome import FATAL_SIGNALS, PASSED_ON, POLL_SECONDS, Outcome
from fuzzloom.blackbox.target import INPUT_MARK, Target
from fuzzloom.errors import FuzzloomError
from fuzzloom.isolation.guard import die_with_parent
from fuzzloom.isolation.limits import ExitKind, Watchdog

# The end is kept too, since that is where a program says why it died.
HEAD_BYTES, TAIL_BYTES = 256 << 10, 64 << 10
_PIPE_BYTES = 1 << 20  # the most that a pipe holds
_MEMORY_EVERY_SECONDS = 0.25
_EXIT_SECONDS = 0.0005


def find_program(name: str) -> str:
    """On PATH, else among the scripts that pip installed beside fuzzloom."""
    if found := shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts")):
        return found
    if Path(name).is_file():
        advice = "make it executable, or put its interpreter first"
        raise FuzzloomError(
            f"cannot run {name}: write ./{name}"
            if os.access(name, os.X_OK)
            else f"cannot run {name}: {advice}"
        )
    raise FuzzloomError(f"the program {name!r} was not found: install it, or give its path")


class _Capture:
    def __init__(self) -> None:
        self._kept = bytearray()
        self.capped = False

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if len(self._kept) > HEAD_BYTES + TAIL_BYTES:
            del self._kept[HEAD_BYTES:-TAIL_BYTES]
            self.capped = True

    def content(self) -> bytes:
        gap = b"\n[output left out]\n" if self.capped else b""
        return bytes(self._kept[:HEAD_BYTES] + gap + self._kept[HEAD_BYTES:])

    def take(self) -> bytes:
        kept, self._kept = self._kept, bytearray()
        return bytes(kept)


def _prepare_child(parent: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    die_with_parent(parent)


class CommandRunner:
    """A run that fails is looked into before its outcome is given. One that passes is never touched."""

    def __init__(self, target: Target) -> None:
        program = find_program(target.argv[0])
        self._limits = target.limits
        self._scratch = tempfile.TemporaryDirectory(prefix="fuzzloom-", ignore_cleanup_errors=True)
        self._file = Path(self._scratch.name, "run", f"input{target.suffix}")
        self._argv = [program, *(word.replace(INPUT_MARK, str(self._file)) for word in target.argv[1:])]
        self._on_stdin = not any(INPUT_MARK in word for word in target.argv[1:])
        self._process: subprocess.Popen[bytes] | None = None
        self._steps: Generator[None, None, Outcome] | None = None
        self._captures = _Capture(), _Capture()
        self._measured = 0.0
        self.open_pipes: dict[int, _Capture] = {}
        self.locating = False

    def start(self, data: bytes) -> None:
        self.locating = False
        self._spawn(self._argv, data)
        self._steps = self._run(data)

    def poll(self, wait: float) -> Outcome | None:
        assert self._steps
        if wait:
            wait_for_any([self])
        self._read()
        try:
            next(self._steps)
        except StopIteration as done:
            return cast(Outcome, done.value)
        return None

    def _run(self, data: bytes) -> Generator[None, None, Outcome]:
        limit = yield from self._wait()
        if limit == "timeout":
            assert self._process
            outcome = self._outcome(-signal.SIGKILL, limit)
            self.locating = True
            place = yield from locate_hang(self._process.pid, self._take_printed)
            self._end()
            return outcome._replace(place=place)
        outcome = self._outcome(self._end(), limit)
        if not limit and lacks_stack(outcome.stdout + outcome.stderr):
            self._spawn(self._argv, data, asking_for_stacks(os.environ))
            yield from self._wait()
            second = self._outcome(self._end(), None)
            outcome = outcome._replace(with_stacks=(second.stdout, second.stderr))
        if not limit and (-outcome.code in FATAL_SIGNALS or outcome.code in PASSED_ON) and ptrace.SUPPORTED:
            outcome = outcome._replace(place=(yield from self._trace(data)))
        return outcome

    def _wait(self) -> Generator[None, None, ExitKind | None]:
        assert self._process
        # The exit ends the run, not the end of the output: what it started may hold the pipes open.
        while self._process.poll() is None:
            if limit := self._limit_passed():
                return limit
            yield
        return None

    def _trace(self, data: bytes) -> Generator[None, None, str]:
        # The shell stops itself, so that the command is traced from its first instruction.
        pid = self._spawn(["/bin/sh", "-c", 'kill -STOP $$; exec "$@"', "sh", *self._argv], data)
        self.locating = True
        place = ""
        with suppress(OSError):
            os.waitid(os.P_PID, pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            ptrace.follow(pid)
            os.kill(pid, signal.SIGCONT)
            with closing(locate_crash(pid)) as steps:
                try:
                    while not self._limit_passed():
                        yield next(steps)
                except StopIteration as done:
                    place = done.value
        self._end()
        return place

    def _spawn(self, argv: Sequence[str], data: bytes, environment: Mapping[str, str] | None = None) -> int:
        # What the last run wrote beside its input must not change this one.
        shutil.rmtree(self._file.parent, ignore_errors=True)
        self._file.parent.mkdir(exist_ok=True)
        self._file.write_bytes(data)
        with (self._file if self._on_stdin else Path(os.devnull)).open("rb") as stdin:
            try:
                self._process = process = subprocess.Popen(
                    argv,
                    env=environment,
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                    preexec_fn=partial(_prepare_child, os.getpid()),
                )
            except OSError as error:
                raise FuzzloomError(
                    f"cannot start {self._argv[0]}: {error.strerror}. If it is a script, check its #! line"
                ) from None
        assert process.stdout and process.stderr
        self._captures = _Capture(), _Capture()
        self.open_pipes = {
            process.stdout.fileno(): self._captures[0],
            process.stderr.fileno(): self._captures[1],
        }
        self._watchdog, self._measured = Watchdog(self._limits, partial(_family_rss_mb, process.pid)), 0.0
        return process.pid

    def _outcome(self, code: int, limit: ExitKind | None) -> Outcome:
        # The folder's name is random, and must not tell two equal results apart.
        folder = bytes(self._file.parent) + b"/"
        stdout, stderr = (capture.content().replace(folder, b"") for capture in self._captures)
        return Outcome(code, stdout, stderr, limit, any(capture.capped for capture in self._captures))

    def _take_printed(self) -> str:
        return b"".join(capture.take() for capture in self._captures).decode(errors="replace")

    def _read(self) -> None:
        for descriptor in select.select(list(self.open_pipes), [], [], 0)[0]:
            if chunk := os.read(descriptor, _PIPE_BYTES):
                self.open_pipes[descriptor].add(chunk)
            else:
                del self.open_pipes[descriptor]

    def _limit_passed(self) -> ExitKind | None:
        # Adding up a family's memory reads all of /proc.
        if measure := self._watchdog.seconds - self._measured >= _MEMORY_EVERY_SECONDS:
            self._measured = self._watchdog.seconds
        passed = self._watchdog.look(measure)
        return passed.kind if passed else None

    def _end(self) -> int:
        process, self._process = self._process, None
        assert process
        with process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            self._read()
            self.open_pipes = {}
        return process.returncode

    def close(self) -> None:
        if self._steps:
            self._steps.close()
        if self._process:
            self._end()
        self._scratch.cleanup()


def wait_for_any(running: Sequence[CommandRunner]) -> None:
    """Sleep until one of them may have news. One whose pipes have closed is about to exit."""
    quiet = all(runner.open_pipes and not runner.locating for runner in running)
    seconds = POLL_SECONDS if quiet else _EXIT_SECONDS
    select.select([pipe for runner in running for pipe in runner.open_pipes], [], [], seconds)


def _family_rss_mb(pid: int) -> float:
    total = 0
    with suppress(psutil.Error):
        leader = psutil.Process(pid)
        for process in (leader, *leader.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total / 2**20
