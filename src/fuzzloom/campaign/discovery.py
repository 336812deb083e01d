"""Which fuzzers a command is about."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from fuzzloom.errors import FuzzloomError, MissingLibraryError
from fuzzloom.findings.fresh import Fresh
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.loader import looks_like_harness
from fuzzloom.harness.project import Layout, project_root, suite_folder

_NOT_SEARCHED = frozenset(
    {"seeds", "corpus", "known", "findings", "node_modules", "build", "dist", "site-packages"}
)


@dataclass(frozen=True)
class Entry:
    """A harness, as a fresh process saw it. One that cannot be loaded has an `error`."""

    path: Path
    name: str
    weights: dict[str, float] = field(default_factory=dict)
    targets: tuple[str, ...] = ()
    error: str = ""
    missing_library: bool = False

    @property
    def layout(self) -> Layout:
        return Layout(self.name, self.path)


def _harnesses_under(root: Path) -> list[Path]:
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
            if name.startswith("fuzz_") or name.endswith("_fuzzer.py")
        )
        found += filter(looks_like_harness, named)
    return found


def short_name(path: Path) -> str:
    return path.stem.removeprefix("fuzz_").removesuffix("_fuzzer")


def harness_paths(names: Sequence[str]) -> list[Path]:
    """Files, folders or names. With none: the harnesses of the current project, else the installed suite."""
    suite = suite_folder()
    in_suite = _harnesses_under(suite) if suite else []
    named_alone = not names or not all(Path(name).is_file() for name in names)
    in_project = _harnesses_under(project_root(Path.cwd())) if named_alone else []
    paths = [] if names else in_project or in_suite
    for name in names:
        matches = [path for path in in_project + in_suite if name in (short_name(path), path.stem)]
        if Path(name).is_file():
            paths.append(Path(name))
        elif matches:
            paths.append(matches[0])
        elif in_folder := _harnesses_under(Path(name)):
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
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(_describe, paths))


def _describe(path: Path) -> Entry:
    try:
        (entry,) = Fresh(path, 0, _entry_of)
    except FuzzloomError as error:
        return Entry(
            path, short_name(path), error=str(error), missing_library=isinstance(error, MissingLibraryError)
        )
    return entry


def _entry_of(harness: Harness) -> Iterator[Entry]:
    weights = {name: pattern.weight for name, pattern in harness.patterns.items()}
    yield Entry(harness.path, harness.name, weights, tuple(harness.targets.names))


def one_harness(name: str | None) -> Path | None:
    """What `--harness` names."""
    if name is None:
        return None
    paths = harness_paths([name])
    if len(paths) > 1:
        raise FuzzloomError(f"--harness takes one harness, and {name} holds {len(paths)}")
    return paths[0]
