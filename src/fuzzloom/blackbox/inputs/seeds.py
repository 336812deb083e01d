"""Reading the user's inputs. Nothing here writes."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from fuzzloom.blackbox.target import SUFFIX
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.folder import META
from fuzzloom.harness.layout import project_root, suite_folder
from fuzzloom.terminal import say

MAX_INPUT_BYTES = 1 << 20


def locate(path: Path) -> Path:
    """The path itself, else the shipped example of that name."""
    if path.exists():
        return path
    suite = suite_folder()
    if suite and (example := project_root(suite) / "seeds" / "blackbox" / path).exists():
        say(f"fuzzloom: there is no {path} here, so the example seeds in {example} are used")
        return example
    raise FuzzloomError(f"there is no file or folder of seeds at {path}")


def input_files(root: Path, skip: Collection[Path] = ()) -> Iterator[Path]:
    """The files at or under `root`, without hidden ones and findings."""
    skipped = {path.resolve() for path in skip}
    if root.is_file():
        yield root
    for folder, inner, files in os.walk(root, followlinks=True):
        here = Path(folder)
        if META in files and "input" in files:
            inner.clear()
            continue
        skipped.add(here.resolve())  # a link may lead back to it
        inner[:], files = (
            sorted(name for name in names if name[0] != "." and (here / name).resolve() not in skipped)
            for names in (inner, files)
        )
        yield from (here / name for name in files if (here / name).is_file())


def read_input(file: Path) -> bytes:
    if file.stat().st_size > MAX_INPUT_BYTES:
        raise FuzzloomError(f"{file} is larger than the {MAX_INPUT_BYTES:,} bytes that an input may have")
    return file.read_bytes()


def usual_suffix(files: Iterable[Path]) -> str:
    """Many programs choose a language by it."""
    suffixes = Counter(file.suffix for file in files if SUFFIX.fullmatch(file.suffix))
    return suffixes.most_common(1)[0][0] if suffixes else ""
