"""The `fuzzloom` command. Each command is a module with `configure(parser)` and `execute(args)`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from fuzzloom.errors import EXIT_ERROR, FuzzloomError
from fuzzloom.harness.layout import start_here
from fuzzloom.terminal import say

COMMANDS = (
    "run",
    "fuzz",
    "list",
    "replay",
    "minimize",
    "export",
    "accept",
    "corpus",
    "coverage",
    "report",
    "generate",
    "blackbox",
    "init",
    "doctor",
    "build",
    "integrate",
)
_TAKE_A_COMMAND = ("blackbox", "minimize", "replay")
_RUN_PROGRAMS = (*_TAKE_A_COMMAND, "export", "generate")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # here, since it takes a sixth of a command's start-up

        print("fuzzloom", version("fuzzloom"))
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="fuzzloom", description="Run fuzzers and work with their findings.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    own_process, argv = argv is None, list(sys.argv[1:] if argv is None else argv)
    for name in _needed(argv):
        module = importlib.import_module(f"{__name__}.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__)
        module.configure(command)
        command.set_defaults(execute=module.execute)
    own, command_line = _split(argv) if argv and argv[0] in _TAKE_A_COMMAND else (argv, [])
    args = parser.parse_args(own, argparse.Namespace(command=command_line))
    start_here()
    if own_process and argv[0] in _RUN_PROGRAMS:
        from fuzzloom.isolation.guarded import under_guard

        return under_guard(lambda: _execute(args))
    return _execute(args)


def _needed(argv: Sequence[str]) -> Sequence[str]:
    """One command does not pay for the imports of the others."""
    if argv == ["--version"]:
        return ()
    return argv[:1] if argv and argv[0] in COMMANDS else COMMANDS


def _split(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """Our own arguments, and all that follows `--`, which argparse would mix with the positionals."""
    own, words = [], iter(argv)
    for word in words:
        if word == "--":
            break
        # Its value may start with a dash.
        own.append(f"{word}={next(words, '')}" if word == "--executor-args" else word)
    return own, list(words)


def _execute(args: argparse.Namespace) -> int:
    try:
        return int(args.execute(args))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_ERROR
    except (FuzzloomError, OSError) as error:
        say(f"fuzzloom: {error}")
        return EXIT_ERROR
    except KeyboardInterrupt:
        return 130
