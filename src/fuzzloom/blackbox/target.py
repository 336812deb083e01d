"""What is fuzzed, as plain data: made from the flags, stored in a finding, and read back from it."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fuzzloom.blackbox.names import look_up
from fuzzloom.blackbox.plugins import functions
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import META, Finding
from fuzzloom.isolation.limits import Limits

INPUT_MARK = "@@"
# A suffix ends up in a command line, which may be a shell's.
SUFFIX = re.compile(r"(\.\w[\w+]{0,15}){0,2}", re.ASCII)

_COMMANDS = ("script", "c_compiler", "clang_format")


def executors() -> dict[str, str]:
    """The name of the target that each value of --executor stands for."""
    names = {f"{name}_executor": name for name in (*_COMMANDS, *functions())}
    return names | {"output_formatter_clang_format": "clang_format"}


@dataclass(frozen=True)
class Target:
    name: str
    argv: tuple[str, ...] = ()  # empty for the function of that name
    suffix: str = ""
    ok_exit: tuple[int, ...] = ()
    ignore: tuple[str, ...] = ()
    lossless: bool = False
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if not SUFFIX.fullmatch(self.suffix):
            raise FuzzloomError(f"{self.suffix!r} is not a file suffix, such as .c")
        if self.ignore and not self.argv:
            raise FuzzloomError(f"--ignore is for commands, and {self.name} is a Python executor")
        for pattern in self.ignore:
            try:
                re.compile(pattern.encode())
            except (re.error, UnicodeError, RecursionError, OverflowError) as error:
                raise FuzzloomError(f"{pattern!r} is not a regular expression: {error}") from None

    @property
    def fuzzer(self) -> str:
        return f"blackbox-{self.name}"

    @property
    def label(self) -> str:
        return shlex.join(self.argv) or f"{self.name}_executor"

    def stored(self) -> dict[str, Any]:
        """The `command` of meta.json."""
        return {
            "argv": list(self.argv),
            "suffix": self.suffix,
            "ok_exit": list(self.ok_exit),
            "ignore": list(self.ignore),
            "lossless": self.lossless,
        }


def stored_target(finding: Finding, most: Limits) -> Target:
    name, command = finding.meta["pattern"], finding.meta["command"]

    def list_of(key: str, kind: type) -> bool:
        return type(command.get(key)) is list and all(type(item) is kind for item in command[key])

    sound = {
        "argv": list_of("argv", str) and _can_be_run(name, command["argv"]),
        "suffix": type(command.get("suffix")) is str,
        "ok_exit": list_of("ok_exit", int),
        "ignore": list_of("ignore", str),
        "lossless": type(command.get("lossless")) is bool,
    }
    if wrong := [key for key, ok in sound.items() if not ok]:
        raise FuzzloomError(f'{finding.folder / META} is damaged: "{wrong[0]}" of its command is not valid')
    argv, ok_exit, ignore = (tuple(command[key]) for key in ("argv", "ok_exit", "ignore"))
    return Target(name, argv, command["suffix"], ok_exit, ignore, command["lossless"], finding.limits(most))


def _can_be_run(name: str, argv: Sequence[str]) -> bool:
    # Of the surrogates, only those that stand for a byte can be passed to a program.
    return not re.search("[\0\ud800-\udc7f\udd00-\udfff]", "".join(argv)) if argv else name in functions()


def resolve(executor: str | None, arguments: str, command: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The target's name and command line, from --executor, --executor-args and what follows `--`."""
    name = executor or "script"
    if name not in executors().values():
        name = look_up("executor", name, executors())
    try:
        words = shlex.split(arguments)
    except ValueError as error:
        raise FuzzloomError(f"cannot split --executor-args {arguments!r}: {error}") from None
    if command and (words or name != "script"):
        raise FuzzloomError("give either a command after -- or an executor with its arguments, not both")
    if name in functions():
        if words:
            raise FuzzloomError(f"{name}_executor takes no --executor-args")
        return name, ()
    argv = tuple(command or _command_line(name, words))
    return re.sub(r"[^\w.-]", "_", Path(argv[0]).name, flags=re.ASCII)[:60], argv


def _command_line(executor: str, words: list[str]) -> list[str]:
    if executor == "script":
        if not words:
            raise FuzzloomError("name what to fuzz: a command after --, as in `-- CMD @@`, or an --executor")
    elif not words or words[0].startswith("-"):
        words = ["cc" if executor == "c_compiler" else "clang-format", *words]
    if executor == "c_compiler":
        # Assembly is a result to measure, and with -S there is never a program that could be run.
        words = [words[0], "-x", "c", "-S", *([] if "-o" in words else ["-o", "-"]), *words[1:]]
    return words if any(INPUT_MARK in word for word in words) else [*words, INPUT_MARK]
