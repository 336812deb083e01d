"""The hook: when it applies, and what becomes of a call that a rule blocks."""

import io
import os
import sys
import tempfile
from _thread import get_ident
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from fuzzloom.errors import FuzzloomError
from fuzzloom.isolation.sandbox.execution import Execution
from fuzzloom.isolation.sandbox.files import DESCRIPTOR_WRITES, Files
from fuzzloom.isolation.sandbox.processes import process_rules
from fuzzloom.isolation.sandbox.rule import Blocked, Rule, caller_of, stack

_KIT = Path(sys._getframe().f_code.co_filename).parents[2]
# What these call is the kit's own work. The rest of the kit calls the target, or builds its values.
_TRUSTED = tuple(
    f"{_KIT / name}{os.sep}"
    for name in ("engine", "tracing", "findings", "reports", "isolation", "scaffold/reading")
)
# Python raises no event for these, so each is wrapped in a function that does.
_SILENT = (
    "os.chroot os.mkfifo os.mknod _posixsubprocess.fork_exec signal.alarm signal.pidfd_send_signal"
    " signal.raise_signal signal.setitimer _dbm.open _gdbm.open"
)


class _NoTerminal(io.TextIOBase):
    def _refuse(self, *_: object) -> Any:
        sys.audit("builtins.input", "")

    read = readline = _refuse

    @property
    def buffer(self) -> "_NoTerminal":
        return self


class Sandbox:
    """A process has one, since an audit hook cannot be removed. `sandbox()` gives it."""

    def __init__(self) -> None:
        # Between runs, the target's threads and finalizers are still held back, by this exception.
        self.is_target: Callable[[str], object] = lambda file: False
        self.stop: type[BaseException] = SystemExit
        self._on_block: Callable[[Blocked], NoReturn] | None = None
        self._payload = b""
        self._runner = 0
        self._has_threads = False
        self._outer: tuple[Any, ...] = ()
        null = Path(os.devnull).open("w", errors="backslashreplace")  # noqa: SIM115
        self._streams = _NoTerminal(), null, null, null, null
        self._files = files = Files(lambda: self._payload)
        self._rules: dict[str, Rule] = {
            **process_rules(),
            **files.rules(),
            **Execution(lambda: self._payload, lambda file: self.is_target(file), files.root).rules(),
            **dict.fromkeys(("_thread.start_new_thread", "_thread.start_joinable_thread"), self._thread),
        }
        for event in *_SILENT.split(), *DESCRIPTOR_WRITES:
            _make_audited(event)
        self._is_new = True  # in this process
        os.register_at_fork(after_in_child=lambda: setattr(self, "_is_new", True))
        if os.isatty(0):  # `os.read(0)` raises no event
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        sys.addaudithook(self._hook())

    def enter(self, payload: bytes, on_block: Callable[[Blocked], NoReturn]) -> None:
        if self._is_new:
            self._is_new = False
            self._files.note_descriptors()
        self._outer = sys.stdin, sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__, tempfile.tempdir
        sys.stdin, sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__ = self._streams  # type: ignore[misc]
        tempfile.tempdir = self._files.scratch
        self._payload, self._runner, self._on_block = payload, get_ident(), on_block

    def leave(self) -> None:
        self._on_block = None
        sys.stdin, sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__, tempfile.tempdir = self._outer  # type: ignore[misc]

    @contextmanager
    def importing(self, advice: str) -> Iterator[None]:
        """A blocked call is a PermissionError here, which a package that only probes its machine survives."""
        blocked: list[Blocked] = []

        def on_block(call: Blocked) -> NoReturn:
            blocked.append(call)
            raise PermissionError(f"the sandbox does not let it {call.action}")

        had_threads = self._has_threads
        self.enter(b"", on_block)
        try:
            yield
        except Exception as error:
            if not blocked:
                raise
            what = f"{blocked[-1].action} ({blocked[-1].detail})"
            raise FuzzloomError(f"the import would {what}, which the sandbox blocks: {advice}") from error
        finally:
            self.leave()
            # The kit has yet to open its descriptors and start its threads, which are not the target's.
            self._is_new, self._has_threads = True, had_threads

    def _hook(self) -> Callable[[str, tuple[Any, ...]], None]:
        rules = self._rules

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in rules and (frame := sys._getframe().f_back) and self._applies(frame):
                self._judge(rules[event], arguments, frame)

        return hook

    def _applies(self, frame: FrameType) -> bool:
        if self._on_block or (self._has_threads and get_ident() != self._runner):
            return True
        return any(self.is_target(each.f_code.co_filename) for each in stack(frame))

    def _judge(self, rule: Rule, arguments: tuple[Any, ...], frame: FrameType) -> None:
        caller = caller_of(frame)
        if caller.f_code.co_filename.startswith(_TRUSTED) or not (blocked := rule(arguments, frame)):
            return
        if on_block := self._on_block:
            on_block(blocked._replace(caller=(caller.f_code, caller.f_lasti)))
        raise self.stop

    def _thread(self, arguments: tuple[Any, ...], frame: FrameType) -> None:
        self._has_threads = True


@cache
def sandbox() -> Sandbox:
    return Sandbox()


def _make_audited(event: str) -> None:
    module_name, _, name = event.partition(".")
    with suppress(ImportError, AttributeError):  # this system lacks it
        module = import_module(module_name)
        function = getattr(module, name)

        @wraps(function)
        def audited(*arguments: object, **settings: object) -> object:
            sys.audit(event, *arguments or [""])
            return function(*arguments, **settings)

        setattr(module, name, audited)
