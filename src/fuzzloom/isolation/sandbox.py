"""An audit hook that keeps a target from acting on the machine.

It stops accidents, and is no defence against code that means to escape. Native code is beyond its sight.
"""

import dis
import io
import os
import shutil
import stat
import sys
import tempfile
from _thread import get_ident
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial, wraps
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FrameType
from typing import Any, NamedTuple, NoReturn, TypeAlias

import psutil

from fuzzloom.isolation import injection

_HERE = sys._getframe().f_code.co_filename
_KIT = Path(_HERE).parents[1]
# What these call is the kit's own work. The rest of the kit calls the target, or builds its values.
_TRUSTED = tuple(
    f"{_KIT / name}{os.sep}"
    for name in ("engine", "tracing", "findings", "reports", "isolation", "scaffold/reading")
)
_STANDARD = sys.stdlib_module_names
_SCRATCH = "fuzzloom-scratch-"
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_HARMLESS_DEVICES = frozenset({os.devnull, "/dev/random", "/dev/urandom"})
# They compile only names that they have checked.
_CLASS_MAKERS = frozenset({"collections", "dataclasses", "enum"})
_ANNOTATION_READERS = frozenset({"annotationlib", "inspect", "typing", "typing_extensions"})

_WRITE, _PROCESS, _SIGNAL = "write a file", "start a process", "send a signal"
_NETWORK, _TERMINAL, _RUN = "use the network", "read the terminal", "run code"
_ALWAYS = {
    _PROCESS: "os.exec os.fork os.forkpty os.posix_spawn os.spawn os.startfile pty.spawn webbrowser.open"
    " _posixsubprocess.fork_exec",
    _SIGNAL: "os.kill os.killpg signal.pthread_kill signal.raise_signal signal.pidfd_send_signal signal.alarm"
    " signal.setitimer",
    _NETWORK: "socket.bind socket.connect socket.getaddrinfo socket.gethostbyaddr socket.gethostbyname"
    " socket.getnameinfo socket.sendmsg socket.sendto socket.sethostname syslog.syslog",
    _TERMINAL: "builtins.input builtins.breakpoint",
    "change the process": "os.chdir os.chroot resource.setrlimit resource.prlimit",
}
# For each event, the places among its arguments of the paths that it changes, and of their `dir_fd`.
_CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    "os.chmod": ((0, 2),),
    "os.chown": ((0, 3),),
    "os.link": ((0, 2), (1, 3)),
    "os.mkdir": ((0, 2),),
    "os.mkfifo": ((0, None),),
    "os.mknod": ((0, None),),
    "os.remove": ((0, 1),),
    "os.removexattr": ((0, None),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.setxattr": ((0, None),),
    "os.symlink": ((1, 2),),
    "os.truncate": ((0, None),),
    "os.utime": ((0, 3),),
    "_dbm.open": ((0, None),),
    "_gdbm.open": ((0, None),),
}
# Python raises no event for these, so each is wrapped in a function that does.
_SILENT = (
    "os.chroot os.mkfifo os.mknod _posixsubprocess.fork_exec signal.alarm signal.pidfd_send_signal"
    " signal.raise_signal signal.setitimer _dbm.open _gdbm.open"
)


class Blocked(NamedTuple):
    """A call that did not happen."""

    action: str  # what it would have done
    detail: str
    sink: str = ""  # what fuzzed text reached, if it did
    caller: tuple[CodeType, int] | None = None  # the innermost code outside the standard library


