"""Importing a harness file without fuzzing it."""

import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import make_importable
from fuzzloom.harness.script import missing_library
from fuzzloom.harness.target.packages import TARGETS, Targets

_USES_KIT = re.compile(rb"\b(fuzz_common|fuzzloom)\b|\bimport\b.*\binstrument\b(?!_)")
_USES_FUZZER = re.compile(rb"^\s*@[\w.]+\.(pattern|machine)\(|fuzzer\.main\(\)", re.MULTILINE | re.IGNORECASE)


class Loaded(BaseException):
    """The harness has called `main` outside a `__main__` block."""


def makes_fuzzer(path: Path) -> bool:
    """Whether the file makes a Fuzzer or gives one patterns, judged without running it."""
    if path.suffix != ".py" or not path.is_file():
        return False
    source = path.read_bytes()
    return bool(_USES_KIT.search(source) and re.search(rb"\bFuzzer\(", source)) or bool(
        _USES_FUZZER.search(source)
    )


def load_fuzzer(path: Path) -> Harness:
    """Run the file as `python FILE` would, short of its `__main__` block, and return its fuzzer."""
    module = new_module(path)
    run_module(module)
    fuzzers = {value for value in vars(module).values() if isinstance(value, Harness)}
    if len(fuzzers) != 1:
        raise FuzzloomError(f"{path} must have one Fuzzer at its top level, and has {len(fuzzers)}")
    return fuzzers.pop()


def new_module(path: Path) -> ModuleType:
    """The module of a script that has not run yet, with its folder and its project on the search path."""
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    make_importable(path.parent)
    spec = spec_from_loader(name := f"harness_{path.stem}", SourceFileLoader(name, str(path)))
    assert spec is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    vars(module)[TARGETS] = Targets(loading=True)
    return module


def run_module(module: ModuleType) -> None:
    path = Path(module.__file__ or "")
    with loading(path):
        # Compiled afresh, as a script is: a cached copy can miss an edit made within the same second.
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))


@contextmanager
def loading(path: Path) -> Iterator[None]:
    """Whatever goes wrong while the file is imported becomes an error that names it."""
    try:
        yield
    except Loaded:
        pass
    except FuzzloomError:
        raise
    except ModuleNotFoundError as error:
        raise missing_library(error, path) from None
    except (Exception, SystemExit) as error:
        lines = [
            step.lineno for step in traceback.extract_tb(error.__traceback__) if step.filename == str(path)
        ]
        where = f", line {lines[-1]}" if lines else ""
        raise FuzzloomError(f"cannot load {path}{where}: {type(error).__name__}: {error}") from error
