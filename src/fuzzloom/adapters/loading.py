"""From a file to its harness, whoever the file was written for."""

import importlib
import re
import sys
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import FROZEN
from fuzzloom.harness.loader import load_fuzzer, loading, makes_fuzzer
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.sharing import serve_if_relaunched

# Each adapter is a module with `load(path) -> Harness`. It takes the files that have all of its marks.
_ADAPTERS: dict[str, tuple[bytes, ...]] = {
    "plain": (rb"(?m)^\s*(import|from) .*\batheris\b", rb"\bSetup\s*\("),
    "given.harness": (rb"(?m)^\s*@[\w.]*given\(|\bRuleBasedStateMachine\b|\bhypothesis\.stateful\b",),
}
_SERVE = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"


def adapter_for(path: Path) -> str | None:
    """Judged without running the file."""
    if path.suffix != ".py" or not path.is_file() or makes_fuzzer(path):
        return None
    source = path.read_bytes()
    takers = (name for name, marks in _ADAPTERS.items() if all(re.search(mark, source) for mark in marks))
    return next(takers, None)


def looks_like_harness(path: Path) -> bool:
    return makes_fuzzer(path) or adapter_for(path) is not None


def load_harness(path: Path) -> Harness:
    """Import the file without fuzzing it."""
    path, search_path = path.resolve(), list(sys.path)
    if not path.is_file():
        raise FuzzloomError(f"there is no harness at {path}")
    adapter = adapter_for(path)
    with loading(path):  # an adapter needs what its files need, such as Hypothesis
        load = importlib.import_module(f"{__package__}.{adapter}").load if adapter else load_fuzzer
    harness: Harness = load(path)
    harness.prepare()
    flags = Interpreter.current().flags
    harness.command = [sys.executable, *flags, "-P", "-c", _SERVE, str(path), *search_path]
    return harness


def serve(path: str) -> None:
    serve_if_relaunched(load_harness(Path(path)))


def fuzzing_command(path: Path) -> list[str]:
    """The command that fuzzes the file. Options and libFuzzer's flags go after it."""
    if FROZEN:
        return [sys.executable]
    through_adapter = ["-P", "-m", "fuzzloom", "fuzz"] if adapter_for(path) else []
    return [sys.executable, *Interpreter.current().flags, *through_adapter, str(path)]
