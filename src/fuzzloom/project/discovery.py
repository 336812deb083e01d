"""Which fuzzers a command is about."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fuzzloom.adapters.loading import looks_like_harness
from fuzzloom.errors import FuzzloomError, MissingLibraryError
from fuzzloom.findings.execution.interpreter_task import InterpreterTask, side_by_side
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import Layout, project_root, short_name, suite_folder
from fuzzloom.isolation.interpreter import Interpreter

_NOT_SEARCHED = frozenset(
    {"seeds", "corpus", "known", "findings", "node_modules", "build", "dist", "site-packages"}
)
_IMPORT = re.compile(rb"^\s*(?:from|import) .*", re.MULTILINE)
_RUNS = re.compile(rb"__main__|\.main\(\)")


@dataclass(frozen=True)
class Entry:
    """A harness, as a fresh process saw it. One that cannot be loaded has an `error`."""

    path: Path
    name: str
    weights: dict[str, float] = field(default_factory=dict)
    targets: tuple[str, ...] = ()
    error: str = ""
    missing_library: bool = False
    cautions: tuple[str, ...] = ()
    libraries: tuple[Path, ...] = ()  # the targets' native ones

    @property
    def layout(self) -> Layout:
        return Layout(self.name, self.path)


def _named_like_harnesses(root: Path, word: str = "fuzz", ending: str = "fuzzer") -> list[Path]:
    found: list[Path] = []
    for folder, inner, files in os.walk(root):
        is_finding = "meta.json" in files and "input" in files
        if "pyvenv.cfg" in files or is_finding or ("pyproject.toml" in files and Path(folder) != root):
            inner.clear()
            continue
        inner[:] = sorted(name for name in inner if name[0] != "." and name not in _NOT_SEARCHED)
        named = (
            Path(folder, name)
            for name in sorted(files)
            if name.startswith(f"{word}_") or name.endswith(f"_{ending}.py")
        )
        found += (path for path in named if path.suffix == ".py")
    return found


def _harnesses_under(root: Path) -> list[Path]:
    """With the files that seem meant as harnesses and are none, so that they show as errors."""
    sources = {path: _source(path) for path in _named_like_harnesses(root)}
    imports = b"\n".join(line for source in sources.values() for line in _IMPORT.findall(source or b""))
    imported = set(re.findall(r"\w+", imports.decode(errors="replace")))

    def is_meant(path: Path, source: bytes | None) -> bool:
        if source is None:
            return True
        if path.stem in imported and not _RUNS.search(source):
            return False  # a helper of other harnesses
        if path.name == "fuzz_common.py":
            return False
        if path.parent.resolve() == suite_folder() or not path.name.startswith("fuzz_"):
            return looks_like_harness(path)
        return True

    return [path for path, source in sources.items() if is_meant(path, source)]


def _tests_under(root: Path) -> list[Path]:
    return list(filter(looks_like_harness, _named_like_harnesses(root, "test", "test")))


def _source(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def why_unusable(path: Path) -> str:
    """Empty for a file that may be a harness. Any other is not run to find out."""
    if _source(path) is None:
        return f"{path} cannot be read"
    if not looks_like_harness(path):
        return (
            f"{path} makes no Fuzzer: if it is no harness, rename it, or name the others in [tool.fuzzloom]"
        )
    return ""


def usable(path: Path) -> Path:
    if reason := why_unusable(path):
        raise FuzzloomError(reason)
    return path


def harness_paths(names: Sequence[str]) -> list[Path]:
    """Files, folders or names. With none: the harnesses of the current project, else the installed suite."""
    if names and all(Path(name).is_file() for name in names):
        return list(dict.fromkeys(Path(name).resolve() for name in names))
    suite = suite_folder()
    in_suite = _harnesses_under(suite) if suite else []
    root = project_root(Path.cwd())
    in_project = _harnesses_under(root)
    if not (names or in_project) and (
        helpers := [p for p in _named_like_harnesses(root) if p.name[:5] == "fuzz_"]
    ):
        raise FuzzloomError(
            f"this project has {helpers[0]}, but no harness. To fuzz the suite, name its fuzzers"
        )
    paths = [] if names else in_project or in_suite
    for name in names:
        matches = [path for path in in_project + in_suite if name in (short_name(path), path.stem)]
        if Path(name).is_file():
            paths.append(Path(name))
        elif matches:
            paths.append(matches[0])
        elif in_folder := _harnesses_under(Path(name)) or _tests_under(Path(name)):
            paths += in_folder
        elif by_fuzzer_name := [entry.path for entry in describe(in_project) if entry.name == name]:
            paths += by_fuzzer_name
        else:
            valid = ", ".join(sorted({short_name(path) for path in in_project + in_suite}))
            raise FuzzloomError(
                f"{name} is not a harness, a folder of them or a fuzzer's name. The names: {valid}"
            )
    if not paths:
        raise FuzzloomError("no harness was found: they are files named fuzz_*.py that make a Fuzzer")
    return list(dict.fromkeys(path.resolve() for path in paths))


def describe(paths: Sequence[Path]) -> list[Entry]:
    """Each harness is loaded in a process of its own, so that a broken one harms no other."""
    results = side_by_side(
        paths, lambda path: InterpreterTask(usable(path), Interpreter.current(), _entry_of)
    )
    return [each if isinstance(each, Entry) else _broken(path, each) for path, each in results]


def _broken(path: Path, error: FuzzloomError) -> Entry:
    is_missing = isinstance(error, MissingLibraryError)
    return Entry(path, short_name(path), error=str(error), missing_library=is_missing)


def _entry_of(harness: Harness) -> Iterator[Entry]:
    weights = {name: pattern.weight for name, pattern in harness.patterns.items()}
    yield Entry(
        harness.path,
        harness.name,
        weights,
        tuple(harness.targets.names),
        cautions=tuple(harness.cautions),
        libraries=tuple(harness.targets.libraries),
    )


def one_harness(name: str | None) -> Path | None:
    """What `--harness` names."""
    if name is None:
        return None
    paths = harness_paths([name])
    if len(paths) > 1:
        raise FuzzloomError(f"--harness takes one harness, and {name} holds {len(paths)}")
    return paths[0]
