"""`Fuzzer` and `instrument`: what a harness is written with. The engine is loaded only in order to fuzz."""

import re
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from types import FrameType, TracebackType
from typing import NoReturn, Self

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import FROZEN
from fuzzloom.harness.loader import Loaded
from fuzzloom.harness.script import missing_library, prepare_script, show_mistakes_plainly
from fuzzloom.harness.target.packages import check_names, targets_being_named
from fuzzloom.harness.target.source import source_lines
from fuzzloom.isolation.exits import exit_with, with_way_out
from fuzzloom.isolation.sharing import serve_if_relaunched
from fuzzloom.reports.counting.state import BaseFuzzerState


class instrument:
    """Import the code under test inside this. The packages named are traced once fuzzing starts."""

    def __init__(self, *packages: str) -> None:
        caller = sys._getframe(1).f_globals
        self._file = caller.get("__file__", "")
        if caller.get("__name__") == "__main__":
            prepare_script(self._file)  # before the slow imports, which a restart would repeat
        check_names(packages)
        self._packages = packages

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            for package in self._packages if error is None else ():
                targets_being_named().add(package)
        except ModuleNotFoundError as missing:
            error = missing
        if isinstance(error, ModuleNotFoundError):
            raise missing_library(error, Path(self._file)) from None


class Fuzzer(Harness):
    """A named set of weighted patterns."""

    def __new__(cls, *arguments: object, **settings: object) -> Self:
        if sys._getframe(1).f_globals.get("__name__") == "__main__":
            show_mistakes_plainly()
        return super().__new__(cls)

    @cached_property
    def state(self) -> BaseFuzzerState:
        return BaseFuzzerState(self.patterns)

    def main(self) -> NoReturn:
        """Fuzz as the command line says, then exit."""
        if self.targets.loading:
            raise Loaded
        serve_if_relaunched(self)
        prepare_script(self.filename)
        self.command = [sys.executable, *(sys.argv if FROZEN else sys.orig_argv)[1:]]
        self._check(sys._getframe(1))
        fuzz(self, sys.argv[1:])

    def _check(self, caller: FrameType) -> None:
        below = source_lines(caller.f_code.co_filename)[caller.f_lineno :]
        if caller.f_code.co_name == "<module>" and any(
            re.match(r"@[\w.]+\.(pattern|machine)\(", line) for line in below
        ):
            raise FuzzloomError(
                "a pattern stands below `fuzzer.main()`, where it would never run: move it up"
            )


def fuzz(harness: Harness, arguments: Sequence[str]) -> NoReturn:
    """Fuzz as a harness's command line says, then exit."""
    from fuzzloom.engine.options import parse_options

    options = parse_options(harness.path.name, f"The fuzzer {harness.name}.", [*harness.flags, *arguments])
    harness.prepare()
    if not harness.patterns:
        raise FuzzloomError(f"fuzzer {harness.name} has no pattern: add one with @fuzzer.pattern(weight=1)")
    for _, names in harness.mutators:
        if unknown := set(names) - harness.patterns.keys():
            raise FuzzloomError(f"a mutator names the pattern {min(unknown)}, which {harness.name} lacks")
    try:
        from fuzzloom.engine.supervisor import session
    except ImportError as error:
        raise FuzzloomError(f"fuzzing needs Atheris, which has wheels for Linux on x86-64: {error}") from None
    state = harness.state if isinstance(harness, Fuzzer) else BaseFuzzerState(harness.patterns)
    exit_with(with_way_out(lambda: session.fuzz(harness, state, options)))
