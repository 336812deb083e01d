"""Running a plain Atheris harness up to its call of `Fuzz`, and noting what it asks of Atheris."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TypeVar

import atheris
from greenlet import getcurrent, greenlet

from fuzzloom.adapters.adapted import imports_of, libraries_among
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.loader import new_module, run_module
from fuzzloom.harness.pattern import CustomCrossover, CustomMutator

F = TypeVar("F")

# A harness imports these for its own needs. Any other standard module may be what it tests.
_PLUMBING = frozenset(
    [
        "__future__",
        "abc",
        "asyncio",
        "atexit",
        "collections",
        "contextlib",
        "copy",
        "dataclasses",
        "enum",
        "functools",
        "importlib",
        "inspect",
        "io",
        "itertools",
        "logging",
        "math",
        "operator",
        "os",
        "pathlib",
        "random",
        "shutil",
        "signal",
        "struct",
        "subprocess",
        "sys",
        "tempfile",
        "threading",
        "time",
        "traceback",
        "types",
        "typing",
        "unittest",
        "warnings",
    ]
)
# A script that is dropped is unwound, and would leave the `with` blocks that stand around its `Fuzz()`.
_suspended: list[greenlet] = []


class Setup(NamedTuple):
    arguments: list[str]
    test_one_input: Callable[[bytes], object]
    custom_mutator: CustomMutator | None
    custom_crossover: CustomCrossover | None


class Script:
    def __init__(self, path: Path) -> None:
        self._path, self.module = path, new_module(path)
        self._own_name = self.module.__name__
        self._setup: Setup | None = None
        self._loader = getcurrent()
        self._earlier = set(sys.modules)
        self._included: list[str] = []
        self._excluded: set[str] = set()
        self._in_blocks: set[str] = set()  # what was first imported inside `instrument_imports`
        self._wants_all = False

    def run_up_to_fuzz(self) -> Setup:
        """The script stays suspended there, so whatever it has opened or patched stays so."""
        # For good, since a run may call these too. Our own tracing takes their place.
        atheris.instrument_all, atheris.instrument_imports = self._instrument_all, self._instrument_imports
        atheris.instrument_func = _unchanged
        atheris.enabled_hooks = set()  # probes see regexes and strings already, and these hooks break imports
        self.module.__name__, sys.modules["__main__"] = "__main__", self.module
        _suspended.append(script := greenlet(run_module))
        real = atheris.Setup, atheris.Fuzz, sys.argv
        atheris.Setup, atheris.Fuzz, sys.argv = self._note_setup, self._loader.switch, [str(self._path)]
        try:
            script.switch(self.module)
        finally:
            atheris.Setup, atheris.Fuzz, sys.argv = real
        if script.dead or self._setup is None:
            raise FuzzloomError(
                f"{self._path} must call atheris.Setup() and then atheris.Fuzz(), and does not"
            )
        self._loader.gr_context = script.gr_context and script.gr_context.copy()
        return self._setup

    def _note_setup(
        self,
        args: Sequence[str],
        test_one_input: Callable[[bytes], object],
        *,
        custom_mutator: CustomMutator | None = None,
        custom_crossover: CustomCrossover | None = None,
        **ignored: object,
    ) -> list[str]:
        self._setup = Setup(list(args), test_one_input, custom_mutator, custom_crossover)
        return list(args)

    def _instrument_all(self) -> None:
        self._wants_all = True

    @contextmanager
    def _instrument_imports(
        self,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        *_: object,
        **__: object,
    ) -> Iterator[None]:
        before = set(sys.modules)
        yield
        self._in_blocks |= sys.modules.keys() - before
        self._included += include or ()
        self._excluded.update(exclude or ())

    def targets(self) -> list[str]:
        """The libraries that it has brought in, as far as `include` and `exclude` allow."""
        named = imports_of(self._path)
        new = [name for name in sys.modules if name not in self._earlier]
        # The libraries that it names are what it tests, whether or not its author traced them.
        traced = new if self._wants_all else [] if self._included else sorted(self._in_blocks)
        chosen = [name.partition(".")[0] for name in self._included]
        if self._wants_all or not chosen:
            chosen += libraries_among([*named, *traced])
        standard = [
            name
            for name in named
            if (top := name.partition(".")[0]) in sys.stdlib_module_names and top not in _PLUMBING
        ]
        chosen += [name for name in standard if not chosen or (name in traced and name in self._in_blocks)]
        targets = [name for name in dict.fromkeys(chosen) if name not in self._excluded and find_spec(name)]
        # With no library loaded, the code under test is the script's own.
        return targets if sys.modules.keys() & targets else [*targets, self._own_name]


def _unchanged(function: F) -> F:
    return function
