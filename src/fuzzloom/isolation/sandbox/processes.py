"""The rules for processes, signals and the network: all are blocked."""

from functools import partial
from types import FrameType
from typing import Any

from fuzzloom.isolation import injection
from fuzzloom.isolation.sandbox.rule import (
    NETWORK,
    PROCESS,
    SIGNAL,
    TERMINAL,
    Blocked,
    Rule,
    module_of,
    text_of,
)

_ALWAYS = {
    PROCESS: "os.exec os.fork os.forkpty os.posix_spawn os.spawn os.startfile pty.spawn webbrowser.open"
    " _posixsubprocess.fork_exec",
    SIGNAL: "os.kill os.killpg signal.pthread_kill signal.raise_signal signal.pidfd_send_signal signal.alarm"
    " signal.setitimer",
    NETWORK: "socket.bind socket.connect socket.getaddrinfo socket.gethostbyaddr socket.gethostbyname"
    " socket.getnameinfo socket.sendmsg socket.sendto socket.sethostname syslog.syslog",
    TERMINAL: "builtins.input builtins.breakpoint",
    "change the process": "os.chdir os.chroot resource.setrlimit resource.prlimit",
}


def process_rules() -> dict[str, Rule]:
    always = {e: partial(_always, action, e) for action, events in _ALWAYS.items() for e in events.split()}
    return {**always, "os.system": _system, "subprocess.Popen": _popen, "socket.__new__": _socket}


def _always(action: str, event: str, arguments: tuple[Any, ...], frame: FrameType) -> Blocked:
    return Blocked(action, event)


def _system(arguments: tuple[Any, ...], frame: FrameType) -> Blocked:
    command = text_of(arguments[0])
    return Blocked(PROCESS, command, injection.SHELL if injection.in_command(command) else "")


def _popen(arguments: tuple[Any, ...], frame: FrameType) -> Blocked:
    given = arguments[1]
    words = [text_of(word) for word in (given if isinstance(given, list | tuple) else [given])]
    return Blocked(PROCESS, " ".join(words), injection.SHELL if injection.in_arguments(words) else "")


def _socket(arguments: tuple[Any, ...], frame: FrameType) -> Blocked | None:
    """An event loop wakes itself through a pair of sockets, which leads nowhere else."""
    in_pair = frame.f_back and (module_of(frame.f_back), frame.f_back.f_code.co_name) == (
        "socket",
        "socketpair",
    )
    return None if in_pair else Blocked(NETWORK, "a socket")