Rule: TypeAlias = Callable[[tuple[Any, ...], FrameType], Blocked | None]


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
        self._source = ""  # what was compiled last
        self._runner = 0
        self._has_threads = False
        self._outer: tuple[Any, ...] = ()
        null = Path(os.devnull).open("w", errors="backslashreplace")  # noqa: SIM115
        self._streams = _NoTerminal(), null, null
        self._inherited = {(number, _inode(number)) for number in map(int, os.listdir("/dev/fd"))}  # noqa: PTH208
        self._root = _new_folder()
        self.scratch = tempfile.mkdtemp(dir=self._root)
        self._rules: dict[str, Rule] = {
            **{e: partial(_always, action, e) for action, events in _ALWAYS.items() for e in events.split()},
            **{event: partial(self._change, places) for event, places in _CHANGES.items()},
            **dict.fromkeys(("os.listdir", "os.scandir"), lambda args, frame: self._climb(args[0], frame)),
            **dict.fromkeys(("ctypes.dlopen", "ctypes.dlsym"), _native),
            **dict.fromkeys(("_thread.start_new_thread", "_thread.start_joinable_thread"), self._thread),
            **dict.fromkeys(("marshal.load", "marshal.loads"), _marshal),
            "open": self._open,
            "sqlite3.connect": self._database,
            "os.system": _system,
            "subprocess.Popen": _popen,
            "socket.__new__": _socket,
            "compile": self._compile,
            "exec": self._exec,
            "pickle.find_class": self._find_class,
        }
        for event in _SILENT.split():
            _make_audited(event)
        if os.isatty(0):  # `os.read(0)` raises no event
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        sys.addaudithook(self._hook())

    def enter(self, payload: bytes, on_block: Callable[[Blocked], NoReturn]) -> None:
        self._outer = sys.stdin, sys.stdout, sys.stderr, tempfile.tempdir
        sys.stdin, sys.stdout, sys.stderr = self._streams
        tempfile.tempdir = self.scratch
        self._payload, self._runner, self._on_block = payload, get_ident(), on_block

    def leave(self) -> None:
        self._on_block = None
        sys.stdin, sys.stdout, sys.stderr, tempfile.tempdir = self._outer

    def _hook(self) -> Callable[[str, tuple[Any, ...]], None]:
        rules = self._rules

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in rules and (frame := sys._getframe().f_back) and self._applies(frame):
                self._judge(rules[event], arguments, frame)

        return hook

    def _applies(self, frame: FrameType) -> bool:
        if self._on_block or (self._has_threads and get_ident() != self._runner):
            return True
        return any(self.is_target(each.f_code.co_filename) for each in _stack(frame))

    def _judge(self, rule: Rule, arguments: tuple[Any, ...], frame: FrameType) -> None:
        caller = _caller(frame)
        if caller.f_code.co_filename.startswith(_TRUSTED) or not (blocked := rule(arguments, frame)):
            return
        if on_block := self._on_block:
            on_block(blocked._replace(caller=(caller.f_code, caller.f_lasti)))
        raise self.stop

    def _thread(self, arguments: tuple[Any, ...], frame: FrameType) -> None:
        self._has_threads = True

    def _open(self, arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
        path, _, flags = arguments
        if isinstance(path, int):
            inherited = (path, _inode(path)) in self._inherited
            return Blocked(_WRITE if path else _TERMINAL, f"descriptor {path}") if inherited else None
        if (name := _text(path)) in _HARMLESS_DEVICES:
            return None
        if flags & _WRITING:
            return self._change(((0, None),), arguments, frame)
        if blocked := self._climb(name, frame):
            return blocked
        return Blocked(_TERMINAL, name) if _is_device(name) else None

    def _database(self, arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
        in_memory = _text(arguments[0]) in ("", ":memory:")
        return None if in_memory else self._change(((0, None),), arguments, frame)

    def _climb(self, path: object, frame: FrameType) -> Blocked | None:
        name = _text(path)
        climbs = injection.CANARY in name and injection.in_path(name, self._payload, _caller(frame).f_code)
        return Blocked("leave its folder", name, injection.PATH) if climbs else None

    def _change(
        self, places: tuple[tuple[int, int | None], ...], arguments: tuple[Any, ...], frame: FrameType
    ) -> Blocked | None:
        if _module(frame).startswith("importlib._bootstrap") and "__pycache__" in _text(arguments[0]):
            return None
        for place, folder_place in places:
            path, folder = arguments[place], -1 if folder_place is None else arguments[folder_place]
            name = f"/dev/fd/{path}" if isinstance(path, int) else _text(path)
            if blocked := self._climb(name, frame):
                return blocked
            whole = Path(f"/dev/fd/{folder}" if (folder or 0) > 0 else "", name)
            # A call may act on a link or on what it points to, so both must be inside.
            if "\0" in name or not (
                self._holds(whole) and (isinstance(path, int) or self._holds(whole.parent))
            ):
                return Blocked(_WRITE, name)
        return None

    def _holds(self, path: Path) -> bool:
        return (os.path.realpath(path) + os.sep).startswith(self._root + os.sep)

    def _compile(self, arguments: tuple[Any, ...], frame: FrameType) -> None:
        source = arguments[0]
        self._source = source.decode(errors="replace") if isinstance(source, bytes) else source

    def _exec(self, arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
        """Text can be changed on its way, so code runs only if it is known not to come from the input."""
        code, source = arguments[0], self._source if isinstance(self._source, str) else ""
        if not isinstance(code, CodeType):
            return None  # an error follows
        if injection.in_code(source, code):
            return Blocked(_RUN, source, injection.CODE)
        if code.co_filename.startswith(self._root):
            return Blocked(_RUN, code.co_filename)
        if (name := _imported_by_name(frame)) and not self.is_target(code.co_filename):
            chosen = name.encode(errors="replace") in self._payload
            return Blocked(_RUN, f"import {name}") if chosen else None
        module = _module(frame)
        if module in _ANNOTATION_READERS:
            named = b"(" in self._payload and all(name.encode() in self._payload for name in code.co_names)
            known = not (named and any("CALL" in step.opname for step in dis.get_instructions(code)))
        else:
            known = module in _CLASS_MAKERS or _is_constant(code, source, frame)
        return None if known or _is_importing(frame) else Blocked(_RUN, source)

    def _find_class(self, arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
        module, name = arguments
        if module == injection.CANARY:
            return Blocked(_RUN, f"{module}.{name}", injection.PICKLE)
        is_native = isinstance(getattr(sys.modules.get(module), name, None), BuiltinFunctionType)
        fuzzed = name.encode(errors="replace") in self._payload
        dangerous = fuzzed or (is_native and module in sys.stdlib_module_names)
        return Blocked(_RUN, f"{module}.{name}") if dangerous and not _is_importing(frame) else None


@cache
def sandbox() -> Sandbox:
    return Sandbox()


def _always(action: str, event: str, arguments: tuple[Any, ...], frame: FrameType) -> Blocked:
    return Blocked(action, event)


def _system(arguments: tuple[Any, ...], frame: FrameType) -> Blocked:
    command = _text(arguments[0])
    return Blocked(_PROCESS, command, injection.SHELL if injection.in_command(command) else "")


def _popen(arguments: tuple[Any, ...], frame: FrameType) -> Blocked:
    given = arguments[1]
    words = [_text(word) for word in (given if isinstance(given, list | tuple) else [given])]
    return Blocked(_PROCESS, " ".join(words), injection.SHELL if injection.in_arguments(words) else "")


def _socket(arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
    """An event loop wakes itself through a pair of sockets, which leads nowhere else."""
    in_pair = frame.f_back and (_module(frame.f_back), frame.f_back.f_code.co_name) == (
        "socket",
        "socketpair",
    )
    return None if in_pair else Blocked(_NETWORK, "a socket")


def _native(arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
    return None if _is_importing(frame) else Blocked("load native code", _text(arguments[-1]))


def _marshal(arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
    return None if _is_importing(frame) else Blocked(_RUN, "marshal")


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _module(frame: FrameType) -> str:
    name = str(frame.f_globals.get("__name__", ""))
    return name.replace("_frozen_importlib", "importlib._bootstrap")


def _caller(frame: FrameType) -> FrameType:
    for each in _stack(frame):
        file = each.f_code.co_filename
        if file != _HERE and not file.startswith("<") and _module(each).partition(".")[0] not in _STANDARD:
            return each
    return frame


def _is_importing(frame: FrameType) -> bool:
    return any(_module(each).startswith("importlib._bootstrap") for each in _stack(frame))


def _imported_by_name(frame: FrameType) -> str:
    """The module that `import_module` is about to run, if any."""
    inside = takewhile(lambda each: _module(each).startswith("importlib"), _stack(frame))
    return next((each.f_locals["name"] for each in inside if each.f_code is import_module.__code__), "")


def _is_constant(code: CodeType, source: str, frame: FrameType) -> bool:
    """Whether the caller's own source spells it out."""
    return code.co_filename == "<string>" and source in frame.f_code.co_consts


def _text(path: Any) -> str:
    return os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else ""


def _inode(descriptor: int) -> tuple[int, int] | None:
    try:
        status = os.fstat(descriptor)
    except (OSError, OverflowError):
        return None
    return status.st_dev, status.st_ino


def _is_device(name: str) -> bool:
    """A terminal, or a pipe such as the supervisor's, under any of its names."""
    try:
        mode = Path(name).stat().st_mode
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)) or name in ("/dev/stdin", "/dev/fd/0")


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


def _new_folder() -> str:
    """A fuzzing process is killed, and cannot clear up. The next one does that for it."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_SCRATCH}*-*"):
        pid = folder.name.removeprefix(_SCRATCH).partition("-")[0]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)
    return os.path.realpath(tempfile.mkdtemp(prefix=f"{_SCRATCH}{os.getpid()}-"))
