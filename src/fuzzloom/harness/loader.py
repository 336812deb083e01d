"""Importing a harness file without fuzzing it."""

import re
import sys
import traceback
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import make_importable
from fuzzloom.harness.script import missing_library
from fuzzloom.harness.target.packages import TARGETS, Targets
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.sharing import serve_if_relaunched

_USES_KIT = re.compile(rb"\b(fuzz_common|fuzzloom)\b|\bimport\b.*\binstrument\b(?!_)")
_USES_FUZZER = re.compile(rb"^\s*@[\w.]+\.(pattern|machine)\(|fuzzer\.main\(\)", re.MULTILINE | re.IGNORECASE)
_SERVE = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"


class Loaded(BaseException):
    """The harness has called `main` outside a `__main__` block."""


def looks_like_harness(path: Path) -> bool:
    """Whether the file makes a Fuzzer or gives one patterns, judged without running it."""
    if path.suffix != ".py" or not path.is_file():
        return False
    source = path.read_bytes()
    return bool(_USES_KIT.search(source) and re.search(rb"\bFuzzer\(", source)) or bool(
        _USES_FUZZER.search(source)
    )


def load_harness(path: Path) -> Harness:
    """Run the file as `python FILE` would, short of its `__main__` block, and return its fuzzer."""
    path, search_path = path.resolve(), list(sys.path)
    if not path.is_file():
        raise FuzzloomError(f"there is no harness at {path}")
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    make_importable(path.parent)
    loader = SourceFileLoader(f"harness_{path.stem}", str(path))
    spec = spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[loader.name] = module_from_spec(spec)
    vars(module)[TARGETS] = Targets(loading=True)
    try:
        # Compiled afresh, as a script is: a cached copy can miss an edit made within the same second.
        exec(loader.source_to_code(path.read_bytes(), str(path)), vars(module))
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
    fuzzers = {value for value in vars(module).values() if isinstance(value, Harness)}
    if len(fuzzers) != 1:
        raise FuzzloomError(f"{path} must have one Fuzzer at its top level, and has {len(fuzzers)}")
    harness = fuzzers.pop()
    harness.prepare()
    harness.command = [
        sys.executable,
        *Interpreter.current().flags,
        "-P",
        "-c",
        _SERVE,
        str(path),
        *search_path,
    ]
    return harness


def serve(path: str) -> None:
    serve_if_relaunched(load_harness(Path(path)))
