"""Where a harness's seeds, corpus, known findings and output live."""

import os
import re
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fuzzloom.errors import FuzzloomError

FROZEN = hasattr(sys, "frozen")
OUTPUT_FOLDER = ".fuzz_atheris_corpus"
SUITE_PACKAGE = "fuzz_atheris"
_NOT_INPUT = re.compile(r"\.git(keep|ignore|attributes)?|\..*\.tmp")


def _first_folder() -> Path:
    """A harness or its target may change the current folder, even above the import of the kit."""
    script, given = (
        getattr(sys.modules.get("__main__"), "__file__", None) or "",
        sys.argv[0] if sys.argv else "",
    )
    # Python has put the folder in which it started before the path that it was given.
    if given and not FROZEN and not Path(given).is_absolute() and script.endswith(os.sep + given):
        return Path(script.removesuffix(given))
    return Path.cwd()


_started_in = _first_folder()


def started_in() -> Path:
    """The folder in which the user started the run."""
    return _started_in


def start_here() -> None:
    global _started_in
    _started_in = Path.cwd()


@cache
def suite_folder() -> Path | None:
    """The folder of the suite's harnesses, which is installed beside `fuzz_common`."""
    spec = find_spec("fuzz_common")
    return Path(spec.origin).resolve().parent / SUITE_PACKAGE if spec and spec.origin else None


def is_installed_suite(folder: Path) -> bool:
    """In a wheel the suite's data lies inside its package, and is not the user's to change."""
    return folder == suite_folder() and (folder / "seeds").is_dir()


def project_root(folder: Path) -> Path:
    """The folder of the nearest pyproject.toml, else `folder` itself."""
    if is_installed_suite(folder):
        return folder
    return next(
        (above for above in (folder, *folder.parents) if (above / "pyproject.toml").is_file()), folder
    )


def short_name(path: Path) -> str:
    return path.stem.removeprefix("fuzz_").removesuffix("_fuzzer")


def make_importable(folder: Path) -> None:
    """Let a harness in `folder` import its project's code from src/ or the root, installed or not."""
    root = project_root(folder.resolve())
    for place in root / "src", root:
        if not FROZEN and place.is_dir() and str(place) not in sys.path:
            sys.path.append(str(place))


def files_under(folder: Path) -> list[Path]:
    """Through links too. Left out are Git's own files, and drafts that are still being written."""
    files, visited = [], set()
    for parent, inner, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            inner.clear()
            continue
        visited.add(real)
        inner[:] = sorted(name for name in inner if name not in (".git", "__pycache__"))
        files += [Path(parent, name) for name in names if not _NOT_INPUT.fullmatch(name)]
    for file in (folder, *files):
        if file.is_symlink() and not file.exists():
            raise FuzzloomError(f"{file} is a link to {file.readlink()}, which is not there")
    return sorted(filter(Path.is_file, files))


def output_root() -> Path:
    return started_in() / (os.environ.get("FUZZLOOM_DIR") or (_private_folder() if FROZEN else OUTPUT_FOLDER))


def _private_folder() -> Path:
    """ClusterFuzz lets a built target write to the temporary folder alone, which other users may share."""
    folder = Path(tempfile.gettempdir(), f"fuzzloom-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise FuzzloomError(f"{folder} belongs to another user: set FUZZLOOM_DIR")
    return folder


@dataclass(frozen=True)
class Layout:
    """The folders of one fuzzer."""

    name: str
    harness: Path

    @property
    def project(self) -> Path:
        return self.harness.parent if FROZEN else project_root(self.harness.parent)

    @property
    def in_suite(self) -> bool:
        return self.harness.parent == suite_folder()

    @property
    def portable_harness(self) -> str:
        """The harness's path within its project; for the suite, the same in a checkout and a wheel."""
        base = self.harness.parent.parent if self.in_suite else self.project
        return self.harness.relative_to(base).as_posix()

    @property
    def seeds(self) -> Path:
        return self.project / "seeds" / self.name

    @property
    def seed_files(self) -> list[Path]:
        dictionaries = self.dictionaries
        return [
            file for file in files_under(self.seeds) if file.suffix != ".fan" and file not in dictionaries
        ]

    @property
    def dictionaries(self) -> list[Path]:
        beside = self.harness.with_suffix(".dict")  # as OSS-Fuzz has it
        return [*sorted(self.seeds.glob("*.dict")), *filter(Path.is_file, [beside])]

    @property
    def committed_corpus(self) -> Path:
        return self.project / "corpus" / self.name

    @property
    def committed_files(self) -> list[Path]:
        return files_under(self.committed_corpus)

    @property
    def known(self) -> list[Path]:
        """The folders of accepted findings. New ones go to the last."""
        projects = [self.project]
        if is_installed_suite(self.project):
            projects.append(project_root(started_in()))
        return [project / "known" / self.name for project in projects]

    @property
    def baselines(self) -> list[Path]:
        """The committed records of which inputs pass, each beside its folder of accepted findings."""
        return [known.with_name(f"{self.name}.baseline") for known in self.known]

    @property
    def output(self) -> Path:
        return output_root() / self.name
